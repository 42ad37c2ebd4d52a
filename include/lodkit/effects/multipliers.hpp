#pragma once

#include <array>

#include "../core/policy.hpp"
#include "instance_count_lod.hpp"
#include "object_lod.hpp"
#include "probe_lod.hpp"

namespace lodkit {

/// Factors on distances, for a graphics menu. `scaled` turns a policy or an effect into another, to be made again from
/// the original whenever these change. An object opts out by keeping the original. Fade ranges are not scaled.
struct Multipliers {
  float global = 1;  ///< Times each of the others.
  float hide = 1;
  float unload = 1;
  float shadow = 1;
  /// On the distance at which each level starts.
  std::array<float, max_levels> level = [] {
    std::array<float, max_levels> ones{};
    for (float& one : ones) one = 1;
    return ones;
  }();
};

namespace detail {

inline Result<> check_multipliers(const Multipliers& by) {
  for (std::size_t level = 0; level < max_levels; ++level) {
    if (const auto valid = check_finite_positive(by.level[level], "level", level); !valid) return valid;
  }
  return first_error({check_finite_positive(by.global, "global"), check_finite_positive(by.hide, "hide"),
                      check_finite_positive(by.unload, "unload"), check_finite_positive(by.shadow, "shadow")});
}

/// Moves a distance or a proportion `factor` times as far away.
inline void push_out(float& value, Unit unit, double factor) {
  if (is_off(value)) return;
  value = unit == Unit::distance ? narrowed(value * factor) : lesser(narrowed(value / factor), 1.0f);
}

/// `change(options, global)` edits a copy of the effect's options.
template <class Effect>
Result<Effect> rescaled(const Effect& effect, const Multipliers& by, const auto& change) {
  if (const auto valid = check_multipliers(by); !valid) return valid.error();
  auto options = effect.options();
  change(options, double{by.global});
  return Effect::make(options);
}

}  // namespace detail

/// If a level comes to start before a finer one, it wins from there on.
template <AnyPolicy P>
Result<P> scaled(P policy, const Multipliers& by) {
  if (const auto valid = detail::check_multipliers(by); !valid) return valid.error();
  detail::PolicyAccess::scale(policy, [&](Level level) {
    if (is_drawn(level)) return double{by.global} * by.level[level];
    return double{by.global} * (level == hidden ? by.hide : by.unload);
  });
  return policy;
}

inline Result<ObjectLod> scaled(const ObjectLod& object, const Multipliers& by) {
  const Result<Policy> policy = scaled(object.policy(), by);
  return policy ? ObjectLod::make(*policy, object.options()) : policy.error();
}

inline Result<LightLod> scaled(const LightLod& light, const Multipliers& by) {
  return detail::rescaled(light, by, [&](LightOptions& options, double global) {
    detail::push_out(options.shadow, options.unit, global * by.shadow);
    detail::push_out(options.hide, options.unit, global * by.hide);
  });
}

inline Result<ProbeLod> scaled(const ProbeLod& probe, const Multipliers& by) {
  return detail::rescaled(probe, by, [&](ProbeOptions& options, double global) {
    detail::push_out(options.hide, options.unit, global * by.hide);
  });
}

inline Result<InstanceCountLod> scaled(const InstanceCountLod& counts, const Multipliers& by) {
  return detail::rescaled(counts, by, [](InstanceCountOptions& options, double global) {
    detail::push_out(options.near_value, options.unit, global);
    detail::push_out(options.far_value, options.unit, global);
  });
}

}  // namespace lodkit
