#pragma once

#include <initializer_list>

#include "../../core/vector.hpp"
#include "../numbers.hpp"

namespace lodkit::detail {

/// The points from `low` to `high`, inclusive.
struct Region {
  static constexpr double largest = 0x1.fffffffffffffp1023;

  Point<double> low{-largest, -largest, -largest};
  Point<double> high{largest, largest, largest};

  [[nodiscard]] LODKIT_INLINE bool contains(const Point<double>& at) const {
    return at.x >= low.x && at.x <= high.x && at.y >= low.y && at.y <= high.y && at.z >= low.z && at.z <= high.z;
  }
};

/// One of a SphereGrid's grids. Its cells are `2^exponent` wide, and are numbered in double so that there is no edge.
class SphereCells {
 public:
  LODKIT_INLINE explicit SphereCells(int exponent)
      : exponent_(exponent), scale_(exponent == huge_exponent ? 0 : power_of_two(-exponent)) {}

  /// The finest grid whose cells are wider than the sphere.
  LODKIT_INLINE static SphereCells for_radius(double radius) {
    constexpr double huge_radius = 1e300;
    // Below this, squares start to underflow and a distance may pass for 0. 2^-490 is about 3e-148.
    constexpr double tiny_radius = 1e-150;
    constexpr int tiny_exponent = -490;
    // A diameter, and a little more for rounding in the caller's test of distance.
    constexpr double padded_diameter = 2.000001;

    if (radius > huge_radius) return SphereCells(huge_exponent);
    if (radius < tiny_radius) return SphereCells(tiny_exponent);
    return SphereCells(exponent_of(radius * padded_diameter) + 1);
  }

  [[nodiscard]] int exponent() const { return exponent_; }

  [[nodiscard]] LODKIT_INLINE Point<double> cell_of(const Point<double>& at) const {
    return {rounded_down(at.x * scale_), rounded_down(at.y * scale_), rounded_down(at.z * scale_)};
  }

  [[nodiscard]] LODKIT_INLINE std::uint64_t key_of(std::uint64_t space, const Point<double>& at) const {
    const Point<double> cell = cell_of(at);
    return share_of_key(space, 0, cell.x) + share_of_key(space, 1, cell.y) + share_of_key(space, 2, cell.z);
  }

  /// Calls `visit(key)` for each cell in which a sphere that holds the point could have its centre: up to eight.
  LODKIT_INLINE void for_each_key_near(std::uint64_t space, const Point<double>& at, const auto& visit) const {
    const Shares xs = shares_near(space, 0, at.x);
    const Shares ys = shares_near(space, 1, at.y);
    const Shares zs = shares_near(space, 2, at.z);
    for (int x = 0; x < xs.count; ++x) {
      for (int y = 0; y < ys.count; ++y) {
        for (int z = 0; z < zs.count; ++z) visit(xs.each[x] + ys.each[y] + zs.each[z]);
      }
    }
  }

  /// Cuts `region` down to the points for which the cells near `at` serve too.
  LODKIT_INLINE void narrow(Region& region, const Point<double>& at) const {
    if (exponent_ == huge_exponent) return;
    for (double Point<double>::*axis : {&Point<double>::x, &Point<double>::y, &Point<double>::z}) {
      const Pair cells = cells_near(at.*axis);
      const bool has_middles = magnitude(cells.low) < first_coarse_cell;
      const double width = power_of_two(exponent_);
      region.low.*axis = greater(region.low.*axis, has_middles ? (cells.low + 0.5) * width : at.*axis);
      region.high.*axis = lesser(region.high.*axis, has_middles ? (cells.high + 0.5) * width : at.*axis);
    }
  }

 private:
  /// Past the top of a double's range, so all of space is one cell.
  static constexpr int huge_exponent = 1100;
  /// From this one on, a double cannot hold the middle of a cell.
  static constexpr double first_coarse_cell = 0x1p51;

  struct Pair {
    double low;
    double high;  ///< The same, where a double cannot tell the two apart.
  };

  struct Shares {
    std::uint64_t each[2];
    int count;
  };

  /// A point's own cell along one axis, and the nearer of its neighbours.
  [[nodiscard]] LODKIT_INLINE Pair cells_near(double at) const {
    const double in_cells = at * scale_;
    const double own = rounded_down(in_cells);
    const double step_down = in_cells - own < 0.5 ? 1 : 0;
    return {own - step_down, own + (1 - step_down)};
  }

  [[nodiscard]] LODKIT_INLINE Shares shares_near(std::uint64_t space, unsigned axis, double at) const {
    const auto [low, high] = cells_near(at);
    return {{share_of_key(space, axis, low), share_of_key(space, axis, high)}, low == high ? 1 : 2};
  }

  /// A key is the sum of a share for each axis, so eight cells take six hashes.
  [[nodiscard]] LODKIT_INLINE std::uint64_t share_of_key(std::uint64_t space, unsigned axis, double cell) const {
    const std::uint64_t salt = scattered(space << 16 | static_cast<std::uint16_t>(exponent_)) | 1;
    return scattered(salt * (2 * axis + 1) + static_cast<std::uint64_t>(bits(cell)));
  }

  int exponent_;
  double scale_;
};

}  // namespace lodkit::detail
