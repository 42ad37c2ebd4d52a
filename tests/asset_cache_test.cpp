// The asset cache by itself, for what a Residency cannot reach.

#include "support/engine.hpp"

#include "support/counting_memory.hpp"
#include "support/policy_model.hpp"

namespace asset_cache_test {

using namespace lodkit;
using namespace testing;

namespace {

using detail::AssetCache;

/// Four levels in any order, with some of them off.
Policy any_order(Random& random) {
  std::vector<Extent> extents;
  while (extents.size() < 4) {
    const float start = random.between(0, 100);
    extents.push_back({start, start + random.one_of({0.0f, 30.0f, 30.0f})});
  }
  return *RangeLod::from_extents(extents);
}

/// A cache whose models keep getting other orders, beside an engine that obeys it.
class ReorderedCache {
 public:
  explicit ReorderedCache(std::uint64_t seed) : random_(seed) {
    while (models_.size() < 6) models_.push_back(new_model());
  }

  void edit() {
    Model& model = models_[random_.below(models_.size())];
    const auto level = static_cast<Level>(random_.below(4));
    switch (random_.below(8)) {
      case 0: return replace_order(model);
      case 1: return toggle_hold(model, level);
      case 2: return random_.chance(0.1) ? replace_model(model) : cache_.shrink_to_fit();
      default: return want(model, level, is_on(model, level) && random_.chance(0.6));
    }
  }

  void update(double failing_share) {
    cache_.update([](detail::AssetIndex /*asset*/) {});
    meshes_.obey(Work{cache_.cancels(), cache_.evictions(), cache_.loads()});
    REQUIRE(refusal(cache_.validate()) == "accepted");
    REQUIRE(meshes_.memory() == cache_.table().used());
    REQUIRE(meshes_.memory() <= cache_.memory_limit());
    for (const Model& model : models_) check(model);
    meshes_.run_loads(cache_, [&](const AssetRequest& /*load*/, int /*age*/) {
      return random_.chance(0.3) ? std::optional(!random_.chance(failing_share)) : std::nullopt;
    });
  }

  /// No wait after a failure has been lost in a move, so all that is wanted comes in the end.
  void check_that_all_loads() {
    constexpr int longest_wait = 300;
    cache_.set_options({.max_in_flight = 3, .retry_updates = 2});
    for (int count = 0; count < longest_wait; ++count) update(/*failing_share=*/0);
    for (const Model& model : models_) {
      for (const Level level : model.wanted) REQUIRE(cache_.stand_in(model.id.index, level) == level);
    }
  }

 private:
  struct Model {
    ModelId id;
    Policy order;
    std::set<Level> wanted{};
    std::set<Level> held{};
  };

  struct Work {
    std::span<const AssetRequest> cancels, evictions, loads;
  };

  static bool is_on(const Model& model, Level level) {
    const auto runs = detail::PolicyAccess::table(model.order).runs();
    const auto is_never_drawn = std::ranges::none_of(runs, [](const auto& run) { return is_drawn(run.level); });
    return is_never_drawn || std::ranges::count(runs, level, &detail::Run::level) > 0;
  }

  Model new_model() {
    const std::vector<std::uint64_t> sizes{400, 100, 30, 10};
    const Policy order = any_order(random_);
    const ModelId id = *cache_.add_model(sizes, &order);
    meshes_.sizes[id] = sizes;
    return {id, order};
  }

  void replace_model(Model& model) {
    for (const Level level : model.held) cache_.release(cache_.find(model.id, level));
    REQUIRE(cache_.remove_model(model.id.index));
    cache_.shrink_to_fit();
    model = new_model();
  }

  void replace_order(Model& model) {
    model.order = any_order(random_);
    cache_.replace_order(model.id.index, model.order);
    for (const Level level : std::exchange(model.wanted, {})) {
      if (is_on(model, level)) want(model, level, true);
    }
  }

