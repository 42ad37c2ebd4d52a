#pragma once

#include "../../interest.hpp"
#include "../back_off.hpp"
#include "cube_queue.hpp"
#include "cube_states.hpp"
#include "running_jobs.hpp"

namespace lodkit::detail {

/// How far the game has got with each cube of one world.
///
///     A cube is      until                                            and is then
///     idle           a viewer that needs a finer level has its turn   running
///     running        `set_ready`, or a cancelled job's `set_failed`   idle
///     running        any other `set_failed`                           backing off
///     backing off    its retry is due, or `retry_failed`              idle
///     not running    nobody has needed it for the grace               released, and wholly forgotten
///
/// Each `on_change(Cube, CubeState before, CubeState after)` hears of a change that viewers may have to act on.
class CubeProgress {
 public:
  CubeProgress(std::uint32_t grace_updates, Allocator allocator)
      : states_(allocator),
        jobs_(allocator),
        failures_(allocator),
        retries_(allocator),
        chronic_retries_(allocator),
        reported_(allocator),
        releases_(allocator),
        grace_updates_(grace_updates) {}

  [[nodiscard]] LODKIT_INLINE CubeState operator[](Cube cube) const { return states_[cube]; }
  [[nodiscard]] std::span<const RunningJob> jobs() const { return jobs_.all(); }
  [[nodiscard]] std::optional<ObserverId> owner_of(Cube cube) const { return jobs_.owner_of(cube); }

  void start(const RunningJob& job) {
    CubeState state = states_[job.cube];
    state.is_running = 1;
    states_.set(job.cube, state);
    jobs_.add(job);
  }

  void set_ready(Cube cube, Level level, const auto& on_change) {
    reported_.push_back(cube);
    change(cube, on_change, [&](CubeState& state) {
      state.add_levels_from(level);
      if (state.is_running != 0 && !jobs_.end(cube, level)) return;
      forget_failures(cube);
      state.is_running = 0;
      state.is_backing_off = 0;
    });
  }

  void set_failed(Cube cube, Level level, const auto& on_change) {
    const std::optional<RunningJob> job = jobs_.end(cube, level);
    if (!job) return;
    reported_.push_back(cube);
    change(cube, on_change, [&](CubeState& state) {
      state.is_running = 0;
      if (job->is_cancelled) return;
      state.is_backing_off = 1;
      BackOff& back_off = failures_[cube];
      const double due = updates_ + static_cast<double>(back_off.fail());
      (back_off.is_chronic() ? chronic_retries_ : retries_).set(cube, due);
    });
  }

  void drop_levels_finer_than(Cube cube, Level level, const auto& on_change) {
    if (states_[cube].finest() < level) change(cube, on_change, [&](CubeState& state) { state.set_finest(level); });
  }

  void retry_failed(const auto& on_change) {
    for (CubeQueue* const queue : {&retries_, &chronic_retries_}) {
      while (const std::optional<Cube> cube = queue->take_due(CubeQueue::end_of_time)) end_back_off(*cube, on_change);
    }
    failures_.clear();
  }

  /// A cube that keeps failing goes on backing off past its due update, until it is taken.
  [[nodiscard]] bool may_have_chronic_retry() const { return chronic_retries_.has_due(updates_); }

  std::optional<Cube> take_chronic_retry(const Interest& interest, const auto& on_change) {
    while (const std::optional<Cube> cube = chronic_retries_.take_due(updates_)) {
      end_back_off(*cube, on_change);
      if (is_awaited(*cube, interest)) return cube;
    }
    return std::nullopt;
  }

  /// `needs` is from the interest's last update. It calls `release(Cube, Level)` for each cube whose grace has ended,
  /// and `cancel` for each such job.
  void update(const Interest& interest, std::span<const CubeChange> needs, const auto& on_change, const auto& release,
              const auto& cancel) {
    ++updates_;
    while (const std::optional<Cube> cube = retries_.take_due(updates_)) end_back_off(*cube, on_change);
    release_unneeded(interest, needs, release);
    cancel_unneeded(interest, cancel);
  }

  [[nodiscard]] Result<> validate() const {
    for (const RunningJob& job : jobs_.all()) {
      const CubeState state = states_[job.cube];
      if (state.is_running == 0 || state.is_backing_off != 0) return Error{ErrorCode::broken_invariant, "a job's cube"};
      if (jobs_.owner_of(job.cube) != job.owner) return Error{ErrorCode::broken_invariant, "the index of jobs"};
    }
    return {};
  }

  void shrink_to_fit() { shrink_each(states_, jobs_, failures_, retries_, chronic_retries_, reported_, releases_); }

 private:
  void change(Cube cube, const auto& on_change, const auto& edit) {
    const CubeState before = states_[cube];
    CubeState after = before;
    edit(after);
    states_.set(cube, after);
    on_change(cube, before, after);
  }

  /// Does anybody need a level of it that is not ready?
  [[nodiscard]] bool is_awaited(Cube cube, const Interest& interest) const {
    return !states_[cube].is_ready_at(interest.level_of(cube));
  }

  void end_back_off(Cube cube, const auto& on_change) {
    change(cube, on_change, [](CubeState& state) { state.is_backing_off = 0; });
  }

  void forget_failures(Cube cube) {
    if (failures_.size() == 0) return;
    failures_.erase(cube);
    retries_.erase(cube);
    chronic_retries_.erase(cube);
  }

  void release_unneeded(const Interest& interest, std::span<const CubeChange> needs, const auto& release) {
    for (const CubeChange& need : needs) {
      if (need.to == no_level) start_grace(need.cube, release);
    }
    for (const Cube cube : reported_) {
      if (interest.level_of(cube) == no_level) start_grace(cube, release);
    }
    reported_.clear();
    while (const std::optional<Cube> cube = releases_.take_due(updates_)) {
      if (interest.level_of(*cube) == no_level) end_grace(*cube, release);
    }
  }

  void cancel_unneeded(const Interest& interest, const auto& cancel) {
    for (RunningJob& job : jobs_.all()) {
      if (job.is_cancelled) continue;
      if (is_awaited(job.cube, interest)) {
        job.unneeded_updates = 0;
      } else if (job.unneeded_updates < grace_updates_) {
        ++job.unneeded_updates;
      } else {
        job.is_cancelled = true;
        cancel(job.cube, job.level);
      }
    }
  }

  void start_grace(Cube cube, const auto& release) {
    if (grace_updates_ == 0) return end_grace(cube, release);
    const bool is_known = !states_[cube].is_blank() || failures_.find(cube) != nullptr;
    if (is_known) releases_.set(cube, updates_ + grace_updates_);
  }

  void end_grace(Cube cube, const auto& release) {
    const CubeState state = states_[cube];
    if (state.is_running != 0) return;  // Its grace starts again when the job ends.
    forget_failures(cube);
    if (!state.is_blank()) states_.set(cube, {});
    if (state.ready_levels > 0) release(cube, state.finest());
  }

  CubeStates states_;
  RunningJobs jobs_;
  FlatMap<Cube, BackOff, std::hash<Cube>> failures_;
  CubeQueue retries_;
  CubeQueue chronic_retries_;
  Array<Cube> reported_;  ///< By the game, since the last update.
  CubeQueue releases_;
  double updates_ = 0;
  std::uint32_t grace_updates_;
};

}  // namespace lodkit::detail
