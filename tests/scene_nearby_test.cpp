#include "support/testing.hpp"

#include <set>

#include <lodkit/scene.hpp>

#include "support/camera.hpp"

using namespace lodkit;
using namespace testing;

namespace {

// A scene looks at what is out of view a little at a time. These are in updates.
constexpr int longest_to_load = 60;
constexpr int longest_to_cancel = 120;

/// No load ever ends and nothing is in view, so what is loading is exactly what is wanted for turning round.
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
    for (const AssetRequest& request : frame.cancels) loading_.erase(request.model);
    for (const AssetRequest& request : frame.loads) loading_.insert(request.model);
    REQUIRE(refusal(scene_.validate()) == "accepted");
    for (Model& model : models_) ++model.updates_out_of_range;
    for (Object& object : objects_) {
      Model& model = models_[object.model];
      const bool is_in_range = scene_.contains(object.handle) && is_drawn(model.policy.select(views, object.instance));
      object.updates_in_range = is_in_range ? object.updates_in_range + 1 : 0;
      if (is_in_range) model.updates_out_of_range = 0;
      if (object.updates_in_range >= longest_to_load && !loading_.contains(model.id))
        FAIL("model " << model.id.index << " is in range, and is not loading");
    }
    for (const Model& model : models_) {
      if (model.updates_out_of_range >= longest_to_cancel && loading_.contains(model.id))
        FAIL("model " << model.id.index << " is out of range, and is still loading");
    }
  }

  [[nodiscard]] const std::set<ModelId>& loading() const { return loading_; }

  [[nodiscard]] std::set<ModelId> in_range() const {
    std::set<ModelId> ids;
    for (const Model& model : models_) {
      if (model.updates_out_of_range == 0) ids.insert(model.id);
    }
    return ids;
  }

 private:
  struct Model {
    ModelId id;
    Policy policy;
    int updates_out_of_range = longest_to_cancel;  ///< Since it last had an object in range.
  };

  struct Object {
    SceneHandle handle;
    std::size_t model;
    Instance<glm::vec3> instance;
    int updates_in_range = 0;
  };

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
  std::set<ModelId> loading_;
};

}  // namespace

TEST_CASE("a scene soon wants the models that have an object in range, and no others", "[model]") {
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
    REQUIRE(scene.loading() == scene.in_range());
  }
}
