#pragma once

#include <filesystem>

#include "model.hpp"

namespace viewer {

/// Reads a .gltf or .glb file's scene as one model. Its levels are the file's `MSFT_lod` ones if it has them, and are
/// otherwise made by simplifying. It throws std::runtime_error with the file and the cause.
Model read_gltf(const std::filesystem::path& path);

}  // namespace viewer
