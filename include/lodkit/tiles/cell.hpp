#pragma once

#include "../core/cube.hpp"
#include "../core/level.hpp"
#include "../hierarchy/delta.hpp"

namespace lodkit {

/// Its side is `cell_size * 2^level`, and `cube` counts in such sides.
struct Cell {
  Cube cube;
  Level level = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): a defaulted order compares with the literal 0.
  friend constexpr auto operator<=>(const Cell&, const Cell&) = default;
};

enum class Face : std::uint8_t { low_x, high_x, low_y, high_y, low_z, high_z };

/// The faces of a cell that meet a coarser one.
struct Seams {
  std::uint8_t bits = 0;  ///< One for each Face, lowest first.

  [[nodiscard]] constexpr bool has(Face face) const { return (bits >> static_cast<unsigned>(face) & 1) != 0; }

  friend constexpr bool operator==(const Seams&, const Seams&) = default;
};

}  // namespace lodkit

template <>
struct std::hash<lodkit::Cell> {
  constexpr std::size_t operator()(const lodkit::Cell& cell) const noexcept {
    constexpr std::size_t large_odd = 0x9e3779b9;
    return std::hash<lodkit::Cube>()(cell.cube) + cell.level * large_odd;
  }
};

namespace lodkit {

struct CellOptions {
  double cell_size = 32;                ///< The side of a cell of level 0.
  int levels = 8;                       ///< From 1 to 24.
  double view_distance = 8000;          ///< The roots are the coarsest cells within this of an eye.
  double reach = 2;                     ///< A cell splits while an eye is within this many of its sides, times detail.
  bool flat = false;                    ///< Cells are columns: y is up, and `cube.y` is 0.
  Mesh initial_mesh = Mesh::ready;      ///< `missing`, if the engine makes what the tree requests.
  CubeBox bounds{};                     ///< In cells of level 0. No cell lies wholly outside.
  float hysteresis = 0;                 ///< Each decision holds for this share of its distance past it. Below 1.
  std::uint32_t release_updates = 120;  ///< How long a cell is unwanted before it is `released`.
  /// For a flat tree, the heights between which all ground lies. Distances are then to that slab.
  double lowest_ground = -endless;
  double highest_ground = endless;
};

struct CellDelta : WorldDelta<Cell> {
  std::span<const Cell> restitched;  ///< Shown before and now, but with other seams.
};

}  // namespace lodkit
