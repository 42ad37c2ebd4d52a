#include "support/testing.hpp"

#include <lodkit/batch.hpp>
#include <lodkit/budget.hpp>
#include <lodkit/effects/multipliers.hpp>

#include "support/policy_model.hpp"

namespace finest_level_test {

using namespace lodkit;
using namespace testing;

namespace {

ScreenLod for_a_phone() {
  return *ScreenLod::from_proportions({0.25f, 0.10f, 0.02f}, {.hysteresis = 0.5f, .hide = 0.005f, .finest = 1});
}

}  // namespace

TEST_CASE("a screen policy gives its finest level where it would give a finer one") {
  const ScreenLod screen = for_a_phone();
  const std::vector<Instance<glm::vec3>> objects{{at(2), 1},     {at(1), 10}, {at(1e6f), 0},
                                                 {at(100), inf}, {at(50), 1}, {at(1e4f), 1}};
  const std::vector<Level> expected{1, 1, 1, 1, 2, hidden};
  for (std::size_t i = 0; i < objects.size(); ++i) CHECK(screen.select(view_from(), objects[i], 0) == expected[i]);
  for (const VectorPath path : vector_paths()) {
    std::vector<Level> levels(objects.size(), 0);
    select_all(screen, view_from(), objects, levels, {.widest_path = path});
    CHECK(levels == expected);
  }
  CHECK(screen.level_count() == 4);
}

TEST_CASE("a level that is off does not stand in for finer ones") {
  CHECK(RangeLod::from_switches({50, 100, 200}, {.finest = 2})->level_at(0) == 2);
  CHECK(RangeLod::from_switches({50, off, 200}, {.finest = 2})->level_at(0) == 3);
  CHECK(RangeLod::from_switches({50, 100}, {.hide = 40, .finest = 2})->level_at(39) == 2);
  CHECK(RangeLod::from_switches({50, 100}, {.hide = 40, .finest = 2})->level_at(40) == hidden);
}

TEST_CASE("the finest level of extents is a coarseness, and gaps stay hidden") {
  const auto range = *RangeLod::from_extents({{1500, 1e8f}, {1000, 1400}, {5, 1000}}, {.finest = 1});
  CHECK(range.level_at(1) == hidden);
  CHECK(range.level_at(10, 2) == 1);
  CHECK(range.level_at(1450) == hidden);
  CHECK(range.level_at(1500) == 0);
}

TEST_CASE("a finest level that leaves none is refused") {
  const std::string cause = "finest is out of range";
  CHECK(refusal(RangeLod::from_switches({50}, {.hide = 100, .finest = 2})) == cause);
  CHECK(refusal(RangeLod::from_switches({50, off}, {.finest = 2})) == cause);
  CHECK(refusal(RangeLod::from_extents({{0, 10}, {20, 20}}, {.finest = 1})) == cause);
  CHECK(refusal(ScreenLod::from_proportions({0.5f}, {.hide = 0.1f, .unload = 0.01f, .finest = hidden})) == cause);
}

TEST_CASE("a scaled policy is the scaled original with its finer levels replaced", "[model]") {
  for (const std::uint64_t seed : seeds(400)) {
    INFO("seed " << seed);
    Random random(seed);
    const PolicyModel model = random_policy(random);
    PolicyModel unlimited = model;
    unlimited.options.finest = 0;
    Multipliers by{.global = random.between(0.5, 2)};
    for (float& factor : by.level) factor = random.between(0.2, 5);
    const Policy policy = *scaled(model.policy(), by);
    const Policy original = *scaled(unlimited.policy(), by);
    for (int i = 0; i < 50; ++i) {
      const auto object = random_instance(random, glm::vec3(0), 0.2);
      const Level free = original.select(view_from(), object);
      const bool is_too_fine = model.coarseness(free) < model.options.finest;
      REQUIRE(policy.select(view_from(), object) == (is_too_fine ? model.stand_in() : free));
      REQUIRE(model.coarseness(policy.select(view_from(), object, free)) >= model.options.finest);
    }
  }
}

TEST_CASE("a budget never falls back to a finer level, even if that is the cheapest") {
  auto budget = *Budget<glm::vec3, int>::make({.limit = 1e6});
  const auto handle = budget.add(1, *budget.add_policy(for_a_phone(), {0, 1000, 100, 10}), Instance{at(1), 10});
  budget.update(view_from());
  CHECK(budget.tracker().level(handle) == 1);
  CHECK(budget.level(handle) == 1);
  REQUIRE(budget.set_limit(1));
  budget.update(view_from());
  CHECK(budget.level(handle) == 3);
}

TEST_CASE("a missing mesh never falls back to one finer than the finest level") {
  CHECK(ObjectLod::make(for_a_phone(), {.levels_present = 0b1101})->state(1).mesh == 2);
  CHECK(refusal(ObjectLod::make(for_a_phone(), {.levels_present = 0b0001})) == "levels_present is empty");
}

}  // namespace finest_level_test
