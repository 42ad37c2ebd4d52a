#pragma once

#include "../watch/watch.hpp"
#include "stored_map.hpp"

namespace lodkit::detail {

/// The one test by which an eye is inside a sphere, for a float or for lanes of them.
template <class F>
LODKIT_INLINE auto is_within(const F& squared_distance, const F& radius, float scale) {
  return squared_distance < squared(pinned(radius * F(scale)));
}

/// Finds whether any of some spheres holds an eye, and which one the eye is deepest in, or least far outside.
template <class S>
struct SphereSearch {
  std::span<const LodSphere<S>> spheres;  ///< Readable up to a multiple of `widest_sphere_read`.
  const Eye<S>& eye;
  float scale;    ///< The view's detail times `stretch`.
  float stretch;  ///< For hysteresis.

  bool holds_eye = false;
  float depth = -largest_float;  ///< In `deepest`, as a reading. Negative if the eye is outside them all.
  const LodSphere<S>* deepest = nullptr;

  template <int Width>
  LODKIT_INLINE void run() {
    using F = Floats<Width>;
    constexpr float lane_numbers[widest_sphere_read]{0, 1, 2, 3, 4, 5, 6, 7};
    const F lanes = load<F>(lane_numbers);

    // Each lane keeps its greatest depth, and the start of the vector in which it found that.
    F best_depth = depth;
    F best_first = 0;
    unsigned inside = 0;
    for (std::size_t first = 0; first < spheres.size(); first += Width) {
      const Sighting<F> seen = load_spheres<Width>(&spheres[first]);
      const F squared_distance = squared_length(seen.x, seen.y, seen.z);
      const auto is_padding = !(lanes < F(static_cast<float>(spheres.size() - first)));
      // By its bits, because -ffast-math may let NaN pass any comparison.
      const auto not_finite = infinity_bits - 1 < bits(magnitude(squared_distance));
      const auto counts = !either(is_padding, not_finite);
      inside |= lane_bits(counts) & lane_bits(is_within(squared_distance, seen.radius, scale));
      const F lane_depth =
          pick(counts, seen.radius * F(stretch) - root(squared_distance) * F(eye.weight[plain_scale]), best_depth);
      best_first = pick(best_depth < lane_depth, F(static_cast<float>(first)), best_first);
      best_depth = greater(best_depth, lane_depth);
    }
    holds_eye = inside != 0;

    float depths[widest_sphere_read];
    float firsts[widest_sphere_read];
    store(depths, best_depth);
    store(firsts, best_first);
    for (std::size_t lane = 0; lane < Width; ++lane) {
      if (!(depth < depths[lane])) continue;
      depth = depths[lane];
      deepest = &spheres[lesser(static_cast<std::size_t>(firsts[lane]) + lane, spheres.size() - 1)];
    }
  }

  /// Their offsets from the eye, and their radii.
  template <int Width>
  LODKIT_INLINE Sighting<Floats<Width>> load_spheres(const LodSphere<S>* first) const {
    if constexpr (Width == 1) {
      const Point<float> offset = first->center - eye.at;
      return {offset.x, offset.y, offset.z, first->radius, 1};
    } else {
      const auto as_instance = [](const LodSphere<S>& each) { return Instance<Point<S>>{each.center, each.radius}; };
      return gather<Width>(first, as_instance, eye.at);
    }
  }
};

}  // namespace lodkit::detail
