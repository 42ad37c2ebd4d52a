#pragma once

#include "../core/vector.hpp"
#include "map_header.hpp"

namespace lodkit {

/// A map and its streaming extents. A box that is inside out or not finite holds no eye.
template <class V>
struct StreamedMap {
  MapHeader header{};
  V low{LODKIT_ZERO(V)};
  V high{LODKIT_ZERO(V)};
};

}  // namespace lodkit
