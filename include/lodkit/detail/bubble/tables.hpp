#pragma once

#include "../simd/isa.hpp"
#include "cube_diff.hpp"

namespace lodkit::detail {

/// What a bubble works out once, for all of its observers.
struct BubbleTables {
  /// A step is -1, 0 or 1 along each axis. Steps are numbered in base 3, by x, then y, then z.
  static constexpr int step_count = 3 * 3 * 3;
  static constexpr int index_of(Cube step) { return ((step.x + 1) * 3 + step.y + 1) * 3 + step.z + 1; }
  static constexpr Cube step_at(int index) { return {index / 3 / 3 - 1, index / 3 % 3 - 1, index % 3 - 1}; }

  Columns columns;
  Array<CubeDiff> steps;   ///< What each step gains. The place of the step that goes nowhere holds an arrival.
  CubeDiff nearest_first;  ///< An arrival in the order in which send queues work.

  BubbleTables(const BubbleSettings& settings, Allocator allocator)
      : columns(settings, allocator), steps(allocator), nearest_first(allocator) {
    steps.reserve(step_count);
    for (int index = 0; index < step_count; ++index) {
      const Cube by = step_at(index);
      const Cube back{-by.x, -by.y, -by.z};
      const CubeDiff::Part all{relative_to({}, {}), back == Cube() ? nowhere : back};
      const bool can_happen = center_for(settings, back) == back;  // A disc never steps along `up`.
      CubeDiff& diff = steps.emplace_back(allocator);
      diff.compute(columns, columns, {&all, can_happen ? 1U : 0U});
      if (settings.options.nearest_first) diff.sort_nearest_first();
      diff.trim();
    }
    nearest_first = arrival();
    nearest_first.sort_nearest_first();
    nearest_first.trim();
  }

  [[nodiscard]] const CubeDiff& arrival() const { return step({}); }
  [[nodiscard]] const CubeDiff& step(Cube by) const { return *(steps.begin() + index_of(by)); }
  [[nodiscard]] std::size_t bytes() const { return bytes_of(columns, steps, nearest_first); }

  /// A true division: multiplying by a reciprocal would put some edges in the wrong cube.
  [[nodiscard]] LODKIT_INLINE Point<double> in_cubes(const Point<double>& at) const {
    const double size = columns.settings.options.cube_size;
    return {isa::quotient(at.x, size), isa::quotient(at.y, size), isa::quotient(at.z, size)};
  }
};

}  // namespace lodkit::detail
