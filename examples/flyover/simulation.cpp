#include "flyover/simulation.hpp"

#include <algorithm>
#include <chrono>
#include <stdexcept>

#include <lodkit/batch.hpp>
#include <lodkit/range.hpp>
#include <lodkit/tracker.hpp>

namespace flyover {
namespace {

double later_frames(std::span<const glm::vec3> eyes) { return std::max(1.0, static_cast<double>(eyes.size() - 1)); }

/// Calls `frame(view)` for each eye, and returns the mean seconds of all but the first.
double fly(std::span<const glm::vec3> eyes, const auto& frame) {
  auto view = lodkit::perspective(eyes[0], lodkit::degrees(60));
  frame(view);
  const auto start = std::chrono::steady_clock::now();
  for (const glm::vec3& eye : eyes.subspan(1)) {
    view.eye = eye;
    frame(view);
  }
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / later_frames(eyes);
}

}  // namespace

std::size_t Outcome::count(lodkit::Level level) const {
  return static_cast<std::size_t>(std::count(levels.begin(), levels.end(), level));
}

Outcome simulate(std::span<const Entity> entities, std::span<const glm::vec3> eyes) {
  // One table serves every entity: it is in units of the entity's reach, which goes in as its detail.
  const auto meshes = *lodkit::RangeLod::from_switches({0.25f, 0.5f, 0.75f}, {.hide = 1});
  const auto instance_of = [](const Entity& entity) { return lodkit::Instance{entity.position, 0, entity.reach()}; };

  lodkit::Tracker<glm::vec3, std::uint32_t> tracker;
  const lodkit::PolicyId policy = tracker.add_policy(meshes);
  for (std::uint32_t i = 0; i < entities.size(); ++i) tracker.add(i, policy, instance_of(entities[i]));

  Outcome outcome{.levels = std::vector(entities.size(), lodkit::no_level), .frames = eyes.size()};
  outcome.tracker_seconds = fly(eyes, [&](const auto& view) {
    for (const auto& change : tracker.update(view)) {
      outcome.levels[change.entity] = change.to;
      if (change.from != lodkit::no_level) ++outcome.changes;
    }
  });
  outcome.changes /= later_frames(eyes);

  std::vector<lodkit::Level> swept(entities.size(), lodkit::no_level);
  outcome.select_all_seconds =
      fly(eyes, [&](const auto& view) { lodkit::select_all(meshes, view, entities, swept, instance_of); });
  if (swept != outcome.levels) throw std::logic_error("the tracker and select_all disagree");
  return outcome;
}

}  // namespace flyover
