#pragma once

#include <span>
#include <vector>

#include "flyover/scene.hpp"

namespace flyover {

/// The eye on each frame of one lap, at an even speed, through the places where the entities are.
std::vector<glm::vec3> plan_flight(std::span<const Entity> entities, std::size_t frames);

/// On each axis, the coordinate below which `share` of the entities lie. Unlike a bounding box, it ignores strays.
glm::vec3 quantile(std::span<const Entity> entities, double share);

}  // namespace flyover
