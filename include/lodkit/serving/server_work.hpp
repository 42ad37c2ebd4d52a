#pragma once

#include <span>

#include "../core/cube.hpp"
#include "../core/handle.hpp"

namespace lodkit {

/// A cube of a StreamServer's world, and the finest level that is needed or ready.
struct CubeJob {
  WorldId world;
  Cube cube;
  Level level = 0;

  friend constexpr bool operator==(const CubeJob&, const CubeJob&) = default;
};

/// What a StreamServer asks of the game. The lists last until its next update.
struct ServerWork {
  std::span<const CubeJob> release{};   ///< Ready, and no longer needed.
  std::span<const CubeJob> generate{};  ///< End each with `set_ready` or `set_failed`.
  std::span<const CubeJob> cancel{};    ///< Started, and no longer needed. Each keeps its slot until it is ended.
};

}  // namespace lodkit
