#pragma once

#include "flyover/scene.hpp"

namespace flyover {

/// A grid of blocks with about a million entities, the same on every run.
Scene generate_city();

}  // namespace flyover
