#pragma once

#include "../core/view.hpp"
#include "oriented_box.hpp"

namespace lodkit {

/// A box or a sphere. An Instance's own detail plays no part.
template <class V>
struct TileBound {
  TileBound() = default;
  template <class Given>
  TileBound(const OrientedBox<Given>& given) : box{given.center, given.half_x, given.half_y, given.half_z} {}
  template <class Given>
  TileBound(const Instance<Given>& sphere)
      : box{sphere.center, {}, {}, {}}, radius(static_cast<real_of<V>>(sphere.radius)) {}

  OrientedBox<Point<real_of<V>>> box;
  real_of<V> radius = 0;  ///< Round the box.
};

}  // namespace lodkit
