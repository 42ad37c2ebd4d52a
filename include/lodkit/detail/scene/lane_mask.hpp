#pragma once

#include <cstring>

#include "../../core/level.hpp"
#include "../numbers.hpp"

namespace lodkit::detail {

inline constexpr unsigned chunk_size = 64;

/// A bit for each object of a chunk, or for each chunk of a group.
using LaneMask = std::uint64_t;
LODKIT_INLINE constexpr LaneMask lane_bit(unsigned lane) { return LaneMask{1} << lane; }

/// Gathers the top bit of each byte that `bytes_at(first)` gives, for eight lanes at a time.
LODKIT_INLINE LaneMask top_bits_of(const auto& bytes_at) {
  constexpr std::uint64_t top_bits = 0x8080808080808080;
  constexpr std::uint64_t gather_in_top_byte = 0x0002040810204081;
  LaneMask mask = 0;
  LODKIT_UNROLL
  for (unsigned first = 0; first < chunk_size; first += 8)
    mask |= ((bytes_at(first) & top_bits) * gather_in_top_byte >> 56) << first;
  return mask;
}

LODKIT_INLINE std::uint64_t eight_levels(const Level* levels) {
  static_assert(std::endian::native == std::endian::little, "the first level must be in the low byte");
  std::uint64_t word = 0;
  std::memcpy(&word, levels, sizeof word);
  return word;
}

/// The lanes whose level is a real one, which is those with the top bit clear.
LODKIT_INLINE LaneMask drawn_lanes(const Level (&levels)[chunk_size]) {
  return ~top_bits_of([&](unsigned first) LODKIT_INLINE_LAMBDA { return eight_levels(levels + first); });
}

LODKIT_INLINE LaneMask differing_lanes(const Level (&a)[chunk_size], const Level (&b)[chunk_size]) {
  constexpr std::uint64_t low_bits = 0x7f7f7f7f7f7f7f7f;
  return top_bits_of([&](unsigned first) LODKIT_INLINE_LAMBDA {
    const std::uint64_t difference = eight_levels(a + first) ^ eight_levels(b + first);
    return ((difference & low_bits) + low_bits) | difference;
  });
}

}  // namespace lodkit::detail
