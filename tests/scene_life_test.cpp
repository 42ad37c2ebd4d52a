// Seeded lives of a Scene, against its rules worked out from scratch.

#include "support/scene_model.hpp"

#include "support/camera.hpp"
#include "support/threads.hpp"

namespace scene_life_test {

using namespace lodkit;
using namespace testing;

namespace {

/// What one life turns on.
struct Features {
  bool has_cost_limit = false;
  bool is_streamed = false;
  bool has_memory_limit = false;
  bool has_fades = false;
  bool has_hysteresis = false;
  bool has_many_passes = false;
  bool has_pass_options = false;
  double limit_changes = 0.15;  ///< The chance on each frame. A change ends a budget's wait.
  std::size_t population = 0;   ///< 0 leaves it to the seed.
  int frames = 80;
};

enum class Cover { untested, nothing, wall, patchy, everything };

/// What a pass keeps for some frames. It is that pass's occlusion test too.
struct PassOptions {
  Random* random = nullptr;
  std::optional<int> coarser{};
  Cover cover = Cover::untested;
  double wall = 0;  ///< It hides what has a greater x.

  bool operator()(Point<double> low, Point<double> /*high*/) const {
    if (cover == Cover::patchy) return random->chance(0.2);
    return cover == Cover::wall ? low.x > wall : cover == Cover::everything;
  }
};

template <class V>
class SceneLife {
 public:
  using Coverage = typename CheckedScene<V>::Coverage;

  SceneLife(std::uint64_t seed, const Features& features, V middle)
      : random_(seed), features_(features), checked_(random_options()), camera_(random_, middle) {
    if (features_.population == 0) features_.population = random_.one_of<std::size_t>({10, 60, 300, 1200});
    if (random_.chance(0.3)) shared_policy_ = any_policy();
    while (models_.size() < lasting_models) add_model();
    populate();
  }

  Coverage live() {
    for (int frame = 0; frame < shortened(features_.frames); ++frame) {
      INFO("frame " << frame);
      edit_objects();
      edit_scene();
      move_camera();
      if (features_.has_cost_limit && (frame == 1 || random_.chance(features_.limit_changes))) change_cost_limit();
      update(random_.one_of({0.016f, 0.016f, 0.016f, 0.016f, 0.016f, 0.016f, 0.05f, inf}));
      checked_.meshes.run_loads(checked_.scene, [&](const AssetRequest& /*request*/, int /*age*/) {
        return random_.chance(0.3) ? std::optional(!random_.chance(0.05)) : std::nullopt;
      });
    }
    if (features_.is_streamed && !features_.has_memory_limit) check_that_all_loads();
    return checked_.coverage;
  }

 private:
  using Object = typename CheckedScene<V>::Object;

  /// Neighbours that come and go together, with a model of their own.
  struct Sector {
    SceneModel* model;
    std::vector<std::size_t> entities;
  };

  static constexpr std::size_t lasting_models = 5;
  static constexpr double world_reach = 400;

  SceneOptions random_options() {
    return {.memory_limit = features_.has_memory_limit ? 300 + random_.below(5000) : no_memory_limit,
            .fade_seconds = features_.has_fades ? 0.1f : 0,
            .max_in_flight = random_.one_of<std::size_t>({2, 8, 64}),
            .retry_updates = random_.one_of({1U, 30U})};
  }

  // Models.

  PolicyModel any_policy() {
    PolicyModel table = random_policy(random_);
    if (!features_.has_hysteresis) table.options.hysteresis = 0;
    return table;
  }

  void add_model() {
    const PolicyModel table = shared_policy_ ? *shared_policy_ : any_policy();
    const Policy policy = table.policy();
    const bool is_in_order = random_.chance(0.8);
    const double price = random_.one_of({0, 1, 1, 8, 40});
    std::vector<double> costs;
    std::vector<std::uint64_t> sizes;
    for (Level level = 0; level < policy.level_count(); ++level) {
      const std::size_t halvings = is_in_order ? policy.coarseness(level) : random_.below(6);
      sizes.push_back(10 + (std::uint64_t{1000} >> halvings));
      costs.push_back(price * static_cast<double>(sizes.back()));
    }
    if (!features_.is_streamed || random_.chance(0.2)) sizes.clear();
    models_.push_back(&checked_.add_model({table, costs}, sizes));
  }

  SceneModel& any_model() { return *models_[random_.below(models_.size())]; }

