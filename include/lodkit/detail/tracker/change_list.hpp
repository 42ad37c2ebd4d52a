#pragma once

#include <algorithm>
#include <span>

#include "../../core/executor.hpp"
#include "../containers/array.hpp"
#include "../containers/paged_array.hpp"

namespace lodkit::detail {

/// One update's changes, written chunk by chunk on one thread or on many, in the same order.
template <class Change>
class ChangeList {
 public:
  explicit ChangeList(Allocator allocator) : all_(allocator), by_chunk_(allocator) {}

  [[nodiscard]] std::span<const Change> all() const { return all_; }

  /// Makes room for `count` changes among `object_count` objects.
  void reserve(std::size_t count, std::size_t object_count) { make_room(all_, count, object_count); }

  /// `write(chunk, list)` appends a chunk's changes.
  void fill(std::size_t chunk_count, const auto& write) {
    all_.clear();
    for (std::size_t chunk = 0; chunk < chunk_count; ++chunk) write(chunk, all_);
  }
  void clear() { all_.clear(); }

  /// The same with a job for each chunk, which has at most `most_in(chunk)` changes.
  void fill_in_jobs(const Executor& executor, std::size_t chunk_count, const auto& most_in, const auto& write) {
    while (by_chunk_.size() < chunk_count) by_chunk_.emplace_back(all_.allocator());
    for (std::size_t chunk = 0; chunk < chunk_count; ++chunk) {
      by_chunk_[chunk].clear();
      make_room(by_chunk_[chunk], most_in(chunk), page_size);
    }
    executor.run(chunk_count, [&](std::size_t chunk) {
      // On the stack, so that threads do not write to neighbouring lists' sizes in one cache line.
      Array<Change> list = std::move(by_chunk_[chunk]);
      write(chunk, list);
      by_chunk_[chunk] = std::move(list);
    });
    join(executor);
  }

 private:
  /// The last update's changes are overwritten, so that no one thread has to fill the list first.
  void join(const Executor& executor) {
    std::size_t total = 0;
    for (const Array<Change>& list : by_chunk_) {
      total += list.size();
      if (total > all_.size()) all_.resize(total, list[0]);
    }
    all_.truncate(total);
    executor.run(by_chunk_.size(), [&](std::size_t chunk) {
      Change* out = all_.data();
      for (const Array<Change>& earlier : std::span(by_chunk_).first(chunk)) out += earlier.size();
      std::copy(by_chunk_[chunk].begin(), by_chunk_[chunk].end(), out);
    });
  }

  Array<Change> all_;
  Array<Array<Change>> by_chunk_;
};

}  // namespace lodkit::detail
