#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "flyover/meshes.hpp"
#include "flyover/settings.hpp"

namespace flyover {

/// In seconds.
struct FrameTimes {
  double mean = 0;
  double worst = 0;
};

/// What the camera saw. Times and means leave out the first frame, on which everything is new.
struct FlightRecord {
  FrameTimes scene;
  FrameTimes plain;
  double mean_instances = 0;
  double mean_draws = 0;
  /// On which the two drew differently. None under a limit or a load delay, since the plain pass ignores those.
  std::optional<std::size_t> differing_frames;
  std::vector<float> triangle_history;
  std::vector<float> megabyte_history;
};

struct Outcome {
  std::size_t frames = 0;
  std::optional<FlightRecord> flight{};  ///< None for a single frame.

  // All round the last eye, with nothing culled.
  std::vector<bool> is_shown{};  ///< Of each entity.
  std::size_t in_range = 0;
  std::size_t shown = 0;
  std::size_t triangles = 0;
  std::array<std::size_t, lodkit::world_level_count> shown_by_level{};
  std::array<std::size_t, mesh_triangles.size()> shown_by_mesh{};
  double excess = 0;  ///< Triangles past the limit with every entity at its coarsest.
  std::string explanation{};
};

/// Runs the Engine and the PlainPass from each eye in turn, looking ahead, and then looks all round from the last.
/// A single eye is held until the loads have settled. Throws if a map or a setting is refused.
Outcome simulate(const MapSet& map_set, std::span<const glm::vec3> eyes, const Settings& settings);

}  // namespace flyover
