#pragma once

#include <array>

namespace bench {

/// x, y, z and w, with a unit normal that points in. A sphere is outside when its height is below minus its radius.
using Plane = std::array<float, 4>;

/// A frustum, as the baselines take it.
using Planes = std::array<Plane, 6>;

}  // namespace bench
