#pragma once

#include <cstdint>

namespace lodkit {

enum class Shape : std::uint8_t {
  ball,
  disc,      ///< One flat layer, for a 2D grid. Its cubes are always 0 along `up`.
  cylinder,  ///< Round across `up`.
  box,
};

enum class Axis : std::uint8_t { x, y, z };

}  // namespace lodkit
