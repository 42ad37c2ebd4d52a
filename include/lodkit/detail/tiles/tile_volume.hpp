#pragma once

#include "../../tiles/tile.hpp"
#include "../select/measure.hpp"

namespace lodkit::detail {

/// Sizes and errors count as at most this, so that their squares and products fit in a float.
inline constexpr float largest_tile_size = 1e18f;

/// A bound as a box on perpendicular unit axes, with a radius round it.
struct TileVolume {
  Point<double> center;
  Point<double> axes[3]{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  double half[3]{};
  double radius = 0;
  bool is_rotated = false;

  TileVolume() = default;

  /// The bound is finite. If its half axes are not perpendicular, this encloses it.
  template <class V>
  explicit TileVolume(const TileBound<V>& bound)
      : center(bound.box.center), radius(lesser<double>(magnitude(bound.radius), largest_tile_size)) {
    const Point<double> given[3]{limited(bound.box.half_x), limited(bound.box.half_y), limited(bound.box.half_z)};
    for (const Point<double>& axis : given)
      is_rotated = is_rotated || (axis.x != 0) + (axis.y != 0) + (axis.z != 0) > 1;
    if (is_rotated) find_axes(given);
    for (int axis = 0; axis < 3; ++axis) {
      for (const Point<double>& each : given) half[axis] += magnitude(dot(each, axes[axis]));
    }
  }

  /// Within rounding. It may say no for a box that is just inside a sphere.
  [[nodiscard]] bool contains(const TileVolume& other) const {
    constexpr double tolerance = 1 + 1e-6;
    const Point<double> offset = other.center - center;
    if (radius > 0)
      return length(offset) + length(Point<double>(other.half[0], other.half[1], other.half[2])) + other.radius <=
             radius * tolerance;
    for (int axis = 0; axis < 3; ++axis) {
      double reach = magnitude(dot(offset, axes[axis])) + other.radius;
      for (int own = 0; own < 3; ++own) reach += pinned(other.half[own] * magnitude(dot(other.axes[own], axes[axis])));
      if (reach > half[axis] * tolerance) return false;
    }
    return true;
  }

 private:
  static double dot(const Point<double>& a, const Point<double>& b) {
    return pinned(a.x * b.x) + pinned(a.y * b.y) + pinned(a.z * b.z);
  }
  static Point<double> scaled(const Point<double>& p, double by) {
    return {pinned(p.x * by), pinned(p.y * by), pinned(p.z * by)};
  }
  static Point<double> limited(const Point<double>& p) {
    const auto limit = [](double x) { return clamped<double>(x, -largest_tile_size, largest_tile_size); };
    return {limit(p.x), limit(p.y), limit(p.z)};
  }

  /// Gram-Schmidt, longest first. Where a flat box leaves a direction open, the world's axes supply one.
  void find_axes(const Point<double> (&given)[3]) {
    constexpr double negligible = 1e-9;
    Point<double> own[3]{given[0], given[1], given[2]};
    Point<double> spare[3]{axes[0], axes[1], axes[2]};
    const auto longest = [](const Point<double>(&three)[3]) {
      const Point<double>& better = dot(three[1], three[1]) > dot(three[0], three[0]) ? three[1] : three[0];
      return dot(three[2], three[2]) > dot(better, better) ? three[2] : better;
    };
    const double least_length = negligible * length(longest(own));
    for (Point<double>& axis : axes) {
      const Point<double> next = length(longest(own)) > least_length ? longest(own) : longest(spare);
      axis = scaled(next, 1 / length(next));
      for (Point<double>& each : own) each = each - scaled(axis, dot(each, axis));
      for (Point<double>& each : spare) each = each - scaled(axis, dot(each, axis));
    }
  }
};

}  // namespace lodkit::detail
