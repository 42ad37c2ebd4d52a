#pragma once

#include <cstdint>

namespace lodkit {

struct ContentFlags {
  std::uint32_t stored = 0;
  std::uint32_t calculated = 0;  ///< From the entities' levels, which decide bits 0, 1, 2 and 4 only.
};

}  // namespace lodkit
