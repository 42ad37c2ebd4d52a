#pragma once

#include "../../core/vector.hpp"
#include "../numbers.hpp"
#include "../simd/lanes.hpp"

// The watch's vocabulary.

namespace lodkit::detail {

/// Which of an eye's weights a band is read with. What each stands for is the client's business.
enum Scale : std::uint8_t { plain_scale, lens_scale, mixed_scale };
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
  float high = std::bit_cast<float>(INT32_MAX);  ///< Its last bit is set on the mixed scale.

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
    return bits(high) % 2 == 0 ? lens_scale : mixed_scale;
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

/// From `least` to `most`, inclusive.
struct WeightRange {
  float least = largest_float, most = 0;

  void include(float weight) { *this = {lesser(least, weight), greater(most, weight)}; }
  bool operator==(const WeightRange&) const = default;
};

/// Some bands are right only while the eyes' weights stay in a range, and the wider that is, the more often they wake.
/// This keeps the range exact while nothing zooms, and wide while something does.
class WeightEnvelope {
 public:
  /// It widens by `spread` times each way, until the weights have been steady for `patience` frames.
  WeightEnvelope(float spread, int patience) : spread_(spread), patience_(patience) {}

  /// For a hierarchy's distances: 3 % either way, so that a slow zoom seldom outdates its bands, until detail has been
  /// steady for 8 frames. Both affect only the cost.
  static WeightEnvelope for_detail() { return {1.03f, 8}; }

  [[nodiscard]] const WeightRange& range() const { return range_; }

  /// Call it once a frame. Returns whether the weights left the range, so that bands made for it must be made again.
  bool follow(const WeightRange& weights) {
    const WeightRange before = last_;
    last_ = weights;
    if (weights == before) {
      if (wait_ == 1) range_ = weights;
      if (wait_ > 0) --wait_;
      return false;
    }
    wait_ = patience_;
    if (weights.least >= range_.least && weights.most <= range_.most) return false;
    const float spread = before == WeightRange() ? 1 : spread_;
    range_ = {weights.least / spread, weights.most * spread};
    return true;
  }

 private:
  WeightRange range_;
  WeightRange last_;
  float spread_;
  int patience_;
  int wait_ = 0;
};

}  // namespace lodkit::detail
