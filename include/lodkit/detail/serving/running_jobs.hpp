#pragma once

#include <span>

#include "../../core/cube.hpp"
#include "../../core/handle.hpp"
#include "../containers/flat_map.hpp"

namespace lodkit::detail {

struct RunningJob {
  Cube cube;
  Level level = 0;
  /// The viewer whose turn it took. None for the retry of a cube that keeps failing.
  std::optional<ObserverId> owner;
  bool is_cancelled = false;
  std::uint32_t unneeded_updates = 0;  ///< In a row.
};

/// The jobs of one world that the game has been given, and has not ended. A cube has at most one.
class RunningJobs {
 public:
  explicit RunningJobs(Allocator allocator) : jobs_(allocator), by_cube_(allocator) {}

  [[nodiscard]] std::span<const RunningJob> all() const { return jobs_; }
  [[nodiscard]] std::span<RunningJob> all() { return jobs_; }

  [[nodiscard]] std::optional<ObserverId> owner_of(Cube cube) const {
    const std::size_t* const index = by_cube_.find(cube);
    return index != nullptr ? jobs_[*index].owner : std::nullopt;
  }

  void add(const RunningJob& job) {
    by_cube_[job.cube] = jobs_.size();
    jobs_.push_back(job);
  }

  /// Removes and returns the cube's job, if word of this level ends it. Word of a coarser level is about an earlier
  /// job, or about work that nobody asked for.
  std::optional<RunningJob> end(Cube cube, Level level) {
    const std::size_t* const found = by_cube_.find(cube);
    if (found == nullptr) return std::nullopt;
    const std::size_t index = *found;
    const RunningJob job = jobs_[index];
    if (level > job.level) return std::nullopt;
    jobs_[index] = jobs_.back();
    *by_cube_.find(jobs_[index].cube) = index;
    jobs_.pop_back();
    by_cube_.erase(cube);
    return job;
  }

  void shrink_to_fit() { shrink_each(jobs_, by_cube_); }

 private:
  Array<RunningJob> jobs_;
  FlatMap<Cube, std::size_t, std::hash<Cube>> by_cube_;
};

}  // namespace lodkit::detail
