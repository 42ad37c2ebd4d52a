#pragma once

#include <span>

#include "../../core/vector.hpp"
#include "../containers/array.hpp"
#include "../simd/lane_mask.hpp"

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

// Cutting a crowd in two across its longest side. That splits a full chunk or node, and groups an update's newcomers.

/// Something at a point, which the caller knows by its index.
template <class S>
struct Located {
  Point<S> at;
  Slot index;
};

/// `items` is not empty.
template <class S>
Box<S> bounds_of(std::span<Located<S>> items) {
  Box<S> box{items[0].at, items[0].at};
  for (const Located<S>& item : items) box.include(item.at);
  return box;
}

/// Puts the items that lie below `cut` on an axis first, and returns how many they are.
template <class S>
std::size_t partition_at(std::span<Located<S>> items, S Point<S>::*axis, S cut) {
  std::size_t lower = 0;
  // Each item is swapped whichever side it is on, since a branch would be mispredicted half the time.
  for (Located<S>& item : items) {
    const bool is_lower = item.at.*axis < cut;
    std::swap(item, items[lower]);
    lower += is_lower ? 1 : 0;
  }
  return lower;
}

/// Puts from `least` to `most` items first, which lie on one side of a plane, and returns how many they are. It guesses
/// the plane from the bounds, and cuts the side that has too many again until the count is right.
template <class S>
std::size_t bisect(std::span<Located<S>> items, std::size_t least, std::size_t most) {
  const std::size_t aim = (least + most) / 2;
  S Point<S>::*axis = nullptr;
  for (std::size_t first = 0, end = items.size();;) {
    const std::span<Located<S>> rest = items.subspan(first, end - first);
    const Box<S> bounds = bounds_of(rest);
    if (axis == nullptr) axis = bounds.longest_axis();
    // Keeping off the ends leaves few to cut again.
    const S share = clamped(static_cast<S>(aim - first) / static_cast<S>(rest.size()), S{0.125}, S{0.875});
    const std::size_t lower =
        partition_at(rest, axis, pinned(bounds.low.*axis * (1 - share)) + pinned(bounds.high.*axis * share));
    const bool is_one_plane = lower == 0 || lower == rest.size();
    if (is_one_plane) return aim;
    const std::size_t cut = first + lower;
    if (cut >= least && cut <= most) return cut;
    (cut < least ? first : end) = cut;
    // If it was only a few strays that made this side the longest, the crowd has another.
    if (end - first > items.size() - items.size() / 8) axis = nullptr;
  }
}

/// Bisects items whose indices are below 64, leaving each side a third or more. Gives the indices on the upper side.
template <class S>
LaneMask upper_side(std::span<Located<S>> items) {
  LaneMask upper = 0;
  const std::size_t a_third = items.size() / 3;
  for (const Located<S>& item : items.subspan(bisect(items, a_third, items.size() - a_third)))
    upper |= lane_bit(item.index);
  return upper;
}

}  // namespace lodkit::detail
