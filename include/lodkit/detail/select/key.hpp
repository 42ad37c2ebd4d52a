#pragma once

#include <cmath>
#include <cstdint>

#include "../numbers.hpp"

namespace lodkit::detail {

/// How far away an object is for its size and detail, as an integer with the same order. Every decision compares
/// keys. An ordinary key is the bits of that ratio squared, which needs no square root.
using Key = std::int32_t;

inline constexpr Key infinitely_far = INT32_MAX;
inline constexpr Key no_key = -1;

/// From here up a square would soon overflow, so keys count on in the ratio's own bits, less the last three.
inline constexpr float first_huge_ratio = 0x1p60f;
inline constexpr Key first_huge_key = bits(first_huge_ratio * first_huge_ratio);

inline constexpr int huge_key_shift = 3;

/// `ratio` is not negative. NaN is infinitely far.
constexpr Key key_of(double ratio) {
  if (!is_finite(ratio)) return infinitely_far;
  if (ratio == 0) return 0;
  const float rounded = narrowed(ratio);
  if (rounded >= first_huge_ratio) return first_huge_key + ((bits(rounded) - bits(first_huge_ratio)) >> huge_key_shift);
  return greater(bits(rounded * rounded), 1);
}

/// The inverse of `key_of`, to within its rounding.
inline float ratio_of(Key key) {
  if (key < first_huge_key) return std::sqrt(std::bit_cast<float>(key));
  if (key == infinitely_far) return infinity;
  return std::bit_cast<float>(bits(first_huge_ratio) + ((key - first_huge_key) << huge_key_shift));
}

}  // namespace lodkit::detail
