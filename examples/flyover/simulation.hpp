#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include <lodkit/core/level.hpp>

#include "flyover/scene.hpp"

namespace flyover {

/// Maps carry no meshes, so every entity is taken to have these four. They switch at 1/4, 1/2 and 3/4 of its distance.
inline constexpr std::array<std::size_t, 4> mesh_triangles{4000, 1000, 250, 60};

inline constexpr std::uint64_t bytes_a_triangle = 50;

struct Settings {
  lodkit::Priority cap = lodkit::Priority::optional_low;
  std::optional<double> triangle_limit{};
  std::optional<double> megabyte_limit{};
  std::size_t load_delay = 0;              ///< In frames.
  std::optional<std::size_t> explained{};  ///< An entity.
};

struct Outcome {
  std::size_t frames = 0;

  // On the last frame.
  std::vector<lodkit::Level>
      meshes{};  ///< Of each entity; `hidden` outside the cut, and `no_level` until one has loaded.
  std::size_t in_range = 0, shown = 0, triangles = 0;
  std::array<std::size_t, lodkit::world_level_count> shown_by_level{};
  std::array<std::size_t, mesh_triangles.size()> shown_by_mesh{};
  double excess = 0;  ///< Triangles past the limit with every entity at its coarsest.
  std::string explanation{};

  // On each frame.
  std::vector<float> triangle_history{}, megabyte_history{};

  // Averages that leave out the first frame, on which everything changes.
  double cut_changes = 0, mesh_changes = 0;
  double world_seconds = 0, tracker_seconds = 0, select_all_seconds = 0;
};

/// From each eye in turn, a World decides what is shown, a Budget which mesh each of those should have, and a Residency
/// which it can have. A single eye is held until the loads have settled.
/// Throws if the world refuses a map.
Outcome simulate(const Scene& scene, std::span<const glm::vec3> eyes, const Settings& settings);

}  // namespace flyover
