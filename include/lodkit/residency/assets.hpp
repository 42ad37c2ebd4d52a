#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/handle.hpp"
#include "../core/level.hpp"

namespace lodkit {

/// One level of one model, and for a load, which attempt it is.
struct AssetRequest {
  ModelId model;
  Level level = no_level;
  std::uint64_t ticket = 0;

  friend constexpr bool operator==(const AssetRequest&, const AssetRequest&) = default;
};

/// What the engine should do with the data of a load that has ended.
enum class Arrival : std::uint8_t {
  accepted,
  duplicate,  ///< This load was reported before, and its data is in use.
  unwanted,   ///< It was cancelled, so discard whatever it brought.
};

struct ResidencyOptions {
  std::uint64_t memory_limit = ~std::uint64_t{0};  ///< For what is resident or loading, in the models' unit.
  std::size_t max_in_flight = 8;
  /// How long a failed asset waits. Each further failure doubles it, up to 1,024 times.
  std::uint32_t retry_updates = 30;
};

}  // namespace lodkit