  void want(Model& model, Level level, bool is_wanted) {
    model.wanted.erase(level);
    if (is_wanted) model.wanted.insert(level);
    const float urgency = is_wanted ? random_.one_of({0.0f, 1.0f, 30.0f}) : 0;
    cache_.set_demand(cache_.find(model.id, level), {.wanted = is_wanted, .urgency = urgency});
  }

  void toggle_hold(Model& model, Level level) {
    const detail::AssetIndex asset = cache_.find(model.id, level);
    if (model.held.erase(level) > 0) {
      REQUIRE(cache_.release(asset));
    } else if (cache_.hold(asset)) {
      model.held.insert(level);
    }
  }

  void check(const Model& model) const {
    std::size_t faults = 0;
    for (const Level level : model.held) faults += meshes_.resident.contains({model.id, level}) ? 0U : 1U;
    for (const AssetRequest& load : cache_.loads()) faults += load.model == model.id && !is_on(model, load.level);
    for (const Level level : model.wanted) {
      const Level shown = cache_.stand_in(model.id.index, level);
      faults += shown != no_level && (!is_on(model, shown) || !meshes_.resident.contains({model.id, shown}));
    }
    REQUIRE(faults == 0);
  }

  Random random_;
  AssetCache cache_{{.memory_limit = random_.one_of({100U, 700U, 5000U}), .max_in_flight = 3, .retry_updates = 2}, {}};
  MeshStore meshes_;
  std::vector<Model> models_;
};

}  // namespace

TEST_CASE("a model's new order keeps what is resident, loading or held, and uses no level that is off") {
  for (const std::uint64_t seed : seeds(24)) {
    INFO("seed " << seed);
    ReorderedCache cache(seed);
    for (int frame = 0; frame < 300; ++frame) {
      cache.edit();
      cache.update(/*failing_share=*/0.2);
    }
    cache.check_that_all_loads();
  }
}

TEST_CASE("stand-ins follow a model's new order") {
  AssetCache cache({}, {});
  const Policy forwards = *RangeLod::from_extents({{0, 10}, {10, 20}, {20, 30}});
  const ModelId model = *cache.add_model(std::array{100, 10, 1}, &forwards);
  for (const Level level : {Level{0}, Level{2}}) cache.set_demand(cache.find(model, level), {.wanted = true});
  cache.update([](detail::AssetIndex /*asset*/) {});
  for (const AssetRequest& load : cache.loads()) cache.complete(load, true);
  REQUIRE(cache.stand_in(model.index, 1) == 2);
  cache.replace_order(model.index, *RangeLod::from_extents({{20, 30}, {10, 20}, {0, 10}}));
  CHECK(cache.stand_in(model.index, 1) == 0);
}

TEST_CASE("the cache's memory is flat while 2,000,000 models come and go") {
  constexpr std::size_t live_count = 100, warm_up = 200'000, total = 2'000'000, models_an_update = 50;
  CountingMemory memory;
  Random random(1);
  AssetCache cache({.memory_limit = 3000}, memory);
  std::vector<ModelId> models(live_count);
  std::size_t warm_bytes = 0;
  for (std::size_t count = 0; count < total; ++count) {
    ModelId& model = models[random.below(live_count)];
    if (cache.knows(model)) cache.remove_model(model.index).value();
    constexpr std::array sizes{100, 30, 10};
    model = *cache.add_model(std::span(sizes).last(1 + random.below(sizes.size())), nullptr);
    cache.set_demand(cache.find(model, 0), {.wanted = true, .urgency = random.between(1, 100)});
    if (count % models_an_update != 0) continue;
    cache.update([](detail::AssetIndex /*asset*/) {});
    for (const AssetRequest& load : cache.loads()) cache.complete(load, random.chance(0.8));
    if (count == warm_up) warm_bytes = memory.bytes;
  }
  CHECK(memory.bytes <= warm_bytes + warm_bytes / 4);
}

}  // namespace asset_cache_test
