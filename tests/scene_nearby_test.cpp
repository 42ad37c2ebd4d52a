#include "support/scene_model.hpp"

#include <set>

#include "support/camera.hpp"

using namespace lodkit;
using namespace testing;

namespace {

/// No load ever ends and nothing is in view, so what is loading is exactly what is wanted for turning round.
class LoadingScene {
 public:
  explicit LoadingScene(Random& random) : random_(random) {
    for (std::size_t count = random.one_of<std::size_t>({3, 60}); count > 0; --count) {
      const float hide = random.between(20, 300);
      policies_.push_back(random.chance(0.5) ? Policy(*RangeLod::from_switches({10}, {.hide = hide}))
                                             : Policy(*ScreenLod::from_proportions({0.2f}, {.hide = 3 / hide})));
      models_.push_back(*scene_.add_model(policies_.back(), {2, 1}, {2, 1}));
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
    for (const AssetRequest& request : frame.cancels) loading_.erase(request.model);
    for (const AssetRequest& request : frame.loads) loading_.insert(request.model);
    std::set<ModelId> in_range;
    for (const Object& object : objects_) {
      if (scene_.contains(object.handle) && is_drawn(policies_[object.model].select(views, object.instance)))
        in_range.insert(models_[object.model]);
    }
    REQUIRE(loading_ == in_range);
  }

 private:
  struct Object {
    SceneHandle handle;
    std::size_t model;
    Instance<glm::vec3> instance;
  };

  /// The first models are common, and the last are rare.
  void add() {
    const auto model = static_cast<std::size_t>(std::pow(random_.unit(), 6) * static_cast<double>(models_.size()));
    const Instance instance{random_.point<glm::vec3>(900) * glm::vec3(1, 0.05f, 1), random_.between(0.5, 2)};
    objects_.push_back({scene_.add(0, models_[model], instance), model, instance});
  }

  Random& random_;
  Scene<glm::vec3, int> scene_ = *Scene<glm::vec3, int>::make({.max_in_flight = 1000});
  std::vector<Policy> policies_;
  std::vector<ModelId> models_;
  std::vector<Object> objects_;
  std::set<ModelId> loading_;
};

}  // namespace

TEST_CASE("a scene wants exactly the models that have an object in range", "[model]") {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    Random random(seed);
    LoadingScene scene(random);
    RestlessCamera<glm::vec3> camera(random, {});
    for (int frame = 0; frame < shortened(250); ++frame) {
      INFO("seed " << seed << ", frame " << frame);
      camera.step();
      for (int edits = random.one_of({0, 0, 0, 0, 1, 30}); edits > 0; --edits) scene.edit();
      scene.update(camera.views);
    }
  }
}
