#pragma once

#include "../detail/effects/falloff.hpp"
#include "fade.hpp"

namespace lodkit {
namespace detail {
inline Policy fade_zones(const LightLod& light);
}

/// By proportion, the first three default to 0.06, 0.02 and 0.01.
struct LightOptions {
  float shadow = 20;     ///< Where the shadow is gone, or `off`.
  float hide = 80;       ///< Where the light is gone, or `off`.
  float fade_range = 5;  ///< How long before that each starts to fade; 0 or `off` is a step.
  float fade_speed = 2;  ///< Whole fades a second.
  Unit unit = Unit::distance;
};

/// Each is from 0 to 1.
struct LightStrength {
  float light = 0;
  float shadow = 0;

  [[nodiscard]] constexpr bool is_on() const { return light > 0; }
  [[nodiscard]] constexpr bool casts_shadow() const { return is_on() && shadow > 0; }
  friend constexpr bool operator==(const LightStrength&, const LightStrength&) = default;
};

/// One light's strengths on their way to a target.
struct LightFade {
  Fade light, shadow;

  LightFade() = default;
  constexpr explicit LightFade(LightStrength start) : light(start.light), shadow(start.shadow) {}

  [[nodiscard]] constexpr LightStrength value() const { return {light.value(), shadow.value()}; }
};

/// Fades a light and its shadow with distance. For thousands of lights, see Fader.
class LightLod {
 public:
  static Result<LightLod> make(LightOptions options = {}) {
    using detail::Falloff;
    constexpr LightOptions defaults;
    detail::default_by_proportion(options.unit, options.shadow, defaults.shadow, 0.06f);
    detail::default_by_proportion(options.unit, options.hide, defaults.hide, 0.02f);
    detail::default_by_proportion(options.unit, options.fade_range, defaults.fade_range, 0.01f);
    const auto valid = detail::first_error({Falloff::check_end(options.unit, options.shadow, "shadow"),
                                            Falloff::check_end(options.unit, options.hide, "hide"),
                                            Falloff::check_end(options.unit, options.fade_range, "fade_range"),
                                            detail::check_speed(options.fade_speed, "fade_speed")});
    if (!valid) return valid.error();
    return LightLod(options);
  }

  [[nodiscard]] const LightOptions& options() const { return options_; }

  /// `clamp((hide - distance) / fade_range, 0, 1)`, and the same for the shadow.
  [[nodiscard]] LODKIT_INLINE LightStrength strength_at(float value) const {
    return {light_.at(value), shadow_.at(value)};
  }

  template <Views T, class Object>
  [[nodiscard]] LightStrength strength(const T& views, const Object& object) const {
    return strength_at(measure(options_.unit, views, object));
  }

  /// Moves `fade` toward `target` at this light's speed, and returns where it is now.
  LODKIT_INLINE LightStrength advance(LightFade& fade, LightStrength target, float seconds) const {
    return {fade.light.advance(target.light, options_.fade_speed, seconds),
            fade.shadow.advance(target.shadow, options_.fade_speed, seconds)};
  }

 private:
  friend ProbeLod;
  friend Policy detail::fade_zones(const LightLod& light);

  explicit LightLod(const LightOptions& given)
      : options_(given),
        light_(given.unit, given.hide, given.fade_range),
        shadow_(given.unit, given.shadow, given.fade_range) {}

  LightOptions options_;
  detail::Falloff light_;
  detail::Falloff shadow_;
};

}  // namespace lodkit
