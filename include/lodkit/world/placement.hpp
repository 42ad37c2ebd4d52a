#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "../core/vector.hpp"
#include "../hierarchy/entity.hpp"

namespace lodkit {

struct MapHeader {
  std::uint64_t id = 0;
  std::optional<std::uint64_t> parent{};
  std::uint32_t content_flags = 0;  ///< As stored. They are kept, and never used to select.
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

/// A map and its streaming extents. A side may be infinite. A box that is inside out or has a NaN holds no eye.
template <class V>
struct StreamedMap {
  MapHeader header{};
  V low{LODKIT_ZERO(V)};
  V high{LODKIT_ZERO(V)};
};

struct WorldOptions {
  float hysteresis = 0;  ///< Each decision holds for this share of its distance past it. Below 1.
  float default_lod_dist = lodkit::default_lod_dist;  ///< For an entity with no positive distance of its own.
  Mesh initial_mesh = Mesh::ready;                    ///< `missing`, if the engine loads what the world requests.
};

}  // namespace lodkit
