#pragma once

// GTA V's map hierarchy. World is in hierarchy.hpp; the other stages stand beside it, and each works alone.

#include "world/fader.hpp"
#include "world/hierarchy.hpp"
#include "world/map_files.hpp"
#include "world/placement.hpp"
#include "world/streamer.hpp"
#include "world/validator.hpp"
