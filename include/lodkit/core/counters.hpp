#pragma once

#include <cstddef>

namespace lodkit {

/// What the last update cost. Every class that has an update and allocates gives them. Unlike results, these may differ
/// between platforms and releases.
struct Counters {
  std::size_t examined = 0;  ///< Distance tests, most of them on the vector path.
  std::size_t decided = 0;   ///< Objects that went through the full rules.
  std::size_t changes = 0;
  std::size_t bytes = 0;  ///< Held from the allocator now.

  [[nodiscard]] constexpr Counters with_bytes(std::size_t held) const { return {examined, decided, changes, held}; }
};

}  // namespace lodkit
