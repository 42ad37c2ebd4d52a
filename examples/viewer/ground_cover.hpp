#pragma once

#include <map>
#include <set>

#include "draw_list.hpp"
#include "horizon.hpp"

namespace viewer {

using CellSet = std::set<CellId>;

/// What to draw of the ground on one frame.
struct GroundDecision {
  std::vector<CellDraw> cells;
  /// Of every cell that might be drawn, in view or not, on both sides of a fade. They last until the next update.
  std::vector<GroundPatch> patches;
  float whole_distance = 0;  ///< The ground has no gap this near to the eye.
  std::size_t triangles = 0;
};

/// Each side follows the coarsest of `drawable` that has a side along it. During a fade that may be the cell's own
/// ancestor, or a neighbour that is leaving. So the cell meets both sides of the fade with no crack.
GridPattern stitched(CellId id, const CellSet& drawable, std::uint32_t stride);

/// Knows where the ground is solid. Only a root leaves a gap, while it loads and then fades in.
class GroundCover {
 public:
  /// `fade_share` is the time since the last call, as a share of a fade.
  void update(const CellSet& shown, float fade_share);
  [[nodiscard]] float distance_to_gap(glm::vec2 eye) const;

 private:
  std::map<CellId, float> weights_;  ///< Of the roots that have something shown. From 1 up, a root is solid.
};

}  // namespace viewer
