#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "model.hpp"

namespace viewer {

/// Takes one line, with no line break.
using WarningHandler = std::function<void(const std::string&)>;

/// Reads a .gltf or .glb file's scene as one model. Its levels are the file's `MSFT_lod` ones if it has them, and are
/// otherwise made by simplifying. It throws std::runtime_error with the file and the cause.
/// `warn` is told of each extension that may change the picture and is not followed.
Model read_gltf(const std::filesystem::path& path, const WarningHandler& warn);

}  // namespace viewer
