#pragma once

#include <initializer_list>

#include "core/policy.hpp"
#include "core/result.hpp"

namespace lodkit {

struct ScreenOptions {
  float hysteresis = 0;  ///< The previous level holds for this share of 1 / proportion past each end. Below 1.
  float hide = off;      ///< At or below this proportion the level is `hidden`.
  float unload = off;    ///< At or below this proportion the level is `unloaded`, even if `hide` is smaller.
  Level finest = 0;      ///< No finer level is ever chosen.
};

/// Levels by screen proportion: the bounding sphere's diameter over the screen's height, times both details.
/// An object with radius 0 gets the finest level, and so does one whose bound holds a perspective eye.
class ScreenLod : public Policy {
 public:
  /// n proportions, from 1 down to 0, give n + 1 levels: the first whose proportion is exceeded, else the last.
  /// A proportion that is `off` skips the level after it.
  template <NumberList List = std::initializer_list<float>>
  static Result<ScreenLod> from_proportions(const List& proportions, const ScreenOptions& options = {}) {
    const auto steps = detail::Steps::read(proportions, "proportions", ErrorCode::not_descending);
    if (!steps) return steps.error();
    for (std::size_t i = 0; i < steps->count; ++i) {
      if (const auto valid = detail::check_proportion(steps->values[i], "proportions", i); !valid) return valid.error();
    }
    const auto valid = detail::first_error({detail::check_hysteresis(options.hysteresis),
                                            detail::check_proportion(options.hide, "hide"),
                                            detail::check_proportion(options.unload, "unload")});
    if (!valid) return valid.error();

    ScreenLod policy(steps->count + 1, options.hysteresis);
    policy.add_steps(*steps, options.hide, options.unload);
    if (const auto limited = policy.limit_to(options.finest); !limited) return limited.error();
    return policy;
  }

  /// See Policy::select.
  template <Views T, class V>
  [[nodiscard]] LODKIT_INLINE Level select(const T& views, const Instance<V>& instance,
                                           LevelArgument previous = no_level) const {
    return select_as<ScreenLod>(views, instance, previous);
  }

  /// The level at a proportion, for tests of one's own settings.
  [[nodiscard]] Level level_at(float proportion, LevelArgument previous = no_level) const {
    return level_at_value(proportion, previous);
  }

 private:
  ScreenLod(std::size_t levels, float hysteresis) : Policy({detail::Measure::on_screen}, levels, hysteresis) {}
};

}  // namespace lodkit
