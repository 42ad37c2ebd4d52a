#pragma once

#include "model.hpp"

namespace viewer {

struct Object {
  glm::vec3 position;  ///< Of its model's origin.
  float scale;
  float yaw;    ///< In radians.
  float shade;  ///< Multiplies its colours.
  std::uint32_t model;
};

struct Sphere {
  glm::vec3 center;
  float radius;
};

struct Landscape {
  std::vector<Model> models;
  std::vector<Object> objects;

  [[nodiscard]] Sphere bound_of(std::uint32_t object) const;
};

// The area grows with the count, so the density stays the same.

/// Trees, rocks and houses.
Landscape generate_landscape(std::size_t count);

/// Copies of one model, scaled to about the size of a tree.
Landscape scatter_model(Model model, std::size_t count);

}  // namespace viewer
