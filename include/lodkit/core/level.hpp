#pragma once

#include <cstddef>
#include <cstdint>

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

[[nodiscard]] constexpr bool is_drawn(Level level) { return level < hidden; }

/// Turns off a switch, a proportion, `hide` or `unload`.
inline constexpr float off = -1;

}  // namespace lodkit
