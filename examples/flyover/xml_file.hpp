#pragma once

#include <filesystem>

#include "flyover/file_record.hpp"

namespace flyover {

/// Reads a map or archetypes as CodeWalker exports them. Throws a message that names the entity and the field.
FileRecord read_xml(const std::filesystem::path& file);

}  // namespace flyover
