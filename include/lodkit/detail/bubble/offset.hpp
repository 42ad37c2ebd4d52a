#pragma once

#include "../../bubble/bubble_settings.hpp"

namespace lodkit::detail {

/// A cube relative to a bubble's centre, as three fields. Offsets sort by x, then y, then z.
using Offset = std::uint32_t;

/// Added to each coordinate, so that no field is negative.
inline constexpr int offset_bias = BubbleSettings::max_radius;
/// Nine bits for a coordinate, and a guard bit above them for Clip.
inline constexpr int field_bits = 10;
inline constexpr int y_shift = field_bits;
inline constexpr int x_shift = 2 * field_bits;
inline constexpr Offset field_mask = (1U << field_bits) - 1;
/// The nearest coordinate that no bubble reaches.
inline constexpr int past_reach = BubbleSettings::max_radius + 1;

LODKIT_INLINE constexpr Offset packed(int x, int y, int z) {
  return static_cast<Offset>((x + offset_bias) * (1 << x_shift) + (y + offset_bias) * (1 << y_shift) +
                             (z + offset_bias));
}

LODKIT_INLINE constexpr Cube unpacked(Offset offset, Cube center = {}) {
  // Unsigned, because the centre less the bias may be past the 32-bit range although the cube is not.
  const auto on_axis = [](std::int32_t from, Offset field) {
    return static_cast<std::int32_t>(static_cast<Offset>(from) - offset_bias + field);
  };
  return {on_axis(center.x, offset >> x_shift), on_axis(center.y, offset >> y_shift & field_mask),
          on_axis(center.z, offset & field_mask)};
}

LODKIT_INLINE constexpr int squared_length(Offset offset) {
  const auto [x, y, z] = unpacked(offset);
  return x * x + y * y + z * z;
}

/// A distance between centres at which no two bubbles meet. Longer ones are cut down to it, so nothing overflows.
inline constexpr int far_apart = 1000;
static_assert(far_apart > 2 * past_reach);

/// `to - from`, cut down to `most` on each axis.
constexpr Cube offset_between(Cube from, Cube to, int most = far_apart) {
  const auto on_axis = [most](std::int32_t a, std::int32_t b) {
    return static_cast<std::int32_t>(clamped<std::int64_t>(std::int64_t{b} - a, -most, most));
  };
  return {on_axis(from.x, to.x), on_axis(from.y, to.y), on_axis(from.z, to.z)};
}

/// A box as offsets from a centre, cut down to what a bubble can reach and a cube more.
constexpr CubeBox relative_to(Cube center, const CubeBox& box) {
  return {offset_between(center, box.low, past_reach), offset_between(center, box.high, past_reach)};
}

/// A box of offsets that tests all three fields at once, through the guard bits:
/// a subtraction borrows a field's guard exactly when that coordinate lies outside.
class Clip {
 public:
  Clip() = default;
  constexpr Clip(Cube center, const CubeBox& bounds) {
    const auto [low, high] = relative_to(center, bounds);
    low_ = packed(greater(low.x, -offset_bias), greater(low.y, -offset_bias), greater(low.z, -offset_bias));
    high_ = guards + packed(high.x, high.y, high.z);
  }

  [[nodiscard]] LODKIT_INLINE constexpr bool is_set() const { return high_ != 0; }
  [[nodiscard]] LODKIT_INLINE constexpr bool contains(Offset offset) const {
    return (((offset | guards) - low_) & (high_ - offset) & guards) == guards;
  }

 private:
  static constexpr Offset guards = (1U << x_shift | 1U << y_shift | 1U) << (field_bits - 1);
  Offset low_ = 0;
  Offset high_ = 0;
};

/// Walks one unclipped stretch at a time, so that the usual cube costs a single comparison.
template <class V>
struct CubeCursor {
  const Offset* at = nullptr;
  const Offset* stretch_end = nullptr;
  const Offset* end = nullptr;
  Cube center;
  Clip clip;

  [[nodiscard]] LODKIT_INLINE V get() const { return unpacked(*at, center).template as<V>(); }

  LODKIT_INLINE void advance() {
    ++at;
    if (at == stretch_end) [[unlikely]]
      find_stretch();
  }

  LODKIT_INLINE void find_stretch() {
    stretch_end = end;
    if (!clip.is_set()) return;
    while (at != end && !clip.contains(*at)) ++at;
    stretch_end = at;
    while (stretch_end != end && clip.contains(*stretch_end)) ++stretch_end;
  }

  LODKIT_INLINE bool operator==(const CubeCursor& other) const {
    return other.at == other.stretch_end ? at == stretch_end : at == other.at;
  }
};

}  // namespace lodkit::detail
