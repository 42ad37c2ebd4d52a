#pragma once

#include <algorithm>
#include <cmath>
#include <unordered_set>
#include <vector>

#include <lodkit/core/cube.hpp>

namespace bench {

using lodkit::Cube;

/// Subtracts balls column by column as z intervals, as a shipped game does. A move takes two calls for each radius.
struct Columns {
  std::vector<Cube> cells;

  /// Appends the cubes of the ball at `a` that the ball at `b` lacks.
  void subtract(Cube a, Cube b, int r) {
    const auto root = [](int x) { return static_cast<int>(std::sqrt(static_cast<float>(x))); };
    for (int x = -r; x <= r; ++x) {
      const int rest = r * r - x * x, span = root(rest), bx = a.x + x - b.x;
      for (int y = -span; y <= span; ++y) {
        const int half = root(rest - y * y), by = a.y + y - b.y, other = r * r - bx * bx - by * by;
        int z = a.z - half;
        if (other >= 0) {
          const int cover = root(other);
          for (const int end = std::min(a.z + half + 1, b.z - cover); z < end; ++z)
            cells.push_back({a.x + x, a.y + y, z});
          z = std::max(z, b.z + cover + 1);
        }
        for (; z <= a.z + half; ++z) cells.push_back({a.x + x, a.y + y, z});
      }
    }
  }

  [[gnu::noinline]] void move(Cube from, Cube to, const std::vector<int>& radii) {
    cells.clear();
    for (const int r : radii) {
      subtract(from, to, r);
      subtract(to, from, r);
    }
  }
};

/// The star map's own method: a hash set for each radius, made afresh, and its difference from the last.
struct HashSets {
  std::vector<std::unordered_set<Cube>> held;
  std::vector<Cube> cells;

  [[gnu::noinline]] void move(Cube to, const std::vector<int>& radii) {
    cells.clear();
    held.resize(radii.size());
    for (std::size_t level = 0; level < radii.size(); ++level) {
      const int r = radii[level];
      std::unordered_set<Cube> now;
      now.reserve(held[level].size());
      for (int x = -r; x <= r; ++x) {
        for (int y = -r; y <= r; ++y) {
          for (int z = -r; z <= r; ++z) {
            if (x * x + y * y + z * z <= r * r) now.insert({to.x + x, to.y + y, to.z + z});
          }
        }
      }
      std::copy_if(now.begin(), now.end(), std::back_inserter(cells), [&](Cube c) { return !held[level].contains(c); });
      std::copy_if(held[level].begin(), held[level].end(), std::back_inserter(cells),
                   [&](Cube c) { return !now.contains(c); });
      held[level] = std::move(now);
    }
  }
};

}  // namespace bench
