#pragma once

#include <deque>

#include <lodkit/scene.hpp>
#include <lodkit/scene_feed.hpp>

#include "flyover/draw_list.hpp"
#include "flyover/flight.hpp"
#include "flyover/settings.hpp"

namespace flyover {

/// A World that feeds a Scene, over a pretend disk on which every mesh takes the same number of frames to load.
class Engine {
 public:
  using World = lodkit::World<glm::vec3, std::uint32_t>;
  using Scene = lodkit::Scene<glm::vec3, std::uint32_t>;

  /// Throws if a map or a limit is refused.
  Engine(const MapSet& map_set, const Settings& settings);

  /// The whole frame: from a camera to a filled list of draws.
  const Scene::Frame& run_frame(const Camera& camera, DrawList& list);
  /// Runs frames until nothing is loading.
  const Scene::Frame& settle(const Camera& camera, DrawList& list);

  [[nodiscard]] std::string explain(std::size_t entity) const;
  [[nodiscard]] std::uint64_t memory_used() const { return preloaded_bytes_ + scene_.memory_used(); }
  [[nodiscard]] const World& world() const { return world_; }
  /// Of each entity.
  [[nodiscard]] std::span<const lodkit::ModelId> models() const { return models_; }

 private:
  struct Load {
    std::size_t last_frame;
    lodkit::AssetRequest request;
  };

  lodkit::ModelId add_model(bool is_streamed);

  const MapSet& map_set_;
  World world_;
  Scene scene_;
  lodkit::SceneFeed<glm::vec3, std::uint32_t> feed_;
  std::vector<lodkit::ModelId> models_;
  std::uint64_t preloaded_bytes_ = 0;
  std::deque<Load> loading_;
  std::size_t load_delay_;
  std::size_t frame_number_ = 0;
};

}  // namespace flyover
