#pragma once

#include <filesystem>
#include <ostream>
#include <span>

#include "flyover/map_set.hpp"

namespace flyover {

/// Reads CodeWalker `.ymap.xml` files, and those directly inside folders. A long load reports to `progress`.
/// Throws a message that names the file, and the entity and field where there is one.
MapSet read_maps(std::span<const std::filesystem::path> paths, std::ostream& progress);

}  // namespace flyover
