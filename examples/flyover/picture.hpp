#pragma once

#include <span>

#include "common/canvas.hpp"
#include "flyover/simulation.hpp"

namespace flyover {

/// The last frame from above, coloured by level, with the camera's path.
example::Canvas draw_picture(const Scene& scene, const Outcome& outcome, std::span<const glm::vec3> eyes);

}  // namespace flyover
