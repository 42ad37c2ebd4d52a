#pragma once

#include <array>

#include <lodkit/range.hpp>

#include "flyover/map_set.hpp"

namespace flyover {

/// Maps carry no meshes, so every entity is taken to have these four.
inline constexpr std::array<std::size_t, 4> mesh_triangles{4000, 1000, 250, 60};
inline constexpr std::size_t bytes_a_triangle = 50;

/// One table serves every entity: it is in units of the entity's own distance, which goes in as its detail.
inline constexpr float mesh_switches[]{0.25f, 0.5f, 0.75f};

/// For an archetype that is not known. At this share of its distance, an entity is about 6 degrees across when it
/// appears.
inline constexpr float radius_share = 0.05f;

/// It never hides: the cut alone decides what is shown, and it shows some entities beyond their own distance.
inline lodkit::RangeLod mesh_policy() { return *lodkit::RangeLod::from_switches(mesh_switches); }

inline lodkit::Instance<glm::vec3> instance_of(const MapSet& map_set, const Entity& entity) {
  const float distance = lodkit::own_distance(entity);
  const auto known = map_set.radii.find(map_set.archetypes[entity.entity]);
  return {entity.position, known != map_set.radii.end() ? known->second : radius_share * distance, distance};
}

}  // namespace flyover
