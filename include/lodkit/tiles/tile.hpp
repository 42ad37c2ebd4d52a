#pragma once

#include "../world/placement.hpp"
#include "tile_bound.hpp"

namespace lodkit {

/// It is the type that faders and residencies take. Its members mean nothing to the caller, except that `index` is
/// small and reused. The default one is stale.
using TileId = PlacementId;

enum class Refine : std::uint8_t {
  replace,  ///< Its children are drawn in its place.
  add,      ///< They are drawn as well.
};

/// Whether a tile has been given all its children.
enum class Children : std::uint8_t {
  complete,
  missing,  ///< They are requested while it would refine.
  loading,  ///< Missing, but not requested again.
};

template <class V, class Entity>
struct Tile {
  Entity entity{};
  TileBound<V> bound{};
  double error = 0;  ///< How far it strays from the true shape, in the world's unit.
  Refine refine = Refine::replace;
  bool empty = false;  ///< It has nothing to load or draw.
  Children children = Children::complete;
  float cost = 0;  ///< Of drawing it, for `cost_limit`.
};

}  // namespace lodkit
