#pragma once

#include "../containers/prefetch.hpp"
#include "distance_rules.hpp"
#include "hierarchy.hpp"

namespace lodkit::detail {

/// One update of the cut: from the triggers that fire and the nodes that changed, down through the hierarchy for as far
/// as anything differs. It keeps its own queue, so depth is no limit.
template <class S, class Entity>
struct CutUpdate {
  Hierarchy<S, Entity>& hierarchy;
  const DistanceRules<S>& rules;
  const RunOptions& options;
  std::uint64_t frame;
  Counters& counters;

  void run() {
    hierarchy.root_triggers.fire(rules.eyes(), options, counters, [&](NodeRef ref) { retest_root(ref); });
    evaluate_dirty_nodes();
    hierarchy.parent_triggers.fire(rules.eyes(), options, counters, [&](NodeRef ref) { retest_parent(ref); });
  }

 private:
  using Map = StoredMap<S, Entity>;

  /// The parents of a block through which each walk goes on.
  struct GoingOn {
    std::uint64_t reached = 0;
    std::uint64_t visited = 0;
  };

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
    hierarchy.dirty_nodes.drain_as_stack(node_of, [&](NodeRef ref) {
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
    if (is_root && in_range && !hierarchy.has_filter(ref)) hierarchy.apply_filter_at(ref);
    decide(map, {ref.map, ref.node / nodes_a_block * nodes_a_block}, node_bit(ref.node),
           is_root ? Traversal{in_range, in_range} : map.group_of(ref.node).traversal);

    if (node.is_parent && hierarchy.turned_families.empty()) {
      // New groups come first in the list, so the stale ones do.
      const Family& family = map.families[node.family];
      for (SiblingGroup* group = family.groups; group != nullptr && group->traversal_is_stale; group = group->link.next)
        hand_down(*group, family.traversal);
    }
    if (!hierarchy.turned_families.empty()) hand_down_turns();
  }

  /// Breadth first, so that each family's memory can be asked for while earlier ones are decided. After a jump nearly
  /// all of it is out of the cache.
  void hand_down_turns() {
    constexpr std::size_t look_ahead = 4;
    Array<Family*>& turned = hierarchy.turned_families;
    std::size_t fetched = 0;
    for (std::size_t next = 0; next < turned.size(); ++next) {
      for (; fetched < lesser(next + look_ahead, turned.size()); ++fetched) prefetch_children(*turned[fetched]);
      for (SiblingGroup* group = turned[next]->groups; group != nullptr; group = group->link.next)
        hand_down(*group, turned[next]->traversal);
    }
    turned.clear();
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
      decide(map, {group.map, base}, map.blocks[base / nodes_a_block].members_of(group), traversal);
  }

  /// Decides some nodes of the block that starts at `first`. A node is in a walk's cut if that walk comes in and does
  /// not go on.
  LODKIT_INLINE void decide(Map& map, NodeRef first, std::uint64_t nodes, Traversal in) {
    NodeBlock<Entity>& block = map.blocks[first.node / nodes_a_block];
    const GoingOn going_on =
        (nodes & block.parents) != 0 ? decide_parents(map, first, nodes & block.parents, in) : GoingOn();
    hierarchy.deltas.set_targets(block, nodes, block.showable & all_nodes_if(in.visited) & ~going_on.visited,
                                 all_nodes_if(in.reached) & ~going_on.reached);
  }

  /// Lists the families whose children must hear of a change.
  LODKIT_OUTLINE GoingOn decide_parents(Map& map, NodeRef first, std::uint64_t parents, Traversal in) {
    NodeBlock<Entity>& block = map.blocks[first.node / nodes_a_block];
    const Node* const nodes = &map.nodes[first.node];
    Family* const families = map.families.data();
    for (const unsigned bit : SetBits{parents}) {
      isa::prefetch(&families[nodes[bit].family]);
      isa::prefetch(&families[nodes[bit].family], sizeof(Family) - 1);
      if (in.reached) isa::prefetch(&map.spheres[first.node + bit]);
    }
    GoingOn going_on;
    for (const unsigned bit : SetBits{parents}) {
      const NodeRef ref{first.map, first.node + bit};
      Family& family = families[nodes[bit].family];
      if (in != Traversal() && !hierarchy.has_filter(family)) [[unlikely]] {
        hierarchy.apply_filter_at(ref);
      }
      Traversal out;
      out.reached = gives_way(map, ref, nodes[bit], family, in.reached);
      out.visited = in.visited && shows_children(block, bit, family.children,
                                                 out.reached && !(family.stays && has_bit(block.showable, bit)));
      going_on.reached |= std::uint64_t{out.reached} << bit;
      going_on.visited |= std::uint64_t{out.visited} << bit;
      if (family.traversal == out) continue;
      if (family.traversal.reached != out.reached) hierarchy.deltas.touch(block, node_bit(bit));
      family.traversal = out;
      prefetch_bytes(family.groups, 2 * cache_line);
      hierarchy.turned_families.push_back(&family);
    }
    return going_on;
  }

  /// Whether the picture comes from the children, given whether the distances say that it should.
  LODKIT_INLINE static bool shows_children(const NodeBlock<Entity>& block, unsigned bit, const ChildCounts& children,
                                           bool by_distance) {
    const Parents parent{has_bit(block.showable, bit), has_bit(block.blank, bit), by_distance, children.uncovered == 0,
                         children.showable > 0};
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
        rules.test_parent(own, family, hierarchy.maps, family.last_side, options.widest_path, counters.examined);
    if (!has_trigger) family.trigger = hierarchy.parent_triggers.add(ref);
    hierarchy.parent_triggers.arm(family.trigger, result);
    family.side = result.side;
    return result.side == Side::inside;
  }
};

}  // namespace lodkit::detail
