#pragma once

#include <span>

#include "ground_grid.hpp"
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
  std::size_t objects = 0;  ///< One that fades counts once.
};

/// Where meshes go when they are loaded.
class MeshStore {
 public:
  virtual void upload(MeshId id, const Mesh& mesh) = 0;
  virtual void erase(MeshId id) = 0;

 protected:
  ~MeshStore() = default;
};

/// A cell of the ground. `x` and `z` count in its own sides.
struct CellId {
  std::uint32_t level;
  std::int32_t x;
  std::int32_t z;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the implicit comparison with 0 for a null pointer.
  auto operator<=>(const CellId&) const = default;
};

struct CellDraw {
  CellId id;
  GridPattern pattern;
};

/// Where cells go when they are generated.
class CellStore {
 public:
  virtual void upload(CellId id, const std::vector<Vertex>& grid) = 0;
  virtual void erase(CellId id) = 0;

 protected:
  ~CellStore() = default;
};

}  // namespace viewer
