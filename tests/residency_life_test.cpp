// Seeded lives of a Residency, against its rule worked out from scratch.

#include "support/engine.hpp"

#include <lodkit/batch.hpp>
#include <lodkit/screen.hpp>

#include "support/residency_model.hpp"

namespace residency_life_test {

using namespace lodkit;
using namespace testing;

namespace {

/// An Engine whose wants are also kept for the model.
struct Life : Engine {
  using Engine::Engine;

  std::vector<ModelId> models;
  std::vector<std::vector<std::uint64_t>> model_sizes;
  std::vector<float> urgencies;

  void add_models(Random& random, std::size_t count) {
    while (models.size() < count) {
      std::vector<std::uint64_t> levels(1 + random.below(4));
      auto size = static_cast<std::uint64_t>(random.between(200, 2000));
      for (std::uint64_t& level : levels) level = std::exchange(size, size / (2 + random.below(4)));
      models.push_back(new_model(model_sizes.emplace_back(levels)));
    }
  }

  void want(std::size_t object, Level level, float urgency) {
    urgencies.resize(handles.size());
    urgencies[object] = urgency;
    residency.want(handles[object], level, urgency);
  }

  Level random_level(Random& random, std::size_t object) const {
    const std::size_t count = sizes.at(residency.model_of(handles[object])).size();
    return random.chance(0.15) ? hidden : static_cast<Level>(random.below(count));
  }

  /// Each object shows its level if that has room, else the nearest coarser that has, or something nearer still that is
  /// left over from before.
  void check_against_model() const {
    std::map<AssetName, double> demand;
    for (std::size_t i = 0; i < handles.size(); ++i) {
      const Level wanted = residency.wanted(handles[i]);
      if (is_drawn(wanted)) demand[{residency.model_of(handles[i]).index, wanted}] += urgencies[i];
    }
    const std::set<AssetName> plan = plan_memory(model_sizes, demand, options.memory_limit);
    for (const auto& [asset, urgency] : demand) {
      INFO("model " << asset.first << ", level " << asset.second);
      const auto target = plan.lower_bound(asset);
      const bool has_room = target != plan.end() && target->first == asset.first;
      if (has_room) REQUIRE(resident.contains({models[asset.first], static_cast<Level>(target->second)}));
      REQUIRE(resident.contains({models[asset.first], static_cast<Level>(asset.second)}) == plan.contains(asset));
    }
  }
};

}  // namespace

TEST_CASE("after any history, what is resident is what the rule gives", "[model]") {
  for (const std::uint64_t seed : seeds(60)) {
    INFO("seed " << seed);
    Random random(seed);
    const auto random_limit = [&] { return random.one_of<std::uint64_t>({250, 1500, 3000, 6000, 100'000}); };
    Life life({random_limit(), 1 + random.below(6), random.one_of({0U, 1U, 5U})});
    life.add_models(random, random.one_of<std::size_t>({2, 5, 12}));
    while (life.handles.size() < 24) life.add(life.models[random.below(life.models.size())], hidden);
    std::vector<AssetRequest> old;
    std::vector<MeshStore::Asset> held;
    for (int frame = 0; frame < shortened(250); ++frame) {
      if (frame % 19 == 0) life.residency.shrink_to_fit();
      while (random.chance(0.6)) {
        const std::size_t object = random.below(life.handles.size());
        const Level level = life.random_level(random, object);
        if (random.chance(0.2)) life.residency.prefetch(life.handles[object], level);
        if (random.chance(0.8)) life.want(object, level, random.one_of({0.0f, 1.0f, 3.0f, 50.0f, inf, not_a_number}));
      }
      if (random.chance(0.01)) life.set_limit(random_limit());
      if (!life.resident.empty() && random.chance(0.05)) {
        held.push_back(*life.resident.begin());
        REQUIRE(life.residency.hold(held.back().first, held.back().second));
      }
      life.update();
      for (const MeshStore::Asset& asset : held) REQUIRE(life.resident.contains(asset));
      for (; !held.empty() && (random.chance(0.05) || frame + 1 == shortened(250)); held.pop_back()) {
        REQUIRE(life.residency.release(held.back().first, held.back().second));
      }
      life.run_loads(life.residency, [&](const AssetRequest& request, int /*age*/) {
        if (random.chance(0.3)) old.push_back(request);
        return random.chance(0.2) ? std::optional(random.chance(0.8)) : std::nullopt;
      });
      const AssetRequest late = old.empty() ? AssetRequest() : old[random.below(old.size())];
      const auto current = life.loading.find({late.model, late.level});
      if (current == life.loading.end() || current->second.request != late)
        REQUIRE(life.residency.complete(late) != Arrival::accepted);
    }
    for (const MeshStore::Asset& asset : held) life.residency.release(asset.first, asset.second);

    // Urgencies that differ by more than the margin leave history no say.
    std::vector<int> ranks(life.handles.size());
    std::iota(ranks.begin(), ranks.end(), -12);
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      std::swap(ranks[i], ranks[i + random.below(ranks.size() - i)]);
      life.want(i, life.residency.wanted(life.handles[i]), std::ldexp(1.0f, 2 * ranks[i]));
    }
    life.residency.retry_failed();
    life.run(12, taking(1));
    life.finish_loading();
    life.check_against_model();
    const std::size_t traffic = life.traffic();
    life.run(20, taking(1));
    REQUIRE(life.traffic() == traffic);
  }
}

TEST_CASE("from a fresh start, what is resident is what the rule gives, among any number of objects") {
  for (const std::size_t count : {3U, 300U, 100'000U}) {
    Random random(count);
    Life life({.memory_limit = 1200 + 20 * count, .max_in_flight = count});
    life.add_models(random, 2 + count / 30);
    while (life.handles.size() < count) {
      life.add(life.models[random.below(life.models.size())], hidden);
      const std::size_t object = life.handles.size() - 1;
      life.want(object, life.random_level(random, object), static_cast<float>(1 + random.below(1000)));
    }
    life.finish_loading();
    life.check_against_model();
  }
}

TEST_CASE("a driving camera with far less memory than it wants wastes few loads") {
  Random random(GENERATE(1U, 2U));
  Engine engine({.memory_limit = GENERATE(8000U, 20'000U)});
  const auto policy = *ScreenLod::from_proportions({0.1f, 0.04f, 0.015f}, {.hysteresis = 0.04f, .hide = 0.004f});
  std::vector<ModelId> models;
  while (models.size() < 300) models.push_back(engine.new_model());
  std::vector<Instance<glm::vec3>> props;
  while (props.size() < 3000) {
    props.push_back({{random.between(0, 1500), 0, random.between(-100, 100)}, 1});
    engine.add(models[random.below(models.size())], hidden);
  }
  const int delay = GENERATE(3, 12);
  for (int frame = 0; frame < 500; ++frame) {
    const auto view = view_from(at(300 + static_cast<float>(frame)));
    for (std::size_t i = 0; i < props.size(); ++i) {
      const Level level = policy.select(view, props[i], engine.residency.wanted(engine.handles[i]));
      engine.residency.want(engine.handles[i], level, measure(Unit::proportion, view, props[i]));
    }
    engine.run(1, taking(delay));
  }
  INFO(engine.cancel_count << " of " << engine.load_count);
  CHECK(10 * engine.cancel_count < engine.load_count);
}

}  // namespace residency_life_test
