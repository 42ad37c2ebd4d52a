#pragma once

#include <cstddef>
#include <cstdint>

#include "detail/checks.hpp"
#include "detail/detail_controller/load_goal.hpp"
#include "detail/detail_controller/load_meter.hpp"
#include "detail/detail_controller/rise_limit.hpp"

namespace lodkit {

struct DetailOptions {
  float target_seconds = 1.0f / 60;
  float least = 0.25f;
  float most = 1;          ///< It starts here.
  float headroom = 0.15f;  ///< Detail rises only when frames are quicker than the target by this share. Below 1.
};

/// Steers `view.detail` from measured frame times. Give it the time that a frame's work took, without the wait for
/// the display. It takes a step once in each window of 15 frames.
///
///                      late                    time to spare, or late even at `least`
///     +---------+ <------------- +---------+ ----------------------------------------> +--------+
///     | falling |                | resting |                                           | rising |
///     +---------+ -------------> +---------+ <---------------------------------------- +--------+
///      cuts again   on time, or    waits for   it fits, or costs nothing: keep it       climbs, waits
///      while late   at `least`     a change    it does not: take it back                for the cost
///                                  to show                                              to show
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
    const double load = double{frame_seconds} / options_.target_seconds;
    if (meter_.add(static_cast<float>(detail::clamped(load, 1 / most_load, most_load)))) step();
    return value_;
  }

  [[nodiscard]] float value() const { return value_; }

 private:
  enum class State : std::uint8_t { resting, falling, rising };

  static constexpr double most_load = 1e6;  ///< Keeps the arithmetic finite.

  // Factors on detail.
  static constexpr float deepest_cut = 0.7f;
  static constexpr float slightest_cut = 0.98f;
  static constexpr float slightest_rise = 1.02f;
  static constexpr float greatest_rise = 2;
  static constexpr float climb_a_window = 1.05f;

  /// Loads that are closer than this count as the same.
  static constexpr float noticeable_share = 0.05f;

  // Counts of settled windows.
  static constexpr std::size_t windows_for_alarm = 2;
  static constexpr std::size_t windows_to_rise = 5;
  static constexpr std::size_t windows_to_trim = 8;
  static constexpr float windows_to_stall = 16;  ///< For each unit of load: very slow frames get longer to pass.
  static constexpr float most_windows_to_stall = 64;

  explicit DetailController(const DetailOptions& given) : options_(given), goal_(given.headroom), value_(given.most) {}

  void step() {
    limit_.count_down();
    switch (state_) {
      case State::resting: return rest();
      case State::falling: return fall();
      case State::rising: return rise();
    }
  }

  void rest() {
    const detail::LoadBand band = goal_.for_rest(meter_);
    const std::size_t settled = meter_.settled_windows();
    if (value_ > options_.least) {
      if (is_first_descent_ && meter_.latest() > band.alarm) return start_falling(meter_.latest());
      const bool is_easing = is_below(meter_.latest(), meter_.previous());
      if (settled >= windows_for_alarm && is_alarming(band) && !is_easing) return start_falling(meter_.latest());
      if (settled >= windows_to_trim && meter_.level() > band.high) return start_falling(meter_.level());
    }
    if (settled < windows_to_rise) return;
    goal_.review(meter_);
    limit_.review(value_, meter_.level());
    if (!has_noted_load_ && has_levelled_off()) {
      limit_.note_load(value_, meter_.level());
      has_noted_load_ = true;
    }
    consider_rising();
  }

  void start_falling(float load) {
    limit_.note_late(value_, last_rose_);
    goal_.drop_excuse();
    state_ = State::falling;
    cut(load, slightest_cut);
  }

  /// Cuts again only when the last cut has shown, or has had time to. Otherwise a late response would overshoot.
  void fall() {
    const float load = meter_.latest();
    const bool has_moved = is_below(load, load_at_cut_) || is_below(load_at_cut_, load);
    if (load <= 1 || value_ == options_.least) {
      state_ = State::resting;
      is_first_descent_ = false;
    } else if (has_moved || is_first_descent_) {
      cut(load, slightest_cut);
    } else if (meter_.settled_windows() > 0) {
      cut(load, last_cut_ * last_cut_);
    }
  }

  void cut(float load, float at_most) {
    last_cut_ = detail::greater(detail::lesser(factor_to_aim(load), at_most), deepest_cut);
    load_at_cut_ = load;
    move_to(detail::greater(value_ * last_cut_, options_.least));
  }

  void consider_rising() {
    const detail::LoadBand band = goal_.on_time(meter_);
    const float level = meter_.level();
    const float highest = limit_.highest_from(value_);
    if (level < band.low && meter_.latest() <= band.high) {
      const float factor = detail::clamped(factor_to_aim(level), slightest_rise, greatest_rise);
      start_rising(detail::lesser(value_ * factor, highest));
    } else if (level > band.high && value_ == options_.least) {
      const bool failed_lately = goal_.has_excuse() && limit_.is_waiting();
      if (failed_lately || !has_stalled()) return;
      goal_.excuse(level);
      // A long step, so that its cost, if it has any, stands out from noise.
      start_rising(value_ * greatest_rise);
    } else if (level > band.high && goal_.has_excuse()) {
      start_rising(detail::lesser(value_ * greatest_rise, highest));
    }
  }

  void start_rising(float wanted) {
    if (value_ == options_.most || wanted < value_ * slightest_rise) return;
    rise_from_ = value_;
    rise_to_ = detail::lesser(wanted, options_.most);
    state_ = State::rising;
    climb();
  }

  void rise() {
    const detail::LoadBand band = goal_.for_rise(meter_);
    const bool has_shown = meter_.settled_windows() >= windows_to_rise;
    if (is_alarming(band) || (has_shown && meter_.level() > band.high)) {
      limit_.note_late(value_, true);
      move_to(rise_from_);
      state_ = State::resting;
    } else if (value_ < rise_to_) {
      climb();
    } else if (has_shown) {
      state_ = State::resting;
    }
  }

  void climb() { move_to(detail::lesser(value_ * climb_a_window, rise_to_)); }

  void move_to(float next) {
    last_rose_ = next > value_;
    value_ = next;
    has_noted_load_ = false;
    meter_.restart();
  }

  static bool is_below(float load, float other) { return load < (1 - noticeable_share) * other; }

  [[nodiscard]] bool has_levelled_off() const { return !is_below(meter_.level(), meter_.earliest()); }

  /// Whether the load has had time to ease at this detail, and no longer does.
  [[nodiscard]] bool has_stalled() const {
    const float windows = detail::lesser(windows_to_stall * meter_.level(), most_windows_to_stall);
    return static_cast<float>(meter_.settled_windows()) >= windows && has_levelled_off();
  }

  /// It takes two windows, so that a burst of slow frames passes.
  [[nodiscard]] bool is_alarming(const detail::LoadBand& band) const {
    return detail::lesser(meter_.latest(), meter_.previous()) > band.alarm;
  }

  /// Cost grows with area, and so with the square of detail. Where it grows more slowly, this falls short of the aim.
  [[nodiscard]] float factor_to_aim(float load) const { return detail::root(goal_.on_time(meter_).aim() / load); }

  DetailOptions options_;
  detail::LoadMeter meter_;
  detail::LoadGoal goal_;
  detail::RiseLimit limit_;
  float value_;
  State state_ = State::resting;
  bool is_first_descent_ = true;  ///< `most` is only a guess, so the first descent waits for nothing.
  bool last_rose_ = false;
  bool has_noted_load_ = false;  ///< At this detail.
  float last_cut_ = 1;
  float load_at_cut_ = 0;
  float rise_from_ = 0;
  float rise_to_ = 0;
};

}  // namespace lodkit
