#pragma once

#include "../../serving/server_types.hpp"
#include "cube_progress.hpp"
#include "outward_walk.hpp"

namespace lodkit::detail {

/// One that takes turns at a server's jobs: a client, an area, or a world's retries of the cubes that keep failing.
/// Those have a turn of their own, since they could otherwise be some client's nearest cubes for ever.
struct JobShare {
  std::optional<ObserverId> viewer{};  ///< None for the retries.
  std::size_t jobs_out = 0;            ///< As of `count_jobs_out`, and the jobs that have started since.
  std::uint64_t last_turn = 0;
};

/// One world of a StreamServer: its viewers, which are clients and areas, and the cubes that each still waits for.
class ServedWorld {
 public:
  /// The game can copy things out of `interest` that outlive the server, so that takes the game's own allocator.
  ServedWorld(const ServerOptions& options, Allocator allocator, Allocator games_own)
      : interest(games_own),
        viewers_(allocator),
        progress_(options.grace_updates, allocator),
        generates_(options.generates) {}

  Interest interest;
  std::span<const CubeChange> needs;  ///< As of the last update.
  std::size_t users = 0;              ///< Areas, and clients that are in it or on their way.

  // Viewers.

  /// The first bubble settles the size of the world's cubes.
  [[nodiscard]] Result<> check_bubble(const Bubble& bubble) const {
    const bool fits = cube_size_ == 0 || BubbleAccess::settings(bubble).options.cube_size == cube_size_;
    return fits ? Result<>() : Error{ErrorCode::differs_from_others, "cube_size"};
  }

  void add_user(const Bubble& bubble) {
    ++users;
    cube_size_ = BubbleAccess::settings(bubble).options.cube_size;
  }

  /// `client` is a slot, or `none` for an area. One that comes from another world brings its `last_turn`.
  ObserverId join(const Bubble& bubble, Slot client, std::uint64_t last_turn = 0) {
    const ObserverId id = *interest.join(bubble);
    if (id.index == viewers_.size()) viewers_.push_back({OutwardWalk(viewers_.allocator())});
    viewers_[id.index].client = client;
    viewers_[id.index].share = {.viewer = id, .last_turn = last_turn};
    return id;
  }

  [[nodiscard]] std::uint64_t last_turn_of(ObserverId id) const { return viewers_[id.index].share.last_turn; }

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

  // What the game has made.

  /// The wanted level if that is ready. Otherwise a coarser one, which is past any bubble's last if none is ready.
  [[nodiscard]] LODKIT_INLINE Level ready_level(Cube cube, Level wanted) const {
    return generates_ ? greater(wanted, progress_[cube].finest()) : wanted;
  }

  /// Calls `wake(Slot client)` for each client that can now have more of the cube.
  void set_ready(Cube cube, Level level, const auto& wake) {
    if (!generates_) return;
    const std::optional<ObserverId> owner = progress_.owner_of(cube);
    progress_.set_ready(cube, level, [&](Cube /*cube*/, CubeState before, CubeState after) {
      tell_viewers(cube, before, after, owner, wake);
    });
  }

  void set_failed(Cube cube, Level level) { progress_.set_failed(cube, level, TellWalks{*this}); }
  void drop_levels_finer_than(Cube cube, Level level) {
    progress_.drop_levels_finer_than(cube, level, TellWalks{*this});
  }
  void retry_failed() { progress_.retry_failed(TellWalks{*this}); }

  /// Takes in what is needed now. `release` and `cancel` are CubeProgress's.
  void update(const auto& release, const auto& cancel) {
    needs = interest.update();
    if (generates_) progress_.update(interest, needs, TellWalks{*this}, release, cancel);
  }

  // Jobs.

  [[nodiscard]] std::size_t job_count() const { return progress_.jobs().size(); }

  /// Calls `visit(JobShare&)` for each that may need a job.
  void for_each_waiting(const auto& visit) {
    for (Viewer& viewer : viewers_) {
      viewer.share.jobs_out = 0;
      if (!viewer.walk.is_done()) visit(viewer.share);
    }
    retry_share_.jobs_out = 0;
    if (progress_.may_have_chronic_retry()) visit(retry_share_);
  }

