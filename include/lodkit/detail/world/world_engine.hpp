#pragma once

#include "../simd/isa.hpp"
#include "distance_rules.hpp"
#include "hierarchy.hpp"

namespace lodkit::detail {

/// Keeps a world's cut. An update starts from the triggers that fire and the nodes that changed, and goes down through
/// the hierarchy for as far as anything differs. It keeps its own queue, so depth is no limit.
template <class S, class Entity>
class WorldEngine {
 public:
  explicit WorldEngine(Allocator allocator) : hierarchy(allocator), rules(allocator), changed_families_(allocator) {}

  Hierarchy<S, Entity> hierarchy;
  DistanceRules<S> rules;
  std::uint64_t frame = 0;  ///< Counts the updates that had work to do.
  Counters counters;

  /// An update's first step. The views are valid.
  template <class V>
  void decide(std::span<const View<V>> views, float hysteresis, const RunOptions& options) {
    counters = {};
    hierarchy.begin_update();
    const std::size_t families = hierarchy.maps.family_count();
    make_room(changed_families_, families, families + families / 4);
    const auto change = rules.set_views(views, hysteresis);
    if (change.outdates_outside)
      hierarchy.parent_triggers.disturb_if(
          [&](NodeRef ref) { return hierarchy.maps.family(ref).side != Side::inside; });
    if (change.any || hierarchy.has_changes()) update_cut(options);
  }

  /// Its last step. Meshes may have become ready or not since `decide`.
  WorldDelta<Entity> commit(const RunOptions& options) {
    if (!hierarchy.maps.dirty_nodes.empty()) update_cut(options);
    hierarchy.deltas.commit();
    const WorldDelta<Entity> delta = hierarchy.deltas.delta();
    counters.changes = delta.hidden.size() + delta.shown.size();
    return delta;
  }

  void shrink_to_fit() {
    hierarchy.shrink_to_fit();
    changed_families_.discard();
  }

 private:
  using Map = StoredMap<S, Entity>;

  /// The parents of a block through which each walk goes on.
  struct Descents {
    std::uint64_t reached = 0;
    std::uint64_t visited = 0;
  };

  void update_cut(const RunOptions& options) {
    ++frame;
    path_ = options.widest_path;
    hierarchy.root_triggers.fire(rules.eyes(), options, counters, [&](NodeRef ref) { retest_root(ref); });
    evaluate_dirty_nodes();
    hierarchy.parent_triggers.fire(rules.eyes(), options, counters, [&](NodeRef ref) { retest_parent(ref); });
  }

  LODKIT_INLINE void retest_root(NodeRef ref) {
    Node& node = hierarchy.maps.node(ref);
    const DistanceResult<S> result = rules.test_root(hierarchy.maps.sphere(ref), node.root_side);
    hierarchy.root_triggers.arm(node.root_trigger, result);
    if (node.root_side == result.side) return;
    node.root_side = result.side;
    evaluate(ref);
  }

  LODKIT_INLINE void retest_parent(NodeRef ref) {
    Family& family = hierarchy.maps.family(ref);
    if (family.decided_on == frame) return;  // Its trigger has been armed for these eyes.
    family.trigger_is_stale = true;
    evaluate(ref);
    evaluate_dirty_nodes();
  }

  void evaluate_dirty_nodes() {
    const auto node_of = [&](NodeRef ref) -> Node& { return hierarchy.maps.node(ref); };
    hierarchy.maps.dirty_nodes.drain_as_stack(node_of, [&](NodeRef ref) {
      if (!hierarchy.maps[ref.map].removed) evaluate(ref);
    });
  }

  /// Decides one node, and all that follows below it.
  void evaluate(NodeRef ref) {
    Map& map = hierarchy.maps[ref.map];
    const Node& node = map.nodes[ref.node];
    const bool is_root = node.root_trigger != none;
    const bool in_range = node.root_side == Side::inside;
    // A child has had the filter from its parent.
    if (is_root && in_range && !hierarchy.filter.is_applied(ref)) hierarchy.filter.apply_at(ref);
    decide_nodes(map, {ref.map, ref.node / nodes_a_block * nodes_a_block}, node_bit(ref.node),
                 is_root ? Traversal{in_range, in_range} : map.group_of(ref.node).traversal);

    if (node.is_parent && changed_families_.empty()) {
      // New groups come first in the list, so the stale ones do.
      const Family& family = map.families[node.family];
      for (SiblingGroup* group = family.groups; group != nullptr && group->traversal_is_stale; group = group->link.next)
        hand_down(*group, family.traversal);
    }
    if (!changed_families_.empty()) hand_down_changes();
  }

  /// Breadth first, so that each family's memory can be asked for while earlier ones are decided. After a jump nearly
  /// all of it is out of the cache.
  void hand_down_changes() {
    constexpr std::size_t look_ahead = 4;
    std::size_t fetched = 0;
    for (std::size_t next = 0; next < changed_families_.size(); ++next) {
      for (; fetched < lesser(next + look_ahead, changed_families_.size()); ++fetched)
        prefetch_children(*changed_families_[fetched]);
      for (SiblingGroup* group = changed_families_[next]->groups; group != nullptr; group = group->link.next)
        hand_down(*group, changed_families_[next]->traversal);
    }
    changed_families_.clear();
  }

