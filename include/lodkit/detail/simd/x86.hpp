#pragma once

#include "native.hpp"

// The SSE2 and AVX2 instructions behind vector.hpp, without <immintrin.h>, which takes half a second to compile.
// Assembly is written as {AT&T|Intel}, so that -masm=intel works too.

namespace lodkit::detail::isa {

// SSE2: four lanes.

/// A true division, which -ffast-math would replace with an estimate.
LODKIT_INLINE void divide(Float4& x, const Float4& by) {
#ifdef __AVX__
  __asm__("vdivps {%1,%0,%0|%0,%0,%1}" : "+x"(x) : "x"(by));
#else
  __asm__("divps {%1,%0|%0,%1}" : "+x"(x) : "x"(by));
#endif
}

LODKIT_INLINE void take_root(Float4& x) {
#ifdef __AVX__
  __asm__("vsqrtps %0,%0" : "+x"(x));
#else
  __asm__("sqrtps %0,%0" : "+x"(x));
#endif
}

/// One bit for each lane whose sign is set.
LODKIT_INLINE unsigned signs(const Int4& x) {
#if LODKIT_HAS_BUILTIN(__builtin_ia32_movmskps)
  return static_cast<unsigned>(__builtin_ia32_movmskps(Float4(x)));
#else
  Int4 spread = x;
  spread_signs(spread);
  return static_cast<unsigned>(spread[0] | spread[1] | spread[2] | spread[3]);
#endif
}

/// Stores four vectors of values from 0 to 255.
LODKIT_INLINE void store_bytes(std::uint8_t* bytes, const Int4& a, const Int4& b, const Int4& c, const Int4& d) {
#if LODKIT_HAS_BUILTIN(__builtin_ia32_packssdw128) && LODKIT_HAS_BUILTIN(__builtin_ia32_packuswb128)
  const auto packed = __builtin_ia32_packuswb128(__builtin_ia32_packssdw128(a, b), __builtin_ia32_packssdw128(c, d));
  std::memcpy(bytes, &packed, sizeof packed);
#else
  store_low_bytes(bytes, a, b, c, d);
#endif
}

// AVX2: eight lanes. These are in assembly because `__has_builtin` denies an AVX2 builtin unless the whole file is
// built for AVX2, and a portable form would be far slower.

#define LODKIT_AVX2 [[gnu::target("avx2,bmi,popcnt")]]

using Float8 = Native<float, 8>;
using Int8 = Native<std::int32_t, 8>;

LODKIT_AVX2 inline void pin(Float8& x) { LODKIT_PIN(x); }

template <class T>
LODKIT_AVX2 inline void broadcast(Native<T, 8>& lanes, T x) {
  lanes = Native<T, 8>{x, x, x, x, x, x, x, x};
}

LODKIT_AVX2 inline void join(Float8& both, const Float4& low, const Float4& high) {
#ifdef __clang__
  both = __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7);
#else
  // Given that shuffle, GCC would load `high` into a register first.
  const Float8 widened = __builtin_shufflevector(low, low, 0, 1, 2, 3, -1, -1, -1, -1);
  __asm__("vinsertf128 {$1,%2,%1,%0|%0,%1,%2,1}" : "=x"(both) : "x"(widened), "xm"(high));
#endif
}

LODKIT_AVX2 inline void divide(Float8& x, const Float8& by) {
  __asm__("vdivps {%1,%0,%0|%0,%0,%1}" : "+x"(x) : "x"(by));
}

LODKIT_AVX2 inline void take_root(Float8& x) { __asm__("vsqrtps %0,%0" : "+x"(x)); }

LODKIT_AVX2 inline unsigned signs(const Int8& x) {
  unsigned result = 0;
  __asm__("vmovmskps {%1,%0|%0,%1}" : "=r"(result) : "x"(x));
  return result;
}

/// Replaces each index with `table[index % 8]`.
LODKIT_AVX2 inline void look_up(Int8& index, const std::int32_t (&table)[8]) {
  Int8 entries;
  std::memcpy(&entries, table, sizeof entries);
  __asm__("vpermd {%2,%1,%0|%0,%1,%2}" : "=x"(index) : "x"(index), "x"(entries));
}

LODKIT_AVX2 inline void load_bytes(Int8& lanes, const std::uint8_t* bytes) {
  __asm__("vpmovzxbd {%1,%0|%0,%1}" : "=x"(lanes) : "m"(*reinterpret_cast<const std::uint8_t(*)[8]>(bytes)));
}

/// For each set of eight lanes, their numbers in order.
struct LaneOrders {
  std::uint8_t of_set[256][8]{};

  constexpr LaneOrders() {
    for (unsigned set = 0; set < 256; ++set) {
      std::uint8_t* next = of_set[set];
      for (std::uint8_t lane = 0; lane < 8; ++lane) {
        if ((set >> lane & 1) != 0) *next++ = lane;
      }
    }
  }
};
inline constexpr LaneOrders lane_orders;

/// Moves the lanes whose bits are set to the front, in order.
LODKIT_AVX2 inline void compress(Int8& lanes, unsigned kept) {
  Int8 order;
  load_bytes(order, lane_orders.of_set[kept]);
  __asm__("vpermd {%2,%1,%0|%0,%1,%2}" : "=x"(lanes) : "x"(order), "x"(lanes));
}

LODKIT_AVX2 inline void store_bytes(std::uint8_t* bytes, const Int8& a, const Int8& b, const Int8& c, const Int8& d) {
  Int8 first;
  Int8 second;
  Int8 packed;
  __asm__("vpackssdw {%2,%1,%0|%0,%1,%2}" : "=x"(first) : "x"(a), "x"(b));
  __asm__("vpackssdw {%2,%1,%0|%0,%1,%2}" : "=x"(second) : "x"(c), "x"(d));
  __asm__("vpackuswb {%2,%1,%0|%0,%1,%2}" : "=x"(packed) : "x"(first), "x"(second));
  // Each half of the register was packed apart from the other.
  const Int8 ordered = __builtin_shufflevector(packed, packed, 0, 4, 1, 5, 2, 6, 3, 7);
  std::memcpy(bytes, &ordered, sizeof ordered);
}

}  // namespace lodkit::detail::isa
