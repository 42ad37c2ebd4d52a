#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

namespace lodkit {

/// A level of detail, or one of the three states below. Every real level < hidden < unloaded < no_level.
using Level = std::uint8_t;

inline constexpr std::size_t max_levels = 32;

/// Not drawn, but kept in memory.
inline constexpr Level hidden = 253;
/// Not drawn, and far enough away that the engine may free it.
inline constexpr Level unloaded = 254;
/// Not decided yet.
inline constexpr Level no_level = 255;

template <class T>
concept LevelLike = std::is_convertible_v<const T&, Level> && !std::is_floating_point_v<T> && !std::is_same_v<T, bool>;

/// A Level as a parameter. It takes any integer or plain enum, but not a distance or an urgency in the wrong place,
/// which would silently become level 0.
class LevelArgument {
 public:
  template <LevelLike Integer>
  constexpr LevelArgument(const Integer& level) : level_(static_cast<Level>(level)) {}

  constexpr operator Level() const { return level_; }

 private:
  Level level_;
};

[[nodiscard]] constexpr bool is_drawn(Level level) { return level < hidden; }

/// Turns off a switch, a proportion, `hide` or `unload`.
inline constexpr float off = -1;

/// Infinity, for a limit or a distance that has no end. Unlike the standard's, it may be used under -ffast-math.
inline constexpr float endless = std::bit_cast<float>(0x7f800000);

/// "level 2", "hidden", "unloaded" or "no level". A stream would print a Level itself as a character.
[[nodiscard]] inline std::string level_name(Level level) {
  if (is_drawn(level)) return "level " + std::to_string(level);
  if (level == hidden) return "hidden";
  return level == unloaded ? "unloaded" : "no level";
}

}  // namespace lodkit
