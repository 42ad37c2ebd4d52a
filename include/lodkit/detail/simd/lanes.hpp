#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "../../core/executor.hpp"
#include "../numbers.hpp"
#include "isa.hpp"

#if defined(LODKIT_SSE2_INTRINSICS)
#include "sse2.hpp"
#elif defined(LODKIT_LANES)
#include "vector.hpp"
#endif

// Each kernel is written once, over `Floats<Width>` and `Ints<Width>`. At width 1 those are plain numbers, and a mask
// is a bool.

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

template <class L, class T>
LODKIT_INLINE L load(const T* values) {
  if constexpr (Number<L>) {
    return *values;
  } else {
    L lanes;
    std::memcpy(&lanes.v, values, sizeof lanes.v);
    return lanes;
  }
}

template <class L, class T>
LODKIT_INLINE void store(T* values, const L& lanes) {
  if constexpr (Number<L>) {
    *values = lanes;
  } else {
    std::memcpy(values, &lanes.v, sizeof lanes.v);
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
