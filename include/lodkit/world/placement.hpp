#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/vector.hpp"
#include "map_header.hpp"
#include "placement_id.hpp"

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

/// One entity in a map.
template <class V, class Entity>
struct Placement {
  Entity entity{};
  V position{LODKIT_ZERO(V)};
  float lod_dist = 0;         ///< Its own distance, if positive.
  float child_lod_dist = -1;  ///< Nearer than this it gives way to its children. Negative means half its own distance.
  std::int32_t parent_index = -1;  ///< Into the parent map's list, or this one's. Negative means none.
  bool parent_in_same_map = false;
  std::uint32_t num_children = 0;  ///< It does not give way until this many are attached.
  WorldLevel level = WorldLevel::hd;
  Priority priority = Priority::required;
  float archetype_lod_dist = 0;  ///< Stands in for a `lod_dist` that is not positive.
  bool empty = false;            ///< It has no mesh, and only holds its place in the hierarchy.
};

inline constexpr float default_lod_dist = 100;

/// The distance within which an entity is in range.
template <class V, class Entity>
[[nodiscard]] constexpr float own_distance(const Placement<V, Entity>& placement, float fallback = default_lod_dist) {
  if (detail::is_positive(placement.lod_dist)) return placement.lod_dist;
  return detail::is_positive(placement.archetype_lod_dist) ? placement.archetype_lod_dist : fallback;
}

/// The distance within which it gives way to its children. NaN counts as 0.
template <class V, class Entity>
[[nodiscard]] constexpr float child_distance(const Placement<V, Entity>& placement, float fallback = default_lod_dist) {
  if (detail::is_nan(placement.child_lod_dist)) return 0;
  return placement.child_lod_dist < 0 ? own_distance(placement, fallback) / 2
                                      : detail::magnitude(placement.child_lod_dist);
}

}  // namespace lodkit