  void replace_policy() {
    SceneModel& model = any_model();
    PolicyModel table = any_policy();
    while (table.policy().level_count() != model.policy().level_count()) table = any_policy();
    checked_.replace_policy(model, table);
  }

  void try_to_remove(SceneModel* model) {
    if (models_.size() > lasting_models && checked_.remove_model(*model)) std::erase(models_, model);
  }

  // Objects.

  V offset(double reach) { return random_.point<V>(reach) * V(1, 0.1, 1); }

  Instance<V> any_instance() {
    Instance<V> instance{camera_.middle + offset(world_reach), random_.between(0.5, 2)};
    if (random_.chance(0.005)) instance.radius = random_.one_of({0.0f, -3.0f, 500.0f, inf, not_a_number});
    if (random_.chance(0.005)) instance.center.x = random_.one_of({1e30f, 1e7f, inf, not_a_number});
    if (random_.chance(0.02)) instance.detail = random_.one_of({0.0f, 0.5f, 3.0f});
    return instance;
  }

  /// Some engines add an object first, and place it afterwards.
  void add_object() {
    const Instance<V> instance = any_instance();
    const bool starts_at_origin = random_.chance(0.3);
    const std::size_t entity =
        checked_.add(any_model(), {starts_at_origin ? V() : instance.center, instance.radius, instance.detail});
    if (!starts_at_origin) return;
    if (random_.chance(0.5)) return checked_.move(checked_.objects[entity], instance.center);
    unplaced_.push_back(entity);
  }

  void populate() {
    while (checked_.scene.size() < features_.population) add_object();
  }

  void add_sector() {
    add_model();
    Sector sector{models_.back(), {}};
    const V middle = camera_.middle + offset(world_reach / 2);
    const double reach = random_.one_of({0.0, 40.0, 40.0});  // At 0, all are in one spot.
    while (sector.entities.size() <= features_.population / 3)
      sector.entities.push_back(checked_.add(*sector.model, {middle + offset(reach), 1}));
    sectors_.push_back(sector);
  }

  void remove_sector() {
    const Sector sector = sectors_.front();
    sectors_.pop_front();
    for (const std::size_t entity : sector.entities) checked_.remove(checked_.objects[entity]);
    if (std::ranges::count(models_, sector.model) > 0) try_to_remove(sector.model);
  }

  PassMask any_mask() { return random_.one_of<PassMask>({all_passes, 1, 6, PassMask{1} << 63, 0}); }

  Level any_forced_level(const Object& object) {
    const auto real = static_cast<Level>(random_.below(object.model->policy().level_count()));
    return random_.one_of({real, real, hidden, unloaded, no_level, no_level, no_level});
  }

  void edit(Object& object) {
    switch (random_.below(11)) {
      case 0: return checked_.move(object, object.instance.center + offset(2));
      case 1: return checked_.move(object, camera_.middle + offset(world_reach));
      case 2: return checked_.set_instance(object, any_instance());
      case 3: return checked_.set_passes(object, any_mask());
      case 4: {
        const bool occluded = random_.chance(0.5);
        return checked_.set_occluded(object, occluded, any_mask());
      }
      case 5: return checked_.set_importance(object, random_.one_of({1.0f, 0.5f, 3.0f, 0.0f, not_a_number}));
      case 6: return checked_.force(object, any_forced_level(object));
      case 7: return checked_.set_model(object, any_model());
      case 8: return checked_.remove(object);
      default: return add_object();
    }
  }

  void edit_objects() {
    constexpr std::size_t objects_a_wanderer = 8;
    std::vector<Object>& objects = checked_.objects;
    for (const std::size_t entity : std::exchange(unplaced_, {})) {
      if (objects[entity].model != nullptr) checked_.move(objects[entity], camera_.middle + offset(world_reach));
    }
    if (random_.chance(0.1)) stride_ = random_.one_of({0.0, 0.0, 1.0, 15.0});
    for (std::size_t entity = 0; stride_ > 0 && entity < objects.size(); entity += objects_a_wanderer) {
      Object& object = objects[entity];
      if (object.model != nullptr) checked_.move(object, object.instance.center + offset(stride_));
    }
    for (auto edits = random_.one_of<std::size_t>({0, 0, 0, 5, features_.population / 5}); edits > 0; --edits) {
      Object& object = objects[random_.below(objects.size())];
      if (object.model != nullptr) edit(object);
    }
  }

