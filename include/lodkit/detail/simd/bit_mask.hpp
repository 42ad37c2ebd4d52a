#pragma once

#include "avx512.hpp"

namespace lodkit::detail {

template <class T, int Width>
struct Lanes;

/// What a comparison of sixteen lanes gives. It stays in a mask register, and becomes an `Ints` where one is needed.
template <int Width>
struct BitMask {
  isa::Bits16 set;

  LODKIT_INLINE explicit BitMask(unsigned lanes) : set(static_cast<isa::Bits16>(lanes)) {}
  LODKIT_INLINE BitMask(const Lanes<std::int32_t, Width>& mask) : set(isa::signs(mask.v)) {}

  LODKIT_INLINE operator Lanes<std::int32_t, Width>() const {
    isa::Native<std::int32_t, Width> lanes;
    isa::spread_bits(lanes, set);
    return lanes;
  }

  LODKIT_INLINE friend BitMask operator!(BitMask mask) { return BitMask(~unsigned{mask.set}); }
  LODKIT_INLINE friend unsigned lane_bits(BitMask mask) { return mask.set; }
};

// As templates these take two BitMasks only, and leave a BitMask with an `Ints` to the operators of Lanes.

template <int Width>
LODKIT_INLINE BitMask<Width> operator&(BitMask<Width> a, BitMask<Width> b) {
  return BitMask<Width>(lane_bits(a) & lane_bits(b));
}
template <int Width>
LODKIT_INLINE BitMask<Width> operator|(BitMask<Width> a, BitMask<Width> b) {
  return BitMask<Width>(lane_bits(a) | lane_bits(b));
}
template <int Width>
LODKIT_INLINE BitMask<Width> either(BitMask<Width> a, BitMask<Width> b) {
  return a | b;
}

}  // namespace lodkit::detail
