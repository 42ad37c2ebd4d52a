#pragma once

#include "../core/vector.hpp"

namespace lodkit {

/// A centre and three half axes, as in 3D Tiles. Any may be zero.
template <class V>
struct OrientedBox {
  V center{detail::zero<V>()};
  V half_x{detail::zero<V>()};
  V half_y{detail::zero<V>()};
  V half_z{detail::zero<V>()};
};

template <class V>
OrientedBox(V, V, V, V) -> OrientedBox<owned_vector<V>>;

}  // namespace lodkit
