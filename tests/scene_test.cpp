#include "support/scene_model.hpp"

#include "support/counting_memory.hpp"
#include "support/threads.hpp"

namespace scene_test {

using namespace lodkit;
using namespace testing;

namespace {

const PolicyModel three_level_table{.steps = {50, 100}, .options = {.hide = 300}};
const Policy three_levels = three_level_table.policy();

/// 10,000 props on a grid round the origin.
struct Field : CheckedScene<glm::vec3> {
  explicit Field(const SceneOptions& given, bool is_streamed = false) : CheckedScene(given) {
    const std::vector<std::uint64_t> sizes{1010, 510, 260};
    const PriceList prices{three_level_table, {1010, 510, 260}};
    while (models.size() < 4) add_model(prices, is_streamed ? sizes : std::vector<std::uint64_t>());
    for (int x = -50; x < 50; ++x) {
      for (int z = -50; z < 50; ++z)
        add(models[x < 0 ? 0 : 1 + static_cast<std::size_t>(z + 50) % 3], {glm::vec3(x, 0, z) * 5.0f, 1});
    }
  }

  const auto& look(double yaw, float x = 0, float seconds = 0.016f) {
    const auto& frame = update({view_from(at(x))}, {Pass{looking({x, 0, 0}, yaw)}}, seconds);
    meshes.run_loads(scene, taking(2));
    return frame;
  }
};

/// Three objects of one model, at 10, 20 and 30 from the eye. All want the finest level.
struct Trio {
  Scene<glm::vec3, std::size_t> scene;
  std::array<SceneHandle, 3> handles;
  MeshStore meshes;

  explicit Trio(bool is_streamed = false) { populate(is_streamed); }

  void populate(bool is_streamed) {
    const std::vector<double> costs{100, 10, 1};
    const std::vector<std::uint64_t> sizes{1000, 100, 10};
    const ModelId model =
        *(is_streamed ? scene.add_model(three_levels, costs, sizes) : scene.add_model(three_levels, costs));
    for (std::size_t entity = 0; entity < handles.size(); ++entity)
      handles[entity] = scene.add(entity, model, Instance{at(10 * static_cast<float>(entity + 1)), 1});
  }

  const SceneFrame<std::size_t>& update() {
    const auto& frame = scene.update(view_from(), Frustum());
    meshes.obey(frame);
    return frame;
  }

  /// After an update: a digit for each object, or a dash if it is not drawn.
  std::string levels() {
    std::string digits(handles.size(), '-');
    for (const auto& batch : update().batches(0)) {
      for (const std::size_t entity : batch.entities) digits[entity] = static_cast<char>('0' + batch.level);
    }
    return digits;
  }

