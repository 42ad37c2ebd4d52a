#pragma once

#include "scenes.hpp"

// What a careful programmer writes: four comparisons of squared distance, with no branch and no hysteresis.

namespace bench {

[[gnu::noinline]] inline void branch_free(const std::vector<Vec3>& at, Vec3 eye, const float* switches,
                                          std::uint8_t* __restrict out) {
  const float a = switches[0] * switches[0], b = switches[1] * switches[1];
  const float c = switches[2] * switches[2], e = switches[3] * switches[3];
  for (std::size_t i = 0, n = at.size(); i < n; ++i) {
    const float x = at[i].x - eye.x, y = at[i].y - eye.y, z = at[i].z - eye.z, d = x * x + y * y + z * z;
    out[i] = static_cast<std::uint8_t>((d >= a) + (d >= b) + (d >= c) + (d >= e));
  }
}

/// Here the switches are in radii.
[[gnu::noinline]] inline void branch_free(const std::vector<Prop>& props, Vec3 eye, const float* switches,
                                          std::uint8_t* __restrict out) {
  const float a = switches[0] * switches[0], b = switches[1] * switches[1];
  const float c = switches[2] * switches[2], e = switches[3] * switches[3];
  for (std::size_t i = 0, n = props.size(); i < n; ++i) {
    const Prop& prop = props[i];
    const float x = prop.position.x - eye.x, y = prop.position.y - eye.y, z = prop.position.z - eye.z;
    const float d = x * x + y * y + z * z, r = prop.radius * prop.radius;
    out[i] = static_cast<std::uint8_t>((d >= a * r) + (d >= b * r) + (d >= c * r) + (d >= e * r));
  }
}

}  // namespace bench
