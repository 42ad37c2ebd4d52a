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
      : end_(end),
        range_(from_bits(bits(range > 0 ? range : 0.0f) | (unit == Unit::distance ? 0 : INT32_MIN))),
        least_bits_(is_off(end) ? bits(1.0f) : 0) {}

  static Result<> check_end(Unit unit, float end, const char* field) {
    if (unit != Unit::distance && unit != Unit::proportion) return Error{ErrorCode::out_of_range, "unit"};
    if (unit == Unit::proportion) return check_proportion(end, field);
    return is_nan(end) || is_finite(end) ? check_step(end, field) : Error{ErrorCode::not_finite, field};
  }

  /// NaN is past the end. So is a step's own end, where this divides 0 by 0.
  [[nodiscard]] LODKIT_INLINE float at(float value) const {
    return from_bits(greater(bits(unit_share((end_ - value) / range_)), least_bits_));
  }

  [[nodiscard]] bool fades() const { return least_bits_ == 0; }
  [[nodiscard]] float start() const { return end_ - range_; }
  [[nodiscard]] float end() const { return end_; }

 private:
  float end_ = 0;
  float range_ = 1;  ///< Negative, even if 0, where values fall with distance.
  std::int32_t least_bits_ = bits(1.0f);
};

/// Infinity passes, and means at once.
constexpr Result<> check_speed(float speed, const char* field) {
  return bits(speed) == infinity_bits ? Result<>() : check_finite_positive(speed, field);
}

}  // namespace lodkit::detail
