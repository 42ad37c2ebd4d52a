#include "support/engine.hpp"

#include <variant>

#include <lodkit/explain.hpp>
#include <lodkit/range.hpp>
#include <lodkit/scene_feed.hpp>
#include <lodkit/tiles.hpp>

namespace scene_feed_test {

using namespace lodkit;
using namespace testing;

namespace {

/// A world of one entity, fed to a scene whose loads end at once.
struct OneHouse {
  using Hierarchy = World<glm::vec3, int>;

  Mesh initial_mesh;
  Hierarchy world = world_of(8);
  Scene<glm::vec3, int> scene{};
  ModelId model = add_model();
  SceneFeed<glm::vec3, int> feed{};

  [[nodiscard]] Hierarchy world_of(int entity) const {
    Hierarchy made = *Hierarchy::make({.initial_mesh = initial_mesh});
    made.add_map({.id = 1}, {{.entity = entity}}).value();
    return made;
  }

  ModelId add_model() { return *scene.add_model(*RangeLod::from_switches({30}), {}, {std::size_t{1000}, 1e2}); }

  std::vector<int> drawn_after_a_while() {
    const auto item_of = [&](int /*entity*/) { return SceneItem<glm::vec3>{model, {at(0), 5}}; };
    std::vector<int> drawn;
    for (int count = 0; count < 6; ++count) {
      const auto& frame = feed.update(world, scene, view_from(), Frustum(), 0.016f, item_of);
      for (const AssetRequest& load : frame.loads) scene.complete(load);
      if (count > 1) CHECK(frame.missing == 0);
      drawn.clear();
      for (const auto& batch : frame.batches(0))
        drawn.insert(drawn.end(), batch.entities.begin(), batch.entities.end());
    }
    return drawn;
  }
};

}  // namespace

TEST_CASE("a feed catches up with a world or a scene that changed without it") {
  OneHouse game{GENERATE(Mesh::ready, Mesh::missing)};
  const bool was_updated_first = GENERATE(false, true);
  if (was_updated_first) game.world.update(view_from());
  REQUIRE(game.drawn_after_a_while() == std::vector{8});

  game.scene.clear();
  CHECK(game.drawn_after_a_while() == std::vector{8});

  game.world = game.world_of(18);
  CHECK(game.drawn_after_a_while() == std::vector{18});

  game.world.remove_map(1);
  REQUIRE(game.world.add_map({.id = 2}, {{.entity = 28}}));
  for (int count = 0; count < 3; ++count) game.world.update(view_from());
  CHECK(game.drawn_after_a_while() == std::vector{28});

  game.scene = Scene<glm::vec3, int>();
  game.model = game.add_model();
  const SceneHandle own = game.scene.add(-1, *game.scene.add_model(*RangeLod::from_switches({30})), Instance{at(0), 1});
  CHECK(game.drawn_after_a_while() == std::vector{28, -1});

  game.feed.clear(game.world, game.scene);
  CHECK(game.scene.size() == 1);
  CHECK(game.scene.contains(own));
  REQUIRE(game.feed.unused_models().size() == 1);
  game.scene.update(view_from(), Frustum());
  CHECK(game.scene.remove_model(game.feed.unused_models()[0]));
  game.model = game.add_model();
  CHECK(game.drawn_after_a_while() == std::vector{28, -1});
}

TEST_CASE("an update with an invalid view lists no unused model again") {
  OneHouse game{Mesh::ready};
  game.drawn_after_a_while();
  game.feed.clear(game.world, game.scene);
  REQUIRE(game.feed.unused_models().size() == 1);
  const auto item_of = [](int /*entity*/) { return SceneItem<glm::vec3>{}; };
  CHECK(trips([&] { game.feed.prepare(game.world, game.scene, view_from(at(inf)), Frustum(), 0, item_of); }));
  CHECK(game.feed.unused_models().empty());
}

TEST_CASE("terrain and buildings share one scene, and each cell's model goes when it is unused") {
  using Drawn = std::variant<int, Cell>;
  auto scene = *Scene<glm::vec3, Drawn>::make({.memory_limit = 1 << 20, .fade_seconds = 0.05f, .max_in_flight = 64});
  auto terrain =
      *CellTree<glm::vec3>::make({.levels = 3, .view_distance = 300, .flat = true, .initial_mesh = Mesh::missing});
  auto town = *World<glm::vec3, int>::make({.initial_mesh = Mesh::missing});
  REQUIRE(town.add_map({.id = 1}, {{.entity = 8, .lod_dist = 1e6}}));
  const Policy one_level = *RangeLod::from_switches({});
  const ModelId house = *scene.add_model(one_level, {}, {100});
  std::map<Cell, ModelId> models;
  const auto item_of_cell = [&](const Cell& cell) {
    if (!models.contains(cell)) models[cell] = *scene.add_model(one_level, {}, {100});
    return SceneItem<glm::vec3>{models[cell], {at(0), 1}};
  };
  const auto item_of_house = [&](int /*entity*/) { return SceneItem<glm::vec3>{house, {at(0), 1}}; };

  SceneFeed<glm::vec3, Cell> terrain_feed;
  SceneFeed<glm::vec3, int> town_feed;
  for (int count = 0; count < 400; ++count) {
    const auto view = view_from(at(10 * static_cast<float>(std::min(count, 270))));
    terrain_feed.prepare(terrain, scene, view, Frustum(), 0.016f, item_of_cell);
    town_feed.prepare(town, scene, view, Frustum(), 0.016f, item_of_house);
    const auto& frame = scene.update(view, Frustum(), 0.016f);
    if (count > 280) REQUIRE(frame.is_loaded);
    for (const AssetRequest& load : frame.loads) scene.complete(load);
    for (const ModelId model : terrain_feed.unused_models()) {
      REQUIRE(refusal(scene.remove_model(model)) == "accepted");
      std::erase_if(models, [&](const auto& each) { return each.second == model; });
    }
  }
  CHECK(models.size() == terrain.size());
  CHECK(scene.size() == terrain.visible().size() + 1);
  CHECK(scene.memory_used() == 100 * (terrain.size() + 1));
}

TEST_CASE("without a time, a scene's fades end at once") {
  auto scene = *Scene<glm::vec3, int>::make({.fade_seconds = 1});
  scene.add(0, *scene.add_model(*RangeLod::from_switches({50})), Instance{at(0), 1});
  scene.update(view_from(), Frustum());
  const auto& frame = scene.update(view_from(at(60)), Frustum());
  CHECK(frame.fading(0).empty());
  CHECK(frame.batches(0)[0].level == 1);
}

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

TEST_CASE("a feed lets go of a model whose levels have changed places") {
  OneHouse game{Mesh::missing};
  REQUIRE(game.drawn_after_a_while() == std::vector{8});
  REQUIRE(game.scene.replace_policy(game.model, *RangeLod::from_extents({{30, 1000}, {0, 30}})));
  CHECK(game.drawn_after_a_while() == std::vector{8});
  game.feed.clear(game.world, game.scene);
  CHECK(refusal(game.scene.remove_model(game.model)) == "accepted");
}

TEST_CASE("a feed takes a list of passes") {
  OneHouse house{Mesh::ready};
  const auto item_of = [&](int /*entity*/) { return SceneItem<glm::vec3>{house.model, {at(0), 5}}; };
  const auto hides_all = [](Point<double> /*low*/, Point<double> /*high*/) { return true; };
  const Pass passes[]{{.occludes = hides_all}, {.coarser = 1}};
  REQUIRE(house.drawn_after_a_while().size() == 1);
  const auto update = [&]() -> const auto& {
    return house.feed.update(house.world, house.scene, view_from(), passes, 0.016f, item_of);
  };
  for (const AssetRequest& load : update().loads) house.scene.complete(load);
  const auto& frame = update();
  CHECK(frame.batches(0).empty());
  REQUIRE(frame.batches(1).size() == 1);
  CHECK(frame.batches(1)[0].level == 1);
}

}  // namespace scene_feed_test
