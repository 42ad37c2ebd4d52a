#pragma once

#include <span>

#include "model.hpp"

namespace viewer {

/// What one pass draws. Objects are named by their index in the landscape.
struct DrawList {
  struct Batch {
    MeshId mesh;
    std::span<const std::uint32_t> objects;
  };

  /// It is drawn in the pixels whose dither value, from 0 to 1, lies in `[from, to)`.
  struct Dithered {
    MeshId mesh;
    std::uint32_t object;
    float from;
    float to;
  };

  std::vector<Batch> batches;
  std::vector<Dithered> dithered;
};

/// Where meshes go when they are loaded.
class MeshStore {
 public:
  virtual void upload(MeshId id, const Mesh& mesh) = 0;
  virtual void erase(MeshId id) = 0;

 protected:
  ~MeshStore() = default;
};

}  // namespace viewer
