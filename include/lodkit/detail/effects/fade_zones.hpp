#pragma once

#include <utility>

#include "../../effects/light_lod.hpp"
#include "../select/policy_access.hpp"

namespace lodkit::detail {

/// The ratios between which one strength varies.
struct FadeZone {
  double start;
  double end;
};

inline FadeZone zone_of(const Falloff& falloff, Unit unit) {
  constexpr float widening = 1e-5f;  // A hundred roundings of a float, so that no fraction is left outside.
  constexpr double least_ratio = 1e-15, most_ratio = 1e18;  // Keys lose precision beyond these.
  const bool by_distance = unit == Unit::distance;
  const auto ratio_of = [&](float value) {
    if (by_distance) return double{value};
    return value > 0 ? 1.0 / value : double{infinity};
  };
  const float slack = greater(magnitude(falloff.start()), falloff.end()) * (by_distance ? widening : -widening);
  const double start = ratio_of(falloff.start() - slack);
  const double end = ratio_of(falloff.end() + slack);
  // With the eye inside the bound, a proportion jumps from about 1 to infinity.
  const bool from_the_eye = !by_distance && start < 1;
  return {from_the_eye ? 0 : greater(start, 0.0), end < most_ratio ? greater(end, least_ratio) : double{infinity}};
}

constexpr bool is_fade_zone(Level level) { return level % 2 == 1; }

/// A policy whose odd levels are the stretches in which a light's strengths vary. In the even ones they are constant.
inline Policy fade_zones(const LightLod& light) {
  const Unit unit = light.options().unit;
  FadeZone zones[2]{};
  std::size_t count = 0;
  for (const Falloff& falloff : {light.light_, light.shadow_}) {
    if (falloff.fades()) zones[count++] = zone_of(falloff, unit);
  }
  if (count == 2 && zones[1].start < zones[0].start) std::swap(zones[0], zones[1]);
  if (count == 2 && zones[1].start <= zones[0].end) {
    zones[0].end = greater(zones[0].end, zones[1].end);
    count = 1;
  }
  const double edges[]{zones[0].start, zones[0].end, zones[1].start, zones[1].end};
  return PolicyAccess::from_ratios(metric_of(unit), {edges, 2 * count});
}

}  // namespace lodkit::detail
