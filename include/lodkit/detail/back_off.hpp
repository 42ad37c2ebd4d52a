#pragma once

#include <cstdint>

#include "numbers.hpp"

namespace lodkit::detail {

/// When to try a load or a job again. The wait doubles with each failure in a row, ten times at most.
class BackOff {
 public:
  [[nodiscard]] bool has_failed() const { return failures_ > 0; }
  [[nodiscard]] bool has_failed_again() const { return failures_ > 1; }
  /// It is then not expected to succeed, so its retries must not crowd out other work.
  [[nodiscard]] bool is_chronic() const { return failures_ >= chronic_failures; }

  /// Counts a failure, and returns the number of updates until the retry, where 1 means the next. The first failure
  /// sits out `first_pause` updates. With none, the wait still grows.
  std::uint64_t fail(std::uint64_t first_pause = 0) {
    const std::uint64_t wait = first_pause == 0 ? std::uint64_t{1} << failures_ : (first_pause << failures_) + 1;
    failures_ = static_cast<std::uint8_t>(lesser(failures_ + 1, most_doublings));
    return wait;
  }

 private:
  static constexpr int most_doublings = 10;
  static constexpr int chronic_failures = 5;

  std::uint8_t failures_ = 0;
};

}  // namespace lodkit::detail
