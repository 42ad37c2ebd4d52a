#include "support/letters.hpp"

#include <map>
#include <set>

#include <lodkit/range.hpp>
#include <lodkit/world_residency.hpp>

using namespace lodkit;
using namespace testing;

namespace {

/// A Residency, and an engine that obeys it and checks its promises on every update.
struct Engine {
  using Asset = std::pair<std::uint32_t, Level>;
  static constexpr std::uint64_t sizes[]{1000, 300, 100, 10};

  ResidencyOptions options;
  Residency<std::size_t> residency = *Residency<std::size_t>::make(options);
  std::vector<ResidencyHandle> handles{};
  std::vector<ModelId> models{};
  std::vector<Level> shown{};
  std::map<Asset, AssetRequest> loading{};
  std::set<Asset> resident{};
  std::size_t traffic = 0;

  ModelId new_model() { return *residency.add_model(sizes); }

  ResidencyHandle add(ModelId model, Level level, float urgency = 1) {
    handles.push_back(residency.add(handles.size(), model));
    models.push_back(model);
    shown.push_back(no_level);
    residency.want(handles.back(), level, urgency);
    return handles.back();
  }

  /// Returns the levels that it was asked to load.
  std::string update() {
    const auto delta = residency.update();
    for (const auto& change : delta.changes) {
      // Something is shown from the moment that anything can be.
      if (std::exchange(shown[change.entity], change.to) != change.from ||
          (is_drawn(change.from) && change.to == no_level))
        FAIL("a hole");
    }
    std::size_t faults = 0;
    for (const auto& request : delta.cancels) faults += 1 - loading.erase({request.model.index, request.level});
    for (const auto& request : delta.evictions) faults += 1 - resident.erase({request.model.index, request.level});
    std::string levels;
    for (const auto& request : delta.loads) {
      const Asset asset{request.model.index, request.level};
      if (resident.contains(asset) || !loading.emplace(asset, request).second) ++faults;
      levels += std::to_string(request.level);
    }
    traffic += delta.loads.size() + delta.evictions.size() + delta.cancels.size();

    std::uint64_t memory = 0;
    for (const auto& [asset, request] : loading) memory += sizes[asset.second];
    for (const Asset& asset : resident) memory += sizes[asset.second];
    for (std::size_t i = 0; i < shown.size(); ++i)
      faults += is_drawn(shown[i]) && !resident.contains({models[i].index, shown[i]}) ? 1U : 0U;
    REQUIRE(faults == 0);
    REQUIRE(memory == residency.memory_used());
    REQUIRE(memory <= options.memory_limit);
    REQUIRE(loading.size() == residency.in_flight());
    REQUIRE(loading.size() <= options.max_in_flight);
    return levels;
  }

  void finish(AssetRequest request, bool succeeded = true) {
    REQUIRE(residency.complete(request, succeeded) == Arrival::accepted);
    loading.erase({request.model.index, request.level});
    if (succeeded) resident.insert({request.model.index, request.level});
  }

  void settle() {
    for (int frame = 0; !update().empty() || !loading.empty(); ++frame) {
      REQUIRE(frame < 1000);
      while (!loading.empty()) finish(loading.begin()->second);
    }
  }
};

}  // namespace

TEST_CASE("only the wanted level is requested, once for all who share it, and the nearest shows meanwhile") {
  Engine engine{};
  const ModelId oak = engine.new_model();
  const ResidencyHandle first = engine.add(oak, 3);
  engine.add(oak, 3);
  CHECK(engine.update() == "3");
  engine.settle();
  engine.residency.want(first, 0);
  CHECK(engine.update() == "0");
  CHECK(engine.shown == std::vector<Level>{3, 3});
  CHECK(engine.residency.wanted(first) == 0);
  engine.settle();
  engine.residency.want(first, 1);
  CHECK(engine.update() == "1");
  CHECK(engine.shown[0] == 0);
  engine.residency.want(first, hidden);
  CHECK(engine.update().empty());
  CHECK(engine.shown[0] == hidden);
  CHECK(engine.loading.empty());
}

