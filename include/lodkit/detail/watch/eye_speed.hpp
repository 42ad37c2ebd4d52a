#pragma once

#include "../select/measure.hpp"
#include "band.hpp"

namespace lodkit::detail {

/// The least reach of `from` that holds `to`. Both have the same number of eyes.
template <class S>
LODKIT_INLINE Reach drift(const Eye<S>* from, std::span<const Eye<S>> to) {
  const auto zoom = [](float a, float b) {
    constexpr float nearly_zero = 0x1p-100f;
    return a == b ? 0 : magnitude(a - b) / greater(lesser(a, b), nearly_zero);
  };
  Reach most;
  for (const Eye<S>& eye : to) {
    const Point<float> step = eye.at - from->at;
    most.distance = greater(most.distance, length(step));
    most.zoom = greater(most.zoom, zoom(eye.depth, from->depth));
    LODKIT_UNROLL
    for (int scale = 0; scale < scale_count; ++scale)
      most.zoom = greater(most.zoom, zoom(eye.weight[scale], from->weight[scale]));
    ++from;
  }
  return most;
}

/// Guesses how far the eyes will stray on each coming frame. Only speed depends on the guess.
class EyeSpeed {
 public:
  void note(Reach step) {
    // The lesser of two steps ignores a teleport. Zoom often comes in bursts, so a little of each is remembered.
    const float remembered = greater(zoom_memory_ * zoom_decay, lesser(step.zoom, most_remembered_zoom));
    zoom_memory_ = remembered < least_remembered_zoom ? 0 : remembered;
    per_frame_ = {clamped(lesser(step.distance, last_step_.distance), crawl, fastest.distance),
                  clamped(lesser(step.zoom, last_step_.zoom), zoom_memory_, fastest.zoom)};
    last_step_ = step;
  }

  [[nodiscard]] Reach per_frame() const { return per_frame_; }

  /// How long it would take to use up `reach`.
  [[nodiscard]] float frames_within(Reach reach) const {
    const float frames = reach.distance / per_frame_.distance;
    return per_frame_.zoom > 0 ? lesser(frames, reach.zoom / per_frame_.zoom) : frames;
  }

 private:
  /// Stands in for no motion, so that a still eye gets lists that allow for some.
  static constexpr float crawl = 1e-9f;
  static constexpr Reach fastest{1e18f, 1e6f};  ///< Keeps reaches finite.
  static constexpr float zoom_decay = 0.95f;    ///< A frame, so a burst is forgotten in a few seconds.
  static constexpr float most_remembered_zoom = 0.004f;
  static constexpr float least_remembered_zoom = 1e-6f;

  Reach per_frame_{crawl, 0};
  Reach last_step_;
  float zoom_memory_ = 0;
};

}  // namespace lodkit::detail
