#include "flyover/simulation.hpp"

#include <algorithm>
#include <chrono>
#include <stdexcept>

#include <lodkit/batch.hpp>

#include "flyover/engine.hpp"
#include "flyover/plain_pass.hpp"

namespace flyover {
namespace {

double seconds_for(const auto& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// `share` is the frame's weight in the mean.
void add_time(FrameTimes& times, double seconds, double share) {
  times.mean += seconds * share;
  times.worst = std::max(times.worst, seconds);
}

FlightRecord fly(Engine& engine, PlainPass& plain, std::span<const glm::vec3> eyes, bool should_agree) {
  FlightRecord record;
  if (should_agree) record.differing_frames = 0;
  const double share = 1 / static_cast<double>(eyes.size() - 1);
  DrawList list;
  DrawList plain_list;
  for (std::size_t frame = 0; frame < eyes.size(); ++frame) {
    const Camera camera = look_ahead(eyes, frame);
    double triangles = 0;
    const double scene_seconds = seconds_for([&] { triangles = engine.run_frame(camera, list).cost; });
    const double plain_seconds = seconds_for([&] { plain.run_frame(camera, plain_list); });

    record.triangle_history.push_back(static_cast<float>(triangles));
    record.megabyte_history.push_back(static_cast<float>(engine.memory_used()) / 1e6f);
    if (record.differing_frames) {
      list.sort_instances();
      plain_list.sort_instances();
      if (list != plain_list) ++*record.differing_frames;
    }
    if (frame == 0) continue;
    add_time(record.scene, scene_seconds, share);
    add_time(record.plain, plain_seconds, share);
    record.mean_instances += static_cast<double>(list.instances.size()) * share;
    record.mean_draws += static_cast<double>(list.draws.size()) * share;
  }
  return record;
}

void count_cut(const MapSet& map_set, const Engine::World& world, Outcome& outcome) {
  outcome.is_shown.assign(map_set.entities.size(), false);
  outcome.shown = world.visible().size();
  for (const std::uint32_t entity : world.visible()) {
    outcome.is_shown[entity] = true;
    ++outcome.shown_by_level.at(static_cast<std::size_t>(map_set.entities[entity].level));
  }
}

void count_meshes(const DrawList& list, Outcome& outcome) {
  for (const DrawList::Draw& draw : list.draws) {
    outcome.shown_by_mesh.at(draw.mesh) += draw.count;
    outcome.triangles += mesh_triangles.at(draw.mesh) * draw.count;
  }
}

/// Tests every entity against its own distance, with no hierarchy.
std::size_t count_in_range(const MapSet& map_set, const lodkit::View<glm::vec3>& view) {
  const auto ranges = *lodkit::RangeLod::from_switches(mesh_switches, {.hide = 1});
  std::vector<lodkit::Level> levels(map_set.entities.size(), lodkit::no_level);
  lodkit::select_all(ranges, view, map_set.entities, levels,
                     [&](const Entity& entity) { return instance_of(map_set, entity); });
  return static_cast<std::size_t>(std::count_if(levels.begin(), levels.end(), lodkit::is_drawn));
}

}  // namespace

Outcome simulate(const MapSet& map_set, std::span<const glm::vec3> eyes, const Settings& settings) {
  Engine engine(map_set, settings);
  Outcome outcome{.frames = eyes.size()};
  if (eyes.size() > 1) {
    PlainPass plain(map_set, engine.models(), settings.cap);
    outcome.flight = fly(engine, plain, eyes, !settings.triangle_limit && !settings.streams());
  }

  const Camera camera = look_all_round(eyes.back());
  const bool waits_for_loads = !outcome.flight || settings.load_delay == 0;
  DrawList list;
  outcome.excess = (waits_for_loads ? engine.settle(camera, list) : engine.run_frame(camera, list)).excess;
  count_cut(map_set, engine.world(), outcome);
  count_meshes(list, outcome);
  outcome.in_range = count_in_range(map_set, camera.view);
  if (settings.explained) outcome.explanation = engine.explain(*settings.explained);
  return outcome;
}

}  // namespace flyover
