#pragma once

#include "../../bubble/bubble_settings.hpp"

namespace lodkit::detail {

/// How far a level reaches from the centre, along `up`.
constexpr int half_height_of(const BubbleSettings& bubble, std::size_t level) {
  const BubbleOptions& options = bubble.options;
  if (options.shape == Shape::disc) return 0;
  return options.shape == Shape::ball || options.half_height < 0 ? bubble.radii[level] : options.half_height;
}

/// How far a level reaches from the centre, along each axis.
constexpr Cube extent_of(const BubbleSettings& bubble, std::size_t level) {
  const int radius = bubble.radii[level];
  const int height = half_height_of(bubble, level);
  const Axis up = bubble.options.up;
  return {up == Axis::x ? height : radius, up == Axis::y ? height : radius, up == Axis::z ? height : radius};
}

constexpr Cube extent_of(const BubbleSettings& bubble) { return extent_of(bubble, bubble.level_count - 1); }

/// Whether a level, or a finer one, holds the cube at this offset from the centre. Bounds play no part.
constexpr bool reaches(const BubbleSettings& bubble, std::size_t level, std::int64_t x, std::int64_t y,
                       std::int64_t z) {
  const Cube most = extent_of(bubble, level);
  if (x < -most.x || x > most.x || y < -most.y || y > most.y || z < -most.z || z > most.z) return false;
  if (bubble.options.shape == Shape::box) return true;
  const struct { std::int64_t x, y, z; } offset{x, y, z};
  const std::int64_t height = bubble.options.shape == Shape::cylinder ? along(bubble.options.up, offset) : 0;
  return x * x + y * y + z * z - height * height <= bubble.radii[level] * bubble.radii[level];
}

/// The first level that reaches `cube`, or `no_level`.
constexpr Level level_at(const BubbleSettings& bubble, Cube center, Cube cube) {
  const std::int64_t x = std::int64_t{cube.x} - center.x;
  const std::int64_t y = std::int64_t{cube.y} - center.y;
  const std::int64_t z = std::int64_t{cube.z} - center.z;
  for (Level level = 0; level < bubble.level_count; ++level) {
    if (reaches(bubble, level, x, y, z)) return bubble.options.bounds.contains(cube) ? level : no_level;
  }
  return no_level;
}

/// The centre for an observer in this cube, which for a disc lies in the disc's layer.
constexpr Cube center_for(const BubbleSettings& bubble, Cube cube) {
  if (bubble.options.shape == Shape::disc) along(bubble.options.up, cube) = 0;
  return cube;
}

/// Whether the bubble round this centre stays within the 32-bit range.
constexpr bool fits_32_bits(const BubbleSettings& bubble, Cube center) {
  const Cube reach = extent_of(bubble);
  const CubeBox centers{{INT32_MIN + reach.x, INT32_MIN + reach.y, INT32_MIN + reach.z},
                        {INT32_MAX - reach.x, INT32_MAX - reach.y, INT32_MAX - reach.z}};
  return centers.contains(center);
}

}  // namespace lodkit::detail
