#pragma once

#include "../numbers.hpp"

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
