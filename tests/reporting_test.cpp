// What each class says about itself: descriptions, sizes and accessors.

#include "support/testing.hpp"

#include <array>
#include <set>

#include <lodkit/lodkit.hpp>

#include "support/counting_memory.hpp"
#include "support/letters.hpp"

namespace reporting_test {

using namespace lodkit;
using namespace testing;

namespace {

/// Whether each value from `first` to `last` has its own words, which are not those for an unknown value.
template <class Enum>
bool each_has_words(Enum last, Enum first = {}) {
  std::set<std::string> texts;
  for (auto value = static_cast<int>(first); value <= static_cast<int>(last) + 1; ++value) {
    if (!texts.insert(describe(static_cast<Enum>(value))).second) return false;
  }
  return true;
}

}  // namespace

TEST_CASE("every fault, reason and error has its own words") {
  CHECK(each_has_words(LodfiFault::not_a_number));
  CHECK(each_has_words(MapFaultKind::unused_child_distance));
  CHECK(each_has_words(Reason::empty, Reason::thresholds));
  CHECK(each_has_words(ErrorCode::broken_invariant));
  CHECK(std::string(name_of(WorldLevel::slod2)) == "SLOD2");
  CHECK(validate({.lower = 0.6f, .upper = 0.3f}, {}).size() == 1);
  CHECK(validate({.lower = 0.3f, .upper = 0.6f}, {}).empty());
}

TEST_CASE("counters give the work of the last update, and nothing for one with no change") {
  using Work = std::array<std::size_t, 3>;
  const auto work_of = [](const auto& object) {
    const Counters counters = object.counters();
    return Work{counters.examined, counters.decided, counters.changes};
  };
  const auto check = [&](const auto& object, const auto& update, const Work& first) {
    update();
    CHECK(work_of(object) == first);
    update();
    CHECK(work_of(object) == Work{});
  };
  const RangeLod policy = *RangeLod::from_switches({50});
  SECTION("in a Tracker") {
    Tracker<glm::vec3, int> tracker;
    const PolicyId id = tracker.add_policy(policy);
    for (int i = 0; i < 3; ++i) tracker.add(i, id, at(10));
    check(tracker, [&] { tracker.update(view_from()); }, {3, 3, 3});
  }
  SECTION("in a Budget, which measures each object again for its steps") {
    Budget<glm::vec3, int> budget;
    const PolicyId id = *budget.add_policy(policy, {10, 1});
    for (int i = 0; i < 3; ++i) budget.add(i, id, at(10));
    check(budget, [&] { budget.update(view_from()); }, {6, 3, 3});
  }
  SECTION("in a Residency") {
    Residency<int> residency;
    const ModelId model = *residency.add_model({10});
    for (int i = 0; i < 3; ++i) residency.want(residency.add(i, model), 0);
    for (const AssetRequest& load : residency.update().loads) residency.complete(load);
    check(residency, [&] { residency.update(); }, {3, 1, 3});
  }
  SECTION("in a Fader, where one light lies in its fade") {
    Fader<glm::vec3, int> fader;
    const PolicyId id = fader.add_policy(*LightLod::make());
    for (const float distance : {1.0f, 78.0f, 200.0f}) fader.add(0, id, at(distance));
    fader.update(view_from(), 0);
    CHECK(work_of(fader) == Work{3, 1, 3});
  }
}

TEST_CASE("the hierarchies and their stages count their work") {
  using Work = std::array<std::size_t, 3>;
  const auto work_of = [](const auto& stage) {
    return Work{stage.counters().examined, stage.counters().decided, stage.counters().changes};
  };
  SECTION("a world and its fader") {
    World<glm::vec3, char> world;
    auto fader = *WorldFader<char>::make();
    REQUIRE(world.add_map({}, parent_of_four()));
    fader.update(world.update(view_from(at(500))), 1);
    CHECK(world.counters().decided == 1);
    fader.update(world.update(view_from()), 0.1f);
    CHECK(world.counters().examined > 0);
    CHECK(world.counters().changes == 5);
    CHECK(work_of(fader) == Work{5, 5, 5});
    fader.update(world.update(view_from()), 0.1f);
    CHECK(work_of(world) == Work{});
    CHECK(work_of(fader) == Work{5, 0, 5});
  }
  SECTION("a map streamer") {
    const StreamedMap<glm::vec3> maps[]{{{.id = 1}, at(-1), at(1)}, {{.id = 2}, at(50), at(60)}};
    auto streamer = *MapStreamer<glm::vec3>::make(maps);
    streamer.update(view_from());
    CHECK(streamer.counters().decided == 2);
    CHECK(streamer.counters().changes == 1);
    streamer.update(view_from(at(55)));
    CHECK(streamer.counters().examined > 0);
    CHECK(streamer.counters().changes == 2);
  }
  SECTION("a tile tree, by fours") {
    TileTree<glm::vec3, int> tiles;
    const Instance<glm::vec3> sphere{at(0), 10};
    const TileId root = *tiles.add({.bound = sphere, .error = 1});
    for (int child = 0; child < 3; ++child) REQUIRE(tiles.add({.bound = sphere}, root));
    tiles.update(view_from());
    CHECK(work_of(tiles) == Work{8, 4, 3});
    tiles.update(view_from());
    CHECK(work_of(tiles) == Work{});
  }
  SECTION("a cell tree with one root, which splits") {
    auto cells = *CellTree<glm::vec3>::make({.levels = 2, .flat = true, .bounds = {{0, 0, 0}, {1, 0, 1}}});
    cells.update(view_from());
    CHECK(work_of(cells) == Work{1, 5, 4});
    cells.update(view_from());
    CHECK(work_of(cells) == Work{});
  }
}

TEST_CASE("the bytes reported are those that the allocator has lent") {
  CountingMemory memory;
  SECTION("to a Residency") {
    auto residency = *Residency<int>::make({}, &memory);
    residency.want(residency.add(1, *residency.add_model({200, 50})), 0);
    residency.update();
    CHECK(residency.counters().bytes == memory.bytes);
  }
  SECTION("to a MapStreamer") {
    const StreamedMap<glm::vec3> maps[]{{{.id = 1}, at(-1), at(1)}};
    auto streamer = *MapStreamer<glm::vec3>::make(maps, {}, &memory);
    streamer.update(view_from());
    CHECK(streamer.counters().changes == 1);
    CHECK(streamer.counters().bytes == memory.bytes);
  }
  SECTION("to the stages beside a World") {
    auto world = *World<glm::vec3, char>::make({.initial_mesh = Mesh::missing});
    REQUIRE(world.add_map({}, parent_of_four()));
    world.set_mesh({0, 0}, Mesh::ready);
    auto fader = *WorldFader<char>::make(2, &memory);
    WorldResidency link(&memory);
    MapValidator validator(100, &memory);
    Residency<PlacementId> residency;
    const auto delta = world.update(view_from());
    fader.update(delta, 0.1f);
    link.update(world, delta, residency, [&](char) { return *residency.add_model({1}); });
    validator.add_map({}, parent_of_four());
    CHECK(fader.counters().bytes + link.counters().bytes + validator.bytes() == memory.bytes);
  }
  SECTION("to a LodfiIndex") {
    const LodfiIndex index(std::vector<LodfiObject>(10), 0, {}, &memory);
    CHECK(index.bytes() == memory.bytes);
  }
  SECTION("to a Mirror") {
    Observer observer(*Bubble::make({2}, {.cube_size = 10}));
    CHECK(observer.move_to(glm::dvec3{0, 0, 0})->removed(0).empty());
    CHECK(observer.move_to(glm::dvec3{10, 0, 0})->removed(0).size() == 13);
    SendBatch batch;
    SendQueue().tick(observer, 100, batch);
    std::array<std::byte, 1000> buffer{};
    Mirror mirror(&memory);
    REQUIRE(mirror.apply(*Encoder().begin(buffer, observer).cubes(batch).finish()));
    CHECK(mirror.bytes() == memory.bytes);
  }
  CHECK(memory.allocations > 0);
}

TEST_CASE("a larger bubble reports more memory") {
  CHECK(Bubble::make({4, 16}, {.cube_size = 1})->bytes() > 4 * Bubble::make({2}, {.cube_size = 1})->bytes());
}

TEST_CASE("objects and probes fade at their own speed") {
  Fade object, probe;
  CHECK(ObjectLod::make(default_object_ranges(), {.fade_speed = 2})->advance(object, 1, 0.125f) == 0.25f);
  CHECK(ProbeLod::make({.fade_speed = 4})->advance(probe, 1, 0.125f) == 0.5f);
  CHECK(ProbeLod::make({.fade_speed = 4})->as_light().options().fade_speed == 4);
  CrossFade blend(0);
  blend.advance(3, 1, 0.125f);
  CHECK(blend.to() == 3);
}

TEST_CASE("a switch node shows its policy") {
  CHECK(SwitchNode::from_extents(2, {{200, 1e8f}, {0, 200}})->policy().select(view_from(), Instance{at(50)}) == 1);
}

TEST_CASE("a crowd's first list of changes is not kept for ever") {
  Interest interest;
  REQUIRE(interest.move_to(*interest.join(*Bubble::make({42}, {.cube_size = 1})), glm::dvec3{0, 0, 0}));
  const std::size_t list = interest.update().size_bytes(), with_list = interest.counters().bytes;
  interest.update();
  CHECK(interest.counters().bytes + list <= with_list);
}

}  // namespace reporting_test
