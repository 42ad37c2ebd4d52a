#pragma once

#include <ostream>

#include "flyover/scene.hpp"

namespace flyover {

/// Lists every fault in the scene's maps and then counts each kind, as text or as one JSON object.
void print_faults(std::ostream& out, const Scene& scene, bool as_json);

}  // namespace flyover
