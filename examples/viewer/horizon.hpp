#pragma once

#include <span>
#include <vector>

#include "camera.hpp"
#include "ground_grid.hpp"

namespace viewer {

/// The shape of a cell of the ground, as it is drawn.
struct GroundPatch {
  glm::vec2 corner;  ///< Its lowest x and z.
  float side;
  std::span<const float> heights;  ///< In the order of `grid_vertices`, with lakes at their surface.
  GridPattern pattern;
};

/// The viewer's occlusion test: how high the ground is sure to stand, by direction and distance from an eye.
/// It may miss a box that is hidden, but it never hides one that the eye can see.
class Horizon {
 public:
  /// It hides nothing.
  Horizon() = default;

  /// The patches must leave no gap within `whole_distance` of the eye, in view or out of it.
  /// They may overlap, as when either of two levels might be drawn. The lower ground then counts.
  Horizon(const Camera& camera, std::span<const GroundPatch> patches, float whole_distance);

  /// True if the ground covers all of a box. One that is not finite is never hidden.
  [[nodiscard]] bool hides(glm::vec3 low, glm::vec3 high) const;

 private:
  glm::vec3 eye_{};
  /// For each sector and ring. A ray in the sector that rises less steeply meets the ground by that ring.
  std::vector<float> slopes_;
};

}  // namespace viewer
