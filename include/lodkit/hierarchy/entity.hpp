#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>  // Declares std::hash, at a fraction of the cost of <functional>.

#include "../detail/numbers.hpp"

// What all three hierarchies say of an entity.

namespace lodkit {

/// The values are those that map files store, which are not in order of coarseness.
enum class WorldLevel : std::uint8_t { hd, lod, slod1, slod2, slod3, orphan_hd, slod4 };
inline constexpr std::size_t world_level_count = 7;

/// From 0 for `hd` and `orphan_hd` to 5 for `slod4`.
[[nodiscard]] constexpr int coarseness(WorldLevel level) {
  if (level == WorldLevel::orphan_hd) return 0;
  return level == WorldLevel::slod4 ? 5 : static_cast<int>(level);
}

/// As CodeWalker spells it, without the prefix.
[[nodiscard]] constexpr const char* name_of(WorldLevel level) {
  constexpr const char* names[]{"HD", "LOD", "SLOD1", "SLOD2", "SLOD3", "ORPHANHD", "SLOD4"};
  return level <= WorldLevel::slod4 ? names[static_cast<std::size_t>(level)] : "?";
}

/// Most important first.
enum class Priority : std::uint8_t { required, optional_high, optional_medium, optional_low };

/// What the engine says of an entity's mesh.
enum class Mesh : std::uint8_t {
  ready,
  missing,  ///< Not loaded yet, or gone. It is requested while it is wanted.
  loading,  ///< Missing, but not requested again.
  failed,   ///< Never requested. Its ready descendants stand in, and its parent does not wait for it.
  empty,    ///< There is nothing to load or show.
};

struct PlacementId {
  std::uint64_t map = 0;
  std::size_t index = 0;  ///< Into the list that was given to `add_map`.

  friend constexpr auto operator<=>(const PlacementId&, const PlacementId&) = default;
};

}  // namespace lodkit

template <>
struct std::hash<lodkit::PlacementId> {
  constexpr std::size_t operator()(const lodkit::PlacementId& id) const noexcept {
    return static_cast<std::size_t>(lodkit::detail::scattered(id.map * 0x9e3779b97f4a7c15 + id.index));
  }
};

namespace lodkit {

template <class Entity>
struct WorldItem {
  const Entity& entity;
  PlacementId id;
  std::uint64_t serial;  ///< Unlike the id, it is new each time that the map is added.
};

}  // namespace lodkit
