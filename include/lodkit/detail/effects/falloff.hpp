#pragma once

#include "../../core/unit.hpp"
#include "../checks.hpp"

namespace lodkit::detail {

/// A strength that falls in a straight line from 1 to 0 over the `range` before `end`, and is 0 from there on.
class Falloff {
 public:
  Falloff() = default;
  /// An `end` that is `off` never fades. A `range` of 0 is a step.
  Falloff(Unit unit, float end, float range)
      : sign_(unit == Unit::distance ? 1 : -1),
        end_(end),
        range_(range > 0 ? range : 0),
        divisor_(range > 0 ? range : 1),
        last_partial_(is_off(end) ? -1 : bits(range_)) {}

  static Result<> check_end(Unit unit, float end, const char* field) {
    if (unit != Unit::distance && unit != Unit::proportion) return Error{ErrorCode::out_of_range, "unit"};
    if (unit == Unit::proportion) return check_proportion(end, field);
    return is_nan(end) || is_finite(end) ? check_step(end, field) : Error{ErrorCode::not_finite, field};
  }

  /// NaN is past the end. It chooses in integers, so there is no branch, and -ffast-math cannot spoil a step.
  [[nodiscard]] LODKIT_INLINE float at(float value) const {
    const std::int32_t left = positive_bits((end_ - value) * sign_);
    const std::int32_t full_mask = (last_partial_ - left) >> 31;  // All ones if more than the range is left.
    const std::int32_t share = bits(from_bits(left) / divisor_);
    return from_bits(lesser((share | full_mask) & INT32_MAX, one));
  }

  [[nodiscard]] bool fades() const { return last_partial_ >= 0; }
  [[nodiscard]] float start() const { return end_ - range_ * sign_; }
  [[nodiscard]] float end() const { return end_; }

 private:
  static constexpr std::int32_t one = bits(1.0f);

  float sign_ = 1;  ///< -1 for proportions, which fall with distance.
  float end_ = 0;
  float range_ = 0;
  float divisor_ = 1;               ///< The range, unless that is 0.
  std::int32_t last_partial_ = -1;  ///< With more left than these bits, the strength is full.
};

/// An option's default is a distance, which no proportion can be. So by proportion it stands for that unit's own
/// default.
constexpr void default_by_proportion(Unit unit, float& value, float distance_default, float proportion_default) {
  if (unit == Unit::proportion && value == distance_default) value = proportion_default;
}

}  // namespace lodkit::detail
