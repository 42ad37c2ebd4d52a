#pragma once

#include "../detail/numbers.hpp"

// The arithmetic that every fade shares.

namespace lodkit::detail {

/// How far a fade may go in one step. A step or a speed that is not above 0, or is NaN, goes nowhere.
/// The product is exact, so fusing it with a sum changes nothing.
LODKIT_INLINE constexpr double fade_travel(float speed, float seconds) {
  return is_positive(speed) && is_positive(seconds) ? double{speed} * seconds : 0;
}

/// A fade this near to its goal ends. Steps of 1/60 do not add up exactly, which should not cost one more frame.
inline constexpr double fade_snap = 1e-6;

LODKIT_INLINE constexpr double fade_toward(double value, double goal, double travel) {
  const double gap = goal - value;
  const double reach = travel > 0 ? travel + fade_snap : 0;
  if (gap > reach) return value + travel;
  return gap < -reach ? value - travel : goal;
}

}  // namespace lodkit::detail

namespace lodkit {

/// A value from 0 to 1 that moves toward a target at a set speed, whatever the frame rate, and stops exactly on it.
class Fade {
 public:
  constexpr Fade() = default;
  constexpr explicit Fade(float start) : value_(detail::unit_share(start)) {}

  [[nodiscard]] constexpr float value() const { return static_cast<float>(value_); }

  /// `speed` is in whole fades a second. Returns the new value.
  LODKIT_INLINE constexpr float advance(float target, float speed, float seconds) {
    // Nearly every target is in range, and a branch that is never taken costs less than the clamp.
    if (!detail::is_unit_share(target)) [[unlikely]] {
      target = detail::unit_share(target);
    }
    value_ = detail::fade_toward(value_, target, detail::fade_travel(speed, seconds));
    return value();
  }

 private:
  double value_ = 0;  ///< In float, a slow fade at a high frame rate would round every step away.
};

}  // namespace lodkit
