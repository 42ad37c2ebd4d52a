#pragma once

#include "stored_map.hpp"

// Each parent counts what its children can show, so that deciding it takes no look at them. An edit travels up through
// the counts at once. `maps` is a MapTable.

namespace lodkit::detail {

/// What some nodes that have no children add to their parent's counts.
LODKIT_INLINE ChildCounts contribution_of_leaves(const auto& block, std::uint64_t leaves) {
  const auto count = [leaves](std::uint64_t mask) { return static_cast<std::uint32_t>(count_bits(mask & leaves)); };
  return {.attached = count(all_nodes),
          .uncovered = count((block.loadable & ~block.showable) | block.too_fine),
          .showable = count(block.showable),
          .too_fine = count(block.too_fine)};
}

/// What a node adds to its parent's counts.
ChildCounts contribution_of(const auto& maps, NodeRef ref) {
  const bool is_parent = maps.node(ref).is_parent;
  const ChildCounts children = is_parent ? maps.family(ref).children : ChildCounts();
  const bool children_cover = is_parent && maps.family(ref).has_all_children() && children.uncovered == 0;
  const Presence presence = maps.presence(ref);
  const bool too_fine = maps.is_too_fine(ref);
  return {.attached = 1,
          .uncovered = !is_covered(presence, children_cover) || too_fine ? 1U : 0U,
          .showable = presence == Presence::showable || children.showable > 0 ? 1U : 0U,
          .too_fine = too_fine ? 1U : 0U};
}

ChildCounts contribution_of(const auto& maps, const SiblingGroup& group) {
  ChildCounts total;
  for (std::uint32_t base = group.first_base(); base < group.end(); base += nodes_a_block) {
    const auto& block = maps.block({group.map, base});
    const std::uint64_t members = block.members_of(group);
    total.add(contribution_of_leaves(block, members & ~block.parents));
    for (const unsigned bit : SetBits{members & block.parents})
      total.add(contribution_of(maps, NodeRef{group.map, base + bit}));
  }
  return total;
}

/// Carries a change to a node up its ancestors for as long as it has any effect. `before` was its contribution.
void propagate_up(auto& maps, NodeRef ref, ChildCounts before) {
  for (;;) {
    maps.mark_dirty(ref);
    const ChildCounts after = contribution_of(maps, ref);
    if (after == before) return;
    const NodeRef parent = maps.group(ref).parent;
    if (parent.map == none) return;
    const ChildCounts parent_before = contribution_of(maps, parent);
    maps.family(parent).children.replace(before, after);
    ref = parent;
    before = parent_before;
  }
}

/// For when some of a parent's children, which added `before` to its counts, now add `after`.
void recount_children(auto& maps, NodeRef parent, const ChildCounts& before, const ChildCounts& after) {
  const ChildCounts own = contribution_of(maps, parent);
  maps.family(parent).children.replace(before, after);
  propagate_up(maps, parent, own);
}

}  // namespace lodkit::detail
