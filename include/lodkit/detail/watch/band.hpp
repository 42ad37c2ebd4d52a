#pragma once

#include "../../core/vector.hpp"
#include "../simd/lanes.hpp"

// The watch's vocabulary.

namespace lodkit::detail {

/// Which of an eye's weights a band is read with. What each stands for is the client's business.
enum Scale : std::uint8_t { plain_scale, lens_scale, third_scale };
inline constexpr int scale_count = 3;

/// A bit for each Scale that some band uses. Fewer are cheaper to test.
using Scales = unsigned;
constexpr Scales only(Scale scale) { return 1U << scale; }

/// Gives each centre a reading: `weight * distance + depth`. With several eyes, the least reading counts.
template <class S>
struct Eye {
  Point<S> at;
  float weight[scale_count]{};
  float depth = 0;  ///< On the lens scale only.

  [[nodiscard]] float depth_on(int scale) const { return scale == lens_scale ? depth : 0; }
};

/// The readings between which a slot needs no attention.
struct Band {
  float low = 0;                                 ///< Its sign is set unless the scale is plain.
  float high = std::bit_cast<float>(INT32_MAX);  ///< Its last bit is set on the third scale.

  /// Holds for every reading, even NaN.
  static constexpr Band always() { return {}; }
  static constexpr Band never() { return {0, -1}; }

  /// Holds only for a finite centre. `from` is not negative.
  LODKIT_INLINE static constexpr Band between(float from, float to, Scale scale = plain_scale) {
    const float end = lesser(to, largest_float);
    if (scale == plain_scale) return {from, end};
    // The last bit is set or cleared by rounding down, which only narrows the band.
    const std::int32_t marked_end = scale == lens_scale ? bits(end) & ~1 : greater(bits(end) - 1, -1) | 1;
    return {-from, from_bits(marked_end)};
  }

  [[nodiscard]] Scale scale() const {
    if (bits(low) >= 0) return plain_scale;
    return bits(high) % 2 == 0 ? lens_scale : third_scale;
  }
};

/// The share of a gap that a band centred on the eye may use. The rest covers the rounding of the gap and of the
/// travel.
inline constexpr float usable_share_of_gap = 0.999f;

/// How far eyes may stray.
struct Reach {
  float distance = 0;
  float zoom = 0;  ///< Each weight and depth may be multiplied or divided by up to 1 + zoom.

  constexpr Reach operator*(float factor) const { return {distance * factor, zoom * factor}; }
};

}  // namespace lodkit::detail
