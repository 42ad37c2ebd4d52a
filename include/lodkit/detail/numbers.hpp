#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

#include "config.hpp"

// Numbers are classified by their bits, because -ffast-math folds std::isnan and std::isfinite to constants.

namespace lodkit::detail {

inline constexpr float largest_float = 0x1.fffffep127f;
inline constexpr std::int32_t infinity_bits = 0x7f800000;
inline constexpr std::int64_t double_infinity_bits = 0x7ff0000000000000;
inline constexpr float least_normal_float = 0x1p-126f;
inline constexpr float infinity = std::bit_cast<float>(infinity_bits);

/// Floats that are not negative have the same order as their bits.
LODKIT_INLINE constexpr std::int32_t bits(float x) { return std::bit_cast<std::int32_t>(x); }
LODKIT_INLINE constexpr std::int64_t bits(double x) { return std::bit_cast<std::int64_t>(x); }

// Under -ffast-math, newer versions of Clang recognise these tests of the bits too, unless their origin is hidden.
#if defined(__clang__) && __FINITE_MATH_ONLY__
template <class T>
LODKIT_INLINE T through_memory(T value) {
  const volatile T stored = value;
  return stored;
}
#define LODKIT_OPAQUE(value) (std::is_constant_evaluated() ? (value) : through_memory(value))
#else
#define LODKIT_OPAQUE(value) value
#endif

LODKIT_INLINE constexpr bool is_finite(float x) { return (LODKIT_OPAQUE(bits(x)) & INT32_MAX) < infinity_bits; }
LODKIT_INLINE constexpr bool is_finite(double x) { return (LODKIT_OPAQUE(bits(x)) & INT64_MAX) < double_infinity_bits; }
LODKIT_INLINE constexpr bool is_nan(float x) { return (LODKIT_OPAQUE(bits(x)) & INT32_MAX) > infinity_bits; }
LODKIT_INLINE constexpr bool is_nan(double x) { return (LODKIT_OPAQUE(bits(x)) & INT64_MAX) > double_infinity_bits; }

/// False for NaN; true for +infinity.
LODKIT_INLINE constexpr bool is_positive(auto x) { return bits(x) > 0 && !is_nan(x); }
LODKIT_INLINE constexpr bool is_finite_positive(auto x) { return bits(x) > 0 && is_finite(x); }

template <class T>
concept Number = std::is_arithmetic_v<T>;

// Not called min and max, which windows.h defines as macros.
template <Number T>
LODKIT_INLINE constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}
template <Number T>
LODKIT_INLINE constexpr T greater(T a, T b) {
  return a < b ? b : a;
}
template <Number T>
LODKIT_INLINE constexpr T clamped(T x, T low, T high) {
  return lesser(greater(x, low), high);
}
LODKIT_INLINE constexpr float magnitude(float x) { return std::bit_cast<float>(bits(x) & INT32_MAX); }
LODKIT_INLINE constexpr double magnitude(double x) { return std::bit_cast<double>(bits(x) & INT64_MAX); }

/// The bits of `x`, or 0 if it is negative or NaN.
LODKIT_INLINE constexpr std::int32_t positive_bits(float x) {
  return bits(x) & -static_cast<std::int32_t>(static_cast<std::uint32_t>(bits(x)) <= infinity_bits);
}

/// Clamped to [0, 1], with NaN as 0. In integers, so that there is no branch.
LODKIT_INLINE constexpr float unit_share(float x) { return std::bit_cast<float>(lesser(positive_bits(x), bits(1.0f))); }

/// Whether `unit_share` leaves it as it is.
LODKIT_INLINE constexpr bool is_unit_share(float x) {
  return static_cast<std::uint32_t>(bits(x)) <= static_cast<std::uint32_t>(bits(1.0f));
}

/// Rounds to a float. A finite number stays finite, and a positive one positive.
LODKIT_INLINE constexpr float narrowed(double x) {
  if (!is_finite(x)) return static_cast<float>(x);
  const auto rounded = static_cast<float>(clamped<double>(x, -largest_float, largest_float));
  return x > 0 ? greater(rounded, least_normal_float) : rounded;
}

inline constexpr int double_fraction_bits = 52;
inline constexpr int double_exponent_bias = 1023;

/// These two are for normal numbers.
LODKIT_INLINE constexpr double power_of_two(int exponent) {
  return std::bit_cast<double>(std::int64_t{exponent + double_exponent_bias} << double_fraction_bits);
}
LODKIT_INLINE constexpr int exponent_of(double x) {
  return static_cast<int>(bits(magnitude(x)) >> double_fraction_bits) - double_exponent_bias;
}

/// As std::floor, which is a library call before SSE4.1. It never gives -0.
LODKIT_INLINE constexpr double rounded_down(double x) {
  if (exponent_of(x) >= double_fraction_bits) return x;
  const auto toward_zero = static_cast<std::int64_t>(x);
  return static_cast<double>(toward_zero - (x < static_cast<double>(toward_zero) ? 1 : 0));
}

/// std::popcount is a library call unless the whole program is built for a newer processor. This adds up the bits in
/// pairs, then in fours and then in bytes.
LODKIT_INLINE constexpr std::size_t count_bits(std::uint64_t mask) {
  mask -= mask >> 1 & 0x5555555555555555;
  mask = (mask & 0x3333333333333333) + (mask >> 2 & 0x3333333333333333);
  return static_cast<std::size_t>(((mask + (mask >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
}

template <class Mask>
LODKIT_INLINE constexpr bool has_bit(Mask mask, unsigned position) {
  return (mask >> position & 1) != 0;
}

template <class Mask>
LODKIT_INLINE constexpr void set_bit(Mask& mask, unsigned position, bool value) {
  mask = static_cast<Mask>((mask & ~(Mask{1} << position)) | Mask{value} << position);
}

/// The positions of a word's set bits, lowest first, for a range-based `for`.
struct SetBits {
  std::uint64_t word;

  [[nodiscard]] LODKIT_INLINE constexpr SetBits begin() const { return *this; }
  [[nodiscard]] LODKIT_INLINE static constexpr SetBits end() { return {0}; }
  LODKIT_INLINE constexpr unsigned operator*() const { return static_cast<unsigned>(std::countr_zero(word)); }
  LODKIT_INLINE constexpr void operator++() { word &= word - 1; }
  LODKIT_INLINE constexpr bool operator!=(const SetBits& other) const { return word != other.word; }
};

/// Spreads every bit of a key over the whole word: two rounds of xor-shift and multiply.
constexpr std::uint64_t scattered(std::uint64_t key) {
  key = (key ^ key >> 32) * 0xd6e8feb86659fd93;
  key = (key ^ key >> 32) * 0xd6e8feb86659fd93;
  return key ^ key >> 32;
}

/// A number that is never 0, for `owner` to leave on `marked` and know it again. It is only ever compared.
inline std::uint64_t next_mark(const void* owner, const void* marked, std::uint64_t last_mark) {
  return scattered(scattered(reinterpret_cast<std::uintptr_t>(owner) + last_mark) +
                   reinterpret_cast<std::uintptr_t>(marked)) |
         1;
}

}  // namespace lodkit::detail
