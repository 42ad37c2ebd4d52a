#pragma once

#include "../core/vector.hpp"

namespace lodkit {

/// A centre and three half axes, as in 3D Tiles. Any may be zero.
template <class V>
struct OrientedBox {
  V center{LODKIT_ZERO(V)};
  V half_x{LODKIT_ZERO(V)};
  V half_y{LODKIT_ZERO(V)};
  V half_z{LODKIT_ZERO(V)};
};

template <class V>
OrientedBox(V, V, V, V) -> OrientedBox<owned_vector<V>>;

}  // namespace lodkit
