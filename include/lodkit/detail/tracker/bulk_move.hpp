#pragma once

#include "../containers/handle_pool.hpp"
#include "../watch/watch.hpp"

namespace lodkit::detail {

/// Moves many watched slots by their handles, as a loop over them would.
template <class S, class Iterator, class Projection>
struct BulkMove {
  const HandlePool<Handle>& pool;
  Watch<S>& watch;
  std::span<const Handle> handles;
  Iterator items;
  const Projection& projection;

  /// Returns how many handles were not stale.
  [[nodiscard]] std::size_t run(const Executor& executor) const {
    std::size_t moved = 0;
    if (executor && handles.size() > page_size && run_in_jobs(executor, moved)) return moved;
    moved = 0;
    for (std::size_t next = 0; next < handles.size();) next = move_run(next, handles.size(), moved);
    return moved;
  }

 private:
  /// Moves handles from `first` on for as long as they lie in one chunk, and returns where it stopped.
  LODKIT_INLINE std::size_t move_run(std::size_t first, std::size_t end, std::size_t& moved) const {
    if (handles[first].index >= pool.end()) return first + 1;
    const Slot base = handles[first].index / page_size * page_size, count = lesser(pool.end() - base, page_size);
    WatchChunk<S>& chunk = watch.chunk_of(base);
    std::size_t i = first, stale = 0;
    for (; i < end && handles[i].index - base < count; ++i) {
      const Slot slot = handles[i].index - base;
      if (pool.contains(handles[i])) [[likely]] {
        chunk.move(slot, point_of(project(projection, items[static_cast<std::ptrdiff_t>(i)])));
      } else {
        ++stale;
      }
    }
    moved += i - first - stale;
    return i;
  }

  /// Gives each job whole chunks, on the guess that the handles are in order. If they are not, it returns false; doing
  /// every move again then leaves the same result.
  bool run_in_jobs(const Executor& executor, std::size_t& moved) const {
    constexpr std::size_t most_jobs = 64;
    const std::size_t slots_a_job = (watch.chunk_count() / most_jobs + 1) * page_size;
    const std::size_t job_count = pool.end() / slots_a_job + 1;
    std::size_t starts[most_jobs + 1]{}, counts[most_jobs]{};
    bool finished[most_jobs]{};
    for (std::size_t job = 1; job <= job_count; ++job) {
      std::size_t low = starts[job - 1], high = handles.size();
      // Not std::partition_point, which may assume the order.
      while (low < high && job < job_count) {
        const std::size_t middle = (low + high) / 2;
        if (handles[middle].index < job * slots_a_job) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      starts[job] = high;
    }
    executor.run(job_count, [&](std::size_t job) {
      std::size_t next = starts[job];
      const std::size_t end = starts[job + 1];
      while (next < end && handles[next].index / slots_a_job == job) next = move_run(next, end, counts[job]);
      finished[job] = next == end;
    });
    for (std::size_t job = 0; job < job_count; ++job) moved += counts[job];
    return std::all_of(finished, finished + job_count, Identity());
  }
};

}  // namespace lodkit::detail
