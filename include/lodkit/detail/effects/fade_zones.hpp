#pragma once

#include <algorithm>

#include "../../effects/light_lod.hpp"
#include "../select/policy_access.hpp"

namespace lodkit::detail {

/// A policy whose odd levels are the stretches in which a light's strengths vary. In the even ones they are constant.
inline Policy fade_zones(const LightLod& light) {
  const bool by_distance = light.options().unit == Unit::distance;
  const auto ratio = [&](float value) {
    return by_distance ? double{value} : value > 0 ? 1.0 / value : double{infinity};
  };
  double edges[4]{};
  std::size_t count = 0;
  for (const Falloff& falloff : {light.light_falloff(), light.shadow_falloff()}) {
    if (!falloff.fades()) continue;
    // A little wide, so that rounding leaves no fraction outside.
    const float slack = greater(magnitude(falloff.start()), falloff.end()) * (by_distance ? 1e-5f : -1e-5f);
    const double start = ratio(falloff.start() - slack), end = ratio(falloff.end() + slack);
    edges[count++] = start < 1 && !by_distance ? 0 : greater(start, 0.0);
    edges[count++] = end < 1e18 ? greater(end, 1e-15) : double{infinity};
  }
  if (count == 4 && edges[2] <= edges[1] && edges[0] <= edges[3]) {
    edges[0] = lesser(edges[0], edges[2]);
    edges[1] = greater(edges[1], edges[3]);
    count = 2;
  }
  if (count == 4 && edges[2] < edges[0]) std::swap_ranges(edges, edges + 2, edges + 2);
  return PolicyAccess::from_ratios(metric_of(light.options().unit), {edges, count});
}

}  // namespace lodkit::detail
