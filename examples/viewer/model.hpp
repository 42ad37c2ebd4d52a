#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <glm/glm.hpp>

namespace viewer {

struct Vertex {
  glm::vec3 position;
  glm::vec3 normal;  ///< Zero means that each triangle is shaded flat.
  glm::vec3 colour;  ///< Linear.
};

/// Triangles, wound anticlockwise. Y is up.
struct Mesh {
  std::vector<Vertex> vertices;
  std::vector<std::uint32_t> indices;

  [[nodiscard]] std::size_t triangles() const { return indices.size() / 3; }
  [[nodiscard]] std::size_t bytes() const {
    return vertices.size() * sizeof(Vertex) + indices.size() * sizeof(std::uint32_t);
  }
};

struct Model {
  std::string name;
  std::vector<Mesh> levels{};  ///< Finest first.

  // One of these says when each level is used.
  std::vector<float> errors{};     ///< How far each level after the first strays from the true shape. They rise.
  std::vector<float> coverages{};  ///< The least share of the screen's height for each level. They fall.

  // A sphere round every level.
  glm::vec3 center{};
  float radius = 0;
  bool is_double_sided = false;
};

/// One of a model's levels.
struct MeshId {
  std::uint32_t model;
  std::uint32_t level;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the implicit comparison with 0 for a null pointer.
  auto operator<=>(const MeshId&) const = default;
};

}  // namespace viewer
