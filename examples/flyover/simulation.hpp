#pragma once

#include <array>
#include <span>
#include <vector>

#include <lodkit/level.hpp>

#include "flyover/scene.hpp"

namespace flyover {

/// Maps carry no meshes, so every entity is taken to have these four. They switch at 1/4, 1/2 and 3/4 of its reach.
inline constexpr std::array<std::size_t, 4> mesh_triangles{4000, 1000, 250, 60};

struct Outcome {
  std::vector<lodkit::Level> levels;  ///< Of each entity, on the last frame.
  std::size_t frames = 0;

  // Averages that leave out the first frame, on which everything changes.
  double changes = 0, tracker_seconds = 0, select_all_seconds = 0;

  [[nodiscard]] std::size_t count(lodkit::Level level) const;
  [[nodiscard]] std::size_t in_range() const { return levels.size() - count(lodkit::hidden); }
};

/// Decides every entity's level from each eye in turn.
Outcome simulate(std::span<const Entity> entities, std::span<const glm::vec3> eyes);

}  // namespace flyover
