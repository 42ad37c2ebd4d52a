#pragma once

#include <unordered_map>

#include <lodkit/scene_feed.hpp>

#include "ground_cover.hpp"
#include "lod_scene.hpp"
#include "settings.hpp"

namespace viewer {

/// Feeds the ground's cells to a scene. Each cell has a model of its own, with one level.
class GroundLod {
 public:
  GroundLod(const LevelOptions& options, Scene& scene, CellStore& store);

  /// Call it before the scene's update. It lists the cells that might be drawn.
  void prepare(const Camera& camera, std::span<const lodkit::Pass> passes, float seconds, GroundDecision& decision);
  /// Call it after that update. It lists the cells to draw, and removes the models that are no longer used.
  void finish(const Scene::Frame& frame, GroundDecision& decision);

  /// These ignore a model that has been removed, since its mesh went with it.
  void load(lodkit::ModelId model);
  void evict(lodkit::ModelId model);

 private:
  struct Record {
    lodkit::ModelId model;
    lodkit::Instance<glm::vec3> bound;  ///< A guess until the cell is loaded.
    std::vector<float> heights{};
    bool is_loaded = false;
  };

  lodkit::SceneItem<glm::vec3> item_of(const lodkit::Cell& cell);

  Scene& scene_;
  CellStore& store_;
  std::uint32_t stride_;
  lodkit::CellTree<glm::vec3> tree_;
  lodkit::SceneFeed<glm::vec3, lodkit::Cell> feed_;
  std::unordered_map<lodkit::Cell, Record> records_;
  std::unordered_map<lodkit::ModelId, lodkit::Cell> cells_;
  CellSet drawable_;  ///< Those that are shown or fading out.
  GroundCover cover_;
};

}  // namespace viewer
