#include "camera.hpp"

#include <glm/gtc/matrix_transform.hpp>

#include "terrain.hpp"

namespace viewer {
namespace {

constexpr glm::vec3 up{0, 1, 0};
constexpr float near_plane = 1;  // In metres.

}  // namespace

glm::vec3 Camera::forward() const {
  return {-std::sin(yaw) * std::cos(pitch), std::sin(pitch), -std::cos(yaw) * std::cos(pitch)};
}

glm::mat4 Camera::matrix() const {
  constexpr float farthest = 40'000;
  const float aspect = static_cast<float>(size.x) / static_cast<float>(size.y);
  const glm::mat4 view = glm::translate(glm::lookAt(glm::vec3(0), forward(), up), -eye);
  return glm::perspective(field_of_view, aspect, near_plane, farthest) * view;
}

glm::mat4 Camera::shadow_matrix() const {
  constexpr float half_side = 260;
  constexpr float half_depth = 900;
  constexpr float texel = 2 * half_side / shadow_map_size;
  const glm::mat4 view = glm::lookAt(sun_direction, glm::vec3(0), up);
  // In whole texels, so that shadows do not shimmer as the eye moves.
  const glm::vec3 middle =
      glm::round(glm::vec3(view * glm::vec4(eye + 0.85f * half_side * forward(), 1)) / texel) * texel;
  return glm::ortho(-half_side, half_side, -half_side, half_side, -half_depth, half_depth) *
         glm::translate(glm::mat4(1), -middle) * view;
}

glm::vec3 Camera::ray_through(glm::vec2 pixel) const {
  const glm::vec2 offset = (2.0f * pixel - glm::vec2(size)) / static_cast<float>(size.y) * std::tan(field_of_view / 2);
  const glm::vec3 right = glm::normalize(glm::cross(forward(), up));
  return glm::normalize(forward() + offset.x * right - offset.y * glm::cross(right, forward()));
}

glm::vec3 Camera::on_near_plane(glm::vec2 pixel) const {
  const glm::vec3 ray = ray_through(pixel);
  return eye + ray * (near_plane / glm::dot(ray, forward()));
}

Camera flight_at(float seconds, glm::ivec2 size) {
  constexpr float radius = 300;
  constexpr float speed = 25;
  constexpr float height = 38;
  constexpr float start = 0.6f;
  const float angle = start + seconds * speed / radius;
  const glm::vec2 at = radius * glm::vec2(std::sin(angle), std::cos(angle));
  const glm::vec3 eye(at.x, std::max(ground_height(at), water_level) + height, at.y);
  return {.eye = eye, .yaw = angle - 0.5f, .pitch = -0.14f, .size = size};
}

}  // namespace viewer
