#pragma once

#include "../core/cube.hpp"
#include "../core/level.hpp"
#include "../world/placement.hpp"

namespace lodkit {

struct CellOptions {
  double cell_size = 32;                ///< The side of a cell of level 0.
  int levels = 8;                       ///< From 1 to 24.
  double view_distance = 8000;          ///< The roots are the coarsest cells within this of an eye.
  double reach = 2;                     ///< A cell splits while an eye is within this many of its sides, times detail.
  bool flat = false;                    ///< Cells are columns: y is up, and `cube.y` is 0.
  Mesh initial_mesh = Mesh::ready;      ///< `missing`, if the engine makes what the tree requests.
  CubeBox bounds{};                     ///< In cells of level 0. No cell lies wholly outside.
  float hysteresis = 0;                 ///< Each decision holds for this share of its distance past it. Below 1.
  std::uint32_t release_updates = 120;  ///< How long a cell is unwanted before it is `released`.
  /// For a flat tree, the heights between which all ground lies. Distances are then to that slab.
  double lowest_ground = -endless;
  double highest_ground = endless;
};

}  // namespace lodkit
