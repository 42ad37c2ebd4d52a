#pragma once

#include <span>

#include "../containers/array.hpp"
#include "../simd/lane_mask.hpp"
#include "box.hpp"

// Cutting a crowd in two across its longest side. That splits a full chunk or node, and groups an update's newcomers.

namespace lodkit::detail {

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
