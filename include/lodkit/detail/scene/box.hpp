#pragma once

#include "../../core/vector.hpp"

namespace lodkit::detail {

/// Bounds some objects: where their centres are, how large they are, and how far away they can be drawn.
template <class S>
struct Box {
  Point<S> low;
  Point<S> high;
  float radius = 0;
  float reach = 0;  ///< From an object's sphere, before the view's detail and lens. It may be infinite.

  bool operator==(const Box&) const = default;

  LODKIT_INLINE void include(const Point<S>& point) { include(point, point); }

  LODKIT_INLINE void include(const Box& other) {
    include(other.low, other.high);
    radius = greater(radius, other.radius);
    reach = greater(reach, other.reach);
  }

  [[nodiscard]] LODKIT_INLINE bool contains(const Point<S>& point) const { return overlaps(point, point); }

  [[nodiscard]] bool contains(const Box& other) const {
    return contains(other.low) && contains(other.high) && other.radius <= radius && other.reach <= reach;
  }

  [[nodiscard]] LODKIT_INLINE bool overlaps(const Point<S>& from, const Point<S>& to) const {
    return low.x <= to.x && from.x <= high.x && low.y <= to.y && from.y <= high.y && low.z <= to.z && from.z <= high.z;
  }

  /// Each corner is halved first, here and below, so that nothing overflows.
  [[nodiscard]] Point<S> middle() const { return halved(low) + halved(high); }
  [[nodiscard]] Point<S> half_sides() const { return halved(high) - halved(low); }

  [[nodiscard]] S longest_half_side() const {
    const Point<S> half = half_sides();
    return greater(greater(half.x, half.y), half.z);
  }

  [[nodiscard]] S Point<S>::*longest_axis() const {
    const Point<S> half = half_sides();
    if (half.x >= half.y && half.x >= half.z) return &Point<S>::x;
    return half.y > half.z ? &Point<S>::y : &Point<S>::z;
  }

 private:
  static Point<S> halved(const Point<S>& point) { return {point.x / 2, point.y / 2, point.z / 2}; }

  LODKIT_INLINE void include(const Point<S>& from, const Point<S>& to) {
    low = {lesser(low.x, from.x), lesser(low.y, from.y), lesser(low.z, from.z)};
    high = {greater(high.x, to.x), greater(high.y, to.y), greater(high.z, to.z)};
  }
};

}  // namespace lodkit::detail
