#pragma once

#include <filesystem>

#include "flyover/file_record.hpp"

// Binary .ymap and .ytyp files. Each call throws a message that names the cause.

namespace flyover {

inline constexpr std::size_t most_binary_bytes = 256 << 20;

FileRecord read_binary(const std::filesystem::path& file);

/// The two steps of that.
FileRecord read_resource(std::span<const std::uint8_t> file);
FileRecord read_inflated(std::span<const std::uint8_t> bytes);

}  // namespace flyover
