#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/level.hpp"

namespace lodkit {

struct SceneOptions {
  double cost_limit = endless;                     ///< For every draw of a frame, in the unit of the models' costs.
  std::uint64_t memory_limit = ~std::uint64_t{0};  ///< For what is resident or loading, in the unit of their sizes.
  float fade_seconds = 0;                          ///< 0 means no fades.
  std::size_t max_in_flight = 8;
  std::uint32_t retry_updates = 30;  ///< As for a Residency.
};

/// A bit for each of the first 64 passes. The last bit stands for all later ones too.
using PassMask = std::uint64_t;
inline constexpr PassMask all_passes = ~PassMask{0};

}  // namespace lodkit
