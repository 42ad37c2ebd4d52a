#include <limits>

#include <lodkit/range.hpp>

#include "scene/sides.hpp"

// Scene on what it is not tuned to. Unless a row says otherwise, a camera flies over a million props in the open
// square.

namespace bench {
namespace {

/// For rows whose frames are long.
constexpr int few_frames = 20;

void fly_over(const Row& row, const Field& field, const SceneSetup& setup = {}, Tolerance tolerance = {}) {
  SceneSide ours(field, setup);
  CullerSide theirs(field);
  compare_films(row, ours, theirs, film(open_side, fly, 1), tolerance);
}

void hysteresis() {
  constexpr float band = 0.1f;
  // Objects in a band may keep another level, or stay drawn or hidden. A band's share of the area is twice its width.
  fly_over({"Scene, hysteresis, which the baseline lacks", culler_name}, million_props(open_side),
           {.policy_of = [](const Ends& ends) { return policy_by_screen(ends, band); }},
           {.share = 2.5 * band, .compares_levels = false});
}

/// Every radius is 1, so that the baseline's radii are distances.
void range_policies() {
  Field field = million_props(open_side);
  for (Placed& object : field.objects) object.radius = 1;
  const auto policy_by_range = [](const Ends& ends) -> lodkit::Policy {
    return *lodkit::RangeLod::from_switches(std::span(ends).first(ends.size() - 1), {.hide = ends.back()});
  };
  fly_over({"Scene, range policies", culler_name}, field, {.policy_of = policy_by_range});
}

void one_model() { fly_over({"Scene, one model", culler_name}, million_props(open_side, 1)); }

void many_models() {
  Field field = million_props(open_side, scaled(100'000));
  for (std::size_t id = 0; id < field.objects.size(); ++id)
    field.objects[id].model = static_cast<std::uint32_t>(id % field.models.size());
  fly_over({"Scene, 100,000 models", culler_name}, field);
}

/// The camera, and 63 spot lights round it that point every way.
void many_passes() {
  constexpr double light_reach = 200, light_spacing = 30, radians_apart = 2.4;
  std::vector<Shot> shots = film(open_side, fly, 1);
  for (Shot& shot : shots) {
    for (int light = 1; light < 64; ++light) {
      const int row = light / 8 - 4, column = light % 8 - 4;
      const Vec3 at{shot.eye.x + static_cast<float>(light_spacing * row), 10,
                    shot.eye.z + static_cast<float>(light_spacing * column)};
      shot.add(Shot(at, radians_apart * light, 1, light_reach).planes[0]);
    }
  }
  const Field field = million_props(open_side);
  SceneSide ours(field);
  CullerSide theirs(field);
  compare_films({"Scene, 64 passes", culler_name}, ours, theirs, shots);
}

/// Each object walks in a circle of its own. The baseline takes them all as movers.
void all_moving() {
  constexpr float circle_radius = 20, radians_a_frame = 0.01f;
  const Field field = million_props(open_side);
  const std::vector<Shot> shots = film(open_side, fly, 1);
  std::vector<Placed> now = field.objects;
  const auto walk = [&](int frame) {
    for (std::size_t id = 0; id < now.size(); ++id) {
      const float turn = static_cast<float>(id % 1000) + radians_a_frame * static_cast<float>(frame);
      now[id].at.x = field.objects[id].at.x + circle_radius * std::cos(turn);
      now[id].at.z = field.objects[id].at.z + circle_radius * std::sin(turn);
    }
  };
  SceneSide ours(field);
  CullerSide theirs({field.models, {}}, now.size());
  const auto run_ours = [&](int frame) {
    ours.scene.move(ours.handles, now, &Placed::at);
    ours.draw(shot_on(shots, frame));
  };
  const auto run_theirs = [&](int frame) {
    theirs.culler.set_movers(now, 0);
    theirs.draw(shot_on(shots, frame));
  };
  compare_frames({"Scene, everything moving", culler_name}, few_frames,
                 {run_ours, [&] { return ours.upload.drawn(); }, walk},
                 {run_theirs, [&] { return theirs.upload.drawn(); }, walk});
}

void one_spot() {
  const std::vector<Shot> shots = film(open_side, look, 1);
  Field pile = million_props(open_side);
  const Vec3 in_view{shots[0].eye.x + 200, 2, shots[0].eye.z};
  for (Placed& object : pile.objects) object.at = in_view;
  SceneSide ours(pile);
  CullerSide theirs(pile);
  compare_frames({"Scene, a million in one spot, in view", culler_name}, few_frames, filming(ours, shots),
                 filming(theirs, shots));

  Field both = million_props(open_side);
  for (const Placed& object : pile.objects) both.objects.push_back({{}, object.radius, object.model});
  fly_over({"Scene, a million more in one spot, out of range", culler_name}, both);
}

/// One object in a thousand is not finite or is far from all others. None is ever drawn.
void strays() {
  constexpr float infinity = std::numeric_limits<float>::infinity(), nan = std::numeric_limits<float>::quiet_NaN();
  constexpr Vec3 offsets[]{{nan, 0, 0},  {0, infinity, 0}, {0, 0, -infinity},
                           {1e7f, 0, 0}, {0, -1e6f, 0},    {-1e30f, 0, 1e30f}};
  constexpr std::size_t objects_a_stray = 1000;
  const Field field = million_props(open_side);
  SceneSide ours({field.models, {}}, {.capacity = field.objects.size() + field.objects.size() / objects_a_stray + 1});
  auto stray_id = static_cast<std::uint32_t>(field.objects.size());
  for (std::uint32_t id = 0; id < field.objects.size(); ++id) {
    const auto& [at, radius, model] = field.objects[id];
    ours.add(id, field.objects[id]);
    if (id % objects_a_stray != 0) continue;
    const Vec3 offset = offsets[stray_id % std::size(offsets)];
    ours.add(stray_id++, {{at.x + offset.x, at.y + offset.y, at.z + offset.z}, radius, model});
  }
  CullerSide theirs(field);
  compare_films({"Scene, non-finite and far objects, not in the baseline", culler_name}, ours, theirs,
                film(open_side, fly, 1));
}

const bool registered =
    workload("scene/untuned/hysteresis", hysteresis) && workload("scene/untuned/range", range_policies) &&
    workload("scene/untuned/one_model", one_model) && workload("scene/untuned/many_models", many_models) &&
    workload("scene/untuned/passes", many_passes) && workload("scene/untuned/moving", all_moving) &&
    workload("scene/untuned/one_spot", one_spot) && workload("scene/untuned/strays", strays);

}  // namespace
}  // namespace bench