  std::string settled_levels() {
    for (int frame = 0; frame < 10; ++frame) {
      update();
      meshes.run_loads(scene, taking(1));
    }
    return levels();
  }
};

}  // namespace

TEST_CASE("a turning camera keeps the cost limit, and uses most of it") {
  Field field({.cost_limit = 650'000, .fade_seconds = GENERATE(0.0f, 0.2f)});
  for (int frame = 0; frame < 60; ++frame) {
    const double cost = field.look(0.02 * frame, 0.5f * static_cast<float>(frame)).cost;
    REQUIRE(cost <= 650'000);
    REQUIRE(cost > 600'000);
  }
}

TEST_CASE("turning round shows no hole, and others pay for a stand-in") {
  Field field({.cost_limit = 700'000, .memory_limit = 6000}, /*is_streamed=*/true);
  CHECK(field.look(0).missing > 0);
  for (int frame = 0; frame < 30; ++frame) field.look(0);
  for (int frame = 0; frame < 30; ++frame) {
    const auto& result = field.look(3.14);
    REQUIRE(result.missing == 0);
    REQUIRE(result.excess == 0);
  }
}

TEST_CASE("what comes into view does not fade, and a long step ends every fade") {
  Field field({.fade_seconds = 0.25f});
  field.look(0);
  CHECK(field.look(2).fading(0).empty());
  CHECK(!field.look(2, 10).fading(0).empty());
  CHECK(field.look(2, 10, inf).fading(0).empty());
}

TEST_CASE("a frame outlasts edits, and models come and go") {
  Scene<glm::vec3, int> scene;
  const ModelId rock = *scene.add_model(three_levels, {3, 2, 1}, {30, 20, 10});
  const SceneHandle handle = scene.add(7, rock, Instance{at(60), 1});
  const auto update = [&]() -> const auto& { return scene.update(view_from(), Frustum()); };
  REQUIRE(scene.complete(update().loads[0]) == Arrival::accepted);
  REQUIRE(scene.set_occluded(handle, true));
  CHECK(update().batches(0).empty());
  REQUIRE(scene.set_occluded(handle, false));
  REQUIRE(scene.replace_policy(rock, *RangeLod::from_switches({10, 70})));
  scene.shift_origin(at(20));
  const auto& frame = update();
  CHECK(refusal(scene.remove_model(rock)) == "model is in use: remove its objects first");
  REQUIRE(scene.remove(handle));
  CHECK(frame.batches(0)[0].level == 1);
  CHECK(frame.batches(0)[0].entities[0] == 7);
  CHECK_FALSE(scene.move(handle, at(0)));
  REQUIRE(scene.remove_model(rock));
  CHECK(update().evictions.size() == 1);
  CHECK(scene.memory_used() == 0);
  CHECK(refusal(Scene<glm::vec3, int>::make({.cost_limit = -1})) == "cost_limit is negative");
}

TEST_CASE("an executor changes nothing, and a steady frame allocates nothing") {
  CountingMemory memory;
  Scene<glm::vec3, int> alone(memory), shared;
  for (auto* scene : {&alone, &shared}) {
    Random random(1);
    const ModelId model = *scene->add_model(three_levels);
    for (int entity = 0; entity < 100'000; ++entity)
      scene->add(entity, model, Instance{random.point<glm::vec3>(200), 1});
  }
  const auto lists_of = [](auto& scene, int frame, const RunOptions& options) {
    std::vector<int> all;
    for (const auto& batch : scene.update(view_from(), looking({}, frame % 4), 0, options).batches(0))
      all.insert(all.end(), batch.entities.begin(), batch.entities.end());
    return all;
  };
  Threads threads;
  std::size_t settled = 0;
  for (int frame = 0; frame < 16; ++frame) {
    REQUIRE((lists_of(alone, frame, {}) == lists_of(shared, frame, {threads, VectorPath::scalar})));
    if (frame == 8) settled = memory.bytes;
  }
  CHECK(memory.bytes == settled);
  CHECK(alone.counters().bytes == memory.bytes);
}

TEST_CASE("turning between a crowd and a few objects under a cost limit allocates nothing more") {
  CountingMemory memory;
  auto scene = *Scene<glm::vec3, int>::make({.cost_limit = 5000}, memory);
  const ModelId model = *scene.add_model(three_levels, {100, 10, 1});
  Random random(1);
  for (int entity = 0; entity < 400; ++entity)
    scene.add(entity, model, Instance{at(entity < 390 ? 30 : -30) + random.point<glm::vec3>(5), 1});
  const auto turn_round = [&] {
    for (int yaw = 0; yaw < 60; ++yaw) scene.update(view_from(), looking({}, yaw % 6), 0);
  };
  turn_round();
  const std::size_t settled = memory.allocations;
  turn_round();
  CHECK(memory.allocations == settled);
}

TEST_CASE("a scene counts the lanes that it tests, the objects that need their model, and its requests") {
  Trio trio(/*is_streamed=*/true);
  const std::size_t loads = trio.update().loads.size();
  REQUIRE(loads > 0);
  CHECK(trio.scene.counters().examined == 64);
  CHECK(trio.scene.counters().decided == 3);
  CHECK(trio.scene.counters().changes == loads);
  trio.settled_levels();
  trio.update();
  CHECK(trio.scene.counters().examined + trio.scene.counters().decided + trio.scene.counters().changes == 0);
}

TEST_CASE("a bulk move pairs handles with positions, and skips the stale") {
  struct Body {
    int mass;
    glm::vec3 position;
  };
  Trio trio;
  REQUIRE(trio.levels() == "000");
  CHECK(trio.scene.move(trio.handles, std::array{at(120), at(60), at(400)}) == 3);
  CHECK(trio.levels() == "21-");
  REQUIRE(trio.scene.remove(trio.handles[1]));
  const Body bodies[]{{1, at(70)}, {2, at(10)}, {3, at(200)}};
  CHECK(trio.scene.move(trio.handles, bodies, &Body::position) == 2);
  CHECK(trio.levels() == "1-2");
}

TEST_CASE("a new cost limit holds from the next update, and a bad one changes nothing") {
  Trio trio;
  REQUIRE(trio.levels() == "000");
  REQUIRE(trio.scene.set_cost_limit(120));
  CHECK(trio.levels() == "011");
  CHECK(refusal(trio.scene.set_cost_limit(-1)) == "cost_limit is negative");
  CHECK_FALSE(trio.scene.set_cost_limit(not_a_number));
  CHECK(trio.levels() == "011");
  CHECK(trio.update().cost == 120);
  REQUIRE(trio.scene.set_cost_limit(1));
  CHECK(trio.levels() == "222");
  CHECK(trio.update().excess == 2);
  REQUIRE(trio.scene.set_cost_limit(inf));
  CHECK(trio.levels() == "000");
}

TEST_CASE("importance decides who gets the detail, and one that is not above 0 comes last") {
  Trio trio;
  REQUIRE(trio.scene.set_cost_limit(120));
  REQUIRE(trio.levels() == "011");
  REQUIRE(trio.scene.set_importance(trio.handles[2], 4));
  CHECK(trio.levels() == "110");
  REQUIRE(trio.scene.set_importance(trio.handles[2], 1));
  // Detail that was just given has been taken back, so the budget waits.
  for (std::size_t update = 0; update < SliderModel::wait_updates; ++update) trio.update();
  CHECK(trio.levels() == "011");
  REQUIRE(trio.scene.set_importance(trio.handles[0], GENERATE(0.0f, -1.0f, not_a_number)));
  CHECK(trio.levels() == "101");
  CHECK_FALSE(trio.scene.set_importance(SceneHandle(), 2));
}

TEST_CASE("a lower memory limit evicts, and a higher one loads again") {
  Trio trio(/*is_streamed=*/true);
  REQUIRE(trio.settled_levels() == "000");
  trio.scene.set_memory_limit(500);
  CHECK(trio.settled_levels() == "111");
  CHECK(trio.scene.memory_used() <= 500);
  trio.scene.set_memory_limit(50);
  CHECK(trio.settled_levels() == "222");
  CHECK(trio.scene.memory_used() == 10);
  trio.scene.set_memory_limit(2000);
  CHECK(trio.settled_levels() == "000");
}

TEST_CASE("retry_failed ends the wait after a failed load") {
  Trio trio(/*is_streamed=*/true);
  const auto finest_fails = [](const AssetRequest& request, int /*age*/) { return std::optional(request.level != 0); };
  for (int frame = 0; frame < 10; ++frame) {
    trio.update();
    trio.meshes.run_loads(trio.scene, finest_fails);
  }
  REQUIRE(trio.update().loads.empty());
  REQUIRE(trio.levels() != "000");
  trio.scene.retry_failed();
  const auto& frame = trio.update();
  REQUIRE(frame.loads.size() == 1);
  CHECK(frame.loads[0].level == 0);
  trio.meshes.finish(trio.scene, frame.loads[0]);
  CHECK(trio.levels() == "000");
}

TEST_CASE("a scene that has been moved from is empty, and keeps its latest limits") {
  Trio trio;
  REQUIRE(trio.scene.set_cost_limit(120));
  trio.scene.set_memory_limit(50);
  const auto taken = std::move(trio.scene);
  CHECK(taken.size() == 3);
  CHECK(trio.scene.size() == 0);
  const bool is_streamed = GENERATE(false, true);
  trio.populate(is_streamed);
  CHECK(trio.settled_levels() == (is_streamed ? "222" : "011"));
}

TEST_CASE("a scene answers for a handle, and trips on a level or model that it lacks, as a tracker does") {
  Scene<glm::vec3, int> scene;
  const ModelId model = *scene.add_model(*RangeLod::from_switches({50}));
  const SceneHandle handle = scene.add(7, model, Instance{at(3), 2});
  CHECK(scene.entity(handle) == 7);
  CHECK(scene.instance(handle)->center == Point<float>(3, 0, 0));
  CHECK(trips([&] { scene.force(handle, 2); }));
  CHECK(trips([&] { scene.force(handle, no_level); }));
  CHECK(trips([&] { scene.set_model(handle, {}); }));
  REQUIRE(scene.force(handle, 1));
  CHECK(scene.update(view_from(), Frustum()).batches(0)[0].level == 1);
  REQUIRE(scene.release(handle));
  CHECK(scene.update(view_from(), Frustum()).batches(0)[0].level == 0);
  scene.remove(handle);
  CHECK(!scene.entity(handle));
  CHECK(!scene.instance(handle));
  CHECK(!scene.release(handle));
}

TEST_CASE("a scene gives memory back after mass removal, and can grow again") {
  Scene<glm::vec3, int> scene;
  const ModelId model = *scene.add_model(three_levels);
  const auto drawn = [&] {
    std::size_t count = 0;
    for (const auto& batch : scene.update(view_from(), Frustum()).batches(0)) count += batch.entities.size();
    return count;
  };
  for (int round = 0; round < 2; ++round) {
    std::vector<SceneHandle> handles;
    while (handles.size() < 100'000)
      handles.push_back(scene.add(0, model, Instance{at(static_cast<float>(handles.size())), 1}));
    CHECK(drawn() == (round == 0 ? 300 : 310));
    const std::size_t full = scene.counters().bytes;
    for (const SceneHandle handle : std::span(handles).subspan(10)) scene.remove(handle);
    CHECK(drawn() == (round == 0 ? 10 : 20));
    CHECK(scene.counters().bytes < full / 2);
  }
  scene.clear();
  CHECK(scene.size() == 0);
  CHECK(drawn() == 0);
}

}  // namespace scene_test
