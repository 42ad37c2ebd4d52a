#pragma once

#include "support/testing.hpp"

#include <map>

#include <lodkit/stream_server.hpp>

#include "support/bubble_model.hpp"

namespace testing {

/// The rules for a StreamServer's jobs, worked out from every cube of every viewer.
class JobModel {
 public:
  using Place = std::pair<lodkit::WorldId, lodkit::Cube>;

  struct Viewer {
    lodkit::WorldId world;
    lodkit::Cube center;
    CubeLevels cubes;
  };

  /// In order of their worlds, which is the order of their first turns.
  std::vector<Viewer> viewers;

  explicit JobModel(const lodkit::ServerOptions& options) : options_(options) {}

  void set_ready(const lodkit::CubeJob& job) {
    State& state = cubes_[{job.world, job.cube}];
    state.ready = std::min(state.ready, job.level);
    state.unneeded = 0;
    if (state.job && job.level > state.job->level) return;
    state = {.ready = state.ready};
  }

  void set_failed(const lodkit::CubeJob& job) {
    const auto found = cubes_.find({job.world, job.cube});
    if (found == cubes_.end() || !found->second.job || job.level > found->second.job->level) return;
    State& state = found->second;
    if (!state.job->is_cancelled) {
      state.due = updates_ + (1 << std::min(state.failures, 10));
      ++state.failures;
    }
    state.job.reset();
    state.unneeded = 0;
  }

  void drop_fine_levels(const lodkit::CubeJob& kept) {
    const auto found = cubes_.find({kept.world, kept.cube});
    if (found != cubes_.end()) found->second.ready = std::max(found->second.ready, kept.level);
  }

  void retry_failed() {
    for (auto& [place, state] : cubes_) {
      state.failures = 0;
      state.due = 0;
    }
  }

  /// No cube may fail five times running, since such retries take turns of their own.
  void check_update(const lodkit::ServerWork& work) {
    ++updates_;
    REQUIRE((sorted(work.release) == take_releases()));
    REQUIRE((sorted(work.cancel) == take_cancels()));
    while (turns_.size() < viewers.size()) turns_.push_back(++last_turn_);
    for (const lodkit::CubeJob& job : work.generate) {
      const std::optional<std::size_t> next = next_viewer();
      REQUIRE(next);
      const Place place{job.world, job.cube};
      REQUIRE(needs_job(viewers[*next], place));
      REQUIRE(distance_of(viewers[*next], job.cube) == nearest_need_of(viewers[*next]));
      REQUIRE(job.level == needed_level(place));
      cubes_[place].job = Job{job.level, *next};
      turns_[*next] = ++last_turn_;
    }
    const auto running = std::ranges::count_if(cubes_, [](const auto& cube) { return cube.second.job.has_value(); });
    REQUIRE(static_cast<std::size_t>(running) <= options_.max_jobs);
    if (static_cast<std::size_t>(running) < options_.max_jobs) REQUIRE_FALSE(next_viewer());
  }

  [[nodiscard]] int failures_of(const lodkit::CubeJob& job) const { return state_of({job.world, job.cube}).failures; }

 private:
  using Listed = std::map<Place, lodkit::Level>;

  struct Job {
    lodkit::Level level = 0;
    std::size_t owner = 0;
    std::uint32_t unneeded = 0;
    bool is_cancelled = false;
  };

  struct State {
    lodkit::Level ready = lodkit::no_level;
    std::optional<Job> job{};
    int failures = 0;
    int due = 0;
    std::uint32_t unneeded = 0;
  };

  static Listed sorted(std::span<const lodkit::CubeJob> jobs) {
    Listed listed;
    for (const lodkit::CubeJob& job : jobs) listed[{job.world, job.cube}] = job.level;
    REQUIRE(listed.size() == jobs.size());
    return listed;
  }

  static int distance_of(const Viewer& viewer, lodkit::Cube cube) {
    const lodkit::Cube offset{cube.x - viewer.center.x, cube.y - viewer.center.y, cube.z - viewer.center.z};
    return offset.x * offset.x + offset.y * offset.y + offset.z * offset.z;
  }

  static lodkit::Level level_for(const Viewer& viewer, const Place& place) {
    const auto found = viewer.cubes.find(place.second);
    return viewer.world == place.first && found != viewer.cubes.end() ? found->second : lodkit::no_level;
  }

  [[nodiscard]] State state_of(const Place& place) const { return cubes_.contains(place) ? cubes_.at(place) : State(); }

  [[nodiscard]] lodkit::Level needed_level(const Place& place) const {
    lodkit::Level finest = lodkit::no_level;
    for (const Viewer& viewer : viewers) finest = std::min(finest, level_for(viewer, place));
    return finest;
  }

  [[nodiscard]] bool needs_job(const Viewer& viewer, const Place& place) const {
    const State state = state_of(place);
    return level_for(viewer, place) < state.ready && !state.job && state.due <= updates_;
  }

  [[nodiscard]] int nearest_need_of(const Viewer& viewer) const {
    int nearest = INT32_MAX;
    for (const auto& [cube, level] : viewer.cubes) {
      if (needs_job(viewer, {viewer.world, cube})) nearest = std::min(nearest, distance_of(viewer, cube));
    }
    return nearest;
  }

  [[nodiscard]] std::optional<std::size_t> next_viewer() const {
    std::map<std::pair<int, int>, std::size_t> ranked;
    for (std::size_t index = 0; index < viewers.size(); ++index) {
      if (nearest_need_of(viewers[index]) == INT32_MAX) continue;
      int out = 0;
      for (const auto& [place, state] : cubes_)
        out += state.job && (state.job->owner == index || level_for(viewers[index], place) < state.ready) ? 1 : 0;
      ranked[{out, turns_[index]}] = index;
    }
    return ranked.empty() ? std::nullopt : std::optional(ranked.begin()->second);
  }

  Listed take_releases() {
    Listed released;
    for (auto cube = cubes_.begin(); cube != cubes_.end();) {
      auto& [place, state] = *cube;
      state.unneeded = needed_level(place) == lodkit::no_level ? state.unneeded + 1 : 0;
      const bool goes = !state.job && state.unneeded > options_.grace_updates;
      if (goes && state.ready != lodkit::no_level) released[place] = state.ready;
      cube = goes ? cubes_.erase(cube) : std::next(cube);
    }
    return released;
  }

  Listed take_cancels() {
    Listed cancelled;
    for (auto& [place, state] : cubes_) {
      if (!state.job || state.job->is_cancelled) continue;
      state.job->unneeded = needed_level(place) < state.ready ? 0 : state.job->unneeded + 1;
      state.job->is_cancelled = state.job->unneeded > options_.grace_updates;
      if (state.job->is_cancelled) cancelled[place] = state.job->level;
    }
    return cancelled;
  }

  lodkit::ServerOptions options_;
  std::map<Place, State> cubes_;
  std::vector<int> turns_;
  int last_turn_ = 0;
  int updates_ = 0;
};

}  // namespace testing
