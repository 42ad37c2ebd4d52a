#pragma once

#include <ostream>

#include "flyover/simulation.hpp"

namespace flyover {

void print_summary(std::ostream& out, const MapSet& map_set, const Outcome& outcome);
void print_json(std::ostream& out, const MapSet& map_set, const Outcome& outcome);

}  // namespace flyover
