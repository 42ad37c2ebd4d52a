#include "support/testing.hpp"

#include <lodkit/budget.hpp>
#include <lodkit/detail_controller.hpp>

#include "support/camera.hpp"

using namespace lodkit;
using namespace testing;

namespace {

struct Scene {
  static constexpr double costs[]{4000, 1000, 250, 60};
  Budget<glm::vec3, std::size_t> budget;
  PolicyId policy = *budget.add_policy(*RangeLod::from_switches({50, 100, 200}), costs);
  std::vector<Handle> handles;

  Handle add(glm::vec3 position) {
    return handles.emplace_back(budget.add(handles.size(), policy, Instance{position, 1}));
  }

  std::string levels_within(double limit) {
    REQUIRE(budget.set_limit(limit));
    budget.update(view_from());
    std::string text;
    for (const Handle handle : handles) text += std::to_string(budget.level(handle));
    return text;
  }
};

}  // namespace

TEST_CASE_METHOD(Scene, "detail is taken from the smallest first, and nothing is hidden") {
  for (const float distance : {10.0f, 20.0f, 60.0f, 150.0f}) add(at(distance));
  CHECK(levels_within(inf) == "0012");
  CHECK(budget.total() == 9250);
  CHECK(levels_within(9249) == "0013");
  CHECK(levels_within(8400) == "0023");
  CHECK(levels_within(5200) == "0133");
  CHECK(levels_within(100) == "3333");
  CHECK(budget.excess() == 140);
  CHECK(levels_within(9250) == "0012");
  CHECK(budget.excess() == 0);
}

TEST_CASE_METHOD(Scene, "importance, exemption and culling") {
  const Handle first = add(at(10)), second = add(at(20)), third = add(at(30));
  budget.set_importance(second, 3);
  CHECK(levels_within(4120) == "303");
  budget.set_exempt(third, true);
  CHECK(levels_within(4120) == "330");
  budget.set_seen(third, false);
  budget.set_seen(second, false);
  CHECK(levels_within(4120).starts_with("0"));
  CHECK(budget.total() == 4000);
  budget.set_seen(third, true);
  CHECK(levels_within(4120).starts_with("3"));
  CHECK(budget.total() == 4060);
  CHECK(budget.level(first) == 3);
}

TEST_CASE_METHOD(Scene, "identical objects fill the budget, and the same ones win on every frame") {
  while (handles.size() < 1000) add(at(10));
  const std::string first = levels_within(2'000'000);
  CHECK(budget.total() <= 2'000'000);
  CHECK(budget.total() > 2'000'000 - 4000);
  for (float x = 0; x < 5; x += 0.1f) REQUIRE(budget.update(view_from(at(x))).empty());
  CHECK(levels_within(2'000'000) == first);
}

