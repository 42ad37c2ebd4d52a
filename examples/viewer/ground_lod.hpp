#pragma once

#include <memory>

#include "camera.hpp"
#include "draw_list.hpp"
#include "horizon.hpp"
#include "settings.hpp"

namespace viewer {

/// What to draw of the ground on one frame.
struct GroundDecision {
  std::vector<CellDraw> cells;
  std::vector<GroundPatch> patches;  ///< Of the cells out of view too. They last until the next update.
  float whole_distance = 0;          ///< The ground has no gap this near to the eye.
  std::size_t triangles = 0;
  std::size_t loading = 0;
};

/// The viewer's use of lodkit for the ground.
class GroundLod {
 public:
  GroundLod(const LevelOptions& options, CellStore& store);
  ~GroundLod();

  const GroundDecision& update(const Camera& camera, const Settings& settings, float seconds);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace viewer
