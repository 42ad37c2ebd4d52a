#pragma once

#include <string>

#include "level.hpp"

namespace lodkit {

/// "level 2", "hidden", "unloaded" or "no level". A stream would print a Level itself as a character.
[[nodiscard]] inline std::string level_name(Level level) {
  if (is_drawn(level)) return "level " + std::to_string(level);
  if (level == hidden) return "hidden";
  return level == unloaded ? "unloaded" : "no level";
}

}  // namespace lodkit
