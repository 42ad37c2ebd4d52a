#pragma once

#include <memory>

#include "camera.hpp"
#include "draw_list.hpp"
#include "settings.hpp"

namespace viewer {

/// What to draw of the ground on one frame.
struct GroundDecision {
  std::vector<CellDraw> cells;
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
