#pragma once

#include <vector>

#include "gltf_mesh.hpp"

namespace viewer::gltf {

/// What a file's scene draws.
struct Levels {
  std::vector<std::vector<Part>> parts;  ///< For each level, finest first. No list is empty.
  std::vector<float> coverages;          ///< One for each level, or none if the scene does not use `MSFT_lod`.
};

/// If any nodes have `MSFT_lod`, the model is those nodes and their children. It throws if there are no triangles or
/// too many, before it reads a buffer.
Levels find_levels(const tinygltf::Model& file);

}  // namespace viewer::gltf
