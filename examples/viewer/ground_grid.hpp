#pragma once

#include "model.hpp"

namespace viewer {

/// The squares along a side of a cell of the ground.
inline constexpr std::uint32_t grid_squares = 32;
inline constexpr std::size_t grid_bytes = sizeof(Vertex) * (grid_squares + 1) * (grid_squares + 1);
inline constexpr std::uint32_t widest_stride = 8;

/// One way to join a grid's vertices into triangles. All cells share these.
struct GridPattern {
  std::uint32_t stride = 1;  ///< It uses every so many vertices. A power of two.

  // How many levels coarser each side is. Each level skips every other vertex again.
  std::uint32_t low_x = 0;
  std::uint32_t high_x = 0;
  std::uint32_t low_z = 0;
  std::uint32_t high_z = 0;

  [[nodiscard]] std::size_t triangles() const;
  [[nodiscard]] std::vector<std::uint32_t> indices() const;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the implicit comparison with 0 for a null pointer.
  auto operator<=>(const GridPattern&) const = default;
};

/// In rows along x, from the corner with the lowest x and z. Neighbours agree exactly on the positions that they share.
std::vector<Vertex> grid_vertices(glm::vec2 corner, float side);

}  // namespace viewer
