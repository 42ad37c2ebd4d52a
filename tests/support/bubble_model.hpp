#pragma once

#include <cstdlib>
#include <unordered_map>
#include <vector>

#include <lodkit/bubble.hpp>

#include "support/random.hpp"

namespace testing {

using CubeLevels = std::unordered_map<lodkit::Cube, lodkit::Level>;

/// Every cube that a bubble holds, by trying each one near the centre.
inline CubeLevels cubes_of(const lodkit::BubbleSettings& bubble, lodkit::Cube center) {
  using lodkit::Shape;
  const lodkit::BubbleOptions& options = bubble.options;
  const int reach = std::max(bubble.radii[bubble.level_count - 1], options.half_height), side = 2 * reach + 1;
  const auto up = static_cast<std::size_t>(options.up);
  CubeLevels cubes;
  for (int i = 0; i < side * side * side; ++i) {
    const int d[]{i / side / side - reach, i / side % side - reach, i % side - reach};
    const int a = std::abs(d[(up + 1) % 3]), b = std::abs(d[(up + 2) % 3]), h = std::abs(d[up]);
    for (lodkit::Level level = 0; level < bubble.level_count; ++level) {
      const int r = bubble.radii[level], height = options.half_height < 0 ? r : options.half_height;
      const bool round = a * a + b * b <= r * r;
      const bool inside = options.shape == Shape::ball       ? a * a + b * b + h * h <= r * r
                          : options.shape == Shape::disc     ? round && h == 0
                          : options.shape == Shape::cylinder ? round && h <= height
                                                             : a <= r && b <= r && h <= height;
      if (!inside) continue;
      const lodkit::Cube cube{center.x + d[0], center.y + d[1], center.z + d[2]};
      if (options.bounds.contains(cube)) cubes.emplace(cube, level);
      break;
    }
  }
  return cubes;
}

inline int random_int(Random& random, int reach) {
  return static_cast<int>(random.below(2 * static_cast<std::size_t>(reach) + 1)) - reach;
}

inline lodkit::Cube random_cube(Random& random, int reach, lodkit::Cube near_to = {}) {
  return {near_to.x + random_int(random, reach), near_to.y + random_int(random, reach),
          near_to.z + random_int(random, reach)};
}

/// Any shape with radii up to 8, and perhaps bounds near the origin.
inline lodkit::Bubble random_bubble(Random& random) {
  std::vector<int> radii;
  const double share = random.one_of({0.2, 0.4, 1.0});
  for (int radius = random.one_of({0, 1}); radius <= 8 && radii.size() < 8; ++radius) {
    if (random.chance(share)) radii.push_back(radius);
  }
  if (radii.empty()) radii.push_back(random.one_of({0, 5}));
  lodkit::BubbleOptions options{.shape = static_cast<lodkit::Shape>(random.below(4)),
                                .up = static_cast<lodkit::Axis>(random.below(3)),
                                .half_height = random.one_of({-1, -1, 0, 2, 9}),
                                .nearest_first = random.chance(0.3)};
  if (options.shape == lodkit::Shape::ball || options.shape == lodkit::Shape::disc) options.half_height = -1;
  if (random.chance(0.3)) options.bounds = {random_cube(random, 5, {-6, -6, -6}), random_cube(random, 5, {6, 6, 6})};
  if (random.chance(0.2)) options.bounds.low.y = -2;
  return *lodkit::Bubble::make(radii, options);
}

}  // namespace testing
