#pragma once

#include <cstddef>
#include <cstdint>

#include "../executor.hpp"
#include "isa.hpp"
#include "numbers.hpp"

// Each kernel is written once, over `Floats<Width>` and `Ints<Width>`. At width 1 those are plain numbers, and a mask
// is a bool.

namespace lodkit::detail {

template <class T, int Width>
struct Lanes;

template <int Width>
using Floats = std::conditional_t<Width == 1, float, Lanes<float, Width>>;
template <int Width>
using Ints = std::conditional_t<Width == 1, std::int32_t, Lanes<std::int32_t, Width>>;

template <Number T>
LODKIT_INLINE constexpr T pick(bool mask, T if_set, T if_clear) {
  return mask ? if_set : if_clear;
}
LODKIT_INLINE constexpr bool either(bool a, bool b) { return a || b; }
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

template <Number T>
LODKIT_INLINE T root(T x) {
  isa::take_root(x);
  return x;
}

/// Only the top byte of the result is sure to be right: SSE2 has no wider unsigned maximum.
template <Number T>
LODKIT_INLINE T greater_top_byte(T a, T b) {
  return static_cast<std::make_unsigned_t<T>>(a) < static_cast<std::make_unsigned_t<T>>(b) ? b : a;
}

#ifdef LODKIT_LANES

template <class T, int Width>
struct Lanes {
  using Native = isa::Native<T, Width>;
  using Mask = Lanes<std::int32_t, Width>;

  Native v;

  Lanes() = default;
  // NOLINTBEGIN(modernize-use-equals-default,cert-oop54-cpp): GCC's own copy goes through the stack in halves.
  LODKIT_INLINE Lanes(const Lanes& other) : v(other.v) {}
  LODKIT_INLINE Lanes& operator=(const Lanes& other) {
    v = other.v;
    return *this;
  }
  // NOLINTEND(modernize-use-equals-default,cert-oop54-cpp)
  LODKIT_INLINE Lanes(const Native& native) : v(native) {}
  LODKIT_INLINE Lanes(T each) {
    const isa::Native<T, 4> first{each};
    if constexpr (Width == 4) {
      v = __builtin_shufflevector(first, first, 0, 0, 0, 0);
    } else {
      v = __builtin_shufflevector(first, first, 0, 0, 0, 0, 0, 0, 0, 0);
    }
  }

  LODKIT_INLINE friend Lanes operator+(const Lanes& a, const Lanes& b) { return a.v + b.v; }
  LODKIT_INLINE friend Lanes operator-(const Lanes& a, const Lanes& b) { return a.v - b.v; }
  LODKIT_INLINE friend Lanes operator*(const Lanes& a, const Lanes& b) { return a.v * b.v; }
  LODKIT_INLINE friend Lanes operator&(const Lanes& a, const Lanes& b) { return a.v & b.v; }
  LODKIT_INLINE friend Lanes operator|(const Lanes& a, const Lanes& b) { return a.v | b.v; }
  LODKIT_INLINE friend Lanes operator^(const Lanes& a, const Lanes& b) { return a.v ^ b.v; }
  LODKIT_INLINE friend Lanes operator>>(const Lanes& a, int shift) { return a.v >> shift; }
  LODKIT_INLINE friend Lanes either(const Lanes& a, const Lanes& b) { return a.v | b.v; }
  LODKIT_INLINE friend Lanes operator!(const Lanes& mask) { return ~mask.v; }
  LODKIT_INLINE friend Mask operator<(const Lanes& a, const Lanes& b) { return typename Mask::Native(a.v < b.v); }
  LODKIT_INLINE friend Mask operator==(const Lanes& a, const Lanes& b) { return typename Mask::Native(a.v == b.v); }

  LODKIT_INLINE friend Lanes operator/(const Lanes& a, const Lanes& b) {
    Native quotient = a.v;
    isa::divide(quotient, b.v);
    return quotient;
  }
  LODKIT_INLINE friend Lanes root(const Lanes& x) {
    Native result = x.v;
    isa::take_root(result);
    return result;
  }
  LODKIT_INLINE friend Lanes pinned(const Lanes& x) {
    Native result = x.v;
    isa::pin(result);
    return result;
  }

