#pragma once

#include <cstdint>

#include "../detail/simd/lanes.hpp"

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

namespace lodkit {

/// The ends of the object-detail slider. Values outside are clamped, and NaN counts as 1.
inline constexpr float least_object_detail = 0.2f, most_object_detail = 1;

/// The slider positions between which an object appears. A NaN bound counts as -1.
struct Lodfi {
  float lower = -1;
  float upper = -1;  ///< Below 0: interactive, and always loaded. At 0: scenery that is always loaded.
};

/// What the bulk calls need from each of the caller's records.
struct LodfiObject {
  std::uint64_t id = 0;
  Lodfi lodfi{};
};

namespace detail {

constexpr float slider_position(float object_detail) {
  return is_nan(object_detail) ? most_object_detail : clamped(object_detail, least_object_detail, most_object_detail);
}

}  // namespace detail

/// An object's fixed place between its two bounds. It is a type of its own so that it cannot be swapped with a detail.
class LodfiRoll {
 public:
  /// Uniform between 0 and 1, exclusive.
  [[nodiscard]] constexpr float share() const { return detail::roll_share(bits_); }
  friend constexpr bool operator==(LodfiRoll, LodfiRoll) = default;

 private:
  friend constexpr LodfiRoll lodfi_roll(std::uint64_t object_id, std::uint64_t world_seed);
  constexpr explicit LodfiRoll(std::uint32_t bits) : bits_(bits) {}

  std::uint32_t bits_;
};

/// The same on every platform and in every release, so reloading a world changes nothing.
[[nodiscard]] constexpr LodfiRoll lodfi_roll(std::uint64_t object_id, std::uint64_t world_seed) {
  return LodfiRoll(detail::roll_bits(static_cast<std::uint32_t>(object_id), static_cast<std::uint32_t>(object_id >> 32),
                                     detail::RollKeys(world_seed)));
}

/// True if `upper <= 0`, or the slider is above `upper`. Otherwise false if it is below `lower`, or below the roll's
/// point between the two. Raising the slider only ever adds objects.
[[nodiscard]] constexpr bool should_load(Lodfi lodfi, float object_detail, LodfiRoll roll) {
  return detail::lodfi_loads(lodfi.lower, lodfi.upper, roll.share(), detail::slider_position(object_detail));
}

/// The least slider position at which the object loads. It is above 1 for one that never does.
[[nodiscard]] constexpr float appears_at(Lodfi lodfi, LodfiRoll roll) {
  const float lower = detail::lodfi_bound(lodfi.lower), upper = detail::lodfi_bound(lodfi.upper);
  if (upper <= 0) return least_object_detail;
  const float just_above_upper = detail::from_bits(detail::bits(upper) + 1);
  const float start =
      lower > upper ? just_above_upper : detail::greater(lower, detail::lodfi_draw(lower, upper, roll.share()));
  return detail::is_positive(start) ? detail::greater(start, least_object_detail) : least_object_detail;
}

enum class LodfiClass : std::uint8_t {
  global,       ///< Interactive, so its state can change.
  local,        ///< Scenery, which exists only where there is a screen to show it.
  local_plain,  ///< Scenery that blocks paths, which a multiplayer server loads for every player's area.
};

struct LodfiContext {
  bool blocks_path = false;
  bool multiplayer = false;
  bool server = false;
};

[[nodiscard]] constexpr LodfiClass classify(Lodfi lodfi, const LodfiContext& context = {}) {
  const float upper = detail::lodfi_bound(lodfi.upper);
  if (upper < 0) return LodfiClass::global;
  const bool server_needs_it = upper == 0 && context.blocks_path && context.multiplayer && context.server;
  return server_needs_it ? LodfiClass::local_plain : LodfiClass::local;
}

[[nodiscard]] constexpr bool is_saved(LodfiClass kind) { return kind == LodfiClass::global; }
[[nodiscard]] constexpr bool is_networked(LodfiClass kind) { return kind == LodfiClass::global; }
[[nodiscard]] constexpr bool is_seen_by_ai(LodfiClass kind) { return kind == LodfiClass::global; }
/// Whether a server loads it in an area that it has no screen in.
[[nodiscard]] constexpr bool is_loaded_without_screen(LodfiClass kind) { return kind != LodfiClass::local; }

}  // namespace lodkit
