#pragma once

#include <ostream>

#include <lodkit/world/map_fault.hpp>

#include "flyover/map_set.hpp"

namespace flyover {

struct Finding {
  lodkit::MapFault fault;
  const Map* map;
};

/// What is wrong with some maps. It points into their MapSet.
struct Findings {
  std::vector<Finding> faults;  ///< Worst first.
  std::vector<std::string> notes;
};

Findings validate(const MapSet& map_set);

/// Without `lists_all`, it gives only the first few faults of each kind.
void print_findings(std::ostream& out, const MapSet& map_set, const Findings& findings, bool lists_all);
void print_findings_as_json(std::ostream& out, const MapSet& map_set, const Findings& findings);

}  // namespace flyover
