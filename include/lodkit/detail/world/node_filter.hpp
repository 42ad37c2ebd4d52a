#pragma once

#include <span>

#include "../hierarchy/node_block.hpp"

namespace lodkit::detail {

/// What a block's nodes say, as a mask for each value, so that a filter takes all 64 at once.
struct NodeTraits {
  std::uint64_t by_priority[static_cast<std::size_t>(Priority::optional_low) + 1]{};
  std::uint64_t by_level[world_level_count]{};
  std::uint64_t disabled_or_empty = 0;
  std::uint64_t ready = 0;
  std::uint64_t failed = 0;

  LODKIT_INLINE void add(const Node& node, unsigned bit) {
    by_priority[static_cast<std::size_t>(node.priority)] |= node_bit(bit);
    by_level[static_cast<std::size_t>(node.level)] |= node_bit(bit);
    note_edit(node, bit);
  }

  LODKIT_INLINE void note_edit(const Node& node, unsigned bit) {
    set_bit(disabled_or_empty, bit, node.disabled || node.mesh == Mesh::empty);
    set_bit(ready, bit, node.mesh == Mesh::ready);
    set_bit(failed, bit, node.mesh == Mesh::failed);
  }
};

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

}  // namespace lodkit::detail