  void edit_scene() {
    constexpr std::size_t most_sectors = 3;
    if (random_.chance(0.08)) add_sector();
    if (sectors_.size() > most_sectors || (!sectors_.empty() && random_.chance(0.05))) remove_sector();
    if (random_.chance(0.05)) replace_policy();
    if (random_.chance(0.05)) try_to_remove(&any_model());
    if (random_.chance(0.03)) {
      const V origin = offset(world_reach);
      checked_.shift_origin(origin);
      camera_.shift_origin(origin);
    }
    if (random_.chance(0.01)) checked_.clear();
    if (random_.chance(0.05)) checked_.scene.shrink_to_fit();
    if (checked_.scene.size() == 0 && random_.chance(0.5)) populate();
  }

  // Frames.

  void move_camera() {
    constexpr std::size_t fewest_of_many = 63;
    camera_.step();
    yaw_ += random_.one_of({0.0, 0.0, 0.01, 0.01, 0.05, 2.0});
    if (random_.chance(0.05)) pass_count_ = random_.below(4);
    passes_.clear();
    // With a pass that sees everything no object may forget, so even a budget with hysteresis has one right answer.
    if (sees_all_) passes_.emplace_back();
    while (passes_.size() < pass_count_ + (features_.has_many_passes ? fewest_of_many + pass_count_ : 0))
      passes_.push_back({looking(camera_.middle, yaw_ + 0.7 * static_cast<double>(passes_.size()), world_reach)});
    if (features_.has_pass_options) give_pass_options();
  }

  void give_pass_options() {
    constexpr int most = std::numeric_limits<int>::max(), least = std::numeric_limits<int>::min();
    for (std::size_t pass = 0; pass < passes_.size(); ++pass) {
      if (pass == pass_options_.size()) pass_options_.push_back({&random_});
      PassOptions& own = pass_options_[pass];
      if (!own.coarser || random_.chance(0.05)) {
        own.coarser = random_.one_of({0, 0, 1, 1, 1, 2, 3, -1, most, least});
        own.cover = random_.one_of({Cover::untested, Cover::untested, Cover::untested, Cover::wall, Cover::wall,
                                    Cover::patchy, Cover::nothing, Cover::everything});
      }
      if (random_.chance(0.3)) own.wall = camera_.middle.x + offset(world_reach / 2).x;
      passes_[pass].coarser = *own.coarser;
      if (own.cover != Cover::untested) passes_[pass].occludes = own;
    }
  }

  void change_cost_limit() {
    const auto [least, most] = checked_.cost_range();
    const double share = random_.one_of({-0.1, 0.01, 0.3, 0.3, 0.5, 0.5, 0.9, 2.0});
    const double limit = std::max(0.0, std::round(least + share * (most - least)));
    checked_.set_cost_limit(random_.chance(0.05) ? double{inf} : limit);
  }

  void update(float seconds) {
    RunOptions options{.widest_path = paths_[random_.below(paths_.size())]};
    if (random_.chance(0.5)) options.executor = threads_;
    checked_.update(camera_.views, passes_, seconds, options);
  }

  /// With room for all, every object ends up showing the level that it is granted.
  void check_that_all_loads() {
    constexpr int most_updates = 500;
    checked_.set_cost_limit(inf);
    checked_.scene.retry_failed();
    for (Pass& pass : passes_) pass = {pass.frustum};
    for (int updates = 0; updates == 0 || !checked_.meshes.loading.empty(); ++updates) {
      REQUIRE(updates < most_updates);
      checked_.meshes.run_loads(checked_.scene, taking(1));
      update(inf);
    }
    const auto has_its_level = [](const LevelState& state) { return state.shown == state.granted; };
    REQUIRE(std::ranges::all_of(checked_.objects, [&](const Object& object) {
      return object.states.empty() || std::ranges::any_of(object.states, has_its_level);
    }));
  }

