#pragma once

// The distance effects of the Multi LOD add-on for Godot 3. Each is a checked value that owns no memory, and a function
// of one number: a distance or a screen proportion, from `measure` or `measure_all`.

#include "effects/cross_fade.hpp"
#include "effects/fade.hpp"
#include "effects/instance_count_lod.hpp"
#include "effects/light_lod.hpp"
#include "effects/multipliers.hpp"
#include "effects/object_lod.hpp"
#include "effects/probe_lod.hpp"
#include "effects/tick.hpp"
