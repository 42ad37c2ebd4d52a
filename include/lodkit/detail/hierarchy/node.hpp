#pragma once

#include "../../hierarchy/entity.hpp"
#include "../containers/array.hpp"
#include "../containers/linked_list.hpp"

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
struct ParentMasks {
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

// The parts of the world's hierarchy. A map's placements are reordered so that siblings are adjacent, and are then
// called nodes. A parent may have children in several maps, each of which gives it one run of them:
//
//   Node --family--> Family --groups--> SiblingGroup <--link--> SiblingGroup
//                                        [n n n n]               [n n]
//                                        of one map              of another

inline constexpr std::uint32_t nodes_a_block = 64;  ///< See NodeBlock.

/// Which side of its distance the eye was on.
enum class Side : std::uint8_t { undecided, outside, inside };

struct Node {
  float child_distance;
  union {
    std::uint32_t declared_children;  ///< Until it is a parent. Then its Family has this.
    std::uint32_t family;             ///< In its map's families, once it is a parent.
  };
  std::uint32_t index;       ///< In the caller's list.
  Slot root_trigger = none;  ///< It has one while it is a root.
  WorldLevel level : 3;
  Priority priority : 2;
  Mesh mesh : 3;
  Side root_side : 2 = Side::undecided;
  bool disabled : 1 = false;
  bool dirty : 1 = false;      ///< It waits to be evaluated.
  bool is_parent : 1 = false;  ///< It has had a child.
};

/// How far two walks from the roots have come. A parent hands this down to its children.
struct Traversal {
  bool reached = false;  ///< By the walk that follows the distances alone. It decides what is wanted.
  bool visited = false;  ///< By the walk that also heeds which meshes are ready. It decides what is shown.

  bool operator==(const Traversal&) const = default;
};

/// The nodes of one map that name the same parent. They are attached to it, or left as roots, all together.
struct SiblingGroup {
  std::uint64_t map_id = 0;
  Slot map;
  std::uint32_t first;
  std::uint32_t count;
  std::uint32_t parent_index;  ///< In the caller's list, or `none` if they name no parent.
  bool in_same_map;
  bool traversal_is_stale = false;  ///< Its parent has handed nothing down since it was attached.
  Traversal traversal{};
  NodeRef parent{};
  const SiblingGroup* parent_group = nullptr;  ///< The group of the parent itself.
  Link<SiblingGroup*> link{};                  ///< Among the parent's groups.

  [[nodiscard]] LODKIT_INLINE std::uint32_t end() const { return first + count; }
  /// The first node of the block in which it starts.
  [[nodiscard]] LODKIT_INLINE std::uint32_t first_base() const { return first / nodes_a_block * nodes_a_block; }
  [[nodiscard]] LODKIT_INLINE bool is_attached() const { return parent.map != none; }
  /// It must be attached.
  [[nodiscard]] PlacementId parent_id() const { return {parent_group->map_id, parent_index}; }

  void forget_parent() {
    parent = {};
    parent_group = nullptr;
  }
};

}  // namespace lodkit::detail
