#pragma once

#include "core/view.hpp"
#include "detail/select/measure.hpp"

// Bounding spheres for ScreenLod. Each helper returns an Instance whose radius is rounded up, so it holds the object.

namespace lodkit {
namespace detail {

template <class S>
Instance<Point<S>> bound_of(const Point<S>& center, double radius) {
  const auto rounded = static_cast<S>(radius);
  return {center, rounded < radius ? std::nextafter(rounded, static_cast<S>(infinity)) : rounded};
}

}  // namespace detail

/// The sphere through the corners of a box.
template <class V>
[[nodiscard]] auto bound_of_box(const V& low_corner, const V& high_corner) {
  const Point<double> low = detail::point_of(low_corner), high = detail::point_of(high_corner), sum = low + high;
  const Point<real_of<V>> center = Point<double>(sum.x / 2, sum.y / 2, sum.z / 2);
  const Point<double> to_low = low - center, to_high = high - center;
  const auto reach = [](double a, double b) { return detail::greater(detail::magnitude(a), detail::magnitude(b)); };
  const Point<double> corner(reach(to_low.x, to_high.x), reach(to_low.y, to_high.y), reach(to_low.z, to_high.z));
  return detail::bound_of(center, detail::length(corner));
}

/// A sphere round a list of points, centred on their box. Points that are not finite are passed over; with no others,
/// the radius is 0.
template <class Points>
[[nodiscard]] auto bound_of_points(const Points& points) {
  using detail::greater, detail::lesser;
  using P = Point<real_of<detail::Element<const Points>>>;
  P low, high;
  bool found = false;
  for (const auto& point : points) {
    const P p = detail::point_of(point);
    if (!detail::is_finite(p)) continue;
    low = found ? P(lesser(low.x, p.x), lesser(low.y, p.y), lesser(low.z, p.z)) : p;
    high = found ? P(greater(high.x, p.x), greater(high.y, p.y), greater(high.z, p.z)) : p;
    found = true;
  }
  const P center = bound_of_box(low, high).center;
  double squared_radius = 0;
  for (const auto& point : points) {
    const Point<double> offset = Point<double>(detail::point_of(point)) - center;
    if (!detail::is_finite(offset)) continue;
    squared_radius = greater(squared_radius, detail::squared_length(offset.x, offset.y, offset.z));
  }
  return detail::bound_of(center, detail::root(squared_radius));
}

/// The world radius of a local bound under a scale that may be non-uniform or mirrored.
template <class V>
[[nodiscard]] real_of<V> world_radius(real_of<V> local_radius, const V& scale) {
  using detail::greater, detail::magnitude;
  const auto s = detail::point_of(scale);
  return magnitude(local_radius) * greater(magnitude(s.x), greater(magnitude(s.y), magnitude(s.z)));
}

/// A local bound in world space. The axes and the origin are the four columns of the local-to-world matrix, which may
/// rotate, scale, mirror and shear.
template <class Local, class V>
[[nodiscard]] auto world_bound(const Instance<Local>& local, const V& x_axis, const V& y_axis, const V& z_axis,
                               const V& origin) {
  using detail::magnitude, detail::pinned;
  const auto dot = [](const Point<double>& a, const Point<double>& b) {
    return pinned(a.x * b.x) + pinned(a.y * b.y) + pinned(a.z * b.z);
  };
  const Point<double> x = detail::point_of(x_axis), y = detail::point_of(y_axis), z = detail::point_of(z_axis);
  const Point<double> c = detail::point_of(local.center);
  const Point<double> turned(dot({x.x, y.x, z.x}, c), dot({x.y, y.y, z.y}, c), dot({x.z, y.z, z.z}, c));

  // Gershgorin's bound on the largest stretch, squared. Without shear it is the longest axis exactly.
  double stretch = 0;
  for (const Point<double>& axis : {x, y, z}) {
    stretch = detail::greater(stretch, magnitude(dot(axis, x)) + magnitude(dot(axis, y)) + magnitude(dot(axis, z)));
  }
  auto bound =
      detail::bound_of<real_of<V>>(turned + detail::point_of(origin), magnitude(local.radius) * detail::root(stretch));
  bound.detail = local.detail;
  return bound;
}

}  // namespace lodkit
