#pragma once

#include <tiny_gltf.h>
#include <glm/glm.hpp>

namespace viewer::gltf {

/// Scales, then rotates, then translates.
struct Trs {
  glm::dvec3 translation{0};
  glm::dvec4 rotation{0, 0, 0, 1};  ///< A quaternion of any length, with its real part last.
  glm::dvec3 scale{1};

  [[nodiscard]] glm::dmat4 matrix() const;
};

[[nodiscard]] bool is_finite(const glm::dmat4& matrix);

[[nodiscard]] bool has_transform(const tinygltf::Node& node);

/// From the node's space to its parent's.
[[nodiscard]] glm::dmat4 local_transform(const tinygltf::Node& node);

}  // namespace viewer::gltf
