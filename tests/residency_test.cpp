#include "support/engine.hpp"

#include <lodkit/effects.hpp>
#include <lodkit/range.hpp>

#include "support/counting_memory.hpp"

namespace residency_test {

using namespace lodkit;
using namespace testing;

namespace {

const std::vector<std::uint64_t> two_levels{1000, 10};

std::size_t count_of(const std::vector<Level>& levels, Level level) {
  return static_cast<std::size_t>(std::count(levels.begin(), levels.end(), level));
}

}  // namespace

TEST_CASE("only the wanted level is requested, once for all who share it, and the nearest shows meanwhile") {
  Engine engine;
  const ModelId oak = engine.new_model();
  const ResidencyHandle first = engine.add(oak, 3);
  engine.add(oak, 3);
  CHECK(engine.update() == "3");
  engine.finish_loading();
  engine.residency.want(first, 0);
  CHECK(engine.update() == "0");
  CHECK(engine.shown == std::vector<Level>{3, 3});
  CHECK(engine.residency.wanted(first) == 0);
  CHECK(engine.residency.level(first) == 3);
  engine.finish_loading();
  engine.residency.want(first, 1);
  CHECK(engine.update() == "1");
  CHECK(engine.shown[0] == 0);
  engine.residency.want(first, hidden);
  CHECK(engine.update().empty());
  CHECK(engine.shown[0] == hidden);
  CHECK(engine.loading.empty());
}

TEST_CASE("holes load first, then by urgency, then the unseen, then prefetches") {
  Engine engine({.max_in_flight = 1});
  const ResidencyHandle refined = engine.add(engine.new_model(), 3);
  engine.finish_loading();
  engine.residency.want(refined, 0, 100);
  engine.residency.prefetch(engine.add(engine.new_model(), hidden), 3);
  engine.add(engine.new_model(), 0, 0);
  engine.add(engine.new_model(), 2, 1);
  engine.add(engine.new_model(), 1, 2);
  std::string order;
  for (; order.size() < 5; engine.finish(engine.first_load())) order += engine.update();
  CHECK(order == "12003");
  CHECK(look_ahead(view_from(at(1)), at(10), 0.5f).eye.x == 6);
}

TEST_CASE("completions may be late, repeated or failed") {
  Engine engine({.retry_updates = 3});
  const ResidencyHandle handle = engine.add(engine.new_model(), 1);
  engine.update();
  const AssetRequest cancelled = engine.first_load();
  for (const Level level : {hidden, Level{1}}) {
    engine.residency.want(handle, level);
    engine.update();
  }
  const AssetRequest second = engine.first_load();
  CHECK(engine.residency.complete(cancelled) == Arrival::unwanted);
  CHECK(engine.residency.complete({}) == Arrival::unwanted);
  engine.finish(second, false);
  CHECK(engine.update() == "2");
  const AssetRequest fallback = engine.first_load();
  engine.finish(fallback);
  CHECK(engine.residency.complete(fallback, false) == Arrival::duplicate);
  CHECK((engine.update() + engine.update()).empty());
  CHECK(engine.shown[0] == 2);
  CHECK(engine.update() == "1");
}

TEST_CASE("what has gone unused longest is evicted first") {
  Engine engine({.memory_limit = 35});
  for (int i = 0; i < 3; ++i) engine.add(engine.new_model(), 3);
  engine.finish_loading();
  for (const std::size_t i : {1U, 0U}) {
    engine.residency.want(engine.handles[i], unloaded);
    engine.update();
  }
  engine.add(engine.new_model(), 3);
  engine.finish_loading();
  CHECK(engine.resident == std::set<Engine::Asset>{{{0, 1}, 3}, {{2, 1}, 3}, {{3, 1}, 3}});
}

TEST_CASE("below what a still camera wants, it settles on coarser levels, and the urgent win") {
  Engine engine({.memory_limit = 1500});
  for (const float urgency : {3.0f, 2.0f, 1.0f}) engine.add(engine.new_model(), 0, urgency);
  engine.finish_loading();
  CHECK(engine.shown == std::vector<Level>{0, 1, 2});
  engine.add(engine.new_model(), 0, 100);
  engine.finish_loading();
  CHECK(engine.shown[3] == 0);
  CHECK(engine.shown[0] == 1);
  const std::size_t traffic = engine.traffic();
  for (int frame = 0; frame < 100; ++frame) engine.update();
  CHECK(engine.traffic() == traffic);
}

TEST_CASE("nearness follows a policy's order, and bad models are refused") {
  Residency<int> residency;
  const auto order = *RangeLod::from_extents({{200, 300}, {0, 100}, {100, 200}});
  const ModelId model = *residency.add_model({1, 9, 5}, &order);
  const ResidencyHandle a = residency.add(0, model), b = residency.add(1, model);
  residency.want(a, 0);
  residency.want(b, 2);
  for (const AssetRequest& load : residency.update().loads) residency.complete(load);
  residency.want(a, 1);
  residency.update();
  CHECK(residency.shown(a) == 2);
  CHECK(trips([&] { CHECK_FALSE(residency.want(a, 3)); }));
  CHECK(refusal(residency.add_model({})) == "sizes is empty");
  CHECK(refusal(residency.add_model(std::array{-1})) == "sizes[0] is negative");
  CHECK(refusal(Residency<int>::make({.max_in_flight = 0})) == "max_in_flight must be above 0");
}

TEST_CASE("a change of urgency alone decides who gets the room") {
  Engine engine({.memory_limit = 1100});
  const ResidencyHandle a = engine.add(engine.new_model(two_levels), 0, 9),
                        b = engine.add(engine.new_model(two_levels), 0, 1);
  engine.finish_loading();
  CHECK(engine.shown == std::vector<Level>{0, 1});
  engine.residency.want(b, 0, 16);
  engine.finish_loading();
  CHECK(engine.shown == std::vector<Level>{0, 1});
  engine.residency.want(a, 0, 0);
  engine.residency.want(b, 0, 1000);
  engine.finish_loading();
  CHECK(engine.shown == std::vector<Level>{1, 0});
}

TEST_CASE("an odd urgency that comes and goes leaves the others' as they were") {
  Engine engine({.memory_limit = 1100});
  const ModelId shared = engine.new_model(two_levels);
  const ResidencyHandle odd = engine.add(shared, 0, 1);
  engine.add(shared, 0, 8);
  engine.add(engine.new_model(two_levels), 0, 3);
  engine.residency.want(odd, 0, GENERATE(inf, huge, not_a_number, -1.0f, 1e-44f));
  engine.update();
  engine.residency.want(odd, 0, 1e-3f);
  engine.finish_loading();
  CHECK(engine.shown == std::vector<Level>{0, 0, 1});
}

TEST_CASE("a model that cannot be loaded delays no other") {
  Engine engine({.memory_limit = 1100, .retry_updates = GENERATE(0U, 30U)});
  const std::vector<std::uint64_t> choices[]{{5000}, two_levels, {1000}};
  const ModelId blocked = engine.new_model(choices[GENERATE(0U, 1U, 2U)]);
  engine.add(blocked, 0, 1000);
  while (engine.handles.size() <= 100) engine.add(engine.new_model(two_levels), 1);
  const auto fail_it = [&](const AssetRequest& request, int /*age*/) { return request.model != blocked; };
  engine.run(20, fail_it);
  for (int frame = 0; frame < 300; ++frame) {
    engine.run(1, fail_it);
    REQUIRE(count_of(engine.shown, 1) == 100);
  }
}

TEST_CASE("stepping down to half the memory uses every load slot") {
  Engine engine({.memory_limit = 1'100'000, .max_in_flight = 64});
  while (engine.handles.size() < 1000) engine.add(engine.new_model({1000, 100}), 0);
  engine.finish_loading();
  engine.set_limit(550'000);
  engine.run(60, taking(5));
  CHECK(engine.residency.memory_used() <= 550'000);
  CHECK(count_of(engine.shown, 0) == 450);
  CHECK(count_of(engine.shown, 1) == 550);
}

TEST_CASE("a lowered limit is reached although the smallest level keeps failing") {
  Engine engine({.memory_limit = 2000, .max_in_flight = GENERATE(1U, 8U)});
  engine.add(engine.new_model({1000, 400, 100, 50}), 0);
  engine.finish_loading();
  engine.set_limit(300);
  engine.run(60, [](const AssetRequest& request, int /*age*/) { return std::optional(request.level != 3); });
  CHECK(engine.shown[0] == 2);
  CHECK(engine.residency.memory_used() <= 300);
}

TEST_CASE("what is in view stays until its smaller level has come, however long that fails") {
  const auto sizes = GENERATE(std::vector<std::uint64_t>{100, 10}, std::vector<std::uint64_t>{100, 30, 10});
  Engine engine({.memory_limit = GENERATE(120U, 130U), .max_in_flight = GENERATE(1U, 8U), .retry_updates = 1});
  const ModelId shown = engine.new_model(sizes);
  engine.add(shown, 0);
  engine.finish_loading();
  engine.add(engine.new_model(sizes), 0, 50);
  const bool all_fail = GENERATE(false, true);
  for (int frame = 0; frame < 200; ++frame) {
    engine.run(1,
               [&](const AssetRequest& load, int /*age*/) { return std::optional(!all_fail && load.model != shown); });
    REQUIRE(engine.shown[0] == 0);
  }
  engine.run(600, taking(3));
  CHECK(engine.shown == std::vector{engine.residency.smallest_level(shown), Level{0}});
}

TEST_CASE("a model that cannot step down keeps no other from doing so, and gives way once it is unseen") {
  Engine engine({.memory_limit = 240});
  const ModelId broken = engine.new_model({100, 10});
  const auto broken_fails = [&](const AssetRequest& load, int /*age*/) { return std::optional(load.model != broken); };
  const ResidencyHandle stranded = engine.add(broken, 0, 1);
  engine.add(engine.new_model({100, 10}), 0, 1);
  engine.finish_loading();
  engine.add(engine.new_model({100, 10}), 0, 50);
  engine.add(engine.new_model({100, 10}), 0, 500);
  engine.run(20, broken_fails);
  CHECK(engine.shown == std::vector<Level>{0, 1, 1, 0});
  engine.residency.want(stranded, 0, 0);
  engine.run(20, broken_fails);
  CHECK(engine.shown == std::vector<Level>{no_level, 1, 0, 0});
}

TEST_CASE("once memory has come to rest within a lowered limit, it stays there") {
  Engine engine({.memory_limit = 2125});
  const ModelId large = engine.new_model({1318, 532});
  const ResidencyHandle object = engine.add(large, 0, 10);
  engine.add(engine.new_model({626, 175, 33}), 2);
  engine.finish_loading();
  REQUIRE(engine.residency.hold(large, 0));
  engine.set_limit(1391);
  engine.run(600, taking(1));
  engine.may_pass_limit = false;
  engine.residency.want(object, 1, 10);
  REQUIRE(engine.residency.release(large, 0));
  engine.run(50, taking(1));
  CHECK(engine.shown == std::vector<Level>{1, 2});
}

TEST_CASE("a slow neighbour of a failing level is left to load") {
  const std::uint64_t limit = GENERATE(1010U, 100'000U);
  const bool has_middle_level = GENERATE(false, true);
  Engine engine({.memory_limit = limit, .retry_updates = GENERATE(0U, 30U)});
  engine.add(has_middle_level ? engine.new_model({1000, 300, 10}) : engine.new_model(two_levels), 0);
  engine.run(132, [](const AssetRequest& request, int age) {
    return request.level == 0 || age == 130 ? std::optional(request.level != 0) : std::nullopt;
  });
  CHECK(engine.shown[0] == 1);
  CHECK(engine.cancel_count == 0);
}

TEST_CASE("failed loads can be retried at once") {
  Engine engine;
  engine.add(engine.new_model(two_levels), 0);
  engine.run(3000, [](const AssetRequest& /*request*/, int /*age*/) { return false; });
  engine.residency.retry_failed();
  engine.run(2, taking(1));
  CHECK(engine.shown[0] == 0);
}

TEST_CASE("a model can be removed once it is neither used nor held") {
  Engine engine;
  const ModelId model = engine.new_model(two_levels);
  const ResidencyHandle handle = engine.add(model, 1);
  CHECK_FALSE(engine.residency.hold(model, 1));
  engine.finish_loading();
  CHECK(engine.residency.hold(model, 1));
  engine.residency.want(handle, 0);
  engine.update();
  const AssetRequest late = engine.first_load();
  CHECK(refusal(engine.residency.remove_model(model)) == "model is in use: remove its objects first");
  engine.residency.remove(handle);
  CHECK(refusal(engine.residency.remove_model(model)) == "model has a level that is held: release it first");
  CHECK(engine.residency.release(model, 1));
  CHECK_FALSE(engine.residency.release(model, 1));
  CHECK(engine.residency.remove_model(model));
  CHECK(engine.residency.remove_model(model).error().code == ErrorCode::stale);
  engine.new_model(two_levels);
  CHECK(engine.residency.complete(late) == Arrival::unwanted);
  engine.update();
  CHECK(engine.memory() == 0);
}

TEST_CASE("models come and go in flat memory") {
  CountingMemory memory;
  Random random(1);
  Residency<int> residency(&memory);
  const auto churn = [&] {
    for (int turn = 0; turn < 2000; ++turn) {
      const ModelId model = *residency.add_model(std::vector<int>(1 + random.below(5), 10));
      const ResidencyHandle handle = residency.add(1, model);
      residency.want(handle, 0);
      for (const AssetRequest& load : residency.update().loads) residency.complete(load, random.chance(0.5));
      residency.remove(handle);
      REQUIRE(residency.remove_model(model));
    }
    return memory.bytes;
  };
  const std::size_t before = churn();
  CHECK(churn() == before);
}

TEST_CASE("a mesh that is held outlasts its cross-fade, short of memory") {
  Engine engine({.memory_limit = 1100});
  const ModelId fading = engine.new_model(two_levels);
  const ResidencyHandle handle = engine.add(fading, 0, 9);
  engine.add(engine.new_model(two_levels), 0);
  engine.finish_loading();
  CrossFade blend(engine.shown[0]);
  engine.residency.hold(fading, 0);
  engine.residency.want(handle, 1);
  for (blend.advance(engine.shown[0], 2, 0.016f); blend.weight(0) > 0; blend.advance(engine.shown[0], 2, 0.016f)) {
    engine.run(1, taking(1));
    REQUIRE(engine.resident.contains({fading, 0}));
  }
  engine.residency.release(fading, 0);
  engine.finish_loading();
  CHECK(engine.shown == std::vector<Level>{1, 0});
}

TEST_CASE("what is held for good leaves the rest of the room to the most urgent") {
  Engine engine({.memory_limit = 2100});
  const ModelId kept = engine.new_model(two_levels);
  const ResidencyHandle handle = engine.add(kept, 0);
  engine.add(engine.new_model(two_levels), 0, 1);
  engine.finish_loading();
  engine.residency.hold(kept, 0);
  engine.residency.want(handle, hidden);
  engine.add(engine.new_model(two_levels), 0, 50);
  engine.run(5, taking(1));
  CHECK(engine.shown == std::vector<Level>{hidden, 0, 1});
  engine.run(250, taking(1));
  CHECK(engine.shown == std::vector<Level>{hidden, 1, 0});
}

TEST_CASE("a level that its policy turns off is never a stand-in") {
  Residency<int> residency;
  const auto order = *RangeLod::from_switches({50, off, 200});
  CHECK(residency.smallest_level(*residency.add_model({900, 300, 0, 10}, &order)) == 3);
}

TEST_CASE("a level that is off shows only for those that ask for it") {
  Engine engine;
  const auto order = *RangeLod::from_switches({50, off, 200});
  const ModelId model = *engine.residency.add_model({900, 300, 50, 10}, &order);
  engine.sizes[model] = {900, 300, 50, 10};
  engine.add(model, 2);
  engine.finish_loading();
  engine.add(model, 1);
  engine.update();
  CHECK(engine.shown == std::vector<Level>{2, no_level});
}

TEST_CASE("an object takes at most 48 bytes") {
  CountingMemory memory;
  Residency<int> residency(&memory);
  const ModelId model = *residency.add_model({1000, 10});
  for (int i = 0; i < 200'000; ++i) residency.want(residency.add(i, model), i % 2);
  for (int frame = 0; frame < 3; ++frame) {
    for (const AssetRequest& load : residency.update().loads) residency.complete(load);
  }
  CHECK(memory.bytes <= 48 * residency.size());
}

}  // namespace residency_test
