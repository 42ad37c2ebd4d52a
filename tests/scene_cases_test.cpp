// Single cases that a scene must get right. Random lives meet them seldom or never.

#include "support/scene_model.hpp"

#include "support/counting_memory.hpp"

namespace scene_cases_test {

using namespace lodkit;
using namespace testing;

namespace {

using Checked = CheckedScene<glm::vec3>;

constexpr float frame_seconds = 0.016f;

/// Updates from the origin with a pass that sees everything. Returns a digit for each batch of the last frame.
std::string levels_after(Checked& checked, int updates, const auto& outcome) {
  std::string levels;
  for (; updates > 0; --updates) {
    levels.clear();
    for (const auto& batch : checked.update({view_from()}, {Pass()}, frame_seconds).batches(0))
      levels += std::to_string(batch.level);
    checked.meshes.run_loads(checked.scene, outcome);
  }
  return levels;
}

}  // namespace

TEST_CASE("memory is flat while models come and go, each with its own switches") {
  // A leak of one byte a model would show in this many.
  constexpr std::size_t live_count = 100, warm_up = 10'000, total = 100'000, models_an_update = 50;
  constexpr std::size_t most_growth = (total - warm_up) / 2;
  CountingMemory memory;
  Scene<glm::vec3, int> scene(memory);
  std::vector<SceneHandle> handles(live_count);
  std::size_t warm_bytes = 0;
  for (std::size_t count = 0; count < total; ++count) {
    SceneHandle& handle = handles[count % live_count];
    const ModelId old_model = scene.model_of(handle);
    if (scene.remove(handle)) scene.remove_model(old_model).value();
    const auto policy = *RangeLod::from_switches({10 + 0.001f * static_cast<float>(count)});
    handle = scene.add(0, *scene.add_model(policy, {10, 1}, {100, 10}), Instance{at(50), 1});
    if (count % models_an_update != 0) continue;
    for (const AssetRequest& load : scene.update(view_from(), Frustum()).loads) scene.complete(load);
    if (count == warm_up) warm_bytes = memory.bytes;
  }
  CHECK(memory.bytes <= warm_bytes + most_growth);
}

TEST_CASE("a scene that has been everywhere shrinks to about an empty one") {
  constexpr std::size_t object_count = 50'000, model_count = 2000, district_count = 400, pass_count = 5;
  constexpr std::size_t districts_a_row = 20;
  constexpr float district_side = 500;
  // A handle's slot keeps a byte or so, so that it stays stale.
  constexpr std::size_t most_left = 2 * (object_count + model_count) + 32'768;
  const auto middle_of = [](std::size_t district) {
    const std::size_t row = district / districts_a_row;
    return glm::vec3(district % districts_a_row, 0, row) * district_side;
  };
  CountingMemory memory;
  Random random(1);
  auto scene = *Scene<glm::vec3, int>::make({.cost_limit = 1e5, .memory_limit = 100'000, .fade_seconds = 0.1f}, memory);
  const auto visit = [&](std::size_t district) {
    std::vector<Frustum> passes;
    while (passes.size() < pass_count) passes.push_back(looking(middle_of(district), random.between(0, 6)));
    for (const AssetRequest& load : scene.update(view_from(middle_of(district)), passes, frame_seconds).loads)
      scene.complete(load);
  };
  visit(0);
  const std::size_t empty_bytes = memory.bytes;

  std::vector<ModelId> models;
  const auto policy = *RangeLod::from_switches({50, 100}, {.hide = 300});
  while (models.size() < model_count) models.push_back(*scene.add_model(policy, {900, 90, 9}, {900, 90, 9}));
  while (scene.size() < object_count) {
    const glm::vec3 center = middle_of(scene.size() % district_count) + random.point<glm::vec3>(100);
    scene.add(0, models[random.below(model_count)], Instance{center, 1});
  }
  for (std::size_t district = 0; district < district_count; ++district) visit(district);

  scene.clear();
  for (const ModelId model : models) scene.remove_model(model).value();
  // The first update lists the evictions, and a frame lasts until the next.
  visit(0);
  visit(0);
  scene.shrink_to_fit();
  CHECK(memory.bytes <= empty_bytes + most_left);
  CHECK(scene.memory_used() == 0);
}

TEST_CASE("a level that a new policy turns on is loaded, and one that it turns off is not") {
  const PolicyModel last_is_off{.steps = {50, off}};
  const PolicyModel all_are_on{.steps = {50, 100}};
  const bool turns_on = GENERATE(true, false);
  const int updates_before = GENERATE(0, 1, 10);
  Checked checked({.memory_limit = turns_on ? 500U : 2000U});
  SceneModel& model = checked.add_model({turns_on ? last_is_off : all_are_on, {0, 0, 0}}, {10'000, 1000, 10});
  checked.add(model, {at(200), 1});
  levels_after(checked, updates_before, taking(2));
  checked.replace_policy(model, turns_on ? all_are_on : last_is_off);
  CHECK(levels_after(checked, 1, taking(2)).empty());
  CHECK(levels_after(checked, 10, taking(2)) == (turns_on ? "2" : "1"));
}

TEST_CASE("a level that a new policy turns off does not stand in for one that has no room") {
  Checked checked({.memory_limit = 500});
  SceneModel& model = checked.add_model({{.steps = {50, 100}}, {0, 0, 0}}, {10'000, 1000, 10});
  checked.add(model, {at(200), 1});
  REQUIRE(levels_after(checked, 5, taking(1)) == "2");
  checked.replace_policy(model, {.steps = {50, off}});
  CHECK(levels_after(checked, 5, taking(1)).empty());
}

TEST_CASE("an object with settings of its own fades in as it comes into range") {
  constexpr float hide = 100, step = 2;
  constexpr int start_count = 100;
  const bool has_importance = GENERATE(false, true);
  Random random(1);
  int fades = 0;
  for (int start = 0; start < start_count; ++start) {
    Scene<glm::vec3, int> scene = *Scene<glm::vec3, int>::make({.fade_seconds = 0.25f});
    const ModelId model = *scene.add_model(*RangeLod::from_switches({}, {.hide = hide}));
    const SceneHandle handle = scene.add(0, model, Instance{at(hide + random.between(10, 20)), 1});
    if (has_importance) scene.set_importance(handle, 2);
    if (!has_importance) scene.set_passes(handle, 1);
    for (float eye = 0; eye < hide; eye += step) {
      const auto& frame = scene.update(view_from(at(eye)), Frustum(), frame_seconds);
      fades += frame.fading(0).empty() ? 0 : 1;
      if (!frame.fading(0).empty() || !frame.batches(0).empty()) break;
    }
  }
  CHECK(fades == start_count);
}

TEST_CASE("while every load fails, what is shown is not evicted for something more urgent") {
  Checked checked({.memory_limit = 130});
  const PriceList prices{{.steps = {50}}, {0, 0}};
  checked.add(checked.add_model(prices, {100, 10}), {at(40), 1});
  const auto smallest_fails = [](const AssetRequest& load, int /*age*/) { return std::optional(load.level == 0); };
  REQUIRE(levels_after(checked, 5, smallest_fails) == "0");
  checked.add(checked.add_model(prices, {100, 10}), {at(5), 1});
  const auto failing = [](const AssetRequest& /*load*/, int /*age*/) { return std::optional(false); };
  for (int frame = 0; frame < 1200; ++frame) REQUIRE(levels_after(checked, 1, failing) == "0");
  checked.scene.retry_failed();
  CHECK(levels_after(checked, 20, taking(1)) == "10");
}

}  // namespace scene_cases_test
