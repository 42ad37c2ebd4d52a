#pragma once

#include <cstdint>

#include "../simd/lanes.hpp"

// LODFI's roll and rule, on one number or on lanes of them.

namespace lodkit::detail {

/// A world seed, mixed once for all of its rolls.
struct RollKeys {
  std::uint32_t low, high;

  /// SplitMix64's first output.
  constexpr explicit RollKeys(std::uint64_t seed) : low(), high() {
    seed += 0x9e3779b97f4a7c15;
    seed = (seed ^ seed >> 30) * 0xbf58476d1ce4e5b9;
    seed = (seed ^ seed >> 27) * 0x94d049bb133111eb;
    seed ^= seed >> 31;
    low = static_cast<std::uint32_t>(seed);
    high = static_cast<std::uint32_t>(seed >> 32);
  }
};

/// MurmurHash3's 32-bit finaliser. Vector units multiply 32 bits, but not 64.
template <class U>
LODKIT_INLINE constexpr U murmur_mix(const U& word) {
  const U once = (word ^ word >> 16) * 0x85ebca6bU;
  const U twice = (once ^ once >> 13) * 0xc2b2ae35U;
  return twice ^ twice >> 16;
}

/// Players' worlds depend on these 23 bits: they must never change.
template <class U>
LODKIT_INLINE constexpr U roll_bits(const U& id_low, const U& id_high, RollKeys keys) {
  return murmur_mix((murmur_mix(id_low ^ keys.low) + keys.high) ^ id_high) >> 9;
}

/// The middle of the roll's 2^-23 wide share of [0, 1).
template <class U>
LODKIT_INLINE constexpr auto roll_share(const U& roll) {
  return (to_float(roll) + 0.5f) * 0x1p-23f;
}

/// NaN counts as -1.
template <class F>
LODKIT_INLINE constexpr F lodfi_bound(const F& bound) {
  return pick(infinity_bits < bits(magnitude(bound)), F(-1), bound);
}

/// NaN if `lower` is minus infinity, and no slider is below that.
template <class F>
LODKIT_INLINE constexpr F lodfi_draw(const F& lower, const F& upper, const F& share) {
  return lesser(lower + pinned(pinned(upper - lower) * share), upper);
}

template <class F>
LODKIT_INLINE constexpr auto lodfi_loads(const F& raw_lower, const F& raw_upper, const F& share, const F& slider) {
  const F lower = lodfi_bound(raw_lower), upper = lodfi_bound(raw_upper);
  const auto always = !(F(0) < upper), above = upper < slider, below = slider < lower;
  return either(either(always, above), !either(below, slider < lodfi_draw(lower, upper, share)));
}

}  // namespace lodkit::detail
