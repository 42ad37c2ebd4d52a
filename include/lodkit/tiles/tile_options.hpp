#pragma once

#include "../core/level.hpp"
#include "../world/placement.hpp"

namespace lodkit {

struct TileOptions {
  double max_error = 16;  ///< In pixels.
  double screen_height = 1080;
  float hysteresis = 0;             ///< Each decision holds for this share of its distance past it. Below 1.
  Mesh initial_mesh = Mesh::ready;  ///< `missing`, if the engine loads what the tree requests.
  double cost_limit = endless;
  std::uint32_t release_updates = 120;  ///< How long a tile is unwanted before it is `released`.
};

}  // namespace lodkit
