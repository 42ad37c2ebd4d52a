#pragma once

#include <cmath>

#include "../checks.hpp"

namespace lodkit::detail {

/// The point `base + rest`, kept as two terms so that a long base does not round a short rest away.
struct SplitPoint {
  Point<double> base{};
  Point<double> rest{};

  [[nodiscard]] Point<double> rounded() const { return base + rest; }
  [[nodiscard]] Point<double> offset_from(const Point<double>& origin) const { return (base - origin) + rest; }

  /// Calls `visit(point)` for the nearest doubles on each side: one point if the sum is exact, and eight at most.
  /// A sphere that holds this point holds one of them, which is not true of the rounded point alone.
  void for_each_rounding(const auto& visit) const {
    const Point<double> sum = rounded();
    const Point<double> error = offset_from(sum);
    for_each_side(sum.x, error.x, [&](double x) {
      for_each_side(sum.y, error.y, [&](double y) {
        for_each_side(sum.z, error.z, [&](double z) { visit(Point<double>{x, y, z}); });
      });
    });
  }

 private:
  static void for_each_side(double sum, double error, const auto& visit) {
    constexpr double largest = 0x1.fffffffffffffp1023;
    visit(sum);
    if (error != 0) visit(std::nextafter(sum, std::copysign(largest, error)));
  }
};

}  // namespace lodkit::detail
