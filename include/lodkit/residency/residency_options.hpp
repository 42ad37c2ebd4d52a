#pragma once

#include <cstddef>
#include <cstdint>

namespace lodkit {

struct ResidencyOptions {
  std::uint64_t memory_limit = ~std::uint64_t{0};  ///< For what is resident or loading, in the models' unit.
  std::size_t max_in_flight = 8;
  /// How long a failed asset waits. Each further failure doubles it, up to 1,024 times.
  std::uint32_t retry_updates = 30;
};

}  // namespace lodkit
