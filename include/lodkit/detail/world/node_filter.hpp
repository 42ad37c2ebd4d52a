#pragma once

#include <span>

#include "../hierarchy/delta_builder.hpp"
#include "child_counts.hpp"
#include "map_table.hpp"

namespace lodkit::detail {

/// Which entities the user has ruled out, across the world.
struct NodeFilter {
  Priority priority_cap = Priority::optional_low;
  unsigned too_fine_levels = 0;  ///< A bit for each WorldLevel.

  static constexpr unsigned levels_finer_than(WorldLevel finest) {
    unsigned levels = 0;
    for (unsigned level = 0; level < world_level_count; ++level)
      levels |= unsigned{coarseness(static_cast<WorldLevel>(level)) < coarseness(finest)} << level;
    return levels;
  }

  bool operator==(const NodeFilter&) const = default;

  [[nodiscard]] bool is_capped(const Node& node) const { return node.priority > priority_cap; }
  [[nodiscard]] bool is_too_fine(const Node& node) const {
    return has_bit(too_fine_levels, static_cast<unsigned>(node.level));
  }
  [[nodiscard]] Presence presence_of(const Node& node) const {
    return is_too_fine(node) || is_capped(node) || node.disabled ? Presence::blank : detail::presence_of(node.mesh);
  }

  /// Writes the same answers into a block's masks, for some of its nodes. Returns those whose masks changed.
  template <class Entity>
  LODKIT_INLINE std::uint64_t apply(const NodeTraits& traits, std::uint64_t nodes, NodeBlock<Entity>& block) const {
    std::uint64_t too_fine = 0;
    for (const unsigned level : SetBits{too_fine_levels}) too_fine |= traits.by_level[level];
    std::uint64_t blank = too_fine | traits.disabled_or_empty;
    for (const std::uint64_t capped : std::span(traits.by_priority).subspan(static_cast<std::size_t>(priority_cap) + 1))
      blank |= capped;

    std::uint64_t changed = 0;
    const auto write = [&](std::uint64_t& mask, std::uint64_t value) {
      const std::uint64_t flips = (mask ^ value) & nodes;
      mask ^= flips;
      changed |= flips;
    };
    write(block.showable, traits.ready & ~blank);
    write(block.loadable, ~traits.failed & ~blank);
    write(block.blank, blank);
    write(block.too_fine, too_fine);
    return changed;
  }
};

/// Applies a new filter family by family, as walks come to them, so that a change costs in proportion to the cut.
///
/// The counts always agree with what the nodes say, and those of a family that has the filter are right: any of its
/// children that is not showable has it below too.
template <class S, class Entity>
class LazyFilter {
 public:
  LazyFilter(MapTable<S, Entity>& maps, DeltaBuilder<Entity>& deltas)
      : maps_(maps), deltas_(deltas), queue_(maps.allocator()) {}

  [[nodiscard]] const NodeFilter& current() const { return filter_; }

  void set(const NodeFilter& next) {
    filter_ = next;
    ++version_;
  }

  void mark_applied(Family& family) const { family.filter_version = version_; }

  [[nodiscard]] LODKIT_INLINE bool is_applied(NodeRef ref) const {
    const Node& node = maps_.node(ref);
    return maps_.presence(ref) == filter_.presence_of(node) && maps_.is_too_fine(ref) == filter_.is_too_fine(node);
  }
  [[nodiscard]] LODKIT_INLINE bool is_applied(const Family& family) const { return family.filter_version == version_; }

  /// For a node that a walk has come to.
  LODKIT_OUTLINE void apply_at(NodeRef ref) {
    if (!is_applied(ref)) edit_and_queue(ref, [](Node& /*node*/) {});
    if (maps_.node(ref).is_parent) queue_.push_back(ref);
    apply_queued();
  }

  /// Applies `edit(node)`, which may change its mesh or whether it is disabled.
  void edit_node(NodeRef ref, const auto& edit) {
    edit_and_queue(ref, edit);
    apply_queued();
  }

  void apply_queued() {
    while (!queue_.empty()) {
      Family& family = maps_.family(queue_.back());
      queue_.pop_back();
      if (is_applied(family)) continue;
      mark_applied(family);
      for (SiblingGroup* group = family.groups; group != nullptr; group = group->link.next) apply_to(*group);
    }
  }

  /// The group is attached. Its parent hears of all its leaves at once, and the families below it are only queued.
  void apply_to(SiblingGroup& group) {
    StoredMap<S, Entity>& map = maps_[group.map];
    const bool is_walked = group.traversal != Traversal();
    ChildCounts change;
    for (std::uint32_t base = group.first_base(); base < group.end(); base += nodes_a_block) {
      NodeBlock<Entity>& block = map.blocks[base / nodes_a_block];
      const std::uint64_t members = block.members_of(group);
      for (const unsigned bit : SetBits{members & block.parents}) {
        if (!is_applied(NodeRef{group.map, base + bit})) edit_and_queue({group.map, base + bit}, [](Node& /*node*/) {});
      }
      for (const unsigned bit : SetBits{members & block.parents & ~block.showable})
        queue_.push_back({group.map, base + bit});
      for (const unsigned bit : SetBits{is_walked ? members & block.parents : 0})
        maps_.mark_dirty({group.map, base + bit});

      const ChildCounts before = contribution_of_leaves(block, members & ~block.parents);
      const std::uint64_t leaves = filter_.apply(map.traits[base / nodes_a_block], members & ~block.parents, block);
      change.replace(before, contribution_of_leaves(block, members & ~block.parents));
      // Has a leaf changed that is in a cut, or that a walk may put there?
      if (leaves == 0 || (!is_walked && (block.in_cut & leaves) == 0 && (block.to_show & leaves) == 0)) continue;
      deltas_.set_targets(block, leaves, block.showable & all_nodes_if(group.traversal.visited), block.in_cut);
      deltas_.touch(block, leaves);
    }
    if (change != ChildCounts()) recount_children(maps_, group.parent, {}, change);
  }

  void shrink_to_fit() { queue_.discard(); }

 private:
  void edit_and_queue(NodeRef ref, const auto& edit) {
    const ChildCounts before = contribution_of(maps_, ref);
    Node& node = maps_.node(ref);
    edit(node);
    NodeTraits& traits = maps_[ref.map].traits[ref.node / nodes_a_block];
    traits.note_edit(node, ref.node % nodes_a_block);
    filter_.apply(traits, node_bit(ref.node), maps_.block(ref));
    deltas_.touch(maps_.block(ref), node_bit(ref.node));
    propagate_up(maps_, ref, before);
    // Its children may now have to stand in, so their counts must be right.
    if (node.is_parent && maps_.presence(ref) != Presence::showable) queue_.push_back(ref);
  }

  MapTable<S, Entity>& maps_;
  DeltaBuilder<Entity>& deltas_;
  NodeFilter filter_;
  std::uint64_t version_ = 0;
  Array<NodeRef> queue_;  ///< Parents whose children may not have it yet.
};

}  // namespace lodkit::detail
