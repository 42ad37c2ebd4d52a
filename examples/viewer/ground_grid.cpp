#include "ground_grid.hpp"

#include "terrain.hpp"

namespace viewer {

std::size_t GridPattern::triangles() const {
  const std::size_t squares = grid_squares / stride;
  std::size_t count = 2 * squares * squares;
  for (const std::uint32_t levels : {low_x, high_x, low_z, high_z}) count -= squares - (squares >> levels);
  return count;
}

std::vector<std::uint32_t> GridPattern::indices() const {
  // A vertex that the coarser neighbour lacks gives way to the one before it, which flattens one triangle.
  const auto index_of = [&](std::uint32_t x, std::uint32_t z) {
    if (x == 0) z -= z % (stride << low_x);
    if (x == grid_squares) z -= z % (stride << high_x);
    if (z == 0) x -= x % (stride << low_z);
    if (z == grid_squares) x -= x % (stride << high_z);
    return z * (grid_squares + 1) + x;
  };
  std::vector<std::uint32_t> result;
  const auto add_triangle = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    if (a != b && b != c && c != a) result.insert(result.end(), {a, b, c});
  };
  for (std::uint32_t z = 0; z < grid_squares; z += stride) {
    for (std::uint32_t x = 0; x < grid_squares; x += stride) {
      add_triangle(index_of(x, z), index_of(x, z + stride), index_of(x + stride, z + stride));
      add_triangle(index_of(x, z), index_of(x + stride, z + stride), index_of(x + stride, z));
    }
  }
  return result;
}

std::vector<Vertex> grid_vertices(glm::vec2 corner, float side) {
  // With a border, for the slopes at the edge.
  constexpr std::size_t row = grid_squares + 3;
  const float spacing = side / grid_squares;
  std::vector<glm::vec3> points;
  for (std::size_t index = 0; index < row * row; ++index) {
    const glm::vec2 at = corner + spacing * (glm::vec2(index % row, index / row) - 1.0f);
    points.emplace_back(at.x, ground_height(at), at.y);
  }
  std::vector<Vertex> vertices;
  for (std::size_t z = 1; z + 1 < row; ++z) {
    for (std::size_t x = 1; x + 1 < row; ++x) {
      const std::size_t index = z * row + x;
      const glm::vec3 along_x = points[index + 1] - points[index - 1];
      const glm::vec3 along_z = points[index + row] - points[index - row];
      const glm::vec3 normal = glm::normalize(glm::cross(along_z, along_x));
      vertices.push_back({points[index], normal, ground_colour(points[index], normal)});
    }
  }
  return vertices;
}

}  // namespace viewer
