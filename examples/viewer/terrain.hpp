#pragma once

#include "model.hpp"

namespace viewer {

inline constexpr float water_level = 0;

/// In metres. Lakes count as their beds.
float ground_height(glm::vec2 at);

/// From 0 to 1: how thickly trees stand.
float woodland(glm::vec2 at);

Mesh ground_mesh();

}  // namespace viewer