TEST_CASE("holes load first, then by urgency, then the unseen, then prefetches") {
  Engine engine{{.max_in_flight = 1}};
  const ResidencyHandle refined = engine.add(engine.new_model(), 3);
  engine.settle();
  engine.residency.want(refined, 0, 100);
  engine.residency.prefetch(engine.add(engine.new_model(), hidden), 3);
  engine.add(engine.new_model(), 0, 0);
  engine.add(engine.new_model(), 2, 1);
  engine.add(engine.new_model(), 1, 2);
  std::string order;
  for (; order.size() < 5; engine.finish(engine.loading.begin()->second)) order += engine.update();
  CHECK(order == "12003");
  CHECK(look_ahead(view_from(at(1)), at(10), 0.5f).eye.x == 6);
}

TEST_CASE("completions may be late, repeated or failed") {
  Engine engine{{.retry_updates = 3}};
  const ResidencyHandle handle = engine.add(engine.new_model(), 1);
  engine.update();
  const AssetRequest cancelled = engine.loading.begin()->second;
  for (const Level level : {hidden, Level{1}}) {
    engine.residency.want(handle, level);
    engine.update();
  }
  const AssetRequest second = engine.loading.begin()->second;
  CHECK(engine.residency.complete(cancelled) == Arrival::unwanted);
  CHECK(engine.residency.complete({}) == Arrival::unwanted);
  engine.finish(second, false);
  CHECK(engine.update() == "2");
  const AssetRequest fallback = engine.loading.begin()->second;
  engine.finish(fallback);
  CHECK(engine.residency.complete(fallback, false) == Arrival::duplicate);
  CHECK((engine.update() + engine.update()).empty());
  CHECK(engine.shown[0] == 2);
  CHECK(engine.update() == "1");
}

TEST_CASE("what has gone unused longest is evicted first") {
  Engine engine{{.memory_limit = 35}};
  for (int i = 0; i < 3; ++i) engine.add(engine.new_model(), 3);
  engine.settle();
  for (const std::size_t i : {1U, 0U}) {
    engine.residency.want(engine.handles[i], unloaded);
    engine.update();
  }
  engine.add(engine.new_model(), 3);
  engine.settle();
  CHECK(engine.resident == std::set<Engine::Asset>{{0, 3}, {2, 3}, {3, 3}});
}

