#pragma once

#include "../../bubble/bubble_settings.hpp"
#include "../containers/array.hpp"

namespace lodkit::detail {

/// How far a level reaches from the centre, along each axis.
constexpr Cube extent_of(const BubbleSettings& bubble, std::size_t level) {
  const BubbleOptions& options = bubble.options;
  const int radius = bubble.radii[level];
  const int solid_height = options.shape == Shape::ball || options.half_height < 0 ? radius : options.half_height;
  const int height = options.shape == Shape::disc ? 0 : solid_height;
  const Axis up = options.up;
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

/// Every shape is symmetric along z, so a level is a height map: the column at (x, y) holds the z from -height
/// to height. An empty column has the height -1.
class Columns {
 public:
  Columns(const BubbleSettings& from, Allocator allocator)
      : settings(from), reach_(extent_of(from)), heights_(allocator) {
    heights_.reserve(from.level_count * static_cast<std::size_t>((2 * reach_.x + 1) * (2 * reach_.y + 1)));
    for (std::size_t level = 0; level < from.level_count; ++level) {
      for (int x = -reach_.x; x <= reach_.x; ++x) {
        for (int y = -reach_.y, height = -1; y <= reach_.y; ++y) {
          while (reaches(from, level, x, y, height + 1)) ++height;
          while (height >= 0 && !reaches(from, level, x, y, height)) --height;
          heights_.push_back(static_cast<std::int16_t>(height));
        }
      }
    }
  }

  BubbleSettings settings;

  /// The columns at one x, of one level.
  struct Row {
    const std::int16_t* heights = nullptr;
    int first_y = 0;
    unsigned count = 0;

    LODKIT_INLINE int operator[](int y) const {
      const auto index = static_cast<unsigned>(y - first_y);
      return index < count ? heights[index] : -1;
    }
  };

  /// A level that the bubble lacks, such as the one before level 0, has no columns. `shift` is where the centre lies.
  [[nodiscard]] Row row(std::size_t level, int x, Cube shift = {}) const {
    const int width = 2 * reach_.y + 1, from_first = x - shift.x + reach_.x;
    if (level >= settings.level_count || from_first < 0 || from_first > 2 * reach_.x) return {};
    const auto rows_before = level * static_cast<std::size_t>(2 * reach_.x + 1) + static_cast<std::size_t>(from_first);
    return {&heights_[rows_before * static_cast<std::size_t>(width)], shift.y - reach_.y, static_cast<unsigned>(width)};
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(heights_); }

 private:
  Cube reach_;
  Array<std::int16_t> heights_;
};

/// `level_at` for one bubble at one centre, prepared for many cubes.
class LevelMap {
 public:
  /// It holds no cube.
  LevelMap() = default;

  LevelMap(const BubbleSettings& bubble, Cube center)
      : center_(center), bounds_(bubble.options.bounds), level_count_(bubble.level_count) {
    if (bubble.options.shape == Shape::box) round_ = {0, 0, 0};
    if (bubble.options.shape == Shape::cylinder) along(bubble.options.up, round_) = 0;
    for (std::size_t level = 0; level < level_count_; ++level)
      levels_[level] = {extent_of(bubble, level), bubble.radii[level] * bubble.radii[level]};
  }

  /// Whether the bubble gives the cube this level, which it has, or a finer one.
  [[nodiscard]] LODKIT_INLINE bool holds(std::size_t level, Cube cube) const {
    return reaches(levels_[level], gap_to(cube)) && bounds_.contains(cube);
  }

  [[nodiscard]] LODKIT_INLINE Level level_of(Cube cube) const {
    const Cube gap = gap_to(cube);
    for (Level level = 0; level < level_count_; ++level) {
      if (reaches(levels_[level], gap)) return bounds_.contains(cube) ? level : no_level;
    }
    return no_level;
  }

 private:
  struct Reach {
    Cube extent;
    int squared_radius = 0;
  };

  /// Along each axis, cut down to just past any bubble's reach.
  [[nodiscard]] LODKIT_INLINE Cube gap_to(Cube cube) const {
    const auto on_axis = [](std::int64_t a, std::int64_t b) {
      return static_cast<std::int32_t>(lesser<std::int64_t>(greater(a - b, b - a), BubbleSettings::max_radius + 1));
    };
    return {on_axis(cube.x, center_.x), on_axis(cube.y, center_.y), on_axis(cube.z, center_.z)};
  }

  [[nodiscard]] LODKIT_INLINE bool reaches(const Reach& reach, Cube gap) const {
    const int squared = (gap.x * gap.x & round_.x) + (gap.y * gap.y & round_.y) + (gap.z * gap.z & round_.z);
    // Each difference is negative where the cube is out of reach.
    return ((reach.squared_radius - squared) | (reach.extent.x - gap.x) | (reach.extent.y - gap.y) |
            (reach.extent.z - gap.z)) >= 0;
  }

  Cube center_;
  Cube round_{-1, -1, -1};  ///< A mask for each axis that counts towards the radius.
  CubeBox bounds_;
  std::size_t level_count_ = 0;
  Reach levels_[BubbleSettings::max_levels];
};

}  // namespace lodkit::detail
