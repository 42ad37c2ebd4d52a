// A game loop that uses a world, a budget, residency, a tracker and lights together. It needs only lodkit's headers.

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
  void run_frame(std::span<const lodkit::AssetRequest> started, lodkit::Residency<lodkit::PlacementId>& meshes) {
    for (const lodkit::AssetRequest& request : started) loading_.emplace_back(frame_ + 5, request);
    for (++frame_; !loading_.empty() && loading_.front().first <= frame_; loading_.pop_front()) {
      meshes.complete(loading_.front().second);  // An engine discards the data if this says `unwanted`.
    }
  }

 private:
  std::deque<std::pair<int, lodkit::AssetRequest>> loading_;
  int frame_ = 0;
};

/// The world says which buildings show, the budget which mesh each may have, and residency which it can have now.
class Buildings {
 public:
  explicit Buildings(const Town& town) : town_(town), in_budget_(town.buildings.size()) {
    for (const auto& added :
         {world_.add_map({.id = 1}, town.blocks), world_.add_map({.id = 2, .parent = 1}, town.houses)}) {
      if (!added) std::puts(added.error().message().c_str());
    }
    while (models_.size() < Town::kind_count) models_.push_back(*meshes_.add_model(mesh_bytes));
  }

  void update(const View& view) {
    const auto cut = world_.update(view);
    for (const std::size_t building : cut.hidden) budget_.remove(in_budget_[building]);
    for (const auto& [building, id, serial] : cut.shown.items()) {
      const Building& shown = town_.buildings[building];
      in_budget_[building] = budget_.add(id, by_size_, lodkit::Instance{shown.position, shown.radius});
    }
    for (const auto& change : budget_.update(view)) {
      const float size_on_screen = lodkit::measure(lodkit::Unit::proportion, view, *budget_.instance(change.handle));
      meshes_.want(link_.handle(change.entity), change.to, /*urgency=*/size_on_screen);
    }
    const auto model_of = [&](std::size_t building) { return models_[town_.buildings[building].kind]; };
    // An engine also drops `cancels` and frees `evictions`.
    disk_.run_frame(link_.update(world_, cut, meshes_, model_of).loads, meshes_);
  }

  /// Calls `draw(mesh)` for each building that shows.
  void draw_all(const auto& draw) const {
    for (const lodkit::PlacementId id : world_.visible().ids()) draw(meshes_.shown(link_.handle(id)));
  }

  [[nodiscard]] bool is_within_limits() const {
    return budget_.total() <= triangle_limit && meshes_.memory_used() <= memory_limit;
  }

 private:
  const Town& town_;
  lodkit::World<Vec3, std::size_t> world_ =
      *decltype(world_)::make({.hysteresis = 0.04f, .initial_mesh = lodkit::Mesh::missing});
  lodkit::Budget<Vec3, lodkit::PlacementId> budget_ = *decltype(budget_)::make({.limit = triangle_limit});
  lodkit::Residency<lodkit::PlacementId> meshes_ = *decltype(meshes_)::make({.memory_limit = memory_limit});
  lodkit::WorldResidency link_;
  lodkit::PolicyId by_size_ =
      *budget_.add_policy(*lodkit::ScreenLod::from_proportions({0.2f, 0.05f}, {.hysteresis = 0.04f}), triangles);
  std::vector<lodkit::Handle> in_budget_;
  std::vector<lodkit::ModelId> models_;
  Disk disk_;
};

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
  game::Traffic traffic;
  lodkit::Fader<game::Vec3, std::size_t> lamps;
  const lodkit::PolicyId street_lamp = lamps.add_policy(*lodkit::LightLod::make({.shadow = 60, .hide = 250}));
  std::vector<float> brightness(town.lamps.size());
  for (std::size_t lamp = 0; lamp < town.lamps.size(); ++lamp) lamps.add(lamp, street_lamp, town.lamps[lamp]);

  auto view = lodkit::perspective(game::Vec3{0, 2, 0}, lodkit::degrees(60));
  bool sound = true;
  for (int frame = 1; frame <= 3600; ++frame) {
    view.eye.x += 40 * game::frame_seconds;
    buildings.update(view);
    const int cars = traffic.update(view);
    for (const auto& change : lamps.update(view, game::frame_seconds))
      brightness[change.entity] = change.strength.light;

    int meshes[3]{}, holes = 0;
    buildings.draw_all([&](lodkit::Level mesh) { ++(lodkit::is_drawn(mesh) ? meshes[mesh] : holes); });
    sound = sound && holes == 0 && buildings.is_within_limits();
    if (frame % 600 != 0) continue;
    std::printf("%4.0f m: %d fine, %d middling and %d coarse buildings, %d cars, %td lamps\n", view.eye.x, meshes[0],
                meshes[1], meshes[2], cars,
                std::count_if(brightness.begin(), brightness.end(), [](float light) { return light > 0; }));
  }
  std::puts(sound ? "No frame had a hole or passed a limit." : "Some frame had a hole or passed a limit.");
  return sound ? 0 : 1;
}
