#pragma once

#include "../../core/view.hpp"
#include "../watch/band.hpp"
#include "../watch/weight_envelope.hpp"

// From views to the watch's eyes. Range policies are read on the plain scale, and screen policies on the lens scale.
// One with a reference field of view is read on either, or on the third while the two kinds of view are mixed.

namespace lodkit::detail {

/// Whether `x` is within `2^exponent` times of 1.
LODKIT_INLINE constexpr bool is_moderate(float x, int exponent) {
  const auto from_least =
      static_cast<std::uint32_t>(bits(x)) - static_cast<std::uint32_t>(bits(1.0f) - (exponent << 23));
  return from_least <= static_cast<std::uint32_t>(exponent) << 24;
}

/// `reference` is the lens that the third scale gives an orthographic view.
template <class S>
Eye<S> eye_of(const View<Point<S>>& view, float reference) {
  const float plain = 1 / view.detail, through_lens = view.lens.half_height() / view.detail;
  if (view.lens.is_orthographic()) return {view.eye, {plain, 0, reference * plain}, through_lens};
  return {view.eye, {plain, through_lens, through_lens}};
}

/// What bands need to know of the views, apart from where they are.
struct Optics {
  bool moderate = false;  ///< Whether readings can be trusted at all.
  bool any_flat = false, all_flat = true;
  float reference = 0;     ///< The first that any policy had. The third scale serves no other.
  float lens_ceiling = 4;  ///< No weight on the lens scale is greater.
  WeightEnvelope weights[scale_count]{{2, 600}, {2, 600}, {2, 600}};

  [[nodiscard]] bool is_mixed() const { return any_flat && !all_flat; }

  /// Which bands a change has made wrong.
  struct Outdated {
    bool all = false, on_screen = false, with_reference = false, to_surface = false;

    [[nodiscard]] bool any() const { return all || on_screen || with_reference || to_surface; }
  };

  template <class S>
  Outdated adopt(std::span<const View<Point<S>>> views) {
    const Optics before = *this;
    moderate = !views.empty();
    any_flat = false;
    all_flat = true;
    float greatest = 0;
    for (const auto& view : views) {
      const bool flat = view.lens.is_orthographic();
      moderate = moderate && is_moderate(view.detail, 15) && is_moderate(view.lens.half_height(), flat ? 45 : 15);
      any_flat = any_flat || flat;
      all_flat = all_flat && flat;
      greatest = greater(greatest, eye_of(view, reference).weight[lens_scale]);
    }
    if (moderate && greatest > lens_ceiling) lens_ceiling = 4 * greatest;
    return {.all = moderate != before.moderate,
            .on_screen = lens_ceiling != before.lens_ceiling || all_flat != before.all_flat,
            .with_reference = any_flat != before.any_flat || all_flat != before.all_flat};
  }

  /// Returns whether any weight left its leeway.
  template <class S>
  bool follow_weights(std::span<const Eye<S>> eyes) {
    bool left = false;
    for (int scale = 0; scale < scale_count && moderate; ++scale) {
      WeightRange now;
      for (const Eye<S>& eye : eyes) now.include(eye.weight[scale]);
      left = weights[scale].follow(now) || left;
    }
    return left;
  }
};

}  // namespace lodkit::detail
