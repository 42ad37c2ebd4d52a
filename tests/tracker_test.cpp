#include "support/testing.hpp"

#include <memory>
#include <memory_resource>

#include <lodkit/range.hpp>
#include <lodkit/screen.hpp>
#include <lodkit/tracker.hpp>

#include "support/counting_memory.hpp"
#include "support/threads.hpp"

namespace tracker_test {

using namespace lodkit;
using namespace testing;

namespace {

const RangeLod usual = *RangeLod::from_switches({50, 100, 200});

struct Stage {
  Tracker<glm::vec3, int> tracker;
  PolicyId policy = tracker.add_policy(usual);

  explicit Stage(Allocator allocator = {}) : tracker(allocator) {}

  Handle add(int entity, float distance) { return tracker.add(entity, policy, at(distance)); }

  void scatter(std::size_t count, double reach) {
    Random random(1);
    while (tracker.size() < count) tracker.add(0, policy, random.point<glm::vec3>(reach) * glm::vec3(1, 0, 1));
  }

  /// Such as "7:3>0".
  std::string update(const View<glm::vec3>& view = view_from()) {
    std::string text;
    for (const auto& [entity, handle, from, to] : tracker.update(view)) {
      text += std::to_string(entity) + ":" + (from == no_level ? "new" : std::to_string(from)) + ">" +
              std::to_string(to) + " ";
    }
    return text.substr(0, text.size() - 1);
  }
};

}  // namespace

TEST_CASE_METHOD(Stage, "an object that moves under a still camera changes at the next update") {
  const Handle handle = add(7, 300);
  CHECK(tracker.level(handle) == no_level);
  CHECK(update() == "7:new>3");
  CHECK(update().empty());
  CHECK(tracker.move(handle, {10, 0, 0}));
  CHECK(tracker.level(handle) == 3);
  CHECK(update() == "7:3>0");
}

TEST_CASE_METHOD(Stage, "changes are net, and a removed object reports nothing") {
  const Handle kept = add(1, 10), gone = add(2, 10);
  tracker.remove(gone);
  CHECK(update() == "1:new>0");
  tracker.move(kept, at(300));
  tracker.move(kept, at(20));
  CHECK(update().empty());
}

TEST_CASE_METHOD(Stage, "policies come and go without touching other objects") {
  const PolicyId screen = tracker.add_policy(*ScreenLod::from_proportions({0.25f, 0.10f, 0.02f}));
  const Handle last = tracker.add(1, screen, {at(20), 1});
  const Handle other = add(2, 75);
  CHECK(update() == "1:new>2 2:new>1");
  tracker.remove(last);
  tracker.remove_policy(screen);
  const PolicyId near_only = tracker.add_policy(*RangeLod::from_switches({1}));
  CHECK(update().empty());

  tracker.replace_policy(policy, *RangeLod::from_switches({80, 90}));
  CHECK(update() == "2:1>0");
  tracker.remove_policy(policy);
  tracker.add_policy(usual);
  CHECK(update(view_from(at(-20))) == "2:0>2");
  tracker.set_policy(other, near_only);
  CHECK(update() == "2:2>1");
}

TEST_CASE_METHOD(Stage, "a forced level holds until it is released") {
  const Handle handle = add(1, 300);
  tracker.force(handle, 0);
  CHECK(update() == "1:new>0");
  CHECK(update(view_from(at(-500))).empty());
  CHECK(trips([&] { CHECK_FALSE(tracker.force(handle, 4)); }));
  tracker.release(handle);
  CHECK(update() == "1:0>3");
  tracker.force(handle, 3);
  tracker.replace_policy(policy, *RangeLod::from_switches({5}));
  CHECK(update() == "1:3>1");
}

TEST_CASE("a range of levels skips what was removed since it was made, and entities need not be assignable") {
  struct Entity {
    const int number;
  };
  Tracker<glm::vec3, Entity> tracker;
  const Handle first = tracker.add({1}, tracker.add_policy(usual), at(0));
  tracker.add({2}, tracker.add_policy(usual), at(0));
  tracker.update(view_from());
  const auto levels = tracker.levels();
  tracker.remove(first);
  CHECK(levels.begin()->entity.number == 2);
  CHECK(std::distance(levels.begin(), levels.end()) == 1);
}

TEST_CASE_METHOD(Stage, "a stale handle changes nothing") {
  const Handle old = add(1, 10);
  tracker.remove(old);
  const Handle fresh = add(2, 10);
  REQUIRE(fresh.index == old.index);
  update();
  for (const Handle stale : {old, Handle(), Handle{fresh.index + 1, 1}, Handle{4'000'000'000, 1}}) {
    CHECK_FALSE((tracker.move(stale, at(300)) || tracker.remove(stale) || tracker.set_radius(stale, 1) ||
                 tracker.set_detail(stale, 0) || tracker.set_instance(stale, {at(300)}) || tracker.force(stale, 1) ||
                 tracker.release(stale) || tracker.set_policy(stale, policy) || tracker.entity(stale) ||
                 tracker.instance(stale)));
    CHECK(tracker.level(stale) == no_level);
    CHECK(tracker.move(std::array{stale, fresh}, std::array{at(300), at(20)}) == 1);
  }
  CHECK(update().empty());
  CHECK(tracker.entity(fresh) == 2);
  CHECK(tracker.instance(fresh)->center.x == 20);
}

TEST_CASE_METHOD(Stage, "an object that was not finite is followed to any finite place") {
  tracker.replace_policy(policy, *RangeLod::from_extents({{0, huge}}));
  const Handle handle = add(1, not_a_number);
  add(2, 10);
  CHECK(update() == "1:new>253 2:new>0");
  tracker.move(handle, at(1e30f));
  CHECK(update() == "1:253>0");
  tracker.move(handle, at(inf));
  CHECK(update() == "1:0>253");
}

TEST_CASE_METHOD(Stage, "a bulk move through an executor ends as a loop would, in any order") {
  std::vector<Handle> handles;
  while (handles.size() < 140'000) handles.push_back(add(0, 10));
  std::vector positions(handles.size(), at(300));
  Threads threads;
  CHECK(tracker.move(handles, positions, {.executor = threads}) == handles.size());
  handles[70'000] = handles[5];
  positions[70'000] = at(75);
  handles[9] = {};
  CHECK(tracker.move(handles, positions, {.executor = threads}) == handles.size() - 1);
  CHECK(threads.calls == 2);
  update();
  CHECK(tracker.level(handles[5]) == 1);
  CHECK(tracker.level(handles.back()) == 3);
}

TEST_CASE("a slot whose generations run out is retired") {
  detail::HandlePool<Handle, std::uint8_t> pool({});
  std::vector<Handle> old;
  while (old.size() < 300) {
    const Handle handle = pool.acquire();
    REQUIRE(std::none_of(old.begin(), old.end(), [&](Handle stale) { return pool.contains(stale); }));
    pool.release(handle.index);
    old.push_back(handle);
  }
  CHECK(pool.end() == 3);
}

TEST_CASE_METHOD(Stage, "mistakes trip the hook and change nothing") {
  const Handle handle = add(1, 10);
  CHECK(trips([&] { CHECK(tracker.add(2, PolicyId(), at(0)) == Handle()); }));
  CHECK(trips([&] { CHECK_FALSE(tracker.set_policy(handle, {9, 1})); }));
  CHECK(trips([&] { CHECK_FALSE(tracker.replace_policy({9, 1}, usual)); }));
  CHECK(trips([&] { CHECK_FALSE(tracker.remove_policy({9, 1})); }));
  CHECK(trips([&] { CHECK(tracker.move(std::array{handle}, std::array{at(300), at(300)}) == 0); }));
  CHECK(trips([&] { tracker.shift_origin(at(inf)); }));
  CHECK(trips([&] { CHECK(update(view_from(at(not_a_number))).empty()); }));
  CHECK(tracker.level(handle) == no_level);
  CHECK(update() == "1:new>0");
}

TEST_CASE_METHOD(Stage, "it holds 65535 policies and refuses the next") {
  for (std::size_t i = 1; i < decltype(tracker)::max_policies; ++i) policy = tracker.add_policy(usual);
  CHECK(trips([&] { CHECK(tracker.add_policy(usual) == PolicyId()); }));
  add(1, 75);
  CHECK(update() == "1:new>1");
}

TEST_CASE_METHOD(Stage, "objects may be added and removed while changes and levels are read") {
  for (int i = 0; i < 100; ++i) add(i, 10);
  int seen = 0;
  for (const auto& change : tracker.update(view_from())) {
    CHECK(change.entity == seen++);
    for (int i = 0; i < 10; ++i) add(-1, 300);
    if (change.entity % 2 == 1) tracker.remove(change.handle);
  }
  CHECK(tracker.levels().size() == 1050);
  int sum = 0;
  for (const auto& [entity, handle, level] : tracker.levels()) {
    if (level == 0) sum += entity;
    tracker.remove(handle);
  }
  CHECK(seen == 100);
  CHECK(sum == 2450);
  CHECK(tracker.size() == 0);
}

TEST_CASE("entities are kept and released like any value, and the tracker itself moves") {
  struct Entity {
    std::shared_ptr<int> shared;
    explicit Entity(std::shared_ptr<int> value) : shared(std::move(value)) {}
  };
  const auto shared = std::make_shared<int>();
  std::pmr::monotonic_buffer_resource arena;
  Tracker<glm::dvec3, Entity> first(&arena), second;
  const PolicyId policy = first.add_policy(usual);
  Handle handle;
  for (int i = 0; i < 1000; ++i) handle = first.add(Entity(shared), policy, at(75));
  CHECK(shared.use_count() == 1001);

  second = std::move(first);
  CHECK(second.update(view_from()).size() == 1000);
  CHECK(second.level(handle) == 1);
  // NOLINTBEGIN(bugprone-use-after-move): a tracker that was moved from is empty and usable
  CHECK(first.size() == 0);
  CHECK(!first.contains(handle));
  CHECK(first.update(view_from()).empty());
  // NOLINTEND(bugprone-use-after-move)
  second.clear();
  CHECK(second.update(view_from()).empty());
  CHECK(shared.use_count() == 1);
  CHECK(second.add(Entity(shared), policy, at(75)).index == 0);
  CHECK_FALSE(second.contains({0, 1}));
}

TEST_CASE("memory comes from the caller's allocator, on the calling thread, and not in a steady frame") {
  CountingMemory memory;
  {
    Stage scene(memory);
    Threads threads;
    scene.scatter(150'000, 1000);
    scene.tracker.update(view_from(), {.executor = threads});
    const std::size_t allocations = memory.allocations;
    for (float x = 0; x < 400; x += x < 100 ? 0.5f : 100) scene.tracker.update(view_from(at(x)), {.executor = threads});
    CHECK(memory.allocations == allocations);
    CHECK(scene.tracker.counters().bytes == memory.bytes);
  }
  CHECK(memory.bytes == 0);
  CHECK(!memory.used_by_another_thread);
}

TEST_CASE_METHOD(Stage, "an object takes at most 64 bytes, whatever their number") {
  for (std::size_t count = 2000; count < 300'000; count += count / 8) {
    Stage scene;
    scene.scatter(count, 1000);
    scene.tracker.update(view_from());
    REQUIRE(scene.tracker.counters().bytes - count * sizeof(decltype(tracker)::Change) <= 64 * count);
  }
}

TEST_CASE_METHOD(Stage, "the work follows the change") {
  scatter(200'000, 2000);
  tracker.update(view_from());
  const auto examined_a_frame = [&](const auto& view_on) {
    std::size_t total = 0;
    for (int frame = 0; frame < 200; ++frame) {
      tracker.update(view_on(static_cast<float>(frame)));
      total += tracker.counters().examined;
      REQUIRE(tracker.counters().decided <= tracker.counters().changes + 20);
    }
    return total / 200;
  };
  CHECK(examined_a_frame([](float) { return view_from(); }) == 0);
  CHECK(examined_a_frame([](float frame) { return view_from(at(0.3f * std::sin(frame))); }) < 1000);
  CHECK(examined_a_frame([](float frame) { return view_from(at(frame / 2)); }) < 5000);
  CHECK(examined_a_frame([](float frame) {
          return View<glm::vec3>{at(100), view_from().lens, 1 + frame / 1000};
        }) < 10'000);
}

TEST_CASE_METHOD(Stage, "skipping comes back after a replaced policy, and after a camera that jumps") {
  scatter(100'000, 500);
  tracker.update(view_from());
  RangeLod present = usual;
  const auto wrong_levels_from = [&](float x) {
    const auto view = view_from(at(x));
    tracker.update(view);
    std::size_t wrong = 0;
    for (const auto& item : tracker.levels()) {
      if (item.level != present.select(view, *tracker.instance(item.handle))) ++wrong;
    }
    return wrong;
  };
  SECTION("a replaced policy") {
    present = *RangeLod::from_switches({30, 120});
    tracker.replace_policy(policy, present);
    CHECK(wrong_levels_from(0) == 0);
  }
  SECTION("jumps") {
    for (const float x : {300.0f, -300.0f, 300.0f, -300.0f}) CHECK(wrong_levels_from(x) == 0);
  }
  CHECK(tracker.counters().decided == tracker.size());
  for (int frame = 1; frame < 8; ++frame) CHECK(wrong_levels_from(static_cast<float>(frame) / 8) == 0);
  CHECK(tracker.counters().decided < 500);
}

TEST_CASE_METHOD(Stage, "zooming under a surface policy, and a minimap beside a reference lens, still skip") {
  tracker.replace_policy(policy,
                         *RangeLod::from_switches({50, 100, 200}, {.to_surface = true, .reference_fov = degrees(70)}));
  scatter(20'000, 500);
  for (const auto& item : tracker.levels()) tracker.set_radius(item.handle, 1);
  std::size_t decided = 0;
  for (float frame = 0; frame < 100; ++frame) {
    const View<glm::vec3> zoomed{at(frame / 2), view_from().lens, 1 + frame / 250};
    tracker.update(std::array{zoomed, orthographic(at(-300), 100)});
    if (frame > 1) decided += tracker.counters().decided;
  }
  CHECK(decided / 100 < 500);
}

TEST_CASE_METHOD(Stage, "removed policies make room for new ones, except while an object follows them") {
  const Handle handle = add(1, 75);
  for (std::size_t i = 0; i < 2 * decltype(tracker)::max_policies; ++i) {
    tracker.remove_policy(policy);
    policy = tracker.add_policy(*RangeLod::from_switches({1000}));
  }
  CHECK(policy.index < 4);
  CHECK(update() == "1:new>1");
  CHECK(tracker.contains(handle));
}

}  // namespace tracker_test
