#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "../simd/lanes.hpp"

namespace lodkit::detail {

/// Turns the loads of single frames into figures that a hitch does not move. A load is a frame's time over the target.
/// A window is 15 frames, and its load is their median.
///
///     detail changes
///     v
///     | stale | stale | stale | settled | settled | ...      `level` is the median of the last 16 settled windows.
class LoadMeter {
 public:
  /// True if the frame ends a window.
  bool add(float load) {
    frames_[frame_count_] = load;
    ++frame_count_;
    if (frame_count_ < window_length) return false;
    frame_count_ = 0;
    end_window();
    return true;
  }

  /// Detail has changed, so earlier windows no longer count.
  void restart() { age_ = 0; }

  [[nodiscard]] float latest() const { return latest_; }
  [[nodiscard]] float previous() const { return previous_; }
  [[nodiscard]] std::size_t settled_windows() const { return age_ - lesser(age_, stale_windows); }
  /// Meaningful once a window has settled.
  [[nodiscard]] float level() const { return level_; }
  /// The load of the oldest window that counts toward the level.
  [[nodiscard]] float earliest() const {
    return history_[settled_windows() < history_length ? 0 : settled_windows() % history_length];
  }
  /// The standard deviation of frames within a window, as a share of their load.
  [[nodiscard]] float noise() const { return noise_; }

 private:
  static constexpr std::size_t window_length = 15;
  static constexpr std::size_t history_length = 16;
  /// Fades, streaming and queued frames may keep a change from showing for 45 frames.
  static constexpr std::size_t stale_windows = 3;
  static constexpr std::size_t noise_windows = 64;
  /// The expected gap between the 4th and 12th of 15 normal samples, in standard deviations.
  static constexpr float quartile_gap = 1.43f;
  /// A wider spread is a step in the load, or more than detail can make room for.
  static constexpr float most_noise = 0.2f;

  void end_window() {
    std::sort(frames_.begin(), frames_.end());
    previous_ = latest_;
    latest_ = frames_[window_length / 2];
    ++age_;
    if (settled_windows() == 0) return;
    measure_level();
    measure_noise();
  }

  void measure_level() {
    history_[(settled_windows() - 1) % history_length] = latest_;
    const std::size_t count = lesser(settled_windows(), history_length);
    std::array<float, history_length> sorted = history_;
    std::nth_element(sorted.data(), sorted.data() + count / 2, sorted.data() + count);
    level_ = sorted[count / 2];
  }

  void measure_noise() {
    const float gap = frames_[3 * window_length / 4] - frames_[window_length / 4];
    const float spread = lesser(gap / (quartile_gap * latest_), most_noise);
    noise_count_ = lesser(noise_count_ + 1, noise_windows);
    noise_ += pinned((spread - noise_) / static_cast<float>(noise_count_));
  }

  std::array<float, window_length> frames_{};
  std::array<float, history_length> history_{};
  std::size_t frame_count_ = 0;
  std::size_t age_ = 0;  ///< Windows since the last restart.
  std::size_t noise_count_ = 0;
  float latest_ = 0;
  float previous_ = 0;
  float level_ = 0;
  float noise_ = 0;
};

}  // namespace lodkit::detail
