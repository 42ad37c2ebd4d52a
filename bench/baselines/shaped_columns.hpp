#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <lodkit/bubble.hpp>

namespace bench {

/// Subtracts columns as `Columns` does, for a ball or an upright cylinder, with bounds on y.
class ShapedColumns {
  using Cube = lodkit::Cube;

 public:
  std::vector<Cube> cells;  ///< Each cube whose level the last move changed, once.

  ShapedColumns(const std::vector<int>& radii, const lodkit::BubbleOptions& options)
      : radii_(radii), options_(options) {}

  [[gnu::noinline]] void move(Cube from, Cube to) {
    cells.clear();
    for (std::size_t level = 0; level < radii_.size(); ++level) {
      subtract(from, to, level);
      subtract(to, from, level);
    }
  }

 private:
  static int root(int x) { return static_cast<int>(std::sqrt(static_cast<float>(x))); }

  /// Appends the cubes of the level at `a` that the level at `b` lacks. No step is long enough to skip a level.
  void subtract(Cube a, Cube b, std::size_t level) {
    const bool is_ball = options_.shape == lodkit::Shape::ball;
    const int r = radii_[level], height = options_.half_height;
    for (int x = -r; x <= r; ++x) {
      const int rest = r * r - x * x, span = is_ball ? root(rest) : height, bx = a.x + x - b.x;
      const int first = std::max(a.y - span, options_.bounds.low.y),
                last = std::min(a.y + span, options_.bounds.high.y);
      for (int y = first; y <= last; ++y) {
        const int ay = y - a.y, by = y - b.y;
        // A cylinder's levels share their ends, so the outermost level lists all that an end gains or loses.
        const bool is_end = !is_ball && std::abs(by) > height;
        if (is_end && level + 1 < radii_.size()) continue;
        const int half = root(is_ball ? rest - ay * ay : rest), other = r * r - bx * bx - (is_ball ? by * by : 0);
        int z = a.z - half;
        if (other >= 0 && !is_end) {
          const int cover = root(other);
          for (const int end = std::min(a.z + half + 1, b.z - cover); z < end; ++z) cells.push_back({a.x + x, y, z});
          z = std::max(z, b.z + cover + 1);
        }
        for (; z <= a.z + half; ++z) cells.push_back({a.x + x, y, z});
      }
    }
  }

  std::vector<int> radii_;
  lodkit::BubbleOptions options_;
};

}  // namespace bench
