#pragma once

#include <memory>

#include "camera.hpp"
#include "draw_list.hpp"
#include "ground_cover.hpp"
#include "landscape.hpp"
#include "settings.hpp"

namespace viewer {

/// What to draw on one frame.
struct Decision {
  DrawList camera;
  DrawList shadow;
  std::size_t missing = 0;  ///< Objects and spots of ground in view that have no mesh.
  std::size_t loading = 0;
  std::size_t tested_boxes = 0;  ///< Groups of objects that the horizon was asked about.
  std::size_t hidden_boxes = 0;  ///< Those of them that it hid.
  bool is_steady = false;        ///< All has loaded, and the detail is not being steered.
  double megabytes = 0;
  double milliseconds = 0;  ///< In lodkit.
};

/// The viewer's use of lodkit: one scene for the objects and the ground.
class Lod {
 public:
  Lod(const Landscape& landscape, const LevelOptions& options, MeshStore& meshes, CellStore& cells);
  ~Lod();

  /// `other_triangles` are drawn besides, within the same limit.
  const Decision& update(const Camera& camera, const Settings& settings, double other_triangles, float seconds);
  /// As of the last update.
  [[nodiscard]] const GroundDecision& ground() const;

  [[nodiscard]] std::string explain(std::uint32_t object) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace viewer
