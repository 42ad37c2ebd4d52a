#pragma once

#include "../core/level.hpp"
#include "../detail/numbers.hpp"

namespace lodkit {
namespace detail {

/// How far a fade may go in one step. A step or a speed that is not above 0, or is NaN, goes nowhere.
/// The product is exact, so fusing it with a sum changes nothing.
LODKIT_INLINE constexpr double fade_travel(float speed, float seconds) {
  return is_positive(speed) && is_positive(seconds) ? double{speed} * seconds : 0;
}

/// Steps of 1/60 do not add up exactly, which should not cost a fade one more frame.
inline constexpr double fade_snap = 1e-6;

LODKIT_INLINE constexpr double fade_toward(double value, double goal, double travel) {
  const double gap = goal - value, stepped = value + clamped(gap, -travel, travel);
  return magnitude(gap) <= (travel > 0 ? travel + fade_snap : 0) ? goal : stepped;
}

}  // namespace detail

/// A value from 0 to 1 that moves toward a target at a set speed, whatever the frame rate, and stops exactly on it.
class Fade {
 public:
  constexpr Fade() = default;
  constexpr explicit Fade(float start) : value_(detail::unit_share(start)) {}

  [[nodiscard]] constexpr float value() const { return static_cast<float>(value_); }

  /// `speed` is in whole fades a second. Returns the new value.
  LODKIT_INLINE constexpr float advance(float target, float speed, float seconds) {
    if (detail::bits(value_) == detail::bits(double{target})) return target;
    value_ = detail::fade_toward(value_, detail::unit_share(target), detail::fade_travel(speed, seconds));
    return value();
  }

 private:
  double value_ = 0;  ///< In float, a slow fade at a high frame rate would round every step away.
};

/// Blends from one level to the next. The two weights always sum to 1, and neither ever jumps.
class CrossFade {
 public:
  constexpr CrossFade() = default;
  constexpr explicit CrossFade(Level start) : from_(start), to_(start) {}

  [[nodiscard]] constexpr Level from() const { return from_; }
  [[nodiscard]] constexpr Level to() const { return to_; }
  [[nodiscard]] constexpr bool is_fading() const { return from_ != to_; }

  /// The weight with which to draw a level; 0 for all but `from()` and `to()`.
  [[nodiscard]] constexpr float weight(Level level) const {
    // On a grid on which 1 - x is exact.
    const float arrived = static_cast<float>(static_cast<std::int32_t>(progress_ * 0x1p24)) * 0x1p-24f;
    return level == from_ ? 1 - arrived : level == to_ ? arrived : 0;
  }

  /// The first level ever asked for shows at once. A third level waits while the stronger of the two finishes.
  LODKIT_INLINE constexpr void advance(Level target, float speed, float seconds) {
    if ((target == from_ && target == to_) || target == no_level) return;
    if (from_ == no_level) from_ = to_ = target;
    for (double travel = detail::fade_travel(speed, seconds); travel > 0 && (is_fading() || from_ != target);) {
      if (!is_fading()) to_ = target;
      const bool forward = target == to_ || (target != from_ && progress_ >= 0.5);
      const double gap = forward ? 1 - progress_ : progress_;
      if (travel + detail::fade_snap < gap) {
        progress_ += forward ? travel : -travel;
        return;
      }
      travel -= gap + detail::fade_snap;
      progress_ = 0;
      from_ = to_ = forward ? to_ : from_;
    }
  }

 private:
  double progress_ = 0;
  Level from_ = no_level, to_ = no_level;
};

}  // namespace lodkit
