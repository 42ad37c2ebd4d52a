#pragma once

#include <lodkit/scene.hpp>

#include "baselines/sector_culler.hpp"
#include "replay.hpp"
#include "shots.hpp"

// A Scene and its baseline, each given a field and drawn into an Upload.

namespace bench {

/// The screen policy that gives a model the baseline's levels.
lodkit::Policy policy_by_screen(const Ends& ends, float hysteresis = 0);

struct SceneSetup {
  lodkit::SceneOptions options{};
  bool is_streamed = false;  ///< Whether models have costs and sizes.
  std::size_t capacity = 0;  ///< The most objects that it will hold, if that is more than the field has.
  std::function<lodkit::Policy(const Ends&)> policy_of = [](const Ends& ends) { return policy_by_screen(ends); };
  int coarser_shadows = 0;  ///< For every pass but the first.
};

template <class V, class Entity>
struct BasicSceneSide {
  lodkit::Scene<V, Entity> scene;
  std::vector<lodkit::ModelId> models;
  std::vector<lodkit::SceneHandle> handles;  ///< Of the field's objects.
  lodkit::RunOptions run{.widest_path = settings.widest_path};
  Upload<Entity> upload;
  int coarser_shadows;
  lodkit::OcclusionTest occludes;    ///< For the first pass.
  std::vector<lodkit::Pass> passes;  ///< Of the last update.

  explicit BasicSceneSide(const Field& field, const SceneSetup& setup = {});

  lodkit::SceneHandle add(std::uint32_t id, const Placed& object) {
    return scene.add(id, models[object.model],
                     lodkit::Instance{V{object.at.x, object.at.y, object.at.z}, object.radius});
  }

  /// Every load arrives at once.
  const lodkit::SceneFrame<Entity>& update(const Shot& shot);

  /// The update, and the copy of each batch and fade.
  void draw(const Shot& shot);

  /// Draws until the meshes that the shot wants have had time to load and fade in.
  void settle(const Shot& shot);
};

template <class V, class Entity>
BasicSceneSide<V, Entity>::BasicSceneSide(const Field& field, const SceneSetup& setup)
    : scene(*lodkit::Scene<V, Entity>::make(setup.options)),
      upload(std::max(setup.capacity, field.objects.size())),
      coarser_shadows(setup.coarser_shadows) {
  constexpr double last_level_cost = 20, cost_step = 3, bytes_a_cost = 50;
  const std::size_t capacity = std::max(setup.capacity, field.objects.size());
  scene.reserve(capacity);
  for (const Ends& ends : field.models) {
    std::vector<double> costs;
    std::vector<std::uint64_t> bytes;
    for (std::size_t level = 0; level < ends.size(); ++level) {
      costs.push_back(last_level_cost * std::pow(cost_step, ends.size() - 1 - level));
      bytes.push_back(static_cast<std::uint64_t>(bytes_a_cost * costs.back()));
    }
    const lodkit::Policy policy = setup.policy_of(ends);
    models.push_back(*(setup.is_streamed ? scene.add_model(policy, costs, bytes) : scene.add_model(policy)));
  }
  handles.reserve(field.objects.size());
  for (std::uint32_t id = 0; id < field.objects.size(); ++id) handles.push_back(add(id, field.objects[id]));
}

template <class V, class Entity>
const lodkit::SceneFrame<Entity>& BasicSceneSide<V, Entity>::update(const Shot& shot) {
  constexpr float seconds_a_frame = 1.0f / 60;
  const lodkit::View<V> view{V{shot.eye.x, shot.eye.y, shot.eye.z}, shot.lens, shot.detail};
  passes.clear();
  for (const lodkit::Frustum& frustum : shot.frusta)
    passes.push_back(passes.empty() ? lodkit::Pass{frustum, 0, occludes} : lodkit::Pass{frustum, coarser_shadows});
  const auto& frame = scene.update(view, passes, seconds_a_frame, run);
  for (const lodkit::AssetRequest& load : frame.loads) scene.complete(load);
  return frame;
}

template <class V, class Entity>
void BasicSceneSide<V, Entity>::draw(const Shot& shot) {
  const auto& frame = update(shot);
  upload.clear();
  for (std::size_t pass = 0; pass < shot.frusta.size(); ++pass) {
    for (const auto& batch : frame.batches(pass)) upload.add(pass, batch.level, batch.entities);
    for (const auto& fade : frame.fading(pass)) upload.add(pass, fade.to, {&fade.entity, 1});
  }
}

template <class V, class Entity>
void BasicSceneSide<V, Entity>::settle(const Shot& shot) {
  constexpr int settling_frames = 200;
  for (int frame = 0; frame < settling_frames; ++frame) draw(shot);
}

/// Scene is slow to compile, so the usual one is compiled once.
extern template struct BasicSceneSide<Vec3, std::uint32_t>;
using SceneSide = BasicSceneSide<Vec3, std::uint32_t>;

inline const std::string culler_name = "sector culler";

struct CullerSide {
  SectorCuller culler;
  Upload<std::uint32_t> upload;

  /// The field's objects are one sector. `capacity` is as in SceneSetup.
  explicit CullerSide(const Field& field, std::size_t capacity = 0);

  void draw(const Shot& shot);
};

/// A side that draws `shots` and makes no edits.
Player filming(auto& side, const std::vector<Shot>& shots) {
  return {[&](int frame) { side.draw(shot_on(shots, frame)); }, [&] { return side.upload.drawn(); }};
}

/// Prints the row of two sides that make no edits.
void compare_films(const Row& row, auto& ours, auto& theirs, const std::vector<Shot>& shots, Tolerance tolerance = {}) {
  constexpr int last_frame = 240;
  compare_frames(row, last_frame, filming(ours, shots), filming(theirs, shots), tolerance);
}

}  // namespace bench