  LODKIT_INLINE friend Lanes pick(const Mask& mask, const Lanes& if_set, const Lanes& if_clear) {
    if constexpr (Width == 8) return mask.v < 0 ? if_set.v : if_clear.v;
    return Native(((mask & bits(if_set)) | ((!mask) & bits(if_clear))).v);
  }
  LODKIT_INLINE friend Lanes lesser(const Lanes& a, const Lanes& b) { return b.v < a.v ? b.v : a.v; }
  LODKIT_INLINE friend Lanes greater(const Lanes& a, const Lanes& b) { return a.v < b.v ? b.v : a.v; }
  LODKIT_INLINE friend Lanes greater_top_byte(const Lanes& a, const Lanes& b) {
    using Bytes = isa::Native<std::uint8_t, 4 * Width>;
    return Native(Bytes(a.v) < Bytes(b.v) ? Bytes(b.v) : Bytes(a.v));
  }
  LODKIT_INLINE friend Lanes magnitude(const Lanes& x) { return Native((bits(x) & INT32_MAX).v); }
  LODKIT_INLINE friend Mask bits(const Lanes& x) { return typename Mask::Native(x.v); }
  LODKIT_INLINE friend Lanes<std::uint32_t, Width> unsigned_bits(const Lanes& x) {
    return isa::Native<std::uint32_t, Width>(x.v);
  }
  LODKIT_INLINE friend Lanes<float, Width> from_bits(const Lanes& x) { return isa::Native<float, Width>(x.v); }
  LODKIT_INLINE friend Lanes<float, Width> to_float(const Lanes& x) {
    return __builtin_convertvector(typename Mask::Native(x.v), isa::Native<float, Width>);
  }
  LODKIT_INLINE friend void store_bytes(std::uint8_t* bytes, const Lanes (&lanes)[4]) {
    isa::store_bytes(bytes, lanes[0].v, lanes[1].v, lanes[2].v, lanes[3].v);
  }
  LODKIT_INLINE friend unsigned lane_bits(const Lanes& mask) { return isa::signs(mask.v); }
};

#endif

template <class L, class T>
LODKIT_INLINE L load(const T* values) {
  if constexpr (Number<L>) {
    return *values;
  } else {
    L lanes;
    __builtin_memcpy(&lanes.v, values, sizeof lanes.v);
    return lanes;
  }
}

template <class L, class T>
LODKIT_INLINE void store(T* values, const L& lanes) {
  if constexpr (Number<L>) {
    *values = lanes;
  } else {
    __builtin_memcpy(values, &lanes.v, sizeof lanes.v);
  }
}

template <int Width, class Kernel>
LODKIT_FLATTEN void run_at_width(Kernel& kernel) {
  kernel.template run<Width>();
}

#ifdef LODKIT_X86
template <class Kernel>
LODKIT_AVX2 LODKIT_FLATTEN void run_with_avx2(Kernel& kernel) {
  kernel.template run<8>();
}
#endif

/// Calls `kernel.run<Width>()`. That and all that it passes lanes to must be LODKIT_INLINE, so that they are compiled
/// for the path's instruction set.
template <class Kernel>
void run_on_lanes([[maybe_unused]] VectorPath limit, Kernel&& kernel) {
#ifdef LODKIT_X86
  if (vector_path(limit) == VectorPath::avx2) return run_with_avx2(kernel);
#endif
#ifdef LODKIT_LANES
  if (limit != VectorPath::scalar) return run_at_width<4>(kernel);
#endif
  run_at_width<1>(kernel);
}

/// Calls `work(first, count)` on slices that cover `total` items: one without an executor, and otherwise enough for
/// about 10 microseconds each, since less would not repay a job system's overhead.
void run_in_slices(std::size_t total, const Executor& executor, const auto& work) {
  constexpr std::size_t slice = 32768;
  if (!executor) return work(std::size_t{0}, total);
  executor.run((total + slice - 1) / slice,
               [&](std::size_t job) { work(job * slice, lesser(slice, total - job * slice)); });
}

}  // namespace lodkit::detail
