#include "support/testing.hpp"

#include <map>
#include <set>

#include <lodkit/scene.hpp>

#include "support/camera.hpp"

namespace scene_nearby_test {

using namespace lodkit;
using namespace testing;

namespace {

// A scene looks at what is out of view a little at a time. These are in updates.
constexpr int longest_to_load = 60;
constexpr int longest_to_cancel = 120;

using Asset = std::pair<ModelId, Level>;

constexpr Level smallest = 1;

/// No load ever ends and nothing is in view, so what is loading is exactly what is wanted for turning round: the level
/// of each object in range, and its model's smallest.
class LoadingScene {
 public:
  explicit LoadingScene(Random& random) : random_(random) {
    for (std::size_t count = random.one_of<std::size_t>({3, 60}); count > 0; --count) {
      const float hide = random.between(20, 300);
      const Policy policy = random.chance(0.5) ? Policy(*RangeLod::from_switches({10}, {.hide = hide}))
                                               : Policy(*ScreenLod::from_proportions({0.2f}, {.hide = 3 / hide}));
      models_.push_back({*scene_.add_model(policy, {2, 1}, {2, 1}), policy});
    }
    for (std::size_t count = random.one_of<std::size_t>({20, 3000}); count > 0; --count) add();
  }

  void edit() {
    Object& object = objects_[random_.below(objects_.size())];
    const std::size_t kind = random_.below(4);
    if (kind == 0) scene_.remove(object.handle);
    if (kind == 1) add();
    if (kind < 2) return;
    object.instance.center += random_.point<glm::vec3>(kind == 2 ? 3 : 300);
    scene_.move(object.handle, object.instance.center);
  }

  void update(const std::vector<View<glm::vec3>>& views) {
    const auto& frame = scene_.update(views, std::span<const Frustum>());
    for (const AssetRequest& request : frame.cancels) loading_.erase({request.model, request.level});
    for (const AssetRequest& request : frame.loads) loading_.emplace(request.model, request.level);
    REQUIRE(refusal(scene_.validate()) == "accepted");
    ++update_;
    for (Object& object : objects_) {
      const Model& model = models_[object.model];
      const Level level = scene_.contains(object.handle) ? model.policy.select(views, object.instance) : hidden;
      object.updates_in_range = is_drawn(level) ? object.updates_in_range + 1 : 0;
      object.updates_at_level = level == object.level ? object.updates_at_level + 1 : 1;
      object.level = level;
      if (!is_drawn(level)) continue;
      want({model.id, smallest}, object.updates_in_range);
      want({model.id, level}, object.updates_at_level);
    }
    for (const Asset& asset : loading_) {
      if (!last_wanted_.contains(asset) || update_ - last_wanted_[asset] >= longest_to_cancel)
        FAIL("level " << +asset.second << " of model " << asset.first.index << " is not wanted, and is loading");
    }
  }

  [[nodiscard]] const std::set<Asset>& loading() const { return loading_; }

  [[nodiscard]] std::set<Asset> wanted() const {
    std::set<Asset> assets;
    for (const auto& [asset, update] : last_wanted_) {
      if (update == update_) assets.insert(asset);
    }
    return assets;
  }

 private:
  struct Model {
    ModelId id;
    Policy policy;
  };

  struct Object {
    SceneHandle handle;
    std::size_t model;
    Instance<glm::vec3> instance;
    int updates_in_range = 0;
    Level level = hidden;
    int updates_at_level = 0;
  };

  void want(const Asset& asset, int updates_so_far) {
    last_wanted_[asset] = update_;
    if (updates_so_far >= longest_to_load && !loading_.contains(asset))
      FAIL("level " << +asset.second << " of model " << asset.first.index << " is wanted, and is not loading");
  }

  /// The first models are common, and the last are rare.
  void add() {
    const auto model = static_cast<std::size_t>(std::pow(random_.unit(), 6) * static_cast<double>(models_.size()));
    const Instance instance{random_.point<glm::vec3>(900) * glm::vec3(1, 0.05f, 1), random_.between(0.5, 2)};
    objects_.push_back({scene_.add(0, models_[model].id, instance), model, instance});
  }

  Random& random_;
  Scene<glm::vec3, int> scene_ = *Scene<glm::vec3, int>::make({.max_in_flight = 1000});
  std::vector<Model> models_;
  std::vector<Object> objects_;
  std::set<Asset> loading_;
  std::map<Asset, int> last_wanted_;  ///< On which update.
  int update_ = 0;
};

}  // namespace

TEST_CASE("a scene soon wants the levels of the objects in range, and no others", "[model]") {
  for (const std::uint64_t seed : seeds(12)) {
    INFO("seed " << seed);
    Random random(seed);
    LoadingScene scene(random);
    RestlessCamera<glm::vec3> camera(random, {});
    for (int frame = 0; frame < shortened(250); ++frame) {
      INFO("frame " << frame);
      camera.step();
      for (int edits = random.one_of({0, 0, 0, 0, 1, 30}); edits > 0; --edits) scene.edit();
      scene.update(camera.views);
    }
    for (int frame = 0; frame < longest_to_cancel; ++frame) scene.update(camera.views);
    REQUIRE(scene.loading() == scene.wanted());
  }
}

}  // namespace scene_nearby_test
