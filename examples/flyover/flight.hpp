#pragma once

#include <span>
#include <vector>

#include <lodkit/frustum.hpp>

#include "flyover/map_set.hpp"

namespace flyover {

struct Camera {
  lodkit::View<glm::vec3> view;
  lodkit::Frustum frustum;
};

/// It culls nothing.
Camera look_all_round(glm::vec3 eye);

/// Level, and facing the lap's next eye; north if that is in the same place.
Camera look_ahead(std::span<const glm::vec3> eyes, std::size_t frame);

/// The eye on each frame of one lap, at an even speed, through the places where the entities are.
std::vector<glm::vec3> plan_flight(std::span<const Entity> entities, std::size_t frames);

/// On each axis, the coordinate below which `share` of the entities lie. Unlike a bounding box, it ignores strays.
glm::vec3 quantile(std::span<const Entity> entities, double share);

}  // namespace flyover
