#pragma once

#include "load_meter.hpp"

namespace lodkit::detail {

/// The loads between which a controller rests. A load is 1 at the target.
///
///     0 ... room to rise ... low ... aim ... high ... too many frames are late ... alarm ... most are late
struct LoadBand {
  float low;
  float high;
  float alarm;

  [[nodiscard]] float aim() const { return (low + high) / 2; }
};

/// Says what load to steer for. That is the target, less a margin for noise. But if frames were late even at the least
/// detail, their load there is excused, since lowering detail cannot beat it.
class LoadGoal {
 public:
  explicit LoadGoal(float headroom) : headroom_(headroom) {}

  [[nodiscard]] LoadBand on_time(const LoadMeter& meter) const {
    const float high = 1 / peak_factor(meter);
    const float below_noise = pinned(high * (1 - pinned(least_width * meter.noise())));
    return {lesser(1 - headroom_, below_noise), pinned(high), 1};
  }

  /// What a rise must stay within.
  [[nodiscard]] LoadBand for_rise(const LoadMeter& meter) const { return widened(meter, free_share); }
  /// What a detail that was kept must stay within. It is wider, so that a close call is not overturned.
  [[nodiscard]] LoadBand for_rest(const LoadMeter& meter) const { return widened(meter, free_share + rest_share); }

  [[nodiscard]] bool has_excuse() const { return excused_ > 0; }

  void excuse(float load) {
    excused_ = load;
    windows_on_time_ = 0;
  }

  void drop_excuse() { excused_ = 0; }

  /// Call it for each settled window at rest. An excuse lapses when whatever held frames up seems to have gone.
  void review(const LoadMeter& meter) {
    const bool is_late = meter.level() > on_time(meter).high;
    windows_on_time_ = is_late ? 0 : lesser(windows_on_time_ + 1, excuse_windows);
    const bool has_other_cause = is_late && meter.latest() > 1 && meter.level() < other_cause_share * excused_;
    if (has_other_cause || windows_on_time_ == excuse_windows) drop_excuse();
  }

 private:
  /// In standard deviations. 1 % of normal samples lie above it.
  static constexpr float peak_deviations = 2.33f;
  // In standard deviations of a frame, which are about ten times those of a level.
  static constexpr float least_width = 1.2f;
  static constexpr float level_error = 0.4f;
  /// Detail that costs less than this share of an excused load counts as free.
  static constexpr float free_share = 0.03f;
  static constexpr float rest_share = 0.05f;
  static constexpr float other_cause_share = 0.8f;
  static constexpr int excuse_windows = 240;  ///< A minute at 60 Hz.

  static float peak_factor(const LoadMeter& meter) { return 1 + pinned(peak_deviations * meter.noise()); }

  [[nodiscard]] LoadBand widened(const LoadMeter& meter, float share) const {
    const LoadBand usual = on_time(meter);
    const float high = pinned(excused_ * (1 + share + pinned(level_error * meter.noise())));
    return high > usual.high ? LoadBand{usual.low, high, high * peak_factor(meter)} : usual;
  }

  float headroom_;
  float excused_ = 0;  ///< 0 for none.
  int windows_on_time_ = 0;
};

}  // namespace lodkit::detail
