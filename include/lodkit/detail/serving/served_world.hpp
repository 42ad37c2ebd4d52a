#pragma once

#include "../../interest.hpp"
#include "../../serving/server_options.hpp"
#include "../../serving/server_work.hpp"
#include "../containers/fifo.hpp"
#include "cube_states.hpp"
#include "outward_walk.hpp"

namespace lodkit::detail {

/// One world of a StreamServer: who needs which cubes, and which of them the game has made.
///
///     blank -> has a job -> ready -> (has a job for a finer level -> ready) -> unneeded for the grace -> blank
class ServedWorld {
 public:
  ServedWorld(const ServerOptions& options, Allocator allocator)
      : interest(allocator),
        viewers_(allocator),
        states_(allocator),
        ended_jobs_(allocator),
        unneeded_(allocator),
        release_at_(allocator),
        grace_updates_(options.grace_updates),
        generates_(options.generates) {}

  Interest interest;
  std::span<const CubeChange> needs;  ///< As of the last update.
  std::size_t users = 0;              ///< Areas, and clients that are in it or on their way.
  std::size_t job_count = 0;

  /// The first bubble settles the size of the world's cubes.
  [[nodiscard]] Result<> check_bubble(const Bubble& bubble) const {
    const bool fits = cube_size_ == 0 || BubbleAccess::settings(bubble).options.cube_size == cube_size_;
    return fits ? Result<>() : Error{ErrorCode::differs_from_others, "cube_size"};
  }

  void add_user(const Bubble& bubble) {
    ++users;
    cube_size_ = BubbleAccess::settings(bubble).options.cube_size;
  }

  /// `client` is a slot, or `none` for an area.
  ObserverId join(const Bubble& bubble, Slot client) {
    const ObserverId id = *interest.join(bubble);
    if (id.index == viewers_.size()) viewers_.push_back({OutwardWalk(viewers_.allocator())});
    viewers_[id.index].client = client;
    return id;
  }

  void leave(ObserverId id) {
    viewers_[id.index].walk.stop();
    interest.leave(id);
  }

  /// Both have been checked.
  void place(ObserverId id, const Bubble& bubble, const Point<double>& position) {
    const Observer& observer = *interest.observer(id);
    const bool is_reshaped = &BubbleAccess::tables(bubble) != &BubbleAccess::tables(observer.bubble());
    const bool starts_over = is_reshaped || !observer.center();
    if (is_reshaped) interest.set_bubble(id, bubble).value();
    const BubbleDelta delta = *interest.move_to(id, position);
    if (!generates_) return;
    if (starts_over) {
      viewers_[id.index].walk.start(observer.bubble(), *observer.center());
    } else if (!delta.is_stay()) {
      follow(viewers_[id.index].walk, *observer.center(), delta);
    }
  }

  /// Calls `visit(Slot client)` for each client whose bubble has the cube.
  void for_each_client_near(Cube cube, const auto& visit) const {
    interest.for_each_observer_of(cube, [&](ObserverId id, Level /*level*/) {
      if (viewers_[id.index].client != none) visit(viewers_[id.index].client);
    });
  }

  [[nodiscard]] LODKIT_INLINE bool is_ready(Cube cube, Level level) const {
    return !generates_ || states_[cube].is_ready_at(level);
  }

  /// Ends the cube's job, if it has one. With `no_level`, nothing was made. Calls `wake(Slot client, Level)` for each
  /// client that could not have the cube before, and now can.
  void end_job(Cube cube, Level level, const auto& wake) {
    if (!generates_) return;
    const CubeState before = states_[cube];
    CubeState after = before;
    after.has_job = 0;
    if (level != no_level) after.add_levels_from(level);
    job_count -= before.has_job;
    states_.set(cube, after);
    ended_jobs_.push_back(cube);
    interest.for_each_observer_of(cube, [&](ObserverId id, Level needed) {
      Viewer& viewer = viewers_[id.index];
      if (!after.is_ready_at(needed)) {
        if (before.has_job != 0) viewer.walk.revisit(cube, needed);
      } else if (!before.is_ready_at(needed) && viewer.client != none) {
        wake(viewer.client, needed);
      }
    });
  }

