#pragma once

#include <glm/glm.hpp>

namespace viewer {

inline constexpr float water_level = 0;

/// In metres. Lakes count as their beds.
float ground_height(glm::vec2 at);

/// From 0 to 1: how thickly trees stand.
float woodland(glm::vec2 at);

/// Linear.
glm::vec3 ground_colour(glm::vec3 position, glm::vec3 normal);

}  // namespace viewer
