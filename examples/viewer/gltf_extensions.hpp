#pragma once

#include <set>
#include <string>

#include <tiny_gltf.h>

namespace viewer::gltf {

/// Throws if the file's geometry cannot be read without an extension that the viewer lacks.
void check_required_extensions(const tinygltf::Model& file);

/// Those that may change the picture, and that the viewer does not follow. The names are the file's own text.
[[nodiscard]] std::set<std::string> ignored_extensions(const tinygltf::Model& file);

}  // namespace viewer::gltf
