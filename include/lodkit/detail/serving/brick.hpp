#pragma once

#include "../../core/cube.hpp"

// A server keeps what it knows of cubes in bricks of 8 x 8 x 8, so that one hash lookup serves many.

namespace lodkit::detail {

inline constexpr int brick_side_bits = 3;
inline constexpr std::size_t cells_a_brick = 1 << 3 * brick_side_bits;

LODKIT_INLINE constexpr Cube brick_key_of(Cube cube) {
  return {cube.x >> brick_side_bits, cube.y >> brick_side_bits, cube.z >> brick_side_bits};
}

LODKIT_INLINE constexpr unsigned brick_cell_of(Cube cube) {
  constexpr int mask = (1 << brick_side_bits) - 1;
  return static_cast<unsigned>((cube.x & mask) << 2 * brick_side_bits | (cube.y & mask) << brick_side_bits |
                               (cube.z & mask));
}

}  // namespace lodkit::detail
