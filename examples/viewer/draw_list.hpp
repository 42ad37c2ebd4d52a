#pragma once

#include <vector>

#include "ground_grid.hpp"
#include "model.hpp"

namespace viewer {

/// What one pass draws. Objects are named by their index in the landscape.
struct DrawList {
  struct Batch {
    MeshId mesh;
    std::vector<std::uint32_t> objects;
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

inline constexpr int ground_levels = 6;
inline constexpr float finest_cell_side = 128;  // In metres, like the next.
inline constexpr float ground_distance = 12'000;

/// A cell of the ground. `x` and `z` count in its own sides.
struct CellId {
  std::uint32_t level;
  std::int32_t x;
  std::int32_t z;

  [[nodiscard]] float side() const { return finest_cell_side * static_cast<float>(1U << level); }
  /// Its lowest x and z.
  [[nodiscard]] glm::vec2 corner() const { return side() * glm::vec2(x, z); }

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the implicit comparison with 0 for a null pointer.
  auto operator<=>(const CellId&) const = default;
};

/// It is drawn in the pixels whose dither value lies in `[from, to)`.
struct CellDraw {
  CellId id;
  GridPattern pattern;
  float from;
  float to;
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
