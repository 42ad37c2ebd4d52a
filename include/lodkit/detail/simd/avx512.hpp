#pragma once

#include <type_traits>

#include "x86.hpp"

// The AVX-512 instructions behind vector.hpp: sixteen lanes. x86.hpp says what the shared functions do.
// Every comparison is here, because GCC takes one apart lane by lane if it was written outside an AVX-512 function.

// These compilers have -mno-evex512, which takes the 512-bit registers from a function that does not ask for them.
#if defined(__clang__) ? __clang_major__ >= 18 && __clang_major__ <= 21 && !defined(__APPLE__) \
                       : __GNUC__ == 14 || __GNUC__ == 15
#define LODKIT_AVX512 [[gnu::target("avx2,bmi,popcnt,avx512f,avx512vl,avx512dq,avx512bw,evex512")]]
#else
#define LODKIT_AVX512 [[gnu::target("avx2,bmi,popcnt,avx512f,avx512vl,avx512dq,avx512bw")]]
#endif

namespace lodkit::detail::isa {

using Float16 = Native<float, 16>;
using Int16 = Native<std::int32_t, 16>;
using Unsigned16 = Native<std::uint32_t, 16>;

/// A mask register: one bit for each lane.
using Bits16 = std::uint16_t;

LODKIT_AVX512 inline void pin(Float16& x) { __asm__("" : "+v"(x)); }

template <class T>
LODKIT_AVX512 inline void broadcast(Native<T, 16>& lanes, T x) {
  lanes = Native<T, 16>{x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x};
}

LODKIT_AVX512 inline void join(Float16& both, const Float8& low, const Float8& high) {
  both = __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
}

LODKIT_AVX512 inline void divide(Float16& x, const Float16& by) {
  __asm__("vdivps {%1,%0,%0|%0,%0,%1}" : "+v"(x) : "v"(by));
}

LODKIT_AVX512 inline void take_root(Float16& x) { __asm__("vsqrtps %0,%0" : "+v"(x)); }

template <class Vector>
LODKIT_AVX512 inline Bits16 less(const Vector& a, const Vector& b) {
  Bits16 result = 0;
  if constexpr (std::is_same_v<Vector, Float16>) {
    __asm__("vcmpltps {%2,%1,%0|%0,%1,%2}" : "=k"(result) : "v"(a), "v"(b));
  } else if constexpr (std::is_same_v<Vector, Unsigned16>) {
    __asm__("vpcmpltud {%2,%1,%0|%0,%1,%2}" : "=k"(result) : "v"(a), "v"(b));
  } else {
    __asm__("vpcmpltd {%2,%1,%0|%0,%1,%2}" : "=k"(result) : "v"(a), "v"(b));
  }
  return result;
}

template <class Vector>
LODKIT_AVX512 inline Bits16 equal(const Vector& a, const Vector& b) {
  Bits16 result = 0;
  if constexpr (std::is_same_v<Vector, Float16>) {
    __asm__("vcmpeqps {%2,%1,%0|%0,%1,%2}" : "=k"(result) : "v"(a), "v"(b));
  } else {
    __asm__("vpcmpeqd {%2,%1,%0|%0,%1,%2}" : "=k"(result) : "v"(a), "v"(b));
  }
  return result;
}

LODKIT_AVX512 inline Bits16 signs(const Int16& x) {
  Bits16 result = 0;
  __asm__("vpmovd2m {%1,%0|%0,%1}" : "=k"(result) : "v"(x));
  return result;
}

/// -1 in each lane whose bit is set, and 0 in the others.
LODKIT_AVX512 inline void spread_bits(Int16& lanes, Bits16 mask) {
  __asm__("vpmovm2d {%1,%0|%0,%1}" : "=v"(lanes) : "k"(mask));
}

/// Replaces the lanes of `x` whose bits are set.
template <class Vector>
LODKIT_AVX512 inline void blend(Vector& x, Bits16 mask, const Vector& if_set) {
  __asm__("vpblendmd {%2,%1,%0%{%3%}|%0%{%3%},%1,%2}" : "=v"(x) : "v"(x), "v"(if_set), "Yk"(mask));
}

template <class Vector>
LODKIT_AVX512 inline void keep_lesser(Vector& x, const Vector& other) {
  if constexpr (std::is_same_v<Vector, Float16>) {
    __asm__("vminps {%0,%1,%0|%0,%1,%0}" : "+v"(x) : "v"(other));
  } else {
    x = other < x ? other : x;
  }
}

template <class Vector>
LODKIT_AVX512 inline void keep_greater(Vector& x, const Vector& other) {
  if constexpr (std::is_same_v<Vector, Float16>) {
    __asm__("vmaxps {%0,%1,%0|%0,%1,%0}" : "+v"(x) : "v"(other));
  } else {
    x = x < other ? other : x;
  }
}

LODKIT_AVX512 inline void look_up(Int16& index, const std::int32_t (&table)[8]) {
  Int16 entries;
  __asm__("vbroadcasti32x8 {%1,%0|%0,%1}" : "=v"(entries) : "m"(table));
  __asm__("vpermd {%2,%1,%0|%0,%1,%2}" : "=v"(index) : "v"(index), "v"(entries));
}

LODKIT_AVX512 inline void load_bytes(Int16& lanes, const std::uint8_t* bytes) {
  Byte16 packed;
  std::memcpy(&packed, bytes, sizeof packed);
  __asm__("vpmovzxbd {%1,%0|%0,%1}" : "=v"(lanes) : "v"(packed));
}

LODKIT_AVX512 inline void compress(Int16& lanes, unsigned kept) {
  __asm__("vpcompressd {%0,%0%{%1%}|%0%{%1%},%0}" : "+v"(lanes) : "Yk"(static_cast<Bits16>(kept)));
}

LODKIT_AVX512 inline void store_bytes(std::uint8_t* bytes, const Int16& a, const Int16& b, const Int16& c,
                                      const Int16& d) {
  Int16 first;
  Int16 second;
  Int16 packed;
  __asm__("vpackssdw {%2,%1,%0|%0,%1,%2}" : "=v"(first) : "v"(a), "v"(b));
  __asm__("vpackssdw {%2,%1,%0|%0,%1,%2}" : "=v"(second) : "v"(c), "v"(d));
  __asm__("vpackuswb {%2,%1,%0|%0,%1,%2}" : "=v"(packed) : "v"(first), "v"(second));
  // Each quarter of the register was packed apart from the others.
  const Int16 ordered = __builtin_shufflevector(packed, packed, 0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
  std::memcpy(bytes, &ordered, sizeof ordered);
}

}  // namespace lodkit::detail::isa

namespace lodkit::detail {

template <class T, int Width>
struct Lanes;

/// What a comparison of sixteen lanes gives. It stays in a mask register, and becomes an `Ints` where one is needed.
template <int Width>
struct BitMask {
  isa::Bits16 set;

  LODKIT_INLINE explicit BitMask(unsigned lanes) : set(static_cast<isa::Bits16>(lanes)) {}

  LODKIT_INLINE operator Lanes<std::int32_t, Width>() const {
    isa::Native<std::int32_t, Width> lanes;
    isa::spread_bits(lanes, set);
    return lanes;
  }

  LODKIT_INLINE friend unsigned lane_bits(BitMask mask) { return mask.set; }
};

/// As a template it takes two BitMasks only, and leaves a BitMask with an `Ints` to the operator of Lanes.
template <int Width>
LODKIT_INLINE BitMask<Width> operator&(BitMask<Width> a, BitMask<Width> b) {
  return BitMask<Width>(lane_bits(a) & lane_bits(b));
}

}  // namespace lodkit::detail
