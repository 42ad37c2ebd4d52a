#pragma once

#include "../../bubble/shape.hpp"

namespace lodkit::detail {

/// A vector's component on an axis.
constexpr auto& along(Axis axis, auto& vector) {
  if (axis == Axis::x) return vector.x;
  return axis == Axis::y ? vector.y : vector.z;
}

}  // namespace lodkit::detail
