#pragma once

#include <cmath>

#include "../detail/checks.hpp"

namespace lodkit {

/// A timer that says when to re-evaluate levels. Fades should still advance on every frame.
/// Use either `due` or `slice` with one Tick. A time step that is negative or NaN counts as 0.
class Tick {
 public:
  struct Slice {
    std::size_t first = 0, count = 0;

    /// That part of a contiguous list. A temporary that owns its items is refused, since the span would dangle.
    template <class List>
    [[nodiscard]] auto of(List&& list) const {
      static_assert(std::ranges::enable_borrowed_range<std::remove_cvref_t<List>> || std::is_lvalue_reference_v<List>,
                    "a slice of a temporary list would dangle: keep the list in a variable");
      return std::span(list).subspan(first, count);
    }
  };

  /// A period of 0, or `off`, means every frame. `phase` is the share of a period by which the first tick is put off.
  /// Only its fraction counts, so `index * 0.618` spreads any number of ticks evenly.
  static Result<Tick> make(float period = 0.2f, double phase = 0) {
    const auto valid =
        detail::is_off(period) || period == 0 ? Result<>() : detail::check_finite_positive(period, "period");
    if (!valid) return valid.error();
    if (!detail::is_finite(phase)) return Error{ErrorCode::not_finite, "phase"};
    return Tick(period, phase - std::floor(phase));
  }

  /// With no phase, true on the first call. Then true once a period on average, if calls come that often. Ticks that a
  /// long frame missed are dropped, and the phase is kept.
  bool due(float seconds) {
    constexpr double rounding = 1e-6;  // Steps of 1/60 do not add up exactly.
    owe(seconds);
    if (owed_ < 1 - rounding) return false;
    owed_ -= std::floor(owed_ + rounding);
    return true;
  }

  /// Spreads a list of `size` items over the period: all of it on the first call, and then each part in turn.
  Slice slice(float seconds, std::size_t size) {
    owe(seconds);
    owed_ = detail::lesser(owed_, 1.0);
    if (next_ >= size) next_ = 0;
    const auto earned = static_cast<std::size_t>(owed_ * static_cast<double>(size));
    const Slice part{owed_ >= 1 ? 0 : next_, owed_ >= 1 ? size : detail::lesser(earned, size - next_)};
    owed_ -= size == 0 ? 0 : static_cast<double>(part.count) / static_cast<double>(size);
    owed_ = detail::greater(owed_, 0.0);
    next_ = part.first + part.count;
    return part;
  }

 private:
  Tick(float period, double phase) : period_(period), owed_(1 - phase) {}

  void owe(float seconds) {
    constexpr double most_periods = 1 << 20;  // Whole, so that even an endless step keeps the phase.
    if (period_ <= 0) {
      owed_ = 1;
    } else if (has_started_ && detail::is_positive(seconds)) {
      owed_ += detail::lesser(seconds / period_, most_periods);
    }
    has_started_ = true;
  }

  double period_;
  double owed_;  ///< In passes over everything.
  std::size_t next_ = 0;
  bool has_started_ = false;
};

}  // namespace lodkit