TEST_CASE_METHOD(Scene, "a slow or trembling camera does not make levels oscillate") {
  Random random(1);
  while (handles.size() < 20'000) add(random.point<glm::vec3>(400) * glm::vec3(1, 0, 1));
  levels_within(2'500'000);
  std::vector<int> last_change(handles.size(), -100);
  int quick_reversals = 0;
  for (int frame = 0; frame < 600; ++frame) {
    for (const auto& change : budget.update(view_from(at(0.02f * static_cast<float>(frame))))) {
      if (frame - std::exchange(last_change[change.entity], frame) < 10) ++quick_reversals;
    }
    REQUIRE(budget.total() <= 2'500'000);
    REQUIRE(budget.total() > 0.97 * 2'500'000);
  }
  CHECK(quick_reversals < 10);
}

TEST_CASE("costs may rise with coarseness, and coarseness follows near distance") {
  Budget<glm::vec3, int> budget;
  const Handle rising =
      budget.add(0, *budget.add_policy(*RangeLod::from_switches({50, -1, 200}), {100, 10, 1, 500}), at(300));
  const Handle reversed = budget.add(
      1, *budget.add_policy(*RangeLod::from_extents({{200, 900}, {100, 200}, {0, 100}}), {1, 50, 900}), at(10));
  REQUIRE(budget.set_limit(70));
  budget.update(view_from());
  CHECK(budget.level(rising) == 1);
  CHECK(budget.level(reversed) == 1);
  CHECK(budget.total() == 60);
}

TEST_CASE_METHOD(Scene, "bad costs and limits are refused") {
  const auto two = *RangeLod::from_switches({50});
  CHECK(refusal(budget.add_policy(two, {1, -1})) == "costs[1] is negative");
  CHECK(refusal(budget.add_policy(two, {not_a_number, 1})) == "costs[0] is NaN");
  CHECK(refusal(budget.add_policy(two, {1e300, 1})) == "costs[0] is not finite");
  CHECK(refusal(budget.add_policy(two, {1})).starts_with("costs must have one entry"));
  CHECK(refusal(budget.set_limit(-1)) == "limit is negative");
  CHECK(refusal(budget.set_limit(not_a_number)) == "limit is NaN");
}

TEST_CASE("the limit holds on every frame, and is nearly used", "[model]") {
  struct Object {
    Handle handle;
    std::size_t policy = 0;
    Level level = no_level;
    bool seen = true, exempt = false;
  };
  for (const std::uint64_t seed : seeds(12)) {
    Random random(seed);
    RestlessCamera camera(random, at(0));
    Budget<glm::vec3, std::size_t> budget;
    std::vector<std::vector<double>> costs(3);
    std::vector<PolicyId> ids(costs.size());
    const auto price_a_policy = [&](std::vector<double>& list) {
      const Policy policy = random_policy(random).policy();
      list.resize(policy.level_count());
      for (double& cost : list) cost = seed % 2 == 0 ? std::round(random.between(0, 100)) : random.unit();
      return policy;
    };
    for (std::size_t i = 0; i < ids.size(); ++i) ids[i] = *budget.add_policy(price_a_policy(costs[i]), costs[i]);
    std::vector<Object> objects(2000);
    const auto renew = [&](std::size_t i) {
      budget.remove(objects[i].handle);
      const std::size_t policy = random.below(3);
      objects[i] = {budget.add(i, ids[policy], random_instance(random, at(0), 0.02)), policy};
    };
    for (std::size_t i = 0; i < objects.size(); ++i) renew(i);

    for (int frame = 0; frame < shortened(300); ++frame) {
      INFO("seed " << seed << ", frame " << frame);
      camera.step();
      if (frame % 40 == 0) REQUIRE(budget.set_limit(random.between(0, seed % 2 == 0 ? 1e5 : 1e3)));
      if (const std::size_t which = random.below(100); which < 3) {
        REQUIRE(budget.replace_policy(ids[which], price_a_policy(costs[which]), costs[which]));
      }
      while (random.chance(0.8)) {
        Object& object = objects[random.below(objects.size())];
        switch (random.below(6)) {
          case 0: renew(random.below(objects.size())); break;
          case 1: budget.set_seen(object.handle, object.seen = !object.seen); break;
          case 2: budget.set_exempt(object.handle, object.exempt = !object.exempt); break;
          case 3: budget.set_importance(object.handle, random.one_of({0.0f, 0.5f, 9.0f, not_a_number})); break;
          case 4: budget.set_policy(object.handle, ids[object.policy = random.below(3)]); break;
          default: budget.move(object.handle, random.point<glm::vec3>(300));
        }
      }
      for (const auto& change : budget.update(camera.views)) {
        if (std::exchange(objects[change.entity].level, change.to) != change.from)
          FAIL("a change does not follow the last");
      }
      double total = 0, wanted = 0;
      for (const Object& object : objects) {
        const Level wish = budget.tracker().level(object.handle);
        if (object.level != budget.level(object.handle) ||
            (object.level != wish && (object.exempt || !is_drawn(wish) || !is_drawn(object.level)))) {
          FAIL("an object has a level that it may not have");
        }
        if (!object.seen || !is_drawn(wish)) continue;
        total += costs[object.policy][object.level];
        wanted += costs[object.policy][wish];
      }
      REQUIRE(budget.total() == Approx(total));
      REQUIRE((budget.excess() > 0 ? total == Approx(budget.limit() + budget.excess()) : total <= budget.limit()));
      REQUIRE(total >= std::min(wanted * (1 - 1e-9), 0.96 * budget.limit() - 100));
      REQUIRE(budget.update(camera.views).empty());
    }
  }
}

TEST_CASE("the detail controller finds the target, ignores hitches, and does not hunt") {
  Random random(1);
  auto controller = *DetailController::make({.target_seconds = 0.016f, .least = 0.2f, .most = 2});
  // Returns how often detail changed.
  const auto run = [&](int frames, const auto& seconds_at) {
    int changes = 0;
    for (; frames > 0; --frames) {
      const float before = controller.value(), seconds = seconds_at(before) * random.between(0.97, 1.03);
      if (controller.update(random.chance(0.03) ? random.one_of({1.0f, not_a_number, -1.0f}) : seconds) != before)
        ++changes;
    }
    return changes;
  };
  const auto heavy = [](float detail) { return 0.004f + 0.02f * detail * detail; };
  run(600, heavy);
  CHECK(heavy(controller.value()) < 0.016f);
  CHECK(heavy(controller.value()) > 0.013f);
  CHECK(run(5000, heavy) <= 2);

  const auto cliff = [](float detail) { return detail > 1 ? 0.03f : 0.01f; };
  run(6000, cliff);
  CHECK(run(20'000, cliff) <= 6);
  CHECK(controller.value() > 0.9f);
  run(1000, [](float) { return 0.001f; });
  CHECK(controller.value() == 2);
  run(1000, [](float) { return 1.0f; });
  CHECK(controller.value() == 0.2f);
  CHECK(refusal(DetailController::make({.least = 2})) == "most is below least");
}

TEST_CASE("a bad limit or replacement is refused, and changes nothing") {
  CHECK(Budget<glm::vec3, int>::make({.limit = -1}).error().message() == "limit is negative");
  auto budget = *Budget<glm::vec3, int>::make({.limit = 50});
  const auto policy = *RangeLod::from_switches({50});
  const PolicyId id = *budget.add_policy(policy, {100, 10});
  const Handle handle = budget.add(7, id, at(10));
  CHECK(budget.replace_policy(id, policy, {1}).error().code == ErrorCode::not_one_a_level);
  CHECK(trips([&] { CHECK(budget.replace_policy({}, policy, {1, 1}).error().code == ErrorCode::stale); }));
  budget.update(view_from());
  CHECK(budget.level(handle) == 1);
  CHECK(budget.entity(handle) == 7);
  CHECK(budget.instance(handle)->center.x == 10);
  REQUIRE(budget.replace_policy(id, policy, {40, 10}));
  CHECK(budget.update(view_from())[0].to == 0);
  CHECK(budget.total() == 40);
}
