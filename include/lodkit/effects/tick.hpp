#pragma once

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

  /// A period of 0, or `off`, means every frame.
  static Result<Tick> make(float period = 0.2f) {
    const auto valid =
        detail::is_off(period) || period == 0 ? Result<>() : detail::check_finite_positive(period, "period");
    if (!valid) return valid.error();
    return Tick(period);
  }

  /// True on the first call, and then at most once a period.
  bool due(float seconds) {
    owe(seconds);
    if (owed_ < 1 - 1e-6) return false;
    owed_ = 0;
    return true;
  }

  /// Spreads a list of `size` items over the period: all of it on the first call, and then each part in turn.
  Slice slice(float seconds, std::size_t size) {
    owe(seconds);
    if (next_ >= size) next_ = 0;
    const auto earned = static_cast<std::size_t>(owed_ * static_cast<double>(size));
    const Slice part{owed_ >= 1 ? 0 : next_, owed_ >= 1 ? size : detail::lesser(earned, size - next_)};
    owed_ -= size == 0 ? 0 : static_cast<double>(part.count) / static_cast<double>(size);
    owed_ = detail::greater(owed_, 0.0);
    next_ = part.first + part.count;
    return part;
  }

 private:
  explicit Tick(float period) : period_(period) {}

  void owe(float seconds) {
    if (period_ <= 0) {
      owed_ = 1;
    } else if (detail::is_positive(seconds)) {
      owed_ = detail::lesser(owed_ + seconds / period_, 1.0);
    }
  }

  double period_;
  double owed_ = 1;  ///< In passes over everything.
  std::size_t next_ = 0;
};

}  // namespace lodkit