  LODKIT_INLINE void prefetch_children(const Family& family) const {
    if (family.groups == nullptr) return;
    prefetch_bytes(&hierarchy.maps.block({family.groups->map, family.groups->first}), 2 * cache_line);
  }

  LODKIT_INLINE void hand_down(SiblingGroup& group, Traversal traversal) {
    group.traversal = traversal;
    group.traversal_is_stale = false;
    Map& map = hierarchy.maps[group.map];
    for (std::uint32_t base = group.first_base(); base < group.end(); base += nodes_a_block)
      decide_nodes(map, {group.map, base}, map.blocks[base / nodes_a_block].members_of(group), traversal);
  }

  /// Decides some nodes of the block that starts at `first`. A node is in a walk's cut if that walk comes in and does
  /// not go on.
  LODKIT_INLINE void decide_nodes(Map& map, NodeRef first, std::uint64_t nodes, Traversal in) {
    NodeBlock<Entity>& block = map.blocks[first.node / nodes_a_block];
    const Descents descents =
        (nodes & block.parents) != 0 ? decide_parents(map, first, nodes & block.parents, in) : Descents();
    hierarchy.deltas.set_targets(block, nodes, block.showable & all_nodes_if(in.visited) & ~descents.visited,
                                 all_nodes_if(in.reached) & ~descents.reached);
  }

  /// Lists the families whose children must hear of a change.
  LODKIT_OUTLINE Descents decide_parents(Map& map, NodeRef first, std::uint64_t parents, Traversal in) {
    NodeBlock<Entity>& block = map.blocks[first.node / nodes_a_block];
    const Node* const nodes = &map.nodes[first.node];
    Family* const families = map.families.data();
    for (const unsigned bit : SetBits{parents}) {
      isa::prefetch(&families[nodes[bit].family]);
      isa::prefetch(&families[nodes[bit].family], sizeof(Family) - 1);
      if (in.reached) isa::prefetch(&map.spheres[first.node + bit]);
    }
    Descents descents;
    for (const unsigned bit : SetBits{parents}) {
      const NodeRef ref{first.map, first.node + bit};
      Family& family = families[nodes[bit].family];
      if (in != Traversal() && !hierarchy.filter.is_applied(family)) [[unlikely]] {
        hierarchy.filter.apply_at(ref);
      }
      Traversal out;
      out.reached = gives_way(map, ref, nodes[bit], family, in.reached);
      // Does a scene hold it back, with a mesh of its own to draw?
      const bool stays = family.stays && has_bit(block.showable, bit);
      out.visited = in.visited && shows_children(block, bit, family.children, out.reached && !stays);
      descents.reached |= std::uint64_t{out.reached} << bit;
      descents.visited |= std::uint64_t{out.visited} << bit;
      if (family.traversal == out) continue;
      if (family.traversal.reached != out.reached) hierarchy.deltas.touch(block, node_bit(bit));
      family.traversal = out;
      prefetch_bytes(family.groups, 2 * cache_line);
      changed_families_.push_back(&family);
    }
    return descents;
  }

  /// Whether the picture comes from the children, given whether the distances say that it should.
  LODKIT_INLINE static bool shows_children(const NodeBlock<Entity>& block, unsigned bit, const ChildCounts& children,
                                           bool by_distance) {
    const ParentMasks parent{has_bit(block.showable, bit), has_bit(block.blank, bit), by_distance,
                             children.uncovered == 0, children.showable > 0};
    return parent.show_children() != 0;
  }

  /// Whether the distances say that a parent gives way. It adds, arms or removes the parent's trigger to match.
  LODKIT_INLINE bool gives_way(const Map& map, NodeRef ref, const Node& node, Family& family, bool reached) {
    const bool able = reached && family.has_all_children() && family.children.too_fine == 0;
    const bool has_trigger = family.trigger != none;
    const bool side_is_current = able ? has_trigger && !family.trigger_is_stale : !has_trigger;
    if (side_is_current) return family.side == Side::inside;

    // A parent may be evaluated twice in one update, and hysteresis must see the last update's side both times.
    if (family.decided_on != frame) family.last_side = family.side;
    family.decided_on = frame;
    family.trigger_is_stale = false;
    if (!able) {
      hierarchy.parent_triggers.remove(family.trigger);
      family.trigger = none;
      family.side = Side::undecided;
      return false;
    }
    const LodSphere<S> own{map.spheres[ref.node].center, node.child_distance};
    const DistanceResult<S> result =
        rules.test_parent(own, family, hierarchy.maps, family.last_side, path_, counters.examined);
    if (!has_trigger) family.trigger = hierarchy.parent_triggers.add(ref);
    hierarchy.parent_triggers.arm(family.trigger, result);
    family.side = result.side;
    return result.side == Side::inside;
  }

  Array<Family*> changed_families_;  ///< During an update: those whose children have yet to hear.
  VectorPath path_{};
};

}  // namespace lodkit::detail
