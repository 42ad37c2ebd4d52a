#pragma once

#include <ostream>

#include "flyover/map_set.hpp"

namespace flyover {

/// Lists every fault in the maps and then counts each kind, as text or as one JSON object.
void print_faults(std::ostream& out, const MapSet& map_set, bool as_json);

}  // namespace flyover
