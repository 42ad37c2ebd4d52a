#pragma once

#include <filesystem>
#include <ostream>
#include <span>

#include "flyover/map_set.hpp"

namespace flyover {

/// Reads maps and archetypes, binary or XML, from files and from folders with all their subfolders. Of two with one
/// name, the first is used. A long load reports to `progress`. Throws a message that names the file, and the entity and
/// field where there is one.
MapSet read_maps(std::span<const std::filesystem::path> paths, std::ostream& progress);

}  // namespace flyover
