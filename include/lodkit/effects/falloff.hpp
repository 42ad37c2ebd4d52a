#pragma once

#include "../detail/checks.hpp"
#include "../unit.hpp"

namespace lodkit::detail {

/// A strength that falls in a straight line from 1 to 0 over the `range` before `end`, and is 0 from there on.
class Falloff {
 public:
  Falloff() = default;
  /// An `end` that is `off` never fades. A `range` of 0 is a step.
  Falloff(Unit unit, float end, float range)
      : sign_(unit == Unit::distance ? 1 : -1), end_(end), range_(range), is_off_(is_off(end)) {}

  static Result<> check_end(Unit unit, float end, const char* field) {
    if (unit != Unit::distance && unit != Unit::proportion) return Error{ErrorCode::out_of_range, "unit"};
    if (unit == Unit::proportion) return check_proportion(end, field);
    return is_nan(end) || is_finite(end) ? check_step(end, field) : Error{ErrorCode::not_finite, field};
  }

  /// How much of the range is left, which is not above 0 at and past the end. NaN is past it.
  [[nodiscard]] LODKIT_INLINE float left(float value) const { return is_nan(value) ? 0 : (end_ - value) * sign_; }

  [[nodiscard]] LODKIT_INLINE float at(float value) const {
    if (is_off_) return 1;
    if (range_ <= 0) return left(value) > 0 ? 1 : 0;
    return from_bits(clamped(bits(left(value) / range_), 0, bits(1.0f)));  // In integers, there is no branch.
  }

  [[nodiscard]] bool fades() const { return !is_off_; }
  [[nodiscard]] float start() const { return end_ - greater(range_, 0.0f) * sign_; }
  [[nodiscard]] float end() const { return end_; }

 private:
  float sign_ = 1, end_ = 0, range_ = 0;
  bool is_off_ = true;
};

/// Infinity passes, and means at once.
constexpr Result<> check_speed(float speed, const char* field) {
  return bits(speed) == infinity_bits ? Result<>() : check_finite_positive(speed, field);
}

}  // namespace lodkit::detail
