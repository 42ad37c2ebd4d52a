#include "flyover/simulation.hpp"

#include <algorithm>
#include <chrono>
#include <functional>
#include <numeric>

#include <lodkit/batch.hpp>
#include <lodkit/range.hpp>

namespace flyover {

std::size_t Outcome::count(lodkit::Level level) const {
  return static_cast<std::size_t>(std::count(levels.begin(), levels.end(), level));
}

Outcome simulate(std::span<const Entity> entities, std::span<const glm::vec3> eyes) {
  // One table serves every entity: it is in units of the entity's reach, which goes in as its detail.
  const auto meshes = *lodkit::RangeLod::from_switches({0.25f, 0.5f, 0.75f}, {.hide = 1});
  const auto instance_of = [](const Entity& entity) { return lodkit::Instance{entity.position, 0, entity.reach()}; };

  Outcome outcome{.levels = std::vector(entities.size(), lodkit::no_level), .frames = eyes.size()};
  std::vector<lodkit::Level> before;
  std::chrono::duration<double> spent{};
  std::size_t changes = 0;
  for (const glm::vec3& eye : eyes) {
    const auto view = lodkit::perspective(eye, lodkit::degrees(60));
    const auto start = std::chrono::steady_clock::now();
    lodkit::select_all(meshes, view, entities, outcome.levels, instance_of);
    spent += std::chrono::steady_clock::now() - start;

    changes = std::inner_product(before.begin(), before.end(), outcome.levels.begin(), changes, std::plus(),
                                 std::not_equal_to());
    before = outcome.levels;
  }
  outcome.seconds_a_frame = spent.count() / static_cast<double>(eyes.size());
  outcome.changes_a_frame = static_cast<double>(changes) / std::max(1.0, static_cast<double>(eyes.size() - 1));
  return outcome;
}

}  // namespace flyover
