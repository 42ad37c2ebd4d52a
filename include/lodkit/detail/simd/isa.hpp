#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "../config.hpp"

// The instructions behind vector.hpp. Vectors go by reference, so that these functions have the same ABI
// whichever instruction set their caller was built for.
//
// `pin` hides a value's origin from the optimiser, so that it cannot fuse or reorder the arithmetic on either side.
// `divide` is a true division, which -ffast-math would replace with an estimate.

namespace lodkit::detail::isa {

LODKIT_INLINE void pin(float& x) { LODKIT_PIN(x); }
LODKIT_INLINE void pin(double& x) { LODKIT_PIN(x); }

/// Pins both at once, so that no reciprocal can be shared or hoisted.
LODKIT_INLINE double quotient(double x, double by) {
#ifdef LODKIT_X86
  __asm__("" : "+x"(x), "+x"(by));
#elif defined(LODKIT_NEON)
  __asm__("" : "+w"(x), "+w"(by));
#endif
  return x / by;
}

/// The address need not be valid.
LODKIT_INLINE void prefetch([[maybe_unused]] const void* base, [[maybe_unused]] std::size_t offset = 0) {
#ifdef __GNUC__
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic past an array would be undefined
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(base) + offset));
  __asm__ volatile("");  // Or GCC drops each call to a function that only prefetches.
#endif
}

#if defined(LODKIT_X86) || defined(LODKIT_NEON)

template <class T, int Width>
struct NativeOf {
  typedef T Type __attribute__((vector_size(sizeof(T) * Width)));  // NOLINT(modernize-use-using): GCC needs typedef
};
template <class T, int Width>
using Native = typename NativeOf<T, Width>::Type;

using Float4 = Native<float, 4>;
using Int4 = Native<std::int32_t, 4>;
using Short8 = Native<std::int16_t, 8>;
using Byte16 = Native<std::uint8_t, 16>;

LODKIT_INLINE void pin(Float4& x) { LODKIT_PIN(x); }

LODKIT_INLINE void load_bytes(Int4& lanes, const std::uint8_t* bytes) {
  std::int32_t word = 0;
  __builtin_memcpy(&word, bytes, sizeof word);
  const auto shorts = Short8(__builtin_shufflevector(Byte16(Int4{word}), Byte16{},  //
                                                     0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23));
  lanes = Int4(__builtin_shufflevector(shorts, Short8{}, 0, 8, 1, 9, 2, 10, 3, 11));
}

#endif
#ifdef LODKIT_X86

#define LODKIT_AVX2 [[gnu::target("avx2")]]

using Float8 = Native<float, 8>;
using Int8 = Native<std::int32_t, 8>;

LODKIT_AVX2 inline void pin(Float8& x) { LODKIT_PIN(x); }

LODKIT_AVX2 inline void join(Float8& both, const Float4& low, const Float4& high) {
  both = __builtin_ia32_vinsertf128_ps256(__builtin_shufflevector(low, low, 0, 1, 2, 3, -1, -1, -1, -1), high, 1);
}

#ifdef __AVX__
LODKIT_INLINE void divide(Float4& x, const Float4& by) { __asm__("vdivps {%1,%0,%0|%0,%0,%1}" : "+x"(x) : "x"(by)); }
#else
LODKIT_INLINE void divide(Float4& x, const Float4& by) { __asm__("divps {%1,%0|%0,%1}" : "+x"(x) : "x"(by)); }
#endif
LODKIT_AVX2 inline void divide(Float8& x, const Float8& by) {
  __asm__("vdivps {%1,%0,%0|%0,%0,%1}" : "+x"(x) : "x"(by));
}

LODKIT_INLINE void take_root(float& x) { x = __builtin_ia32_sqrtss(Float4{x})[0]; }
LODKIT_INLINE void take_root(Float4& x) { __asm__("sqrtps %0,%0" : "+x"(x)); }
LODKIT_AVX2 inline void take_root(Float8& x) { __asm__("vsqrtps %0,%0" : "+x"(x)); }

/// One bit for each lane whose sign is set.
LODKIT_INLINE unsigned signs(const Int4& x) { return static_cast<unsigned>(__builtin_ia32_movmskps(Float4(x))); }
LODKIT_AVX2 inline unsigned signs(const Int8& x) {
  return static_cast<unsigned>(__builtin_ia32_movmskps256(Float8(x)));
}

/// Replaces each index with `table[index % 8]`.
LODKIT_AVX2 inline void look_up(Int8& index, const std::int32_t (&table)[8]) {
  Int8 entries;
  __builtin_memcpy(&entries, table, sizeof entries);
  index = __builtin_ia32_permvarsi256(entries, index);
}

LODKIT_AVX2 inline void load_bytes(Int8& lanes, const std::uint8_t* bytes) {
  __asm__("vpmovzxbd {%1,%0|%0,%1}" : "=x"(lanes) : "m"(*reinterpret_cast<const std::uint8_t(*)[8]>(bytes)));
}

/// Stores four vectors of values from 0 to 255.
LODKIT_INLINE void store_bytes(std::uint8_t* bytes, const Int4& a, const Int4& b, const Int4& c, const Int4& d) {
  const auto packed = __builtin_ia32_packuswb128(__builtin_ia32_packssdw128(a, b), __builtin_ia32_packssdw128(c, d));
  __builtin_memcpy(bytes, &packed, sizeof packed);
}
LODKIT_AVX2 inline void store_bytes(std::uint8_t* bytes, const Int8& a, const Int8& b, const Int8& c, const Int8& d) {
  const auto packed = __builtin_ia32_packuswb256(__builtin_ia32_packssdw256(a, b), __builtin_ia32_packssdw256(c, d));
  const Int8 ordered = __builtin_shufflevector(Int8(packed), Int8(packed), 0, 4, 1, 5, 2, 6, 3, 7);
  __builtin_memcpy(bytes, &ordered, sizeof ordered);
}

#elif defined(LODKIT_NEON)

LODKIT_INLINE void divide(Float4& x, const Float4& by) { __asm__("fdiv %0.4s,%0.4s,%1.4s" : "+w"(x) : "w"(by)); }

LODKIT_INLINE void take_root(float& x) { __asm__("fsqrt %s0,%s0" : "+w"(x)); }
LODKIT_INLINE void take_root(Float4& x) { __asm__("fsqrt %0.4s,%0.4s" : "+w"(x)); }

LODKIT_INLINE unsigned signs(const Int4& x) {
  Int4 sum = (x >> 31) & Int4{1, 2, 4, 8};
  __asm__("addv %s0,%0.4s" : "+w"(sum));
  return static_cast<unsigned>(sum[0]);
}

LODKIT_INLINE void store_bytes(std::uint8_t* bytes, const Int4& a, const Int4& b, const Int4& c, const Int4& d) {
  const Short8 first = __builtin_shufflevector(Short8(a), Short8(b), 0, 2, 4, 6, 8, 10, 12, 14);
  const Short8 second = __builtin_shufflevector(Short8(c), Short8(d), 0, 2, 4, 6, 8, 10, 12, 14);
  const Byte16 packed = __builtin_shufflevector(Byte16(first), Byte16(second),  //
                                                0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
  __builtin_memcpy(bytes, &packed, sizeof packed);
}

#else

LODKIT_INLINE void take_root(float& x) { x = std::sqrt(x); }

#endif

LODKIT_INLINE void take_root(double& x) { x = std::sqrt(x); }

}  // namespace lodkit::detail::isa
