#pragma once

#include <variant>

#include <glm/glm.hpp>
#include <lodkit/scene.hpp>
#include <lodkit/tiles.hpp>

namespace viewer {

/// An object's index in the landscape, or a cell of the ground.
using Entity = std::variant<std::uint32_t, lodkit::Cell>;
using Scene = lodkit::Scene<glm::vec3, Entity>;

inline constexpr std::size_t camera_pass = 0;
inline constexpr std::size_t shadow_pass = 1;
inline constexpr float fade_seconds = 0.4f;

}  // namespace viewer
