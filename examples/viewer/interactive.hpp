#pragma once

#include "viewer.hpp"
#include "window.hpp"

namespace viewer {

/// Lets the user fly until the window is closed, or Escape is pressed.
void run_interactively(const Window& window, Viewer& viewer);

}  // namespace viewer
