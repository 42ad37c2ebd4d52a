#include <lodkit/lodkit.hpp>

#include "scenes.hpp"

// Calls that an engine makes once a frame, or once for each asset.

namespace bench {
namespace {

/// `call(number)` gets a number from 0 to 1 that the compiler cannot know.
void time_call(const std::string& name, const auto& call) {
  time_alone(name, {.laps = 20, .frames_a_lap = 256},
             [&](int frame) { benchmark::DoNotOptimize(call(static_cast<float>(frame % 256) / 256)); });
}

void settings_and_helpers() {
  time_call("RangeLod::from_switches", [](float x) { return lodkit::RangeLod::from_switches({50 + x, 100, 200}); });
  time_call("RangeLod::from_extents", [](float x) { return lodkit::RangeLod::from_extents({{100, 1e8f}, {x, 100}}); });
  time_call("ScreenLod::from_proportions", [](float x) { return lodkit::ScreenLod::from_proportions({x, x / 2}); });
  const lodkit::RangeLod range = lodkit::default_object_ranges();
  time_call("scaled, a policy", [&](float x) { return lodkit::scaled(range, {.global = 1 + x}); });
  time_call("distance_for_pixels", [](float x) { return lodkit::distance_for_pixels(x, 2, 1080, field_of_view); });
  time_call("world_bound", [](float x) {
    return lodkit::world_bound(lodkit::Instance{Vec3{x, 0, 0}, 1}, Vec3{x, 1, 0}, Vec3{-1, x, 0}, Vec3{0, 0, 1},
                               Vec3{});
  });
  std::vector<Vec3> points;
  for (const Prop& prop : scatter(1000, 10)) points.push_back(prop.position);
  time_call("bound_of_points, 1000", [&](float /*x*/) { return lodkit::bound_of_points(points); });
  time_call("LODFI classify and validate", [](float x) {
    return std::pair(lodkit::classify({-1, x}), lodkit::validate({-1, x}, {.blocks_path = true}));
  });
}

void each_frame() {
  const auto object = *lodkit::ObjectLod::make(lodkit::default_object_ranges());
  time_call("ObjectLod::state", [&](float x) { return object.state(static_cast<lodkit::Level>(4 * x)); });
  auto tick = *lodkit::Tick::make();
  time_call("Tick::slice", [&](float x) { return tick.slice(x / 30, 100'000); });
  auto controller = *lodkit::DetailController::make();
  time_call("DetailController::update", [&](float x) { return controller.update(x / 30); });
  lodkit::Tracker<Vec3, int> tracker;
  const lodkit::Handle handle = tracker.add(1, tracker.add_policy(object.policy()), Vec3{20, 0, 0});
  tracker.update(view_at({}));
  time_call("explain, a tracked object", [&](float /*x*/) { return lodkit::explain(tracker, handle); });
}

const bool registered = workload("calls/settings", settings_and_helpers) && workload("calls/frame", each_frame);

}  // namespace
}  // namespace bench
