#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "../numbers.hpp"
#include "isa.hpp"

#if defined(LODKIT_SSE2_INTRINSICS)
#include "sse2.hpp"
#elif defined(LODKIT_LANES)
#include "vector.hpp"
#endif

// Each kernel is written once, over `Floats<Width>` and `Ints<Width>`. At width 1 those are plain numbers, and a mask
// is a bool. At other widths a mask is an `Ints` whose lanes are -1 or 0, and each function here works lane by lane.
// At width 16 a comparison gives a BitMask, which converts to that `Ints`: hold it in `auto` to avoid the conversion.

namespace lodkit::detail {

template <class T, int Width>
struct Lanes;

template <int Width>
using Floats = std::conditional_t<Width == 1, float, Lanes<float, Width>>;
template <int Width>
using Ints = std::conditional_t<Width == 1, std::int32_t, Lanes<std::int32_t, Width>>;

/// Vectors in a block: enough to fill one with bytes.
inline constexpr int block_depth = 4;

/// The widest lanes that need no dispatch, for calls on one object.
#ifdef LODKIT_LANES
inline constexpr int narrow_width = 4;
#else
inline constexpr int narrow_width = 1;
#endif

/// `mask ? if_set : if_clear`.
template <Number T>
LODKIT_INLINE constexpr T pick(bool mask, T if_set, T if_clear) {
  return mask ? if_set : if_clear;
}
LODKIT_INLINE constexpr bool either(bool a, bool b) { return a || b; }
/// Bit i is set if lane i of the mask is.
LODKIT_INLINE unsigned lane_bits(bool mask) { return mask ? 1 : 0; }
LODKIT_INLINE constexpr float from_bits(std::int32_t x) { return std::bit_cast<float>(x); }
/// For values below 2^31.
LODKIT_INLINE constexpr float to_float(std::uint32_t x) { return static_cast<float>(static_cast<std::int32_t>(x)); }

/// The same value, rounded here and now, so that every path and every compiler computes the same bits from it.
template <Number T>
LODKIT_INLINE constexpr T pinned(T x) {
  if (!std::is_constant_evaluated()) isa::pin(x);
  return x;
}

/// The square root, correctly rounded.
template <Number T>
LODKIT_INLINE T root(T x) {
  isa::take_root(x);
  return x;
}

/// The unsigned maximum. Only its top byte is sure to be right, since SSE2 has a maximum only for unsigned bytes.
template <Number T>
LODKIT_INLINE T greater_top_byte(T a, T b) {
  return static_cast<std::make_unsigned_t<T>>(a) < static_cast<std::make_unsigned_t<T>>(b) ? b : a;
}

/// Reads one value for each lane. Neither this nor `store` needs an aligned address.
template <class L, class T>
LODKIT_INLINE L load(const T* values) {
  if constexpr (Number<L>) {
    return static_cast<L>(*values);
  } else {
    L lanes;
    std::memcpy(&lanes.v, values, sizeof lanes.v);
    return lanes;
  }
}

template <class L, class T>
LODKIT_INLINE void store(T* values, const L& lanes) {
  if constexpr (Number<L>) {
    *values = static_cast<T>(lanes);
  } else {
    std::memcpy(values, &lanes.v, sizeof lanes.v);
  }
}

}  // namespace lodkit::detail
