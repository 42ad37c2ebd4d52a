#pragma once

#include "../detail/effects/fade_step.hpp"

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