  Random random_;
  Features features_;
  CheckedScene<V> checked_;
  RestlessCamera<V> camera_;
  std::optional<PolicyModel> shared_policy_;
  std::vector<SceneModel*> models_;  ///< Those that exist.
  std::deque<Sector> sectors_;
  std::vector<std::size_t> unplaced_;  ///< Entities that wait at the origin for one update.
  double stride_ = 0;                  ///< Of those that wander.
  double yaw_ = 0;
  std::size_t pass_count_ = 2;
  bool sees_all_ = random_.chance(0.4);
  std::vector<Pass> passes_;
  std::deque<PassOptions> pass_options_;
  std::vector<VectorPath> paths_ = vector_paths();
  Threads threads_;
};

/// Runs a life for each seed, one in four with doubles far from the origin, and checks that each feature had a part.
void live(std::size_t seed_count, const Features& features) {
  std::size_t draws = 0, fades = 0, stand_ins = 0, lowered = 0, refused = 0, occluded = 0;
  const auto count = [&](const auto& coverage) {
    draws += coverage.draws;
    fades += coverage.fades;
    stand_ins += coverage.stand_ins;
    lowered += coverage.lowered;
    refused += coverage.refused;
    occluded += coverage.occluded;
  };
  const auto mix = static_cast<std::uint64_t>(features.has_cost_limit + 2 * features.is_streamed +
                                              4 * features.has_memory_limit + 8 * features.has_fades +
                                              16 * features.has_hysteresis + 32 * features.has_pass_options);
  for (const std::uint64_t seed : seeds(seed_count)) {
    INFO("seed " << seed);
    if (seed % 4 == 1) {
      count(SceneLife(seed << 8 | mix, features, glm::dvec3(1e9, 0, -3e8)).live());
    } else {
      count(SceneLife(seed << 8 | mix, features, glm::vec3()).live());
    }
  }
  if (!fuzz_input.empty()) return;
  CHECK(draws > 0);
  CHECK((fades > 0) == features.has_fades);
  CHECK((occluded > 0) == features.has_pass_options);
  if (features.limit_changes == 0) CHECK(refused > 0);
  if (features.is_streamed && !features.has_cost_limit) CHECK(stand_ins > 0);
  if (features.has_cost_limit && !features.is_streamed && !features.has_hysteresis) CHECK(lowered > 0);
}

/// Each mix of a cost limit, streaming and a memory limit.
void live_under_each_limit(Features features) {
  enum class Meshes { resident, streamed, limited };
  const Meshes meshes = GENERATE(Meshes::resident, Meshes::streamed, Meshes::limited);
  features.has_cost_limit = GENERATE(false, true);
  features.is_streamed = meshes != Meshes::resident;
  features.has_memory_limit = meshes == Meshes::limited;
  CAPTURE(features.has_cost_limit, features.is_streamed, features.has_memory_limit);
  live(4, features);
}

}  // namespace

TEST_CASE("a scene draws what its rules give, with and without an executor", "[model]") { live_under_each_limit({}); }

TEST_CASE("a scene draws what its rules give, with hysteresis", "[model]") {
  live_under_each_limit({.has_hysteresis = true});
}

TEST_CASE("a scene draws what its rules give, with fades", "[model]") { live_under_each_limit({.has_fades = true}); }

TEST_CASE("a scene draws what its rules give, with fades and hysteresis", "[model]") {
  live_under_each_limit({.has_fades = true, .has_hysteresis = true});
}

TEST_CASE("a scene draws what its rules give, with coarser and occluded passes", "[model]") {
  const bool has_fades = GENERATE(false, true);
  const bool has_hysteresis = GENERATE(false, true);
  CAPTURE(has_fades, has_hysteresis);
  live_under_each_limit({.has_fades = has_fades,
                         .has_hysteresis = has_hysteresis,
                         .has_pass_options = true,
                         .population = 200,
                         .frames = 50});
}

TEST_CASE("a scene draws what its rules give, under a limit that stays the same", "[model]") {
  const bool has_options = GENERATE(false, true);
  CAPTURE(has_options);
  live(6, {.has_cost_limit = true,
           .has_fades = has_options,
           .has_pass_options = has_options,
           .limit_changes = 0,
           .population = 60,
           .frames = 200});
}

TEST_CASE("a scene draws what its rules give, in more than 64 passes", "[model]") {
  const bool has_fades = GENERATE(false, true);
  live(2,
       {.has_cost_limit = GENERATE(false, true), .has_fades = has_fades, .has_many_passes = true, .population = 100});
}

TEST_CASE("a scene draws what its rules give, with enough objects for an executor to share") {
  const bool has_options = GENERATE(false, true);
  live(1, {.has_cost_limit = has_options, .has_fades = has_options, .population = 40'000, .frames = 8});
}

}  // namespace scene_life_test
