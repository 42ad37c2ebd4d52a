#pragma once

#include "../detail/checks.hpp"

namespace lodkit {

/// A timer that says when to re-evaluate levels. Fades should still advance on every frame.
/// It keeps its average rate at any frame rate above that, and does not make up the time that a hitch took.
/// Use either `due` or `slice` with one Tick. A time step that is negative or NaN counts as 0.
class Tick {
 public:
  struct Slice {
    std::size_t first = 0, count = 0;

    /// That part of a contiguous list. A temporary that owns its items is refused, since the span would dangle.
    template <class List>
    [[nodiscard]] LODKIT_NOT_DANGLING auto of(List&& list) const {
      static_assert(std::ranges::enable_borrowed_range<std::remove_cvref_t<List>> || std::is_lvalue_reference_v<List>,
                    "a slice of a temporary list would dangle: keep the list in a variable");
      return std::span(list).subspan(first, count);
    }
  };

  /// A period of 0, or `off`, means every frame. `phase`, from 0 to 1, is the share of a period by which it runs
  /// behind.
  static Result<Tick> make(float period = 0.2f, double phase = 0) {
    const bool every_frame = detail::is_off(period) || detail::bits(detail::magnitude(period)) == 0;
    const auto valid = detail::first_error({every_frame ? Result<>() : detail::check_finite_positive(period, "period"),
                                            detail::check_not_negative(phase, "phase")});
    if (!valid) return valid.error();
    if (phase > 1) return Error{ErrorCode::above_one, "phase"};
    return Tick(period, phase);
  }

  /// True once a period: first when the phase has passed, which with a phase of 0 is on the first call.
  bool due(float seconds) {
    const double periods = periods_in(seconds);
    if (periods >= 1) return true;
    owed_ += periods;
    if (owed_ < 1 - rounding) return false;
    owed_ -= 1;
    return true;
  }

  /// Spreads a list of `size` items over the period, each part in turn. The first call gives all of it, less the phase.
  Slice slice(float seconds, std::size_t size) {
    const double periods = periods_in(seconds);
    if (periods >= 1 || size == 0) return {0, size};
    owed_ += periods;
    if (next_ >= size) next_ = 0;
    const auto earned = static_cast<std::size_t>(detail::clamped(owed_, 0.0, 1.0) * static_cast<double>(size));
    const Slice part{next_, detail::lesser(earned, size - next_)};
    owed_ -= static_cast<double>(part.count) / static_cast<double>(size);
    next_ += part.count;
    return part;
  }

 private:
  static constexpr double rounding = 1e-6;  ///< Twelve floats of 1/60 must make one of 0.2.
  static constexpr double hitch = 2;        ///< In periods.
  static constexpr double most_behind = 0.5;
  static constexpr double catch_up_speed = 1.25;

  Tick(float period, double phase) : period_(period), owed_(phase > 0 ? 1.0 - phase : 0), starts_at_once_(phase == 0) {}

  /// How much of a period this frame counts for. It is at most 1, which is a whole pass that leaves `owed_` alone. All
  /// ticks of one period lose the same time, so their phases stay apart.
  double periods_in(float seconds) {
    if (starts_at_once_ || period_ <= 0) {
      starts_at_once_ = false;
      return 1;
    }
    if (!detail::is_positive(seconds)) return 0;
    const double elapsed = seconds / period_;
    if (!detail::is_finite(seconds) || elapsed >= hitch) {
      // This pass stands for the next too, if that is less than half a period away.
      if (owed_ > 0.5) owed_ -= 1;
      behind_ = 0;
      return 1;
    }
    const double counted = detail::lesser(detail::lesser(elapsed + behind_, elapsed * catch_up_speed), 1.0);
    behind_ = detail::lesser(elapsed + behind_ - counted, most_behind);
    return counted;
  }

  double period_;
  double owed_;        ///< In passes over everything.
  double behind_ = 0;  ///< Periods that frames a little longer than one could not count, and later frames will.
  std::size_t next_ = 0;
  bool starts_at_once_;
};

}  // namespace lodkit
