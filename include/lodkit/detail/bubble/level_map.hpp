#pragma once

#include "geometry.hpp"

namespace lodkit::detail {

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
