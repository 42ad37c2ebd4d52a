#pragma once

#include <glm/glm.hpp>

namespace viewer {

inline constexpr int shadow_map_size = 2048;
/// Towards the sun.
inline const glm::vec3 sun_direction = glm::normalize(glm::vec3(0.75f, 0.48f, 0.1f));

struct Camera {
  glm::vec3 eye{};
  float yaw = 0;  ///< In radians, like the next two. 0 looks along -z.
  float pitch = 0;
  float field_of_view = glm::radians(55.0f);
  glm::ivec2 size{1280, 720};  ///< In pixels.

  [[nodiscard]] glm::vec3 forward() const;
  /// Projection times view.
  [[nodiscard]] glm::mat4 matrix() const;
  /// The same for the sun, over the ground that lies just ahead.
  [[nodiscard]] glm::mat4 shadow_matrix() const;
  /// A unit vector, for a pixel counted from the top left.
  [[nodiscard]] glm::vec3 ray_through(glm::vec2 pixel) const;
  /// Where that ray meets the near plane.
  [[nodiscard]] glm::vec3 on_near_plane(glm::vec2 pixel) const;
};

/// A fixed flight round the middle of the landscape.
Camera flight_at(float seconds, glm::ivec2 size);

}  // namespace viewer
