#include "flyover/simulation.hpp"

#include <algorithm>
#include <chrono>
#include <stdexcept>

#include <lodkit/batch.hpp>
#include <lodkit/explain.hpp>
#include <lodkit/range.hpp>

#include "flyover/streamer.hpp"

namespace flyover {
namespace {

using View = lodkit::View<glm::vec3>;

// One table serves every entity: it is in units of the entity's own distance, which goes in as its detail.
constexpr float mesh_switches[]{0.25f, 0.5f, 0.75f};
constexpr auto instance_of = [](const Entity& entity) {
  return lodkit::Instance{entity.position, 0, lodkit::own_distance(entity)};
};

double seconds_for(const auto& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

class Engine {
 public:
  Engine(const Scene& scene, const Settings& settings)
      : scene_(scene), handles_(scene.entities.size()), streamer_(scene, settings) {
    for (const Map& map : scene.maps) {
      const auto added = world_.add_map(map.header, scene.entities_of(map));
      if (!added) throw std::runtime_error(map.name + ": " + added.error().message());
    }
    world_.set_priority_cap(settings.cap);
    const auto limited = budget_.set_limit(settings.triangle_limit.value_or(HUGE_VAL));
    if (!limited) throw std::runtime_error("--budget: " + limited.error().message());
  }

  /// Adds the frame's changes and times to `totals`.
  void run_frame(const View& view, Outcome& totals) {
    lodkit::WorldDelta<std::uint32_t> delta;
    std::span<const decltype(budget_)::Change> changes;
    totals.world_seconds += seconds_for([&] { delta = world_.update(view); });
    totals.tracker_seconds += seconds_for([&] {
      for (const std::uint32_t entity : delta.hidden) budget_.remove(handles_[entity]);
      for (const std::uint32_t entity : delta.shown) {
        handles_[entity] = budget_.add(entity, meshes_, instance_of(scene_.entities[entity]));
      }
      changes = budget_.update(view);
    });
    totals.cut_changes += static_cast<double>(delta.hidden.size() + delta.shown.size());
    totals.mesh_changes += static_cast<double>(changes.size());

    for (const std::uint32_t entity : delta.hidden) streamer_.remove(entity);
    for (const auto& change : changes) {
      streamer_.want(change.entity, change.to,
                     lodkit::measure(lodkit::Unit::distance, view, instance_of(scene_.entities[change.entity])));
    }
    streamer_.run_frame();
    totals.triangle_history.push_back(static_cast<float>(streamer_.triangles()));
    totals.megabyte_history.push_back(static_cast<float>(streamer_.residency().memory_used()) / 1e6f);
  }

  void settle() { streamer_.settle(); }

  void count_shown(Outcome& outcome) const {
    outcome.meshes.assign(scene_.entities.size(), lodkit::hidden);
    outcome.shown = world_.visible().size();
    outcome.triangles = streamer_.triangles();
    outcome.excess = budget_.excess();
    for (const std::uint32_t entity : world_.visible()) {
      const lodkit::Level mesh = outcome.meshes[entity] = streamer_.residency().shown(streamer_.handle_of(entity));
      ++outcome.shown_by_level.at(static_cast<std::size_t>(scene_.entities[entity].level));
      if (lodkit::is_drawn(mesh)) ++outcome.shown_by_mesh.at(mesh);
    }
  }

  [[nodiscard]] std::string explain(std::size_t entity) const {
    const lodkit::Explanation placed = lodkit::explain(world_, scene_.id_of(entity));
    if (!lodkit::is_drawn(placed.level)) return placed.sentence();
    const auto mesh =
        lodkit::explain(streamer_.residency(), streamer_.handle_of(entity), lodkit::explain(budget_, handles_[entity]));
    return placed.sentence() + "\nIts mesh: " + mesh.sentence();
  }

 private:
  const Scene& scene_;
  lodkit::World<glm::vec3, std::uint32_t> world_;
  lodkit::Budget<glm::vec3, std::uint32_t> budget_;
  // It never hides: the cut alone decides what is shown, and it shows some entities beyond their own distance.
  lodkit::PolicyId meshes_ = *budget_.add_policy(*lodkit::RangeLod::from_switches(mesh_switches), mesh_triangles);
  std::vector<lodkit::Handle> handles_;
  Streamer streamer_;
};

/// Tests every entity against its own distance, with no hierarchy. Each frame costs the same, so a few suffice.
void sweep(const Scene& scene, const View& view, Outcome& outcome) {
  constexpr int frames = 20;
  const auto ranges = *lodkit::RangeLod::from_switches(mesh_switches, {.hide = 1});
  std::vector<lodkit::Level> levels(scene.entities.size(), lodkit::no_level);
  for (int frame = 0; frame < frames; ++frame) {
    outcome.select_all_seconds +=
        seconds_for([&] { lodkit::select_all(ranges, view, scene.entities, levels, instance_of); }) / frames;
  }
  outcome.in_range = static_cast<std::size_t>(std::count_if(levels.begin(), levels.end(), lodkit::is_drawn));
}

}  // namespace

Outcome simulate(const Scene& scene, std::span<const glm::vec3> eyes, const Settings& settings) {
  if (settings.explained >= scene.entities.size()) throw std::runtime_error("--explain: there is no such entity");
  Engine engine(scene, settings);
  View view = lodkit::perspective(eyes[0], lodkit::degrees(60));
  Outcome first_frame, outcome{.frames = eyes.size()};
  engine.run_frame(view, first_frame);
  for (const glm::vec3& eye : eyes.subspan(1)) {
    view.eye = eye;
    engine.run_frame(view, outcome);
  }
  for (double* total :
       {&outcome.cut_changes, &outcome.mesh_changes, &outcome.world_seconds, &outcome.tracker_seconds}) {
    *total /= std::max(1.0, static_cast<double>(eyes.size() - 1));
  }
  if (eyes.size() == 1) engine.settle();
  engine.count_shown(outcome);
  if (settings.explained) outcome.explanation = engine.explain(*settings.explained);
  sweep(scene, view, outcome);
  return outcome;
}

}  // namespace flyover
