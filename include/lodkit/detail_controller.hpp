#pragma once

#include <algorithm>
#include <cmath>

#include "detail/checks.hpp"

namespace lodkit {

struct DetailOptions {
  float target_seconds = 1.0f / 60;
  float least = 0.25f;
  float most = 1;          ///< It starts here.
  float headroom = 0.15f;  ///< Detail rises only when frames are quicker than the target by this share. Below 1.
};

/// Steers `view.detail` from measured frame times. Give it the time that a frame's work took, without the wait for
/// the display. It acts on the median of 15 frames, so a hitch changes nothing, and each rise that has to be taken back
/// doubles the wait before the next, so it does not hunt.
class DetailController {
 public:
  static Result<DetailController> make(const DetailOptions& options = {}) {
    const auto valid = detail::first_error({detail::check_finite_positive(options.target_seconds, "target_seconds"),
                                            detail::check_finite_positive(options.least, "least"),
                                            detail::check_finite_positive(options.most, "most"),
                                            detail::check_finite_positive(options.headroom, "headroom")});
    if (!valid) return valid.error();
    if (options.most < options.least) return Error{ErrorCode::below_least, "most"};
    if (options.headroom >= 1) return Error{ErrorCode::not_below_one, "headroom"};
    return DetailController(options);
  }

  /// Returns the detail for the next frame. A time that is not finite and positive is passed over.
  float update(float frame_seconds) {
    if (!detail::is_finite_positive(frame_seconds)) return value_;
    times_[count_++] = frame_seconds;
    if (count_ < window) return value_;
    count_ = 0;
    std::nth_element(times_, times_ + window / 2, times_ + window);
    steer(times_[window / 2] / options_.target_seconds);
    return value_;
  }

  [[nodiscard]] float value() const { return value_; }

 private:
  static constexpr std::size_t window = 15;
  static constexpr int least_patience = 16, most_patience = 4096;  ///< In windows.

  explicit DetailController(const DetailOptions& given) : options_(given), value_(given.most) {}

  /// `load` is 1 at the target.
  void steer(float load) {
    // Cost grows with area, and so with the square of detail.
    const float factor = std::sqrt((1 - options_.headroom / 2) / load), before = value_;
    if (wait_ > 0) --wait_;
    if (load > 1) {
      const bool just_rose = before_rise_ > 0;
      value_ = just_rose ? before_rise_ : before * detail::clamped(factor, 0.7f, 0.98f);
      wait_ = just_rose ? patience_ : 0;
      if (just_rose) patience_ = detail::lesser(2 * patience_, most_patience);
      load_at_rest_ = 0;
    } else {
      if (load_at_rest_ == 0) load_at_rest_ = load;
      if (load < 0.75f * load_at_rest_) {
        // The scene has become lighter, so what failed before says nothing.
        wait_ = 0;
        patience_ = least_patience;
      }
      if (load < 1 - options_.headroom && wait_ == 0) value_ = before * detail::lesser(factor, 1.05f);
    }
    value_ = detail::clamped(value_, options_.least, options_.most);
    before_rise_ = value_ > before ? before : 0;
  }

  DetailOptions options_;
  float value_;
  float before_rise_ = 0;  ///< 0 unless the last window rose.
  float load_at_rest_ = 0;
  int wait_ = 0, patience_ = least_patience;
  std::size_t count_ = 0;
  float times_[window]{};
};

}  // namespace lodkit
