#pragma once

// Hierarchies that refine by error on screen, and cells for terrain.

#include "tiles/cell_tree.hpp"
#include "tiles/tile_tree.hpp"
#include "world/world_fader.hpp"
