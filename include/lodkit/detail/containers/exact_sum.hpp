#pragma once

#include <cstddef>
#include <cstdint>

#include "../numbers.hpp"

namespace lodkit::detail {

/// A running sum that does not depend on history: taking a term away undoes adding it, however large the others were.
/// It is a fixed-point number wide enough for every term, as in a Kulisch accumulator.
///
/// Terms are not negative, and are below `2^MostExponent`. What they have below `2^LeastExponent` is dropped.
template <int LeastExponent, int MostExponent>
class ExactSum {
 public:
  LODKIT_INLINE void add(double term) { accumulate(term, 1); }
  LODKIT_INLINE void subtract(double term) { accumulate(term, -1); }

  /// Exact if a double can hold the sum, and otherwise within its last bits.
  [[nodiscard]] double value() const {
    double total = 0;
    double unit = power_of_two(LeastExponent);
    for (const std::int64_t digit : digits_) {
      total += static_cast<double>(digit) * unit;  // The product is exact, so fusing it with the sum changes nothing.
      unit *= power_of_two(digit_bits);
    }
    return total;
  }

 private:
  /// Each digit has 31 bits to spare, so 2^31 terms need no carry. It is a sum of parts of terms, and never negative.
  static constexpr int digit_bits = 32;
  static constexpr std::uint64_t digit_mask = 0xffffffff;
  static constexpr int fraction_bits = double_fraction_bits;
  static constexpr std::size_t digit_count = (MostExponent - LeastExponent - fraction_bits) / digit_bits + 3;

  LODKIT_INLINE void accumulate(double term, std::int64_t sign) {
    constexpr std::uint64_t leading_one = std::uint64_t{1} << fraction_bits;
    const auto raw = static_cast<std::uint64_t>(bits(magnitude(term)));
    std::uint64_t significand = (raw & (leading_one - 1)) | leading_one;
    int place = exponent_of(term) - fraction_bits - LeastExponent;
    if (place < -fraction_bits) return;
    if (place < 0) {
      significand >>= -place;
      place = 0;
    }
    std::int64_t* const digit = digits_ + place / digit_bits;
    const int shift = place % digit_bits;
    const std::uint64_t upper = significand >> (digit_bits - shift);
    digit[0] += sign * static_cast<std::int64_t>(significand << shift & digit_mask);
    digit[1] += sign * static_cast<std::int64_t>(upper & digit_mask);
    digit[2] += sign * static_cast<std::int64_t>(upper >> digit_bits);
  }

  std::int64_t digits_[digit_count]{};
};

}  // namespace lodkit::detail
