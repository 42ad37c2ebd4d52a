#pragma once

#include "../simd/isa.hpp"
#include "node.hpp"

namespace lodkit::detail {

inline constexpr std::uint64_t all_nodes = ~std::uint64_t{0};

/// A node's place in its block's masks.
LODKIT_INLINE constexpr std::uint64_t node_bit(std::uint32_t node) { return std::uint64_t{1} << node % nodes_a_block; }
LODKIT_INLINE constexpr std::uint64_t all_nodes_if(bool condition) { return condition ? all_nodes : 0; }

inline constexpr unsigned quad_size = 4;

/// Four siblings of a NodePool, as a fader sees them. Its members are named as a SiblingGroup's are.
struct Lineage {
  PlacementId parent{};                   ///< The nearest ancestor that they replace.
  const Lineage* parent_group = nullptr;  ///< That ancestor's own, or null if there is none.
  std::uint64_t first_serial = 0;

  [[nodiscard]] PlacementId parent_id() const { return parent; }
};

/// Bit masks over 64 adjacent nodes, so that a whole family shows or hides in a few instructions.
template <class Entity>
struct alignas(cache_line) NodeBlock {
  // Where the update under way is heading.
  std::uint64_t to_show = 0;
  std::uint64_t in_cut = 0;  ///< By the distances alone.

  std::uint64_t sudden = 0;  ///< Those that last came or went by culling, and so do not fade.

  std::uint64_t lingering = 0;  ///< Unwanted, but not for long enough to be released. A world has none.

  // The DeltaBuilder's records.
  std::uint64_t touched = 0;  ///< Edited, or given another part in the cut, since the last update.
  std::uint32_t place_in_visible = none;
  std::uint32_t place_in_waiting = none;
  bool dirty = false;

  // As of the last update.
  std::uint64_t shown = 0;
  std::uint64_t wanted = 0;
  std::uint64_t unreleased = 0;

  // Copies of what the nodes say.
  std::uint64_t showable = 0;
  std::uint64_t loadable = 0;
  std::uint64_t parents = 0;
  std::uint64_t blank = 0;     ///< This and the next are for a world only.
  std::uint64_t too_fine = 0;  ///< Finer than its finest level.

  std::uint64_t lent = 0;  ///< Those whose mesh state was set by the hierarchy's driver, and not by the caller.

  // Its first node, so that a range can be read without the world.
  NodeRef first{};
  const Entity* entities = nullptr;
  // For a world.
  const Node* nodes = nullptr;
  const SiblingGroup* first_group = nullptr;  ///< Null once its map has been removed.
  std::uint64_t map_id = 0;
  std::uint64_t first_serial = 0;
  // For a NodePool.
  const PlacementId* ids = nullptr;  ///< If null, an id is a serial and a number.
  const Lineage* lineages = nullptr;

  [[nodiscard]] LODKIT_INLINE std::uint64_t to_want() const { return to_show | (in_cut & loadable); }
  [[nodiscard]] LODKIT_INLINE PlacementId id_at(unsigned bit) const {
    if (nodes != nullptr) return {map_id, nodes[bit].index};
    return ids != nullptr ? ids[bit] : PlacementId{serial_at(bit), first.node + bit};
  }
  [[nodiscard]] LODKIT_INLINE std::uint64_t serial_at(unsigned bit) const {
    return nodes == nullptr ? lineages[bit / quad_size].first_serial + bit % quad_size : first_serial + bit;
  }

  /// As of the last update: wanted, and not ready.
  [[nodiscard]] bool is_waiting(std::uint32_t node) const { return (wanted & ~showable & node_bit(node)) != 0; }

  /// Calls `visit(NodeRef)` for each of these.
  LODKIT_INLINE void for_each_node(std::uint64_t bits, const auto& visit) const {
    for (const unsigned bit : SetBits{bits}) visit(NodeRef{first.map, first.node + bit});
  }

  [[nodiscard]] LODKIT_INLINE Presence presence_at(unsigned bit) const {
    if (has_bit(loadable, bit)) return has_bit(showable, bit) ? Presence::showable : Presence::waiting;
    return has_bit(blank, bit) ? Presence::blank : Presence::failed;
  }

  /// The group has at least one node in it.
  [[nodiscard]] LODKIT_INLINE std::uint64_t members_of(const SiblingGroup& group) const {
    const std::uint32_t end = first.node + nodes_a_block;
    const std::uint32_t nodes_before = greater(group.first, first.node) - first.node;
    const std::uint32_t nodes_after = end - lesser(group.end(), end);
    return (all_nodes << nodes_before) & (all_nodes >> nodes_after);
  }
};

/// Some of a block's nodes, and at least one.
template <class Entity>
struct BlockSubset {
  NodeBlock<Entity>* block;
  std::uint64_t bits;
};

}  // namespace lodkit::detail
