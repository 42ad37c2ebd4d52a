#pragma once

#include "../../serving/server_types.hpp"
#include "served_world.hpp"

namespace lodkit::detail {

/// Shares the free jobs between all that wait, over all worlds. The next job goes to whoever has the fewest out, and
/// among equals to whoever has gone longest without one. The shares are counted afresh on each update.
class JobScheduler {
 public:
  explicit JobScheduler(Allocator allocator) : waiting_(allocator) {}

  void add(ServedWorld& world, WorldId id) {
    const std::size_t before = waiting_.size();
    world.for_each_waiting([&](JobShare& share) {
      // A newcomer joins the back of the queue, or a client could jump it by rejoining.
      if (share.last_turn == 0) share.last_turn = next_turn();
      waiting_.push_back({&world, id, &share});
    });
    if (waiting_.size() > before) world.count_jobs_out();
  }

  [[nodiscard]] std::size_t waiting_count() const { return waiting_.size(); }

  /// Appends up to `most` jobs from the worlds that were added, and forgets those.
  void start(std::size_t most, Array<CubeJob>& jobs) {
    for (Waiting& waiting : waiting_) waiting.take_rank();
    std::make_heap(waiting_.begin(), waiting_.end());
    while (!waiting_.empty() && jobs.size() < most) {
      std::pop_heap(waiting_.begin(), waiting_.end());
      Waiting& first = waiting_.back();
      // Another's job may have counted against it since it was ranked.
      const bool is_its_turn = first.jobs_out == first.share->jobs_out;
      if (is_its_turn && !start_one(first, jobs)) {
        waiting_.pop_back();
        continue;
      }
      first.take_rank();
      std::push_heap(waiting_.begin(), waiting_.end());
    }
    waiting_.clear();
  }

  void shrink_to_fit() { waiting_.discard(); }

 private:
  struct Waiting {
    ServedWorld* world;
    WorldId id;
    JobShare* share;
    std::size_t jobs_out = 0;
    std::uint64_t last_turn = 0;

    void take_rank() {
      jobs_out = share->jobs_out;
      last_turn = share->last_turn;
    }

    /// For a heap with the next to be served on top.
    bool operator<(const Waiting& other) const {
      return jobs_out != other.jobs_out ? jobs_out > other.jobs_out : last_turn > other.last_turn;
    }
  };

  /// False if it needs none after all.
  bool start_one(const Waiting& waiting, Array<CubeJob>& jobs) {
    const std::optional<RunningJob> job = waiting.world->start_job(*waiting.share);
    if (!job) return false;
    jobs.push_back({waiting.id, job->cube, job->level});
    waiting.share->last_turn = next_turn();
    return true;
  }

  std::uint64_t next_turn() {
    ++turns_;
    return turns_;
  }

  Array<Waiting> waiting_;
  std::uint64_t turns_ = 0;
};

}  // namespace lodkit::detail
