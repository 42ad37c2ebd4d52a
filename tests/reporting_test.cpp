// What each class says about itself: descriptions, sizes and accessors.

#include "support/testing.hpp"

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
