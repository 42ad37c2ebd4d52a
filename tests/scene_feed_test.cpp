#include "support/engine.hpp"

#include <lodkit/explain.hpp>
#include <lodkit/range.hpp>
#include <lodkit/scene_feed.hpp>

using namespace lodkit;
using namespace testing;

TEST_CASE("a world hands over in a scene with no hole, and within both limits") {
  const float fade_seconds = GENERATE(0.0f, 0.2f);
  const double limit = GENERATE(1300, 200);
  auto world = *World<glm::vec3, int>::make({.initial_mesh = Mesh::missing});
  auto scene = *Scene<glm::vec3, int>::make({.cost_limit = limit, .memory_limit = 2500, .fade_seconds = fade_seconds});
  MeshStore meshes;
  std::vector<ModelId> models;
  while (models.size() < 3) {
    models.push_back(*scene.add_model(*RangeLod::from_switches({30}), {1000, 100}, {1000, 100}));
    meshes.sizes[models.back()] = {1000, 100};
  }
  REQUIRE(world.add_map(
      {.id = 1}, {{.entity = 0, .lod_dist = 400, .child_lod_dist = 100, .num_children = 2, .level = WorldLevel::lod},
                  {.entity = 1, .lod_dist = 100, .parent_index = 0, .parent_in_same_map = true},
                  {.entity = 2, .lod_dist = 100, .parent_index = 0, .parent_in_same_map = true}}));
  const auto item_of = [&](int entity) {
    return SceneItem<glm::vec3>{models[static_cast<std::size_t>(entity)], {at(0), 5}};
  };

  SceneFeed<glm::vec3, int> feed;
  std::set<float> seen_of_child;
  for (int count = 0; count < 400; ++count) {
    const auto eye = static_cast<float>(std::abs(200 - count));
    const auto& frame = feed.update(world, scene, view_from(at(eye)), Frustum(), 0.016f, item_of);
    meshes.obey(frame);
    float opacities[3]{};
    const auto draw = [&](int entity, ModelId model, Level level, float weight) {
      if (!is_drawn(level)) return;
      REQUIRE(meshes.resident.contains({model, level}));
      opacities[entity] += weight;
    };
    for (const auto& batch : frame.batches(0)) {
      for (const int entity : batch.entities) draw(entity, batch.model, batch.level, 1);
    }
    for (const auto& fade : frame.fading(0)) {
      draw(fade.entity, fade.model, fade.from, 1 - fade.weight);
      draw(fade.entity, fade.model, fade.to, fade.weight);
    }
    if (count > 30) REQUIRE(opacities[0] + opacities[1] == Approx(1));
    REQUIRE(frame.cost <= limit);
    REQUIRE(scene.memory_used() <= 2500);
    seen_of_child.insert(opacities[1]);
    meshes.run_loads(scene, taking(3));
  }
  CHECK(seen_of_child.contains(1));
  CHECK((seen_of_child.size() > 2) == (fade_seconds > 0 && limit > 200));
  CHECK(scene.size() == 1);
}

TEST_CASE("explain says which of a scene's stages decided") {
  auto scene = *Scene<glm::vec3, int>::make({.cost_limit = 11});
  const Policy policy = *RangeLod::from_switches({50}, {.hide = 100});
  const ModelId rock = *scene.add_model(policy, {10, 1});
  const std::pair<SceneHandle, Reason> objects[]{
      {scene.add(0, rock, Instance{at(10), 1}), Reason::thresholds},
      {scene.add(1, rock, Instance{at(40), 1}), Reason::budget},
      {scene.add(2, rock, Instance{at(-10), 1}), Reason::culled},
      {scene.add(3, rock, Instance{at(500), 1}), Reason::thresholds},
      {scene.add(4, *scene.add_model(policy, {0, 0}, {1, 1}), Instance{at(10), 1}), Reason::not_resident},
      {SceneHandle(), Reason::unknown}};
  scene.update(view_from(), *Frustum::from_planes({{1, 0, 0, 0}}));
  for (const auto& [handle, reason] : objects) CHECK(explain(scene, handle).reason == reason);
}
