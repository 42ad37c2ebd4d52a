#include "support/testing.hpp"

#include <lodkit/budget.hpp>
#include <lodkit/range.hpp>
#include <lodkit/screen.hpp>

#include "support/counting_memory.hpp"

namespace budget_test {

using namespace lodkit;
using namespace testing;

namespace {

struct Rocks {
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

TEST_CASE_METHOD(Rocks, "detail goes down as the slider would take it, and nothing is hidden") {
  for (const float distance : {10.0f, 24.0f, 60.0f, 170.0f}) add(at(distance));
  CHECK(levels_within(inf) == "0012");
  CHECK(budget.total() == 9250);
  CHECK(levels_within(9249) == "0013");
  CHECK(levels_within(8400) == "0023");
  CHECK(levels_within(5400) == "0123");
  CHECK(levels_within(1400) == "1233");
  CHECK(levels_within(100) == "3333");
  CHECK(budget.excess() == 140);
  CHECK(levels_within(9250) == "0012");
  CHECK(budget.excess() == 0);
}

TEST_CASE_METHOD(Rocks, "importance, exemption, weight and culling") {
  const Handle first = add(at(10)), second = add(at(20)), third = add(at(30));
  budget.set_importance(second, 9);
  CHECK(levels_within(4500) == "202");
  budget.set_exempt(third, true);
  CHECK(levels_within(4120) == "330");
  budget.set_seen(third, false);
  budget.set_seen(second, false);
  CHECK(levels_within(4120) == "000");
  CHECK(budget.total() == 4000);
  REQUIRE(budget.set_weight(first, 3));
  CHECK(levels_within(4120) == "100");
  CHECK(budget.total() == 3000);
}

TEST_CASE_METHOD(Rocks, "an object that is held back gets no finer for being unseen") {
  add(at(10));
  const Handle distant = add(at(40));
  CHECK(levels_within(5000) == "01");
  budget.set_seen(distant, false);
  CHECK(levels_within(5000) == "01");
  CHECK(budget.total() == 4000);
}

TEST_CASE("a forest with half of what it wants uses every level") {
  Budget<glm::vec3, glm::vec3> budget;
  const PolicyId tree =
      *budget.add_policy(*ScreenLod::from_proportions({0.4f, 0.2f, 0.1f, 0.05f}), {16000, 4000, 1000, 250, 60});
  for (float x = -197.5f; x < 200; x += 5) {
    for (float z = -197.5f; z < 200; z += 5) budget.add({x, 0, z}, tree, Instance{glm::vec3(x, 0, z), 5});
  }
  budget.update(view_from());
  REQUIRE(budget.set_limit(budget.total() / 2));
  budget.update(view_from());
  std::vector<float> starts(5, inf);
  for (const auto& item : budget.levels()) starts[item.level] = std::min(starts[item.level], glm::length(item.entity));
  CHECK(starts[4] == Approx(114).margin(3));
  for (const std::size_t level : {1U, 2U, 3U}) CHECK(starts[level] == Approx(starts[level + 1] / 2).epsilon(0.15));
}

TEST_CASE("three objects of different prices do not flicker as the eye creeps") {
  auto budget = *Budget<glm::vec3, int>::make({.limit = 20'540});
  const auto policy = *RangeLod::from_switches({50, 100});
  budget.add(0, *budget.add_policy(policy, {500, 200, 20}), at(70));
  budget.add(1, *budget.add_policy(policy, {4000, 1000, 60}), at(55));
  budget.add(2, *budget.add_policy(policy, {20'000, 3000, 400}), at(30));
  budget.update(view_from());
  for (float x = 0; x < 3; x += 0.01f) REQUIRE(budget.update(view_from(at(x))).empty());
}

TEST_CASE_METHOD(Rocks, "identical objects fill the budget, and the same ones win on every frame") {
  while (handles.size() < 1000) add(at(10));
  const std::string first = levels_within(2'000'000);
  CHECK(std::is_sorted(first.begin(), first.end()));
  CHECK(budget.total() <= 2'000'000);
  CHECK(budget.total() > 0.97 * 2'000'000);
  for (float x = 0; x < 5; x += 0.1f) REQUIRE(budget.update(view_from(at(x))).empty());
  CHECK(levels_within(2'000'000) == first);
}

TEST_CASE("a crowd with no bounds steps down evenly, and then rests") {
  auto budget = *Budget<glm::vec3, int>::make({.limit = 2e7});
  const PolicyId policy = *budget.add_policy(*ScreenLod::from_proportions({0.4f, 0.2f}), {16000, 4000, 1000});
  for (int i = 0; i < 10'000; ++i) budget.add(i, policy, Instance{at(static_cast<float>(i)), 0});
  for (int frame = 0; frame < 5; ++frame) budget.update(view_from(at(static_cast<float>(frame))));
  CHECK(budget.counters().decided == 0);
  CHECK(budget.total() > 1.9e7);
  CHECK(std::ranges::none_of(budget.levels(), [](const auto& object) { return object.level == 0; }));
}

TEST_CASE_METHOD(Rocks, "no frame of a steady drive decides more than a small share of the objects") {
  constexpr std::size_t count = 10'000;
  constexpr int settling_frames = 50;
  Random random(1);
  while (handles.size() < count) add({random.between(-400, 400), 0, random.between(-400, 400)});
  budget.update(view_from());
  const double least = costs[3] * count;
  REQUIRE(budget.set_limit(least + (budget.total() - least) / 2));
  std::size_t most_decided = 0;
  for (int frame = 0; frame < 2000; ++frame) {
    budget.update(view_from(at(0.1f * static_cast<float>(frame))));
    if (frame > settling_frames) most_decided = std::max<std::size_t>(most_decided, budget.counters().decided);
  }
  CHECK(most_decided < count / 16);
}

TEST_CASE_METHOD(Rocks, "a slow camera does not make levels oscillate") {
  Random random(1);
  while (handles.size() < 20'000) add(random.point<glm::vec3>(400) * glm::vec3(1, 0, 1));
  levels_within(2'500'000);
  std::vector<int> last_change(handles.size(), -100);
  for (int frame = 0; frame < 600; ++frame) {
    for (const auto& change : budget.update(view_from(at(0.02f * static_cast<float>(frame))))) {
      REQUIRE(frame - last_change[change.entity] >= 100);
      last_change[change.entity] = frame;
    }
    REQUIRE(budget.total() <= 2'500'000);
    REQUIRE(budget.total() > 0.97 * 2'500'000);
  }
}

TEST_CASE_METHOD(Rocks, "objects that are culled on every other frame do not make the others flicker") {
  Random random(1);
  while (handles.size() < 10'000) add(random.point<glm::vec3>(300) * glm::vec3(1, 0, 1));
  levels_within(1'500'000);
  for (std::size_t frame = 0; frame < 20; ++frame) {
    for (std::size_t i = 0; i < 100; ++i) budget.set_seen(handles[i], frame % 2 == 1);
    const auto changes = budget.update(view_from());
    if (frame > 2) REQUIRE(changes.empty());
  }
}

TEST_CASE_METHOD(Rocks, "it has a tracker's calls") {
  budget.reserve(100);
  const Handle first = add(at(10)), second = add(at(20));
  CHECK(levels_within(5000) == "01");
  CHECK(budget.move(handles, std::vector{at(20), at(10)}) == 2);
  CHECK(levels_within(5000) == "10");
  budget.force(first, 0);
  CHECK(levels_within(5000) == "01");
  budget.release(first);
  budget.set_detail(first, 0.05f);
  CHECK(levels_within(5000) == "30");
  CHECK(budget.set_radius(second, 2));
  CHECK(budget.levels().begin()->level == 3);
  budget.shift_origin(at(-60));
  CHECK(levels_within(5000) == "31");
  budget.clear();
  budget.update(view_from());
  CHECK(budget.size() == 0);
  CHECK(budget.total() == 0);
}

TEST_CASE_METHOD(Rocks, "a huge cost or a bad weight disturbs no other object") {
  const Handle rock = add(at(10));
  add(at(40));
  const Handle giant = budget.add(9, *budget.add_policy(*RangeLod::from_switches({50}), {1e38, 0}), at(1));
  CHECK(levels_within(inf) == "00");
  CHECK(levels_within(5000) == "01");
  CHECK(budget.level(giant) == 1);
  CHECK(budget.total() == 5000);
  CHECK(refusal(budget.set_weight(rock, inf)) == "weight is past the limit of 65,536");
  CHECK(refusal(budget.set_weight(rock, not_a_number)) == "weight is NaN");
  CHECK(refusal(budget.set_weight(rock, -1)) == "weight is negative");
  CHECK(budget.set_weight({}, 1).error().code == ErrorCode::stale);
  CHECK(budget.update(view_from()).empty());
}

TEST_CASE("a budget takes at most 110 bytes an object, and a steady frame allocates nothing") {
  CountingMemory memory;
  Random random(1);
  Budget<glm::vec3, int> budget(&memory);
  const PolicyId id = *budget.add_policy(*RangeLod::from_switches({60, 150, 400}), {4000, 1000, 250, 60});
  for (int i = 0; i < 100'000; ++i) budget.add(i, id, random.point<glm::vec3>(500) * glm::vec3(1, 0, 1));
  budget.update(view_from());
  REQUIRE(budget.set_limit(0.6 * budget.total()));
  const auto drive = [&](float from) {
    for (float x = from; x < from + 25; x += 0.5f) budget.update(view_from(at(x)));
  };
  drive(0);
  const std::size_t allocations = memory.allocations;
  drive(25);
  CHECK(memory.allocations == allocations);
  CHECK(budget.counters().bytes == memory.bytes);
  CHECK(memory.bytes <= 110 * budget.size());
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

TEST_CASE_METHOD(Rocks, "bad costs and limits are refused") {
  const auto two = *RangeLod::from_switches({50});
  CHECK(refusal(budget.add_policy(two, {1, -1})) == "costs[1] is negative");
  CHECK(refusal(budget.add_policy(two, {not_a_number, 1})) == "costs[0] is NaN");
  CHECK(refusal(budget.add_policy(two, {1e300, 1})) == "costs[0] is not finite");
  CHECK(refusal(budget.add_policy(two, {2e38, 1})) == "costs[0] is past the limit of 1e38");
  CHECK(refusal(budget.add_policy(two, {1, -1e-60})) == "costs[1] is negative");
  CHECK(refusal(budget.add_policy(two, {1})).starts_with("costs must have one entry"));
  CHECK(refusal(budget.set_limit(-1)) == "limit is negative");
  CHECK(refusal(budget.set_limit(not_a_number)) == "limit is NaN");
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

}  // namespace budget_test
