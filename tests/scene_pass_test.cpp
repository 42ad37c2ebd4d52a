// Coarser and occluded passes, a budget that holds still, and the loading of what is out of view.

#include "support/scene_model.hpp"

#include <lodkit/budget.hpp>

namespace scene_pass_test {

using namespace lodkit;
using namespace testing;

namespace {

using Passes = std::vector<Pass>;
using Corner = Point<double>;

constexpr int wait_updates = 30;
constexpr int longest_to_queue = 60;  ///< In updates, for what is out of view.

const PriceList oak{{.steps = {50, 100}, .options = {.hide = 300}}, {9000, 1200, 80}};
const std::vector<std::uint64_t> oak_sizes{900, 120, 8};
const Pass everything;
const Pass shadow{.coarser = 1};
const Pass ahead{looking({}, 0)};
const Pass behind{looking({}, 3.14)};

bool hides_all(Corner /*low*/, Corner /*high*/) { return true; }
bool hides_nothing(Corner /*low*/, Corner /*high*/) { return false; }

/// A scene that is seen from the origin. Each update is checked against the model too.
struct Stage : CheckedScene<glm::vec3> {
  explicit Stage(const SceneOptions& given = {}) : CheckedScene(given) {}

  int load_updates = 1;
  const SceneFrame<std::size_t>* frame = nullptr;  ///< The last.

  SceneHandle place(SceneModel& model, float x) { return objects[add(model, {at(x), 1})].handle; }

  void run(const Passes& passes, int updates = 1) {
    constexpr float frame_seconds = 0.016f;
    for (; updates > 0; --updates) {
      frame = &update({view_from()}, passes, frame_seconds);
      meshes.run_loads(scene, taking(load_updates));
    }
  }

  /// A digit for each object, or a dash if it is in none of the pass's batches.
  [[nodiscard]] std::string levels(std::size_t pass = 0) const {
    std::string digits(objects.size(), '-');
    for (const auto& batch : frame->batches(pass)) {
      for (const std::size_t entity : batch.entities) digits[entity] = static_cast<char>('0' + batch.level);
    }
    return digits;
  }

