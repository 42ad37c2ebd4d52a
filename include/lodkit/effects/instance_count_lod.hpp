#pragma once

#include <cmath>

#include "../detail/effects/falloff.hpp"
#include "fade.hpp"

namespace lodkit {

/// By proportion, the first two default to 0.05 and 0.02.
struct InstanceCountOptions {
  float near_value = 5;  ///< Up to here, `most` are drawn. If either value is `off`, they always are.
  float far_value = 80;  ///< From here, `least` are drawn.
  std::int64_t least = 0;
  std::int64_t most = -1;  ///< -1 means all.
  float exponent = 1;      ///< Above 1, the count drops sooner.
  Unit unit = Unit::distance;
  float fade_speed = 1;  ///< For `advance`: times the total, a second.
};

/// How many of a multi-mesh's instances to draw.
class InstanceCountLod {
 public:
  static Result<InstanceCountLod> make(InstanceCountOptions options = {}) {
    constexpr InstanceCountOptions defaults;
    detail::default_by_proportion(options.unit, options.near_value, defaults.near_value, 0.05f);
    detail::default_by_proportion(options.unit, options.far_value, defaults.far_value, 0.02f);
    const auto valid = detail::first_error({detail::Falloff::check_end(options.unit, options.near_value, "near_value"),
                                            detail::Falloff::check_end(options.unit, options.far_value, "far_value"),
                                            detail::check_finite_positive(options.exponent, "exponent"),
                                            detail::check_speed(options.fade_speed, "fade_speed")});
    if (!valid) return valid.error();
    if (options.least < 0) return Error{ErrorCode::negative, "least"};
    if (options.most < -1) return Error{ErrorCode::negative, "most"};
    if (options.most >= 0 && options.most < options.least) return Error{ErrorCode::below_least, "most"};
    const InstanceCountLod lod(options);
    if (lod.thins_ && lod.range_ < 0) return Error{ErrorCode::near_beyond_far, "near_value"};
    return lod;
  }

  [[nodiscard]] const InstanceCountOptions& options() const { return options_; }

  /// `least + floor((most - least) * t^exponent)`, where t falls from 1 at near to 0 at far. Never more than `total`.
  [[nodiscard]] LODKIT_INLINE std::uint32_t count_at(float value, std::uint32_t total) const {
    const std::uint32_t most = detail::lesser(most_, total), least = detail::lesser(least_, most);
    if (!thins_) return most;
    const double left = detail::is_nan(value) ? 0 : (double{options_.far_value} - value) * sign_;
    const double t = left * steepness_;
    if (t <= 0) return least;
    if (t >= 1) return most;
    const double share = options_.exponent == 1 ? t : std::pow(t, double{options_.exponent});
    return least + static_cast<std::uint32_t>((most - least) * (share * nudge));
  }

  template <Views T, class Object>
  [[nodiscard]] std::uint32_t count(const T& views, const Object& object, std::uint32_t total) const {
    return count_at(measure(options_.unit, views, object), total);
  }

  /// Eases toward `target` instances, and returns how many to draw now. `shown` holds their share of `total`.
  std::uint32_t advance(Fade& shown, std::uint32_t target, std::uint32_t total, float seconds) const {
    if (total == 0) return 0;
    target = detail::lesser(target, total);
    const auto goal = static_cast<float>(static_cast<double>(target) / total);
    const float share = shown.advance(goal, options_.fade_speed, seconds);
    return share == goal ? target : static_cast<std::uint32_t>(double{share} * total);
  }

 private:
  /// Keeps a count that should be whole from rounding down, and hides differences between platforms' pow.
  static constexpr double nudge = 1 + 1e-12;
  /// With near and far equal, this takes even the least float to 1.
  static constexpr double step_steepness = 1e100;

  explicit InstanceCountLod(const InstanceCountOptions& given)
      : options_(given),
        least_(saturated(given.least)),
        most_(saturated(given.most)),
        thins_(!detail::is_off(given.near_value) && !detail::is_off(given.far_value)),
        sign_(given.unit == Unit::distance ? 1 : -1),
        range_((double{given.far_value} - given.near_value) * sign_),
        steepness_(range_ > 0 ? 1 / range_ : step_steepness) {}

  static std::uint32_t saturated(std::int64_t count) {
    return static_cast<std::uint32_t>(detail::lesser<std::uint64_t>(static_cast<std::uint64_t>(count), UINT32_MAX));
  }

  InstanceCountOptions options_;
  std::uint32_t least_;
  std::uint32_t most_;
  bool thins_;
  double sign_;  ///< -1 for proportions, which fall with distance.
  double range_;
  double steepness_;
};

}  // namespace lodkit
