#pragma once

#include "../core/level.hpp"
#include "fade.hpp"

namespace lodkit {

/// Blends from one level to the next. The two weights always sum to 1, and neither ever jumps.
class CrossFade {
 public:
  constexpr CrossFade() = default;
  constexpr explicit CrossFade(LevelArgument start) : from_(start), to_(start) {}

  /// The two levels to draw. They are the same once a fade has ended.
  [[nodiscard]] constexpr Level from() const { return from_; }
  [[nodiscard]] constexpr Level to() const { return to_; }
  [[nodiscard]] constexpr bool is_fading() const { return from_ != to_; }

  /// The weight with which to draw a level; 0 for all but `from()` and `to()`.
  [[nodiscard]] constexpr float weight(LevelArgument level) const {
    const float arrived = static_cast<float>(static_cast<std::int32_t>(progress_ * weight_steps)) / weight_steps;
    if (level == from_) return 1 - arrived;
    return level == to_ ? arrived : 0;
  }

  /// The first level ever asked for shows at once. A third level waits while the stronger of the two finishes.
  LODKIT_INLINE constexpr void advance(LevelArgument target, float speed, float seconds) {
    const double travel = detail::fade_travel(speed, seconds);
    if (target == to_) [[likely]] {
      if (!is_fading()) [[likely]] {
        return;
      }
      if (falls_short(travel, 1 - progress_)) [[likely]] {
        progress_ += travel;
        return;
      }
    }
    steer(target, travel);
  }

 private:
  /// Weights lie on a grid of a float's 24 bits, on which 1 - x is exact.
  static constexpr float weight_steps = 0x1p24f;

  static constexpr bool falls_short(double travel, double gap) { return travel + detail::fade_snap < gap; }

  /// Any step, including one in which a fade starts, turns back or ends.
  constexpr void steer(Level target, double travel) {
    if (target == no_level) return;
    if (from_ == no_level) rest_at(target);
    while (travel > 0 && (is_fading() || from_ != target)) {
      if (!is_fading()) to_ = target;
      const bool forward = target == to_ || (target != from_ && progress_ >= 0.5);
      const double gap = forward ? 1 - progress_ : progress_;
      if (falls_short(travel, gap)) {
        progress_ += forward ? travel : -travel;
        return;
      }
      travel -= gap + detail::fade_snap;
      rest_at(forward ? to_ : from_);
    }
  }

  constexpr void rest_at(Level level) {
    from_ = level;
    to_ = level;
    progress_ = 0;
  }

  double progress_ = 0;
  Level from_ = no_level;
  Level to_ = no_level;
};

}  // namespace lodkit
