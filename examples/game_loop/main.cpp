// A game loop that uses a world, a scene, a tracker and lights together. It needs only lodkit's headers.

#include <algorithm>
#include <cstdio>
#include <deque>

#include <lodkit/lodkit.hpp>

#include "town.hpp"

namespace game {
namespace {

using View = lodkit::View<Vec3>;

constexpr float frame_seconds = 1.0f / 60;
constexpr double triangles[]{8000, 2000, 200};  ///< Of each mesh level.
constexpr std::uint64_t mesh_bytes[]{400'000, 100'000, 10'000};
constexpr double triangle_limit = 60'000;
constexpr std::uint64_t memory_limit = 4'000'000;

/// Stands in for the engine's loader. A load takes five frames.
class Disk {
 public:
  void run_frame(std::span<const lodkit::AssetRequest> started, auto& scene) {
    for (const lodkit::AssetRequest& request : started) loading_.emplace_back(frame_ + 5, request);
    for (++frame_; !loading_.empty() && loading_.front().first <= frame_; loading_.pop_front()) {
      scene.complete(loading_.front().second);  // An engine discards the data if this says `unwanted`.
    }
  }

 private:
  std::deque<std::pair<int, lodkit::AssetRequest>> loading_;
  int frame_ = 0;
};

/// The world says which buildings show, and the scene which mesh to draw each with.
class Buildings {
 public:
  lodkit::Scene<Vec3, std::size_t> scene =
      *decltype(scene)::make({.cost_limit = triangle_limit, .memory_limit = memory_limit, .fade_seconds = 0.25f});

  explicit Buildings(const Town& town) : town_(town) {
    world_.add_map({.id = 1}, town.blocks).value();
    world_.add_map({.id = 2, .parent = 1}, town.houses).value();
    const auto by_size = *lodkit::ScreenLod::from_proportions({0.2f, 0.05f}, {.hysteresis = 0.04f});
    while (models_.size() < Town::kind_count) models_.push_back(*scene.add_model(by_size, triangles, mesh_bytes));
  }

  const lodkit::SceneFrame<std::size_t>& update(const View& view, const lodkit::Frustum& camera) {
    return feed_.update(world_, scene, view, camera, frame_seconds, [&](std::size_t index) {
      const Building& building = town_.buildings[index];
      return lodkit::SceneItem<Vec3>{models_[building.kind], {building.position, building.radius}};
    });
  }

 private:
  const Town& town_;
  lodkit::World<Vec3, std::size_t> world_ =
      *decltype(world_)::make({.hysteresis = 0.04f, .initial_mesh = lodkit::Mesh::missing});
  lodkit::SceneFeed<Vec3, std::size_t> feed_;
  std::vector<lodkit::ModelId> models_;
};

/// A right angle that opens along x. An engine has Frustum::from_matrix.
lodkit::Frustum looking_ahead(Vec3 eye) {
  return *lodkit::Frustum::from_planes({{1, 0, 1, -eye.x - eye.z}, {1, 0, -1, eye.z - eye.x}});
}

/// Cars move on every frame, and their meshes are always loaded, so a tracker is enough.
class Traffic {
 public:
  Traffic() {
    const lodkit::PolicyId policy = tracker_.add_policy(*lodkit::RangeLod::from_switches({40, 120}, {.hide = 400}));
    for (int car = 0; car < 200; ++car) {
      positions_.push_back({20 * static_cast<float>(car), 0, 2});
      handles_.push_back(tracker_.add(car, policy, positions_.back()));
    }
  }

  /// Returns how many cars are drawn.
  int update(const View& view) {
    for (Vec3& position : positions_) position.x -= 10 * frame_seconds;
    tracker_.move(handles_, positions_);
    for (const auto& change : tracker_.update(view))
      drawn_ += lodkit::is_drawn(change.to) - lodkit::is_drawn(change.from);
    return drawn_;
  }

 private:
  lodkit::Tracker<Vec3, int> tracker_;
  std::vector<Vec3> positions_;
  std::vector<lodkit::Handle> handles_;
  int drawn_ = 0;
};

}  // namespace
}  // namespace game

int main() {
  const game::Town town;
  game::Buildings buildings(town);
  game::Disk disk;
  game::Traffic traffic;
  lodkit::Fader<game::Vec3, std::size_t> lamps;
  const lodkit::PolicyId street_lamp = lamps.add_policy(*lodkit::LightLod::make({.shadow = 60, .hide = 250}));
  std::vector<float> brightness(town.lamps.size());
  for (std::size_t lamp = 0; lamp < town.lamps.size(); ++lamp) lamps.add(lamp, street_lamp, town.lamps[lamp]);

  auto view = lodkit::perspective(game::Vec3{0, 2, 0}, lodkit::degrees(60));
  bool sound = true;
  bool has_loaded = false;
  for (int frame = 1; frame <= 3600; ++frame) {
    view.eye.x += 40 * game::frame_seconds;
    const auto& drawn = buildings.update(view, game::looking_ahead(view.eye));
    disk.run_frame(drawn.loads, buildings.scene);  // An engine also drops `cancels` and frees `evictions`.
    const int cars = traffic.update(view);
    for (const auto& change : lamps.update(view, game::frame_seconds))
      brightness[change.entity] = change.strength.light;

    std::size_t meshes[3]{};
    for (const auto& batch : drawn.batches(0)) meshes[batch.level] += batch.entities.size();
    has_loaded = has_loaded || drawn.is_loaded;  // Until then, a game shows its loading screen.
    const bool has_hole = has_loaded && drawn.missing > 0;
    sound = sound && !has_hole && drawn.excess == 0 && buildings.scene.memory_used() <= game::memory_limit;
    if (frame % 600 != 0) continue;
    std::printf("%4.0f m: %zu fine, %zu middling, %zu coarse and %zu fading buildings, %d cars, %td lamps\n",
                view.eye.x, meshes[0], meshes[1], meshes[2], drawn.fading(0).size(), cars,
                std::count_if(brightness.begin(), brightness.end(), [](float light) { return light > 0; }));
  }
  sound = sound && has_loaded;
  std::puts(sound ? "No frame had a hole or passed a limit." : "Some frame had a hole or passed a limit.");
  return sound ? 0 : 1;
}
