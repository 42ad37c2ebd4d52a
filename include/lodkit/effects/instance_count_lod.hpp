#pragma once

#include <cmath>

#include "../detail/effects/falloff.hpp"

namespace lodkit {

struct InstanceCountOptions {
  float near_value = 5;  ///< Up to here, `most` are drawn. If either value is `off`, they always are.
  float far_value = 80;  ///< From here, `least` are drawn.
  std::int64_t least = 0;
  std::int64_t most = -1;  ///< -1 means all.
  float exponent = 1;      ///< Above 1, the count drops sooner.
  Unit unit = Unit::distance;
};

/// How many of a multi-mesh's instances to draw.
class InstanceCountLod {
 public:
  static Result<InstanceCountLod> make(const InstanceCountOptions& options = {}) {
    const auto valid = detail::first_error({detail::Falloff::check_end(options.unit, options.near_value, "near_value"),
                                            detail::Falloff::check_end(options.unit, options.far_value, "far_value"),
                                            detail::check_finite_positive(options.exponent, "exponent")});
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
