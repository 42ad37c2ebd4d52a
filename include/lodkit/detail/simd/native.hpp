#pragma once

#include <cstdint>
#include <cstring>

#include "isa.hpp"

// The vector types of GCC and Clang, and what can be done with them on any processor. Here and in x86.hpp and neon.hpp
// vectors go by reference, so that a function has the same ABI whichever instruction set its caller was built for.

namespace lodkit::detail::isa {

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

/// Reads one byte for each lane. Interleaving with zeros widens them to 16 bits, and then to 32.
LODKIT_INLINE void load_bytes(Int4& lanes, const std::uint8_t* bytes) {
  std::int32_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  const auto shorts = Short8(__builtin_shufflevector(Byte16(Int4{word}), Byte16{},  //
                                                     0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23));
  lanes = Int4(__builtin_shufflevector(shorts, Short8{}, 0, 8, 1, 9, 2, 10, 3, 11));
}

/// Stores the low byte of each lane of four vectors.
LODKIT_INLINE void store_low_bytes(std::uint8_t* bytes, const Int4& a, const Int4& b, const Int4& c, const Int4& d) {
  const Short8 first = __builtin_shufflevector(Short8(a), Short8(b), 0, 2, 4, 6, 8, 10, 12, 14);
  const Short8 second = __builtin_shufflevector(Short8(c), Short8(d), 0, 2, 4, 6, 8, 10, 12, 14);
  const Byte16 packed = __builtin_shufflevector(Byte16(first), Byte16(second),  //
                                                0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
  std::memcpy(bytes, &packed, sizeof packed);
}

/// Bit i in lane i if that lane's sign is set, and otherwise 0.
LODKIT_INLINE void spread_signs(Int4& x) { x = (x >> 31) & Int4{1, 2, 4, 8}; }

}  // namespace lodkit::detail::isa
