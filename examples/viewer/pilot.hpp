#pragma once

#include <SDL.h>

#include "camera.hpp"

namespace viewer {

inline constexpr const char* controls_help =
    "W A S D fly, Q E sink and rise, Shift hurries. Arrows or a drag look round. The wheel zooms. Click an object.";

/// Turns and zooms for the mouse.
void steer(Camera& camera, const SDL_Event& event);

/// Moves and turns for the keys that are down. It keeps the eye above the ground.
void fly(Camera& camera, float seconds);

}  // namespace viewer
