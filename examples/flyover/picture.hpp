#pragma once

#include <span>

#include "common/canvas.hpp"
#include "flyover/simulation.hpp"
#include "flyover/validation.hpp"

namespace flyover {

/// The last frame from above, with the camera's path. What is shown has its stored level's colour, and what it
/// stands in for has a darker shade of that. Below a flight, triangles and memory are plotted against their limits.
example::Canvas draw_picture(const MapSet& map_set, const Settings& settings, const Outcome& outcome,
                             std::span<const glm::vec3> eyes);

/// Every entity, with a cross in its kind's colour at each fault.
example::Canvas draw_faults(const MapSet& map_set, const Findings& findings);

}  // namespace flyover
