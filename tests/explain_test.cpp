#include "support/letters.hpp"

#include <lodkit/explain.hpp>

#include "support/policy_model.hpp"

namespace explain_test {

using namespace lodkit;
using namespace testing;

TEST_CASE("a tracked object's thresholds are given after every multiplier") {
  Tracker<glm::vec3, int> tracker;
  const Handle handle = tracker.add(0, tracker.add_policy(*RangeLod::from_switches({50, 100}, {.hysteresis = 0.1f})),
                                    Instance{at(450), 0, 3});
  CHECK(explain(tracker, handle).reason == Reason::unknown);
  auto view = view_from();
  view.detail = 2;
  tracker.update(view);
  CHECK(explain(tracker, handle).sentence() ==
        "It is at level 1, because it lies between its thresholds. Its distance is 450, and its thresholds are 270 and "
        "660. The eye must move at least 180 to change that.");
  const auto reason_after = [&](bool edited) {
    tracker.update(view);
    return edited ? explain(tracker, handle).reason : Reason::unknown;
  };
  CHECK(reason_after(tracker.move(handle, at(620))) == Reason::hysteresis);
  CHECK(reason_after(tracker.move(handle, at(inf))) == Reason::infinitely_far);
  CHECK(reason_after(tracker.force(handle, 0)) == Reason::forced);
}

TEST_CASE("the eye can move a little less than it says with no change, and a little more with one") {
  for (const std::uint64_t seed : seeds(400)) {
    INFO("seed " << seed);
    Random random(seed);
    const Policy policy = random_policy(random).policy();
    const auto view = random_view(random, at(0));
    const auto object = random_instance(random, at(0), 0);
    Tracker<glm::vec3, int> tracker;
    const Handle handle = tracker.add(0, tracker.add_policy(policy), object);
    tracker.update(view);
    const Explanation why = explain(tracker, handle);
    REQUIRE(why.level == why.wanted);
    REQUIRE(why.value >= std::min(why.near_threshold, why.far_threshold));
    REQUIRE(why.value <= std::max(why.near_threshold, why.far_threshold));
    const auto changes_after = [&](float travel) {
      const glm::vec3 step = glm::normalize(object.center - view.eye) * travel;
      return policy.select(View<glm::vec3>{view.eye + step, view.lens, view.detail}, object, why.level) != why.level ||
             policy.select(View<glm::vec3>{view.eye - step, view.lens, view.detail}, object, why.level) != why.level;
    };
    REQUIRE_FALSE(changes_after(std::min(why.eye_travel * 0.999f, 1e6f)));
    if (why.eye_travel < 1e6f && detail::PolicyAccess::table(policy).hysteresis() == 0)
      REQUIRE(changes_after(why.eye_travel + 0.002f + why.eye_travel * 1e-5f));
  }
}

TEST_CASE("the budget and residency each add their reason") {
  Budget<glm::vec3, int> budget;
  const Handle handle =
      budget.add(0, *budget.add_policy(*ScreenLod::from_proportions({0.25f}), {100, 1}), Instance{at(2), 1});
  REQUIRE(budget.set_limit(50));
  budget.update(view_from({}, 90));
  const Explanation why = explain(budget, handle);
  CHECK(why.reason == Reason::budget);
  CHECK(why.level == 1);
  CHECK(why.wanted == 0);
  CHECK(why.value == 0.5f);
  CHECK(why.far_threshold == 0.25f);

  Residency<int> residency;
  const ResidencyHandle streamed = residency.add(0, *residency.add_model({9, 1}));
  residency.want(streamed, why.level);
  const AssetRequest load = residency.update().loads[0];
  CHECK(explain(residency, streamed, why).reason == Reason::not_resident);
  residency.complete(load);
  residency.update();
  CHECK(explain(residency, streamed, why).reason == Reason::budget);
}

TEST_CASE("each of a world's rules can be the reason") {
  auto world = *World<glm::vec3, char>::make({.hysteresis = 0.1f});
  std::vector<Letter> map = parent_of_four();
  map[2].priority = Priority::optional_low;
  REQUIRE(world.add_map({}, map));
  const auto why = [&](std::size_t index, float distance) {
    world.update(view_from(at(distance)));
    return explain(world, {0, index});
  };
  CHECK(why(1, 2000).reason == Reason::out_of_range);
  CHECK(why(1, 2000).eye_travel == Approx(1100));
  CHECK(why(1, 300).reason == Reason::ancestor_shown);
  CHECK(why(1, 300).eye_travel == Approx(210));
  CHECK(why(0, 300).sentence() ==
        "It is shown, because it lies between its thresholds. Its distance is 300, and its thresholds are 90 and 1100. "
        "The eye must move at least 210 to change that.");
  CHECK(why(0, 95).reason == Reason::hysteresis);
  CHECK(why(0, 10).reason == Reason::gave_way);
  world.set_priority_cap(Priority::required);
  world.set_enabled({0, 3}, false);
  world.set_mesh({0, 4}, Mesh::missing);
  CHECK(why(0, 10).reason == Reason::waiting_for_children);
  CHECK(why(1, 10).reason == Reason::waiting_for_sibling);
  CHECK(why(2, 10).reason == Reason::priority_cap);
  CHECK(why(3, 10).reason == Reason::disabled);
  CHECK(why(4, 10).reason == Reason::not_resident);
  world.set_mesh({0, 0}, Mesh::missing);
  CHECK(why(1, 300).reason == Reason::standing_in);
  world.set_finest_level(WorldLevel::lod);
  CHECK(why(1, 10).reason == Reason::finest_level);
  CHECK(why(9, 10).reason == Reason::unknown);
}

TEST_CASE("a scene's object that was unloaded is held there by hysteresis, and explain says so") {
  Scene<glm::vec3, int> scene;
  const ModelId model = *scene.add_model(*RangeLod::from_switches({50}, {.hysteresis = 0.1f, .unload = 100}));
  const SceneHandle handle = scene.add(1, model, Instance{at(200), 1});
  scene.update(view_from(), Frustum());
  scene.move(handle, at(95));
  CHECK(scene.update(view_from(), Frustum()).batches(0).empty());
  CHECK(explain(scene, handle).level == unloaded);
  CHECK(explain(scene, handle).reason == Reason::hysteresis);
}

TEST_CASE("a coarser pass and an occlusion test are each a reason") {
  Scene<glm::vec3, int> scene;
  const ModelId model = *scene.add_model(*RangeLod::from_switches({50, 100}));
  const SceneHandle handle = scene.add(1, model, {at(10), 1});
  const auto hides_all = [](Point<double> /*low*/, Point<double> /*high*/) { return true; };
  const Frustum elsewhere = *Frustum::from_planes(std::array{Plane{-1, 0, 0, 0}});
  std::vector<Pass> passes{{.occludes = hides_all}, {.frustum = elsewhere}, {.coarser = 2}, {.coarser = 1}, {}};
  scene.update(view_from(), passes);
  CHECK(explain(scene, handle, 0).reason == Reason::occluded);
  CHECK(explain(scene, handle, 0).level == hidden);
  CHECK(explain(scene, handle, 1).reason == Reason::culled);
  CHECK(explain(scene, handle, 2).reason == Reason::coarser_pass);
  CHECK(explain(scene, handle, 2).level == 2);
  CHECK(explain(scene, handle, 2).wanted == 0);
  CHECK(explain(scene, handle).level == 0);

  passes.pop_back();
  scene.update(view_from(), passes);
  CHECK(explain(scene, handle).reason == Reason::coarser_pass);
  CHECK(explain(scene, handle).level == 1);

  passes.resize(2);
  scene.update(view_from(), passes);
  CHECK(explain(scene, handle).reason == Reason::occluded);
}

}  // namespace explain_test
