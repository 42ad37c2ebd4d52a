#pragma once

#include <cmath>
#include <numbers>
#include <vector>

#include <lodkit/scene.hpp>
#include <lodkit/screen.hpp>

#include "support/random.hpp"

namespace testing {

struct SceneSetup {
  const char* name;
  lodkit::SceneOptions options{};
  bool is_streamed = false;
};

/// Both limits bind.
inline constexpr SceneSetup scene_setups[]{
    {"plain"},
    {"budget", {.cost_limit = 150'000}},
    {"streaming", {}, true},
    {"memory", {.memory_limit = 30'000}, true},
    {"fades", {.fade_seconds = 0.25f}},
    {"everything", {.cost_limit = 150'000, .memory_limit = 30'000, .fade_seconds = 0.25f}, true},
};

/// A busy town round the eye, and a number of still ones that are out of range, each with as many objects and models.
/// What happens in range does not depend on that number.
class SurroundedScene {
 public:
  SurroundedScene(const SceneSetup& setup, std::size_t distant_towns) : scene_(*Scene::make(setup.options)) {
    // The towns' models and objects are added in turn, so that their indices say nothing of where they are.
    std::vector<std::vector<lodkit::ModelId>> models(1 + distant_towns);
    for (std::size_t count = 0; count < models_a_town; ++count) {
      for (std::vector<lodkit::ModelId>& town : models) town.push_back(add_model(count, setup.is_streamed));
    }
    Random distant_random(2);
    for (std::size_t count = 0; count < objects_a_town; ++count) {
      handles_.push_back(add(models[0][count % models_a_town], {}, random_));
      for (std::size_t town = 1; town <= distant_towns; ++town)
        add(models[town][count % models_a_town], middle_of(town), distant_random);
    }
  }

  /// Some objects come, go and move, and the camera walks and turns. Returns the number of draws.
  std::size_t play_frame() {
    constexpr std::size_t mover_count = 50;
    constexpr double turn = 0.02, walk_radius = 50, quarter_turn = std::numbers::pi / 2;
    for (std::size_t mover = 0; mover < mover_count; ++mover)
      scene_.move(handles_[mover], scene_.instance(handles_[mover])->center + on_ground(random_, 0.5));
    lodkit::SceneHandle& replaced = handles_[random_.below(handles_.size())];
    const lodkit::ModelId model = scene_.model_of(replaced);
    scene_.remove(replaced);
    replaced = add(model, {}, random_);

    yaw_ += turn;
    const Vec eye = toward(yaw_, walk_radius);
    const lodkit::Frustum passes[]{wedge(eye, yaw_), wedge(eye, yaw_ + quarter_turn)};
    const auto& frame = scene_.update(lodkit::perspective(eye, lodkit::degrees(60)), passes, 0.016f);
    for (const lodkit::AssetRequest& load : frame.loads) scene_.complete(load);
    std::size_t draws = 0;
    for (std::size_t pass = 0; pass < std::size(passes); ++pass) {
      for (const auto& batch : frame.batches(pass)) draws += batch.entities.size();
      draws += frame.fading(pass).size();
    }
    return draws;
  }

 private:
  using Vec = lodkit::Point<float>;
  using Scene = lodkit::Scene<Vec, int>;

  static constexpr std::size_t objects_a_town = 5000;
  static constexpr std::size_t models_a_town = 100;
  static constexpr double town_reach = 300;

  static Vec toward(double yaw, double distance) {
    return {static_cast<float>(distance * std::cos(yaw)), 0, static_cast<float>(distance * std::sin(yaw))};
  }

  static Vec on_ground(Random& random, double reach) {
    return {random.between(-reach, reach), 0, random.between(-reach, reach)};
  }

  /// On a spiral that fills the plane evenly.
  static Vec middle_of(std::size_t town) {
    constexpr double golden_angle = 2.4, nearest = 4 * town_reach;
    const auto number = static_cast<double>(town);
    return toward(golden_angle * number, nearest + 2 * town_reach * std::sqrt(number));
  }

  /// A quarter of the plane. It has no far side, so only their range keeps the distant towns out of it.
  static lodkit::Frustum wedge(Vec eye, double yaw) {
    const auto side = [&](double angle) {
      const Vec normal = toward(angle, 1);
      return lodkit::Plane{normal.x, 0, normal.z, -(normal.x * eye.x + normal.z * eye.z)};
    };
    const lodkit::Plane planes[]{side(yaw - std::numbers::pi / 4), side(yaw + std::numbers::pi / 4)};
    return *lodkit::Frustum::from_planes(planes);
  }

  /// Each of a town's models has its own switches, and is hidden from about 290 away.
  lodkit::ModelId add_model(std::size_t number, bool is_streamed) {
    const float first = 0.02f + 0.0001f * static_cast<float>(number);
    const auto policy = *lodkit::ScreenLod::from_proportions({first, first / 2}, {.hide = 0.006f});
    const std::vector<double> amounts{1000, 200, 20};
    return *(is_streamed ? scene_.add_model(policy, amounts, amounts) : scene_.add_model(policy, amounts));
  }

  lodkit::SceneHandle add(lodkit::ModelId model, Vec middle, Random& random) {
    return scene_.add(0, model, lodkit::Instance{middle + on_ground(random, town_reach), 1});
  }

  Random random_{1};
  Scene scene_;
  std::vector<lodkit::SceneHandle> handles_;  ///< Of the town round the eye.
  double yaw_ = 0;
};

}  // namespace testing