TEST_CASE("below what a still camera wants, it settles on coarser levels, and the urgent win") {
  Engine engine{{.memory_limit = 1500}};
  for (const float urgency : {3.0f, 2.0f, 1.0f}) engine.add(engine.new_model(), 0, urgency);
  engine.settle();
  CHECK(engine.shown == std::vector<Level>{0, 1, 2});
  engine.add(engine.new_model(), 0, 100);
  engine.settle();
  CHECK(engine.shown[3] == 0);
  CHECK(engine.shown[0] == 1);
  const std::size_t traffic = engine.traffic;
  for (int frame = 0; frame < 100; ++frame) engine.update();
  CHECK(engine.traffic == traffic);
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

TEST_CASE("a slow, failing loader breaks no promise, and all settles once things are still", "[model]") {
  for (const std::uint64_t seed : seeds(30)) {
    INFO("seed " << seed);
    Random random(seed);
    Engine engine{{random.one_of<std::uint64_t>({250, 1500, 6000, 100'000}), 1 + random.below(6), 1}};
    std::vector<ModelId> models;
    while (models.size() < 20) models.push_back(engine.new_model());
    while (engine.handles.size() < 40) engine.add(models[random.below(20)], hidden);
    std::vector<AssetRequest> old;
    for (int frame = 0; frame < shortened(400); ++frame) {
      while (random.chance(0.6)) {
        const ResidencyHandle handle = engine.handles[random.below(40)];
        const Level level = random.one_of<Level>({0, 1, 2, 3, 3, hidden});
        random.chance(0.8) ? engine.residency.want(handle, level, random.one_of({0.0f, 1.0f, 3.0f, 50.0f}))
                           : engine.residency.prefetch(handle, level);
      }
      engine.update();
      for (const auto& [asset, request] : std::map(engine.loading)) {
        if (random.chance(0.3)) old.push_back(request);
        if (random.chance(0.2)) engine.finish(request, random.chance(0.8));
      }
      const AssetRequest late = old.empty() ? AssetRequest() : old[random.below(old.size())];
      const auto current = engine.loading.find({late.model.index, late.level});
      if (current == engine.loading.end() || current->second != late)
        REQUIRE(engine.residency.complete(late) != Arrival::accepted);
    }
    for (int frame = 0; frame < 1100; ++frame) engine.settle();
    const std::size_t traffic = engine.traffic;
    engine.settle();
    REQUIRE(engine.traffic == traffic);
    for (std::size_t i = 0; i < 40; ++i) {
      const Level wanted = engine.residency.wanted(engine.handles[i]);
      REQUIRE((engine.options.memory_limit == 100'000 ? engine.shown[i] == wanted
                                                      : is_drawn(engine.shown[i]) == is_drawn(wanted)));
    }
  }
}

TEST_CASE("it drives a world's readiness, and the world never shows what is not loaded") {
  Random random(1);
  auto world = *World<glm::vec3, char>::make({.initial_mesh = Mesh::missing});
  REQUIRE(world.add_map({}, parent_of_four()));
  auto residency = *Residency<PlacementId>::make({.memory_limit = 5, .retry_updates = 1});
  std::map<char, ModelId> models;
  for (const char letter : {'P', 'a', 'b', 'c', 'd'}) models[letter] = *residency.add_model({1});
  WorldResidency link;
  std::vector<AssetRequest> loading;
  std::set<std::uint32_t> resident;
  std::set<std::string> pictures;
  for (int frame = 0; frame < 600; ++frame) {
    const auto delta = link.update(world, world.update(view_from(at(frame / 100 % 2 == 0 ? 500 : 10))), residency,
                                   [&](char letter) { return models[letter]; });
    for (const AssetRequest& eviction : delta.evictions) resident.erase(eviction.model.index);
    for (const char letter : world.visible()) REQUIRE(resident.contains(models[letter].index));
    if (frame > 50) pictures.insert(sorted(world.visible()));
    loading.insert(loading.end(), delta.loads.begin(), delta.loads.end());
    if (loading.empty() || random.chance(0.7)) continue;
    const bool succeeded = random.chance(0.7);
    if (residency.complete(loading.back(), succeeded) == Arrival::accepted && succeeded)
      resident.insert(loading.back().model.index);
    loading.pop_back();
  }
  CHECK(pictures == std::set<std::string>{"P", "abcd"});
}

TEST_CASE("a world's entity is ready with its smallest level, and stays so while a finer one loads or it is hidden") {
  auto world = *World<glm::vec3, char>::make({.initial_mesh = Mesh::missing});
  REQUIRE(world.add_map({}, parent_of_four()));
  Residency<PlacementId> residency;
  const ModelId model = *residency.add_model({100, 10});
  WorldResidency link;
  const auto shown_after_a_frame = [&] {
    const auto delta = link.update(world, world.update(view_from(at(300))), residency, [&](char) { return model; });
    for (const AssetRequest& load : delta.loads) residency.complete(load);
    return world.is_shown({0, 0}) ? residency.shown(link.handle({0, 0})) : no_level;
  };
  while (shown_after_a_frame() == no_level) REQUIRE(residency.memory_used() == 10);
  residency.want(link.handle({0, 0}), 0);
  CHECK(shown_after_a_frame() == 1);
  CHECK(shown_after_a_frame() == 0);
  residency.want(link.handle({0, 0}), hidden);
  for (int frame = 0; frame < 3; ++frame) CHECK(shown_after_a_frame() == hidden);
  CHECK(link.handle({0, 1}) == ResidencyHandle());
  CHECK(residency.smallest_level({}) == no_level);
}

TEST_CASE("an entity that the world lets go leaves nothing behind, whatever happened to it meanwhile") {
  auto world = *World<glm::vec3, char>::make({.initial_mesh = Mesh::missing});
  REQUIRE(world.add_map({}, parent_of_four()));
  Residency<PlacementId> residency;
  const ModelId model = *residency.add_model({10});
  WorldResidency link;
  const auto stay_at = [&](float distance) {
    for (int frame = 0; frame < 3; ++frame) {
      const auto delta =
          link.update(world, world.update(view_from(at(distance))), residency, [&](char) { return model; });
      for (const AssetRequest& load : delta.loads) residency.complete(load);
    }
  };
  stay_at(300);
  SECTION("called missing again") { world.set_mesh({0, 0}, Mesh::missing); }
  SECTION("removed from the residency") { residency.remove(link.handle({0, 0})); }
  stay_at(300);
  stay_at(5000);
  CHECK(residency.size() == 0);
  CHECK(link.handle({0, 0}) == ResidencyHandle());
  stay_at(300);
  CHECK(world.is_shown({0, 0}));
  CHECK(residency.size() == 1);
}
