#pragma once

#include "../checks.hpp"
#include "hierarchy.hpp"

namespace lodkit::detail {

/// Works out afresh what a Hierarchy keeps up to date step by step, and compares. It allocates nothing.
template <class S, class Entity>
class HierarchyAudit {
  using Block = NodeBlock<Entity>;

 public:
  explicit HierarchyAudit(const Hierarchy<S, Entity>& hierarchy) : hierarchy_(hierarchy), maps_(hierarchy.maps) {}

  /// Names the first invariant that does not hold.
  Result<> run() && {
    for (Slot slot = 0; slot < maps_.end(); ++slot) {
      // A removed map stays in the lists until the next update.
      for (const Node& node : maps_[slot].nodes) dirty_nodes_ += node.dirty ? 1U : 0U;
      if (!maps_[slot].removed && !maps_[slot].nodes.empty()) audit_map(slot);
    }
    audit_totals();
    if (broken_ != nullptr) return Error{ErrorCode::broken_invariant, broken_};
    const auto for_each_block = [&](const auto& visit) {
      for (Slot slot = 0; slot < maps_.end(); ++slot) {
        for (const Block& block : maps_[slot].blocks) visit(block);
      }
    };
    return first_error({hierarchy_.deltas.validate(for_each_block), hierarchy_.root_triggers.watch().validate(),
                        hierarchy_.parent_triggers.watch().validate()});
  }

 private:
  void expect(bool holds, const char* invariant) {
    if (!holds && broken_ == nullptr) broken_ = invariant;
  }

  void audit_map(Slot slot) {
    const StoredMap<S, Entity>& map = maps_[slot];
    expect(maps_.tree().is_linked(slot), "a map's link to its id and parent");
    nodes_ += map.nodes.size();
    blocks_ += map.blocks.size();

    std::uint32_t next_node = 0;
    for (const SiblingGroup& group : map.groups) {
      expect(group.map == slot && group.first == next_node, "the order of sibling groups");
      next_node = group.end();
      const Slot parent_map = group.in_same_map ? slot : maps_.tree().parent_of(slot);
      expect(group.parent == maps_.find_in(parent_map, group.parent_index), "a group's link to its parent");
      if (group.is_attached()) ++attached_groups_;
      for (std::uint32_t node = group.first; node < group.end(); ++node) audit_node({slot, node}, group);
    }
    expect(next_node == map.nodes.size(), "the order of sibling groups");
  }

  void audit_node(NodeRef ref, const SiblingGroup& group) {
    const Node& node = maps_.node(ref);
    expect(maps_.find_in(ref.map, node.index) == ref, "the index of placements");
    if (group.is_attached() && hierarchy_.filter.is_applied(maps_.family(group.parent))) {
      expect(hierarchy_.filter.is_applied(ref), "a node's presence");
      const bool counts_below = node.is_parent && maps_.presence(ref) != Presence::showable;
      expect(!counts_below || hierarchy_.filter.is_applied(maps_.family(ref)),
             "the filter below a node that is not showable");
    }

    const Block& block = maps_.block(ref);
    const auto is_in = [&](std::uint64_t mask) { return (mask & node_bit(ref.node)) != 0; };
    expect(!is_in(block.showable & ~block.loadable) && !is_in(block.loadable & block.blank),
           "the bit sets of presence");
    expect(is_in(block.parents) == node.is_parent, "the bit set of parents");
    expect(node.dirty || !is_in(block.to_show & ~block.showable), "the bit set of nodes to show");

    if (group.is_attached()) {
      expect(node.root_trigger == none, "a child's lack of a root trigger");
    } else {
      expect(hierarchy_.root_triggers.belongs_to(node.root_trigger, ref), "a root's trigger");
      ++root_triggers_;
    }
    if (node.is_parent) audit_family(ref, group);
  }

  /// Each parent's counts are checked against its children's, so by induction against all of its descendants.
  void audit_family(NodeRef ref, const SiblingGroup& own_group) {
    const Family& family = maps_.family(ref);
    ++families_;
    expect(family.own_group == &own_group, "a parent's link to its own group");

    ChildCounts children;
    const SiblingGroup* previous = nullptr;
    for (const SiblingGroup* group = family.groups; group != nullptr; group = group->link.next) {
      expect(group->parent == ref && group->link.previous == previous, "a parent's list of groups");
      expect(group->parent_group == &own_group, "a group's link to its parent's group");
      if (broken_ != nullptr) return;  // The list may have no end.
      expect(group->traversal_is_stale || group->traversal == family.traversal, "what a parent has handed down");
      audit_bounds(family, maps_.sphere(ref).center, *group);
      for (NodeRef child{group->map, group->first}; child.node < group->end(); ++child.node)
        children.add(contribution_of(maps_, child));
      ++listed_groups_;
      previous = group;
    }
    expect(children == family.children, "a parent's count of its children");

    expect((family.trigger == none) == (family.side == Side::undecided), "a parent's side");
    if (family.trigger == none) return;
    expect(hierarchy_.parent_triggers.belongs_to(family.trigger, ref), "a parent's trigger");
    ++parent_triggers_;
  }

  void audit_bounds(const Family& family, const Point<S>& middle, const SiblingGroup& group) {
    for (const LodSphere<S>& sphere : maps_.spheres(group)) {
      if (!is_finite(sphere.center) || !is_finite(middle)) continue;
      const Point<float> offset = sphere.center - middle;
      expect(root(squared_length(offset.x, offset.y, offset.z)) <= family.spread, "a parent's spread");
      expect(sphere.radius <= family.largest_radius, "a parent's largest child radius");
    }
  }

  void audit_totals() {
    expect(nodes_ == maps_.node_count(), "the number of nodes");
    expect(blocks_ == maps_.block_count(), "the number of blocks");
    expect(families_ == maps_.family_count(), "the number of parents");
    expect(listed_groups_ == attached_groups_, "the number of attached groups");
    expect(root_triggers_ == hierarchy_.root_triggers.size(), "the number of root triggers");
    expect(parent_triggers_ == hierarchy_.parent_triggers.size(), "the number of parent triggers");
    expect(dirty_nodes_ == maps_.dirty_nodes.size(), "the number of dirty nodes");
  }

  const Hierarchy<S, Entity>& hierarchy_;
  const MapTable<S, Entity>& maps_;
  const char* broken_ = nullptr;

  // What it has counted so far.
  std::size_t nodes_ = 0;
  std::size_t blocks_ = 0;
  std::size_t families_ = 0;
  std::size_t attached_groups_ = 0;
  std::size_t listed_groups_ = 0;
  std::size_t root_triggers_ = 0;
  std::size_t parent_triggers_ = 0;
  std::size_t dirty_nodes_ = 0;
};

}  // namespace lodkit::detail
