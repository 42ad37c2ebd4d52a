#pragma once

#include "../numbers.hpp"

namespace lodkit::detail {

/// Remembers the detail at which frames were last late, so that a controller does not hunt round it. Detail may return
/// to a little below that at once. It goes on only after a wait, which backs off exponentially, and in short steps.
class RiseLimit {
 public:
  /// Call it once a window.
  void count_down() { wait_ = greater(wait_ - 1, 0); }

  /// `after_rise` says that the last move was up, and so was a mistake.
  void note_late(float detail, bool after_rise) {
    late_detail_ = detail;
    wait_ = patience_;
    if (after_rise) patience_ = lesser(back_off * patience_, most_patience);
  }

  /// Forgets the lateness if a settled load shows that the scene has changed since.
  void review(float detail, float load) {
    // Less detail explains any drop in load, since a cliff may lie between.
    const bool is_lighter = detail >= known_detail_ && load < lighter_share * known_load_;
    const bool is_well_past = safe_share * detail > late_detail_;
    if (!is_lighter && !is_well_past) return;
    late_detail_ = 0;
    wait_ = 0;
    if (is_lighter) patience_ = least_patience;
  }

  /// Gives `review` something to compare with. The load must no longer be easing.
  void note_load(float detail, float load) {
    known_detail_ = detail;
    known_load_ = load;
  }

  [[nodiscard]] bool is_waiting() const { return wait_ > 0; }

  /// How far the next rise may go. It may be less than `detail`.
  [[nodiscard]] float highest_from(float detail) const {
    if (late_detail_ == 0) return largest_float;
    const float safe = safe_share * late_detail_;
    return is_waiting() ? safe : greater(safe, short_step * detail);
  }

 private:
  static constexpr int least_patience = 16;   ///< In windows: 4 seconds at 60 Hz.
  static constexpr int most_patience = 4096;  ///< 17 minutes.
  static constexpr int back_off = 4;
  static constexpr float safe_share = 0.9f;
  static constexpr float short_step = 1.04f;
  static constexpr float lighter_share = 0.8f;

  float late_detail_ = 0;  ///< 0 for none.
  float known_detail_ = 0;
  float known_load_ = 0;
  int wait_ = 0;
  int patience_ = least_patience;
};

}  // namespace lodkit::detail
