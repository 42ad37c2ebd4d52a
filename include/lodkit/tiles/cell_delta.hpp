#pragma once

#include "../world/world_delta.hpp"
#include "cell.hpp"

namespace lodkit {

struct CellDelta : WorldDelta<Cell> {
  std::span<const Cell> restitched;  ///< Shown before and now, but with other seams.
};

}  // namespace lodkit
