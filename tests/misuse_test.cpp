// Mistakes that are easy to make, and what each must do instead of giving a wrong answer.

#include "support/testing.hpp"

#include <map>
#include <unordered_set>

// As an engine's own header might, before it has seen lodkit's.
namespace lodkit {
class Interest;
class MapValidator;
class Mirror;
class SendQueue;
}  // namespace lodkit

#include <lodkit/lodkit.hpp>

#include "support/letters.hpp"

namespace misuse_test {

using namespace lodkit;
using namespace testing;

namespace {

/// Like Eigen's vectors, it is not zero when value-initialised.
struct Unset {
  float x, y, z;
  Unset() : x(not_a_number), y(not_a_number), z(not_a_number) {}
  Unset(float new_x, float new_y, float new_z) : x(new_x), y(new_y), z(new_z) {}
};

template <class T>
void move_onto_itself(T& object) {
  T& same = object;
  object = std::move(same);
}

}  // namespace

TEST_CASE("handles have an order and a hash") {
  const Handle first{1, 1}, reused{1, 3}, second{2, 1};
  CHECK(first < reused);
  CHECK(reused < second);
  CHECK(std::unordered_set<Handle>{first, reused, second, first}.size() == 3);
  CHECK(std::map<ModelId, int>{{{2, 1}, 7}, {{1, 1}, 5}}.begin()->second == 5);
}

TEST_CASE("select_all takes a class derived from a policy") {
  struct Trees : RangeLod {};
  struct Rocks : ScreenLod {};
  std::vector<Level> levels(2, no_level);
  select_all(Trees{*RangeLod::from_switches({50})}, view_from(), std::vector{at(10), at(60)}, levels);
  CHECK(levels == std::vector<Level>{0, 1});
  const std::vector rocks{Instance{at(60), 1}, Instance{at(2), 1}};
  select_all(Rocks{*ScreenLod::from_proportions({0.25f})}, view_from(), rocks, levels);
  CHECK(levels == std::vector<Level>{1, 0});
}

TEST_CASE("a hide distance of 0 is refused, naming off") {
  const std::string cause = " is 0, which would apply to everything: use lodkit::off for never";
  CHECK(refusal(RangeLod::from_switches({50}, {.hide = 0})) == "hide" + cause);
  CHECK(refusal(RangeLod::from_extents({{0, 50}}, {.unload = -0.0f})) == "unload" + cause);
  CHECK(ScreenLod::from_proportions({0.5f}, {.hide = 0}));
}

TEST_CASE("a proportion of a bare position trips the assert hook") {
  Tracker<glm::vec3, int> tracker;
  CHECK(trips([&] { tracker.add(1, tracker.add_policy(default_object_proportions()), at(5)); }));
  CHECK(tracker.size() == 1);
  float value = 0;
  CHECK(trips([&] { value = measure(Unit::proportion, view_from(), at(5)); }));
  CHECK(trips([&] { measure_all(Unit::proportion, view_from(), std::vector{at(5)}, {&value, 1}); }));
  CHECK(trips([&] { value = ObjectLod::make(default_object_proportions())->opacity(view_from(), at(5)); }));
}

TEST_CASE("a default vector is zero, even if its type leaves it unset") {
  const Point<float> zero;
  CHECK(Point<float>(View<Unset>().eye) == zero);
  CHECK(Point<float>(Instance<Unset>().center) == zero);
  CHECK(Point<float>(Placement<Unset, int>().position) == zero);
  CHECK(Point<float>(StreamedMap<Unset>{{.id = 1}}.low) == zero);
  CHECK(Point<float>(StreamedMap<Unset>{{.id = 1}}.high) == zero);
  CHECK(Point<float>(Placement<float[3], int>().position) == zero);
}

TEST_CASE("an invalid view names its field") {
  const auto complaint = [](const View<glm::vec3>& view) {
    return trip_message([&] { static_cast<void>(default_object_ranges().select(view, at(1))); });
  };
  CHECK(complaint(view_from(at(inf))).starts_with("view.eye"));
  CHECK(complaint({at(0), view_from().lens, 0}).starts_with("view.detail"));
  CHECK(complaint(view_from({}, 180)).starts_with("view.lens needs a field of view"));
  CHECK(complaint(orthographic(at(0), -1)).starts_with("view.lens needs a height"));
}

TEST_CASE("a budget or a residency that has been moved from is empty, keeps its limit, and can be used again") {
  const RangeLod policy = *RangeLod::from_switches({50});
  std::vector<Budget<glm::vec3, int>> budgets(1);
  std::vector<Residency<int>> residencies(1);
  budgets[0].set_limit(7).value();
  residencies[0].set_memory_limit(15);
  for (int round = 0; round < 2; ++round) {
    const Handle priced = budgets[0].add(1, *budgets[0].add_policy(policy, {9, 4}), at(60));
    CHECK(budgets[0].update(view_from()).size() == 1);
    const auto budget = std::move(budgets[0]);
    CHECK(budget.total() == 4);
    CHECK_FALSE(budgets[0].set_seen(priced, true));
    CHECK(budgets[0].total() == 0);
    CHECK(budgets[0].limit() == 7);

    const ResidencyHandle streamed = residencies[0].add(1, *residencies[0].add_model({10}));
    residencies[0].want(streamed, 0);
    residencies[0].want(residencies[0].add(2, *residencies[0].add_model({10})), 0);
    CHECK(residencies[0].update().loads.size() == 1);
    const auto residency = std::move(residencies[0]);
    CHECK(residency.memory_used() == 10);
    CHECK_FALSE(residencies[0].want(streamed, 0));
    CHECK(residencies[0].memory_used() == 0);
  }
}

TEST_CASE("a class that is moved onto itself keeps its objects") {
  const RangeLod policy = *RangeLod::from_switches({50});
  SECTION("Tracker") {
    Tracker<glm::vec3, int> tracker;
    const Handle handle = tracker.add(1, tracker.add_policy(policy), at(60));
    move_onto_itself(tracker);
    tracker.update(view_from());
    CHECK(tracker.level(handle) == 1);
  }
  SECTION("Budget") {
    Budget<glm::vec3, int> budget;
    budget.add(1, *budget.add_policy(policy, {9, 4}), at(60));
    move_onto_itself(budget);
    budget.update(view_from());
    CHECK(budget.total() == 4);
  }
  SECTION("Fader") {
    Fader<glm::vec3, int> lights;
    const FaderHandle lamp = lights.add(1, lights.add_policy(*LightLod::make()), at(1));
    move_onto_itself(lights);
    lights.update(view_from(), 1);
    CHECK(lights.strength(lamp).light == 1);
  }
  SECTION("Residency") {
    Residency<int> residency;
    residency.want(residency.add(1, *residency.add_model({7})), 0);
    move_onto_itself(residency);
    CHECK(residency.update().loads.size() == 1);
  }
  SECTION("World") {
    World<glm::vec3, char> world;
    world.add_map({}, parent_of_four()).value();
    move_onto_itself(world);
    CHECK(world.update(view_from()).shown.size() == 4);
  }
  SECTION("Catalogue and Visitor") {
    Catalogue<int> sky;
    sky.add(1, {.threshold = 5}).value();
    Visitor<int> ship;
    ship.move_to(sky, at(1)).value();
    move_onto_itself(sky);
    move_onto_itself(ship);
    CHECK(ship.move_to(sky, at(9))->left.size() == 1);
  }
  SECTION("the serving parts") {
    Interest interest;
    const ObserverId player = *interest.join(*Bubble::make({1}));
    interest.move_to(player, at(0)).value();
    SendQueue queue;
    SendBatch batch;
    Encoder encoder;
    Mirror mirror;
    std::vector<std::byte> buffer(1024);
    for (int tick = 0; tick < 2; ++tick) {
      move_onto_itself(interest);
      move_onto_itself(queue);
      move_onto_itself(mirror);
      queue.tick(*interest.observer(player), 4, batch);
      CHECK(mirror.apply(*encoder.begin(buffer, *interest.observer(player)).cubes(batch).finish()));
    }
    CHECK(mirror.cube_count() == 7);
  }
}

}  // namespace misuse_test