  [[nodiscard]] bool has_asked_for(const SceneModel& model, lodkit::Level level) const {
    return meshes.loading.contains({model.id, level}) || meshes.resident.contains({model.id, level});
  }
};

/// One oak, which a second pass has just made the budget take the finest level back from.
struct WaitingStage : Stage {
  WaitingStage() : Stage({.cost_limit = 10'000}) {
    place(add_model(oak), 40);
    run({everything});
    REQUIRE(levels() == "0");
    run({everything, everything});
    REQUIRE(levels() == "1");
  }
};

}  // namespace

TEST_CASE("with coarser cascades the camera keeps the finest level") {
  Stage stage({.cost_limit = 200'000});
  stage.place(stage.add_model({oak.table, {150'000, 10'000, 1000}}), 10);
  const Pass cascade = GENERATE(everything, shadow);
  stage.run({everything, cascade, cascade, cascade, cascade});
  CHECK(stage.levels(0) == (cascade.coarser > 0 ? "0" : "1"));
  CHECK(stage.levels(4) == "1");
  CHECK(stage.frame->cost == (cascade.coarser > 0 ? 190'000 : 50'000));
}

TEST_CASE("a coarser pass passes over a level that is off, stops at the last, and takes any number") {
  constexpr int most = std::numeric_limits<int>::max(), least = std::numeric_limits<int>::min();
  Stage stage;
  SceneModel& model = stage.add_model({{.steps = {50, 50, 100}, .options = {.hide = 300}}, {4, 3, 2, 1}});
  REQUIRE_FALSE(model.usable()[1]);
  for (const float x : {10.0f, 70.0f, 200.0f, 400.0f}) stage.place(model, x);
  stage.run({{.coarser = least}, {.coarser = 1}, {.coarser = 2}, {.coarser = most}});
  CHECK(stage.levels(0) == "023-");
  CHECK(stage.levels(1) == "233-");
  CHECK(stage.levels(2) == "333-");
  CHECK(stage.levels(3) == "333-");
}

TEST_CASE("a coarser pass's stand-in is no finer than a forced level that is off") {
  Stage stage({.max_in_flight = 64});
  SceneModel& model = stage.add_model({{.steps = {50, 50}}, oak.costs}, oak_sizes);
  stage.place(model, 10);
  stage.place(model, 10);
  stage.force(stage.objects[1], 1);
  const auto last_fails = [](const AssetRequest& load, int /*age*/) { return std::optional(load.level != 2); };
  stage.load_updates = wait_updates;
  for (int update = 0; update < 10; ++update) {
    stage.run({everything, shadow});
    stage.meshes.run_loads(stage.scene, last_fails);
  }
  CHECK(stage.levels(0) == "01");
  CHECK(stage.levels(1) == "01");
}

TEST_CASE("a level is steady under a pass on every second or third frame") {
  const int period = GENERATE(2, 3);
  const int phase = GENERATE(0, 1);
  Stage stage({.cost_limit = 10'000});
  stage.place(stage.add_model(oak), 10);
  for (int frame = 0; frame < 4 * wait_updates; ++frame) {
    stage.run(frame % period == phase ? Passes{everything, everything} : Passes{everything});
    REQUIRE(stage.frame->excess == 0);
    if (frame >= period) REQUIRE(stage.levels() == "1");
  }
}

TEST_CASE("detail returns once the load has stayed away for 30 updates") {
  WaitingStage stage;
  stage.run({everything}, wait_updates / 2);
  stage.run({everything, everything});
  for (int update = 0; update < wait_updates; ++update) {
    stage.run({everything});
    REQUIRE(stage.levels() == "1");
  }
  stage.run({everything});
  CHECK(stage.levels() == "0");
}

TEST_CASE("a different limit ends the wait, and the same one does not") {
  WaitingStage stage;
  stage.set_cost_limit(10'000);
  stage.run({everything});
  CHECK(stage.levels() == "1");
  stage.set_cost_limit(9999);
  stage.run({everything});
  CHECK(stage.levels() == "0");
}

TEST_CASE("during the wait, what comes near or into view gets its level at the slider's setting") {
  WaitingStage stage;
  SceneModel& sapling = stage.add_model({oak.table, {900, 120, 8}});
  stage.place(sapling, 5);
  stage.place(sapling, 45);
  stage.run({everything});
  CHECK(stage.levels() == "101");
  stage.move(stage.objects[2], at(10));
  stage.run({everything});
  CHECK(stage.levels() == "100");
}

TEST_CASE("room is filled at once after a load that took back nothing recent") {
  Stage stage({.cost_limit = 10'000});
  stage.place(stage.add_model(oak), 10);
  stage.run({everything}, wait_updates + 1);
  stage.run({everything, everything});
  REQUIRE(stage.levels() == "1");
  stage.run({everything});
  CHECK(stage.levels() == "0");
}

TEST_CASE("with hysteresis, a swaying eye changes nothing in a Budget") {
  constexpr float sway = 0.01f;
  Budget<glm::vec3, int> budget;
  const PolicyId policy =
      *budget.add_policy(*RangeLod::from_switches({50}, {.hysteresis = 0.1f, .hide = 100}), {1000, 100});
  budget.add(0, policy, Instance{at(10), 1});
  budget.add(1, policy, Instance{at(100), 1});
  REQUIRE(budget.set_limit(1050));
  const float start = GENERATE_COPY(sway, -sway);
  REQUIRE_FALSE(budget.update(view_from(at(start))).empty());
  for (int frame = 0; frame < 20; ++frame)
    REQUIRE(budget.update(view_from(at(frame % 2 == 0 ? -start : start))).empty());
}

TEST_CASE("an object behind the eye has its finest level by the time the eye turns round") {
  Stage stage;
  stage.load_updates = 30;
  stage.place(stage.add_model(oak, oak_sizes), -3);
  stage.run({ahead}, 300);
  REQUIRE(stage.levels() == "-");
  stage.run({behind});
  CHECK(stage.levels() == "0");
}

TEST_CASE("what is out of view loads after all that is in view, in at most half of the loads") {
  constexpr std::size_t models_a_side = 12;
  const auto max_in_flight = GENERATE(as<std::size_t>(), 1, 2, 5, 8);
  Stage stage({.max_in_flight = max_in_flight});
  stage.load_updates = 3;
  std::set<ModelId> unseen;
  for (std::size_t count = 0; count < models_a_side; ++count) {
    stage.place(stage.add_model(oak, oak_sizes), 40);
    stage.place(stage.add_model(oak, oak_sizes), -3);
    unseen.insert(stage.models.back().id);
  }
  const auto is_unseen = [&](const auto& load) { return unseen.contains(load.first.first); };
  const auto is_served = [&](const SceneModel& model) { return stage.has_asked_for(model, 0); };
  const auto is_waiting = [&](const SceneModel& model) { return !unseen.contains(model.id) && !is_served(model); };
  for (int update = 0; update < 250; ++update) {
    stage.run({ahead});
    const auto unseen_loads = static_cast<std::size_t>(std::ranges::count_if(stage.meshes.loading, is_unseen));
    REQUIRE(unseen_loads <= std::max<std::size_t>(max_in_flight / 2, 1));
    if (unseen_loads > 0) REQUIRE(std::ranges::none_of(stage.models, is_waiting));
  }
  CHECK(std::ranges::all_of(stage.models, is_served));
}

TEST_CASE("what is out of view is queued within 60 updates, and evicts nothing that is in range") {
  const bool has_room = GENERATE(false, true);
  Stage stage({.memory_limit = has_room ? 4000U : 2000U});
  stage.place(stage.add_model(oak, oak_sizes), 40);
  stage.place(stage.add_model(oak, oak_sizes), -40);
  stage.run({ahead}, longest_to_queue);
  REQUIRE(stage.has_asked_for(stage.models[1], 0));
  stage.place(stage.add_model(oak, oak_sizes), -3);
  stage.run({ahead}, longest_to_queue);
  CHECK(stage.has_asked_for(stage.models[2], 2));
  CHECK(stage.has_asked_for(stage.models[2], 0) == has_room);
  CHECK(stage.meshes.eviction_count == 0);
}

TEST_CASE("an object that is only in a coarser pass never loads its finer level") {
  Stage stage({.fade_seconds = GENERATE(0.0f, 0.1f)});
  stage.place(stage.add_model(oak, oak_sizes), -10);
  stage.run({ahead, shadow}, 3 * longest_to_queue);
  CHECK(stage.levels(1) == "1");
  CHECK_FALSE(stage.has_asked_for(stage.models[0], 0));
}

TEST_CASE("the 64th bit of a mask stands for all later passes") {
  constexpr std::size_t pass_count = 71, last_bit = 63;
  Stage stage;
  stage.place(stage.add_model(oak), 10);
  stage.place(stage.models[0], 10);
  stage.set_passes(stage.objects[0], 1);
  stage.set_passes(stage.objects[1], PassMask{1} << last_bit);
  stage.run(Passes(pass_count));
  CHECK(stage.levels(0) == "0-");
  for (std::size_t pass = 1; pass < pass_count; ++pass) CHECK(stage.levels(pass) == (pass < last_bit ? "--" : "-0"));
}

TEST_CASE("a sword can follow its owner's level") {
  Stage stage({.cost_limit = 5000});
  const SceneHandle owner = stage.place(stage.add_model(oak), 10);
  stage.place(stage.add_model({oak.table, {3, 2, 1}}), 10);
  stage.run({ahead, shadow});
  REQUIRE(stage.scene.level(owner) == 1);
  stage.force(stage.objects[1], stage.scene.level(owner));
  stage.run({ahead, shadow});
  CHECK(stage.levels(0) == "11");
  CHECK(stage.levels(1) == "22");
  stage.run({behind});
  CHECK(stage.scene.level(owner) == 0);
  stage.remove(stage.objects[0]);
  CHECK(stage.scene.level(owner) == no_level);
}

TEST_CASE("a test that always or never says true empties or fills its own pass, and no other") {
  Stage stage;
  SceneModel& model = stage.add_model(oak);
  for (const float x : {10.0f, 70.0f, 200.0f}) stage.place(model, x);
  stage.run({{.occludes = hides_all}, {.occludes = hides_nothing}, everything});
  CHECK(stage.levels(0) == "---");
  CHECK(stage.levels(1) == "012");
  CHECK(stage.levels(2) == "012");
  CHECK(stage.frame->cost == 2 * (9000 + 1200 + 80));
}

TEST_CASE("a wall hides nothing before it and most that is well behind it, with few questions") {
  constexpr std::size_t object_count = 20'000, least_objects_a_box = 20;
  constexpr float wall = -50, well_behind = 0;
  Stage stage;
  SceneModel& model = stage.add_model(oak);
  Random random(1);
  while (stage.objects.size() < object_count)
    stage.add(model, {random.point<glm::vec3>(200) * glm::vec3(1, 0.05f, 1), 1});
  std::size_t questions = 0;
  const auto is_behind_wall = [&](Corner low, Corner /*high*/) {
    ++questions;
    return low.x > wall;
  };
  stage.run({{.occludes = is_behind_wall}});
  const std::string levels = stage.levels();
  std::size_t lost = 0, deep = 0, deep_and_drawn = 0;
  for (std::size_t entity = 0; entity < object_count; ++entity) {
    const auto& instance = stage.objects[entity].instance;
    const bool is_drawn = levels[entity] != '-';
    lost += instance.center.x - instance.radius <= wall && !is_drawn ? 1U : 0U;
    deep += instance.center.x > well_behind ? 1U : 0U;
    deep_and_drawn += instance.center.x > well_behind && is_drawn ? 1U : 0U;
  }
  CHECK(lost == 0);
  CHECK(deep_and_drawn < deep / 10);
  CHECK(questions <= object_count / least_objects_a_box);
}

TEST_CASE("what comes out from behind something does not fade") {
  Stage stage({.fade_seconds = 0.25f});
  stage.place(stage.add_model(oak), 10);
  bool is_covered = false;
  const auto covers = [&](Corner /*low*/, Corner /*high*/) { return is_covered; };
  const Passes passes{{.occludes = covers}};
  stage.run(passes);
  is_covered = true;
  stage.run(passes);
  REQUIRE(stage.levels() == "-");
  CHECK(stage.frame->fading(0).empty());
  const bool changes_level = GENERATE(false, true);
  if (changes_level) stage.move(stage.objects[0], at(70));
  is_covered = false;
  stage.run(passes);
  CHECK(stage.levels() == (changes_level ? "1" : "0"));
  CHECK(stage.frame->fading(0).empty());
}

TEST_CASE("a coarser pass follows a fade, unless both ends come to one level") {
  Stage stage({.fade_seconds = 0.25f});
  stage.place(stage.add_model(oak), 10);
  const Passes passes{everything, shadow, {.coarser = 2}};
  stage.run(passes);
  stage.move(stage.objects[0], at(70));
  stage.run(passes);
  REQUIRE(stage.frame->fading(0).size() == 1);
  REQUIRE(stage.frame->fading(1).size() == 1);
  const auto& fade = stage.frame->fading(1)[0];
  CHECK(fade.from == 1);
  CHECK(fade.to == 2);
  CHECK(fade.weight == stage.frame->fading(0)[0].weight);
  CHECK(stage.levels(2) == "2");
}

TEST_CASE("passes are written as an engine would write them") {
  Scene<glm::vec3, int> scene;
  const ModelId model = *scene.add_model(oak.policy);
  const glm::vec3 center = at(10);
  const float radius = 2;
  scene.reserve(100);
  const auto handle = scene.add(7, model, {center, radius});
  const Frustum camera = ahead.frustum, sun, mirror;
  const auto is_hidden = [&](lodkit::Point<double> low, lodkit::Point<double> high) { return hides_all(low, high); };
  const lodkit::Pass passes[]{
      {.frustum = camera, .occludes = is_hidden}, {.frustum = sun, .coarser = 1}, {.frustum = mirror}};
  const auto& frame = scene.update(view_from(), passes, 0.016f);
  CHECK(frame.batches(0).empty());
  CHECK(frame.batches(1)[0].level == 1);
  CHECK(frame.batches(2)[0].level == 0);
  CHECK(scene.level(handle) == 0);
  CHECK(scene.instance(handle)->radius == radius);

  auto hides_once = [is_first = true](Corner /*low*/, Corner /*high*/) mutable {
    return std::exchange(is_first, false);
  };
  const Pass changing{.frustum = camera, .occludes = hides_once};
  CHECK(scene.update(view_from(), changing).batches(0).empty());
  CHECK(scene.update(view_from(), changing).batches(0).size() == 1);
  CHECK(scene.update(view_from(), Pass{.frustum = camera, .occludes = hides_all}).batches(0).empty());
}

}  // namespace scene_pass_test
