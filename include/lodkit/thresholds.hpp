#pragma once

#include "core/view.hpp"

// Table entries from the quantities that artists and mesh tools work in. Bad arguments give NaN, which every table
// refuses by name.

namespace lodkit {
namespace detail {

inline constexpr float bad_threshold = std::bit_cast<float>(INT32_MAX);

constexpr float quotient_or_nan(double dividend, double divisor) {
  if (is_nan(dividend) || dividend < 0 || !is_finite(divisor) || divisor < 0 || (dividend == 0 && divisor == 0)) {
    return bad_threshold;
  }
  return divisor == 0 ? infinity : narrowed(dividend / divisor);
}

/// Fits all proportions below 1, in order, and makes none larger. The curve leaves the straight line smoothly at a
/// half.
constexpr float eased_below_one(float proportion) {
  if (is_nan(proportion) || proportion <= 0.5f) return proportion;
  return is_finite(proportion) ? static_cast<float>(1 - 0.25 / proportion) : 1;
}

}  // namespace detail

/// For ScreenLod: the proportion at which a bound is `pixels` across.
[[nodiscard]] constexpr float proportion_for_pixels(double pixels, double screen_height) {
  return detail::quotient_or_nan(pixels, screen_height);
}

/// For ScreenLod: the proportion from which a coarser level is good enough. `error` is how far that level strays from
/// the true shape, in the units of `radius`; `tolerance` is how many pixels of that may show.
///
/// It is exact up to a half. Beyond that it is less than exact, and reaches 1 at an error of 0. So levels with small
/// errors still get a threshold each, and near objects, whose surface is much nearer than their centre, get more
/// detail.
[[nodiscard]] constexpr float proportion_for_error(double error, double radius, double tolerance,
                                                   double screen_height) {
  if (!detail::is_finite_positive(radius) || !detail::is_finite_positive(screen_height)) return detail::bad_threshold;
  return detail::eased_below_one(detail::quotient_or_nan(2 * radius * tolerance, error * screen_height));
}

/// For RangeLod: the distance at which something `size` across covers `pixels`. With a level's geometric error and a
/// tolerance in pixels, it is the distance from which that level is good enough.
[[nodiscard]] inline float distance_for_pixels(double size, double pixels, double screen_height, Angle vertical_fov) {
  const Lens lens = Lens::perspective(vertical_fov);
  return detail::quotient_or_nan(size * screen_height, lens.is_valid() ? 2 * pixels * lens.half_height() : -1);
}

}  // namespace lodkit
