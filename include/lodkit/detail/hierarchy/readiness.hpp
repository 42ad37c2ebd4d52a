#pragma once

#include "../../world/placement.hpp"
#include "../containers/array.hpp"

// The rules for meshes that load late, which every hierarchy follows.

namespace lodkit::detail {

struct NodeRef {
  Slot map = none;
  std::uint32_t node = none;

  bool operator==(const NodeRef&) const = default;
};

/// What a node can contribute to the picture, given its mesh and whatever else rules it out.
enum class Presence : std::uint8_t { showable, waiting, failed, blank };

/// Whether its mesh is worth having in memory.
constexpr bool is_loadable(Presence presence) { return presence <= Presence::waiting; }

constexpr Presence presence_of(Mesh mesh) {
  if (mesh == Mesh::empty) return Presence::blank;
  if (mesh == Mesh::ready) return Presence::showable;
  return mesh == Mesh::failed ? Presence::failed : Presence::waiting;
}

/// Whether a node would leave no hole if its parent gave way.
constexpr bool is_covered(Presence presence, bool children_cover) {
  return presence != Presence::waiting || children_cover;
}

/// Some parents, with a bit for each in every member.
struct Parents {
  unsigned showable;
  unsigned blank;
  unsigned give_way;  ///< By distance, or by error on screen.
  unsigned are_covered;
  unsigned have_showable_descendants;

  /// Those whose picture comes from their children. Descendants stand in for a mesh that is not there.
  [[nodiscard]] LODKIT_INLINE constexpr unsigned show_children() const {
    return (showable & give_way & are_covered) | (blank & give_way) | (~showable & ~blank & have_showable_descendants);
  }
};

}  // namespace lodkit::detail
