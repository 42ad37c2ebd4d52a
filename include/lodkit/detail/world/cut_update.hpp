#pragma once

#include "distance_rules.hpp"
#include "hierarchy.hpp"

namespace lodkit::detail {

/// One update of the cut: from the triggers that fire and the nodes that changed, down through the hierarchy for as far
/// as anything differs. The dirty nodes are its stack, so depth is no limit.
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
    hierarchy.parent_triggers.fire(rules.eyes(), options, counters, [&](NodeRef ref) {
      hierarchy.maps.family(ref).trigger_is_stale = true;
      evaluate(ref);
      evaluate_dirty_nodes();
    });
  }

 private:
  LODKIT_INLINE void retest_root(NodeRef ref) {
    Node& node = hierarchy.maps.node(ref);
    const DistanceResult<S> result = rules.test_root(hierarchy.maps.sphere(ref), node.root_side);
    hierarchy.root_triggers.arm(node.root_trigger, result);
    if (node.root_side == result.side) return;
    node.root_side = result.side;
    evaluate(ref);
  }

  void evaluate_dirty_nodes() {
    const auto node_of = [&](NodeRef ref) -> Node& { return hierarchy.maps.node(ref); };
    hierarchy.dirty_nodes.drain_as_stack(node_of, [&](NodeRef ref) {
      if (!hierarchy.maps[ref.map].removed) evaluate(ref);
    });
  }

  /// Decides one node from what its parent hands down. It is in a walk's cut if that walk comes in and does not go on.
  void evaluate(NodeRef ref) {
    StoredMap<S, Entity>& map = hierarchy.maps[ref.map];
    const Node& node = map.nodes[ref.node];
    NodeBlock<Entity>& block = map.blocks[ref.node / nodes_a_block];
    const bool in_range = node.root_side == Side::inside;
    const Traversal in = node.root_trigger != none ? Traversal{in_range, in_range} : map.group_of(ref.node).traversal;
    const bool is_filtered =
        hierarchy.has_filter(node) && (node.family == none || hierarchy.has_filter(map.families[node.family]));
    if (!is_filtered && in != Traversal()) hierarchy.apply_filter_at(ref);
    Traversal out;
    if (node.family != none) {
      Family& family = map.families[node.family];
      out.reached = gives_way(ref, family, in.reached);
      out.visited = in.visited && shows_children(node.presence, family.children, out.reached);
      const bool differs = family.traversal != out;
      const bool turns = family.traversal.reached != out.reached;
      family.traversal = out;
      // New groups come first in the list, so the stale ones do.
      for (SiblingGroup* group = family.groups; group != nullptr; group = group->link.next) {
        if (!differs && !group->traversal_is_stale) break;
        hand_down(*group, out);
      }
      if (turns) hierarchy.deltas.touch(block, node_bit(ref.node));
    }
    const std::uint64_t to_show = block.showable & all_nodes_if(in.visited && !out.visited);
    hierarchy.deltas.set_targets(block, node_bit(ref.node), to_show, all_nodes_if(in.reached && !out.reached));
  }

  /// Whether the picture comes from the children, given whether the distances say that it should.
  static bool shows_children(Presence presence, const ChildCounts& children, bool by_distance) {
    const Parents parent{presence == Presence::showable, presence == Presence::blank, by_distance,
                         children.uncovered == 0, children.showable > 0};
    return parent.show_children() != 0;
  }

  /// Whether the distances say that a parent gives way. It adds, arms or removes the parent's trigger to match.
  bool gives_way(NodeRef ref, Family& family, bool reached) {
    const Node& node = hierarchy.maps.node(ref);
    const bool able = reached && has_all_children(node, family.children) && family.children.too_fine == 0;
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
    const LodSphere<S> own{hierarchy.maps.sphere(ref).center, node.child_distance};
    const DistanceResult<S> result =
        rules.test_parent(own, family, hierarchy.maps, family.last_side, options.widest_path, counters.examined);
    if (!has_trigger) family.trigger = hierarchy.parent_triggers.add(ref);
    hierarchy.parent_triggers.arm(family.trigger, result);
    family.side = result.side;
    return result.side == Side::inside;
  }

  /// Leaves follow a block at a time, and parents wait their turn as dirty nodes.
  void hand_down(SiblingGroup& group, Traversal traversal) {
    group.traversal = traversal;
    group.traversal_is_stale = false;
    const std::uint32_t end = group.end();
    for (std::uint32_t base = group.first / nodes_a_block * nodes_a_block; base < end; base += nodes_a_block) {
      NodeBlock<Entity>& block = hierarchy.maps.block({group.map, base});
      const std::uint64_t members = block.members_of(group);
      const std::uint64_t to_show = block.showable & all_nodes_if(traversal.visited);
      hierarchy.deltas.set_targets(block, members & ~block.parents, to_show, all_nodes_if(traversal.reached));
      for (const unsigned bit : SetBits{members & block.parents}) hierarchy.mark_dirty({group.map, base + bit});
    }
  }
};

}  // namespace lodkit::detail
