#pragma once

#include <glm/gtc/matrix_transform.hpp>
#include <lodkit/frustum.hpp>

#include "planes.hpp"
#include "scenes.hpp"

// Cameras that turn, and the frusta of their passes.

namespace bench {

inline constexpr int frame_count = 720;

struct Motion {
  std::string name;
  double speed, degrees;  ///< How far the camera moves and turns in a frame.
};

/// One frame's camera, and each of its passes both as lodkit and as the baselines take it.
struct Shot {
  Vec3 eye;
  lodkit::Lens lens;
  float detail = 1;
  std::vector<lodkit::Frustum> frusta{};
  std::vector<Planes> planes{};

  /// With no passes yet.
  Shot(Vec3 at, lodkit::Angle fov) : eye(at), lens(lodkit::Lens::perspective(fov)) {}

  /// The camera, and then shadow cascades in front of it.
  Shot(Vec3 at, double yaw, std::size_t pass_count, double depth = 2000, lodkit::Angle fov = field_of_view)
      : Shot(at, fov) {
    const glm::dvec3 from{at.x, at.y, at.z}, ahead{std::cos(yaw), 0, std::sin(yaw)}, up{0, 1, 0};
    add(glm::perspectiveRH_ZO(fov.in_radians(), 16.0 / 9, 0.1, depth) * glm::lookAt(from, from + ahead, up));
    for (double half = 15; frusta.size() < pass_count; half *= 3) {
      const glm::dvec3 middle = from + half * ahead;
      add(glm::orthoRH_ZO(-half, half, -half, half, 0.0, 2000.0) *
          glm::lookAt(middle + glm::dvec3{300, 900, 200}, middle, up));
    }
  }

  void add(const glm::dmat4& matrix) {
    frusta.push_back(*lodkit::Frustum::from_matrix(matrix, lodkit::Depth::zero_to_one));
    auto plane = planes.emplace_back().begin();
    for (const auto& [x, y, z, w] : frusta.back().planes())
      *plane++ = {static_cast<float>(x), static_cast<float>(y), static_cast<float>(z), static_cast<float>(w)};
  }

  void add(const Planes& pass) {
    std::vector<lodkit::Plane> widened;
    for (const auto& [x, y, z, w] : pass) widened.push_back({x, y, z, w});
    frusta.push_back(*lodkit::Frustum::from_planes(widened));
    planes.push_back(pass);
  }

  /// How many times as far each level reaches as it does with the usual lens and a detail of 1.
  [[nodiscard]] float zoom() const { return detail * view_at(eye).lens.half_height() / lens.half_height(); }
};

inline std::vector<Shot> film(float side, const Motion& motion, std::size_t pass_count, double depth = 2000) {
  std::vector<Shot> shots;
  shots.reserve(frame_count);
  for (int frame = 0; frame < frame_count; ++frame)
    shots.emplace_back(eye_on_circle(side, motion.speed * frame), glm::radians(motion.degrees * frame), pass_count,
                       depth);
  return shots;
}

inline const Shot& shot_on(const std::vector<Shot>& shots, int frame) {
  return shots[static_cast<std::size_t>(frame % frame_count)];
}

inline const Motion look{"look", 0.5, 0.5};
inline const Motion spin{"spin", 0.5, 3};
inline const Motion fly{"fly", 3, 1.5};
inline const Motion cut{"cut", 600, 100};

}  // namespace bench
