#pragma once

#include "lanes.hpp"

// Sets of 64 lanes, which take several vectors on any path.

namespace lodkit::detail {

using LaneMask = std::uint64_t;
inline constexpr unsigned mask_lanes = 64;

LODKIT_INLINE constexpr LaneMask lane_bit(unsigned lane) { return LaneMask{1} << lane; }

/// `test(first)` compares the `Width` lanes from `first` on.
template <int Width>
LODKIT_INLINE LaneMask lanes_where(const auto& test) {
  LaneMask lanes = 0;
  LODKIT_UNROLL
  for (unsigned first = 0; first < mask_lanes; first += Width) lanes |= LaneMask{lane_bits(test(first))} << first;
  return lanes;
}

/// 1 in each of the `Width` lanes from `first` on that is in the set, and 0 in the others.
template <int Width>
LODKIT_INLINE Ints<Width> ones_in(LaneMask lanes, unsigned first) {
  static constexpr std::int32_t own_bits[]{0x1,   0x2,   0x4,   0x8,   0x10,   0x20,   0x40,   0x80,
                                           0x100, 0x200, 0x400, 0x800, 0x1000, 0x2000, 0x4000, 0x8000};
  const Ints<Width> set = static_cast<std::int32_t>(lanes >> first & 0xffff);
  return lesser(set & load<Ints<Width>>(own_bits), Ints<Width>(1));
}

/// Reads one byte for each lane.
template <int Width>
LODKIT_INLINE Ints<Width> load_widened(const std::uint8_t* bytes) {
  if constexpr (Width == 1) {
    return *bytes;
  } else {
    Ints<Width> lanes;
    isa::load_bytes(lanes.v, bytes);
    return lanes;
  }
}

template <int Width>
LODKIT_INLINE LaneMask equal_lanes(const std::uint8_t* a, const std::uint8_t* b) {
  return lanes_where<Width>([&](unsigned first) LODKIT_INLINE_LAMBDA {
    return load_widened<Width>(a + first) == load_widened<Width>(b + first);
  });
}

/// Copies the values in `lanes` side by side. It may overwrite any of the 64 values from `to` on.
template <int Width, class T>
LODKIT_INLINE void copy_lanes(const T* from, LaneMask lanes, T* to) {
  if constexpr (Width >= 8 && sizeof(T[1]) == sizeof(std::int32_t) && std::is_trivially_copyable_v<T>) {
    LODKIT_UNROLL
    for (unsigned first = 0; first < mask_lanes; first += Width) {
      const auto kept = static_cast<unsigned>(lanes >> first) & ((1U << Width) - 1);
      auto values = load<Ints<Width>>(static_cast<const void*>(from + first));
      compress(values, kept);
      store(static_cast<void*>(to), values);
      to += std::popcount(kept);
    }
  } else {
    for (const unsigned lane : SetBits{lanes}) *to++ = from[lane];
  }
}

}  // namespace lodkit::detail