  void count_jobs_out() {
    for (const RunningJob& job : progress_.jobs()) count(job);
  }

  /// For a viewer's nearest cube, or for the retry that has been due for longest. Nothing if it needs none.
  std::optional<RunningJob> start_job(const JobShare& share) {
    const std::optional<Cube> cube = share.viewer ? nearest_need_of(viewers_[share.viewer->index])
                                                  : progress_.take_chronic_retry(interest, TellWalks{*this});
    if (!cube) return std::nullopt;
    const RunningJob job{*cube, interest.level_of(*cube), share.viewer};
    progress_.start(job);
    count(job);
    return job;
  }

  [[nodiscard]] Result<> validate() const { return first_error({interest.validate(), progress_.validate()}); }

  void shrink_to_fit() {
    needs = {};
    shrink_each(interest, progress_);
  }

 private:
  /// A client or an area, beside its observer.
  struct Viewer {
    OutwardWalk walk;  ///< Over the cubes that may need a job.
    Slot client = none;
    JobShare share{};
  };

  void follow(OutwardWalk& walk, Cube center, const BubbleDelta& delta) {
    walk.begin_move(center);
    delta.for_each_list([&](Level from, Level to, const CubeRange& cubes) {
      if (to == no_level) return;
      int nearest = OutwardWalk::no_key;
      for (const Cube cube : cubes) {
        if (!progress_[cube].needs_job(to)) continue;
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

  /// A walk that has passed the cube goes back if it now needs a job, and a client that can have more of it is woken.
  void tell_viewers(Cube cube, CubeState before, CubeState after, std::optional<ObserverId> owner, const auto& wake) {
    for_each_viewer_of(cube, owner, [&](ObserverId id, Level needed) {
      Viewer& viewer = viewers_[id.index];
      if (after.needs_job(needed) && !before.needs_job(needed)) viewer.walk.revisit(cube, needed);
      const bool has_more = after.finest() < before.finest() && !before.is_ready_at(needed);
      if (has_more && viewer.client != none) wake(viewer.client);
    });
  }

  /// For changes that make no level ready.
  struct TellWalks {
    ServedWorld& world;

    void operator()(Cube cube, CubeState before, CubeState after) const {
      world.tell_viewers(cube, before, after, std::nullopt, [](Slot /*client*/) {});
    }
  };

  /// A job counts against all that wait for it, and against its owner even if that has moved on, since a client that
  /// keeps moving could otherwise take every job.
  void count(const RunningJob& job) {
    if (!job.owner) {
      ++retry_share_.jobs_out;
      return;
    }
    if (interest.observer(*job.owner) != nullptr) ++viewers_[job.owner->index].share.jobs_out;
    for_each_viewer_of(job.cube, job.owner, [&](ObserverId id, Level needed) {
      if (id != *job.owner && !progress_[job.cube].is_ready_at(needed)) ++viewers_[id.index].share.jobs_out;
    });
  }

  /// Most cubes that have a job lie only in its owner's bubble, and counting a cube's viewers is quicker than a search.
  void for_each_viewer_of(Cube cube, std::optional<ObserverId> owner, const auto& visit) const {
    const bool is_present = owner && interest.observer(*owner) != nullptr;
    const Level owners_level = is_present ? viewers_[owner->index].walk.levels().level_of(cube) : no_level;
    if (owners_level != no_level && interest.observer_count(cube) == 1) return visit(*owner, owners_level);
    interest.for_each_observer_of(cube, visit);
  }

  std::optional<Cube> nearest_need_of(Viewer& viewer) {
    std::optional<Cube> nearest;
    // The walk stops on that cube, and passes it next time, when it has a job.
    viewer.walk.visit([&](Cube cube, Level level) { return progress_[cube].needs_job(level); },
                      [&](Cube cube, Level /*level*/, int /*key*/) {
                        nearest = cube;
                        return false;
                      });
    return nearest;
  }

  Array<Viewer> viewers_;  ///< By the index of an observer's id.
  CubeProgress progress_;
  JobShare retry_share_;
  bool generates_;
  double cube_size_ = 0;
};

}  // namespace lodkit::detail
