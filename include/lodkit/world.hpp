#pragma once

// GTA V's map hierarchy. Each of these classes works alone.

#include "world/map_files.hpp"
#include "world/map_streamer.hpp"
#include "world/map_validator.hpp"
#include "world/placement.hpp"
#include "world/world.hpp"
#include "world/world_fader.hpp"
