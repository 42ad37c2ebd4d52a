#pragma once

#include "core/view.hpp"

// Table entries from the quantities that artists and mesh tools work in. Bad arguments give NaN, which every table
// refuses by name.

namespace lodkit {
namespace detail {

constexpr float quotient_or_nan(double dividend, double divisor) {
  if (is_nan(dividend) || dividend < 0 || !is_finite(divisor) || divisor < 0 || (dividend == 0 && divisor == 0)) {
    return std::bit_cast<float>(INT32_MAX);
  }
  return divisor == 0 ? infinity : narrowed(dividend / divisor);
}

}  // namespace detail

/// For ScreenLod: the proportion at which a bound is `pixels` across.
[[nodiscard]] constexpr float proportion_for_pixels(double pixels, double screen_height) {
  return detail::quotient_or_nan(pixels, screen_height);
}

/// For ScreenLod: the proportion from which a coarser level is good enough, at most 1. `error` is how far that level
/// strays from the true shape, in the units of `radius`; `tolerance` is how many pixels of that may show.
/// Above 0.8 it is eased towards 1, so that small errors keep distinct thresholds. That errs towards more detail.
[[nodiscard]] constexpr float proportion_for_error(double error, double radius, double tolerance,
                                                   double screen_height) {
  const float proportion = detail::quotient_or_nan(2 * radius * tolerance, error * screen_height);
  constexpr double knee = 0.8;
  constexpr double gap = 1 - knee;
  if (detail::is_nan(proportion) || proportion <= knee) return proportion;
  return static_cast<float>(1 - gap * gap / (proportion - knee + gap));
}

/// For RangeLod: the distance at which something `size` across covers `pixels`. With a level's geometric error and a
/// tolerance in pixels, it is the distance from which that level is good enough.
[[nodiscard]] inline float distance_for_pixels(double size, double pixels, double screen_height, Angle vertical_fov) {
  const Lens lens = Lens::perspective(vertical_fov);
  return detail::quotient_or_nan(size * screen_height, lens.is_valid() ? 2 * pixels * lens.half_height() : -1);
}

}  // namespace lodkit