  /// Takes in what is needed now, and calls `release(Cube, Level)` for each cube whose grace has ended.
  void update(const auto& release) {
    needs = interest.update();
    if (!generates_) return;
    ++updates_;
    for (const CubeChange& change : needs) {
      if (change.to == no_level) start_grace(change.cube);
    }
    for (const Cube cube : ended_jobs_) {
      if (interest.level_of(cube) == no_level) start_grace(cube);
    }
    ended_jobs_.clear();
    std::size_t count = 0;
    for (const auto& [cube, due] : unneeded_.items()) {
      if (due > updates_) break;
      ++count;
      if (!end_grace(cube, due)) continue;
      const CubeState state = states_[cube];
      if (state.is_blank() || state.has_job != 0) continue;
      states_.set(cube, {});
      release(cube, state.finest());
    }
    unneeded_.pop(count);
  }

  void shrink_to_fit() {
    needs = {};
    interest.shrink_to_fit();
    states_.shrink_to_fit();
    ended_jobs_.shrink_to_fit();
    unneeded_.shrink_to_fit();
    release_at_.shrink_to_fit();
  }

  [[nodiscard]] Slot viewer_end() const { return static_cast<Slot>(viewers_.size()); }
  /// No cube that this viewer needs a job for is nearer, as a squared distance in cubes.
  [[nodiscard]] int nearest_need_of(Slot viewer) const { return viewers_[viewer].walk.least_key(); }

  /// Starts jobs for a viewer's cubes, nearest first, while `start(Cube, Level, int squared_distance)` is true.
  void start_jobs(Slot viewer, const auto& start) {
    viewers_[viewer].walk.visit([&](Cube cube, Level level) { return needs_job(cube, level); },
                                [&](Cube cube, Level /*level*/, int key) {
                                  if (!start(cube, interest.level_of(cube), key)) return false;
                                  CubeState state = states_[cube];
                                  state.has_job = 1;
                                  states_.set(cube, state);
                                  ++job_count;
                                  return true;
                                });
  }

  [[nodiscard]] std::size_t bytes() const {
    return interest.counters().bytes + bytes_of(viewers_, states_, ended_jobs_, unneeded_, release_at_);
  }

 private:
  /// A client or an area, beside its observer.
  struct Viewer {
    OutwardWalk walk;  ///< Over the cubes that may need a job.
    Slot client = none;

    [[nodiscard]] std::size_t bytes() const { return walk.bytes(); }
  };

  struct Unneeded {
    Cube cube;
    std::uint64_t due;
  };

  [[nodiscard]] LODKIT_INLINE bool needs_job(Cube cube, Level level) const {
    const CubeState state = states_[cube];
    return state.has_job == 0 && !state.is_ready_at(level);
  }

  void follow(OutwardWalk& walk, Cube center, const BubbleDelta& delta) {
    walk.begin_move(center);
    delta.for_each_list([&](Level from, Level to, const CubeRange& cubes) {
      if (to == no_level) return;
      int nearest = OutwardWalk::no_key;
      for (const Cube cube : cubes) {
        if (!needs_job(cube, to)) continue;
        if (from < to) {
          walk.revisit(cube, to);
        } else {
          nearest = lesser(nearest, walk.squared_distance_to(cube));
        }
      }
      walk.rewind(to, nearest);
    });
    walk.end_move();
  }

  void start_grace(Cube cube) {
    if (states_[cube].is_blank()) return;
    unneeded_.push({cube, updates_ + grace_updates_});
    if (grace_updates_ > 0) release_at_[cube] = updates_ + grace_updates_;
  }

  /// False if the cube has been needed since.
  bool end_grace(Cube cube, std::uint64_t due) {
    if (grace_updates_ == 0) return true;
    const std::uint64_t* const latest = release_at_.find(cube);
    if (latest == nullptr || *latest != due) return false;
    release_at_.erase(cube);
    return interest.level_of(cube) == no_level;
  }

  Array<Viewer> viewers_;  ///< By the index of an observer's id.
  CubeStates states_;
  Array<Cube> ended_jobs_;  ///< Since the last update.
  Fifo<Unneeded> unneeded_;
  FlatMap<Cube, std::uint64_t, std::hash<Cube>> release_at_;  ///< The latest of each cube's entries there.
  std::uint64_t updates_ = 0;
  std::uint32_t grace_updates_;
  bool generates_;
  double cube_size_ = 0;
};

}  // namespace lodkit::detail
