#pragma once

#include "../core/cube.hpp"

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
