#pragma once

#include "../../core/view.hpp"
#include "../watch/band.hpp"

// From views to the watch's eyes. An object's ratio, which its policy looks up, splits into a part that depends on the
// view and a part that depends on the object. The first is the watch's reading, and the second goes into the band:
//
//     policy                    reading                              ratio                              scale
//     range                     d / view.detail                      reading / detail                   plain
//     screen, perspective       d * half_height / view.detail        reading / (detail * radius)        lens
//     screen, orthographic      half_height / view.detail            the same                           lens
//     range, reference_fov      d * half_height / view.detail        reading / (detail * reference)     lens
//
// Orthographic views ignore a reference field of view. So such a policy is read on the plain scale while all views are
// orthographic, and on the mixed scale while the two kinds are mixed.

namespace lodkit::detail {

/// Whether `x` is within `2^exponent` times of 1. False for 0, a negative number and NaN.
LODKIT_INLINE constexpr bool is_near_one(float x, int exponent) {
  constexpr int fraction_bits = 23;
  const auto one_way = static_cast<std::uint32_t>(exponent) << fraction_bits;
  const std::uint32_t least = static_cast<std::uint32_t>(bits(1.0f)) - one_way;
  // Positive floats have the order of their bits, and anything below `least` wraps round.
  return static_cast<std::uint32_t>(bits(x)) - least <= 2 * one_way;
}

// Bands are made only from numbers within these powers of two. Then no product of them, nor its square, leaves float's
// normal range, and rounding stays within what the watch allows.
inline constexpr int most_view_exponent = 15;                                         ///< Of a detail or a lens.
inline constexpr int most_size_exponent = 30;                                         ///< Of an object.
inline constexpr int most_height_exponent = most_view_exponent + most_size_exponent;  ///< Of an orthographic view.

/// `reference` is the lens that the mixed scale gives an orthographic view.
template <class S>
Eye<S> eye_of(const View<Point<S>>& view, float reference) {
  const float plain = 1 / view.detail;
  const float through_lens = view.lens.half_height() / view.detail;
  if (view.lens.is_orthographic()) return {view.eye, {plain, 0, reference * plain}, through_lens};
  return {view.eye, {plain, through_lens, through_lens}};
}

/// Which policies' bands a change of views has made wrong.
struct OutdatedBands {
  bool all = false;
  bool on_screen = false;
  bool with_reference = false;
  bool to_surface = false;

  [[nodiscard]] bool any() const { return all || on_screen || with_reference || to_surface; }
};

/// What bands need to know of the views, apart from where they are.
struct LensSummary {
  /// `lens_ceiling` is set this far above the greatest weight, so that zooming out seldom passes it.
  static constexpr float ceiling_headroom = 4;
  static constexpr float zoom_spread = 2;
  static constexpr int zoom_patience = 600;  ///< Frames: ten seconds, since each change decides every object again.

  bool trusted = false;  ///< Whether there are views, and readings from them are exact enough.
  bool any_orthographic = false;
  bool all_orthographic = true;
  float reference = 0;                    ///< The first that any policy had. The mixed scale serves no other.
  float lens_ceiling = ceiling_headroom;  ///< No weight on the lens scale is greater.
  WeightEnvelope weights[scale_count]{
      {zoom_spread, zoom_patience}, {zoom_spread, zoom_patience}, {zoom_spread, zoom_patience}};

  [[nodiscard]] bool is_mixed() const { return any_orthographic && !all_orthographic; }

  template <class S>
  OutdatedBands assign(std::span<const View<Point<S>>> views) {
    const LensSummary before = *this;
    trusted = !views.empty();
    any_orthographic = false;
    all_orthographic = true;
    float greatest_weight = 0;
    for (const auto& view : views) {
      const bool orthographic = view.lens.is_orthographic();
      const int lens_exponent = orthographic ? most_height_exponent : most_view_exponent;
      trusted = trusted && is_near_one(view.detail, most_view_exponent) &&
                is_near_one(view.lens.half_height(), lens_exponent);
      any_orthographic = any_orthographic || orthographic;
      all_orthographic = all_orthographic && orthographic;
      greatest_weight = greater(greatest_weight, eye_of(view, reference).weight[lens_scale]);
    }
    if (trusted && greatest_weight > lens_ceiling) lens_ceiling = ceiling_headroom * greatest_weight;
    return {
        .all = trusted != before.trusted,
        .on_screen = lens_ceiling != before.lens_ceiling || all_orthographic != before.all_orthographic,
        .with_reference = any_orthographic != before.any_orthographic || all_orthographic != before.all_orthographic};
  }

  /// Returns whether any weight left its envelope.
  template <class S>
  bool follow_weights(std::span<const Eye<S>> eyes) {
    if (!trusted) return false;
    bool any_left = false;
    for (int scale = 0; scale < scale_count; ++scale) {
      WeightRange now;
      for (const Eye<S>& eye : eyes) now.include(eye.weight[scale]);
      if (weights[scale].follow(now)) any_left = true;
    }
    return any_left;
  }
};

}  // namespace lodkit::detail
