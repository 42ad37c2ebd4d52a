#pragma once

#include "../core/view.hpp"
#include "../detail/simd/lanes.hpp"

namespace lodkit {

/// Where the eye will be after so many seconds. Feed the levels for that view to Residency::prefetch.
template <class V, class Velocity>
[[nodiscard]] View<Point<real_of<V>>> look_ahead(const View<V>& view, const Velocity& velocity, float seconds) {
  const Point<real_of<V>> step = detail::point_of(velocity);
  using detail::pinned;
  return {detail::point_of(view.eye) +
              decltype(step){pinned(step.x * seconds), pinned(step.y * seconds), pinned(step.z * seconds)},
          view.lens, view.detail};
}

}  // namespace lodkit
