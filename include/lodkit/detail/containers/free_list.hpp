#pragma once

#include <algorithm>

#include "array.hpp"

namespace lodkit::detail {

/// Hands out slots: the one that was released last, or else a new one.
class FreeList {
 public:
  explicit FreeList(Allocator allocator) : free_(allocator) {}

  /// No slot from here on is in use.
  [[nodiscard]] LODKIT_INLINE Slot end() const { return *end_; }
  [[nodiscard]] std::size_t in_use() const { return *end_ - free_.size(); }
  /// The slot that `acquire` will give.
  [[nodiscard]] LODKIT_INLINE Slot next() const { return free_.empty() ? *end_ : free_.back(); }

  LODKIT_INLINE Slot acquire() {
    if (free_.empty()) return (*end_)++;
    const Slot slot = free_.back();
    free_.pop_back();
    return slot;
  }

  LODKIT_INLINE void release(Slot slot) { free_.push_back(slot); }

  /// After this, `release` allocates nothing while at most `count` slots are free.
  void reserve(std::size_t count) { make_room(free_, count, count + count / 4); }

  /// Lowers `end` past the free slots. Of those that are left the lowest is used first, so that later ones drain.
  void shrink_to_fit() {
    std::sort(free_.begin(), free_.end());
    for (; !free_.empty() && free_.back() + 1 == *end_; free_.pop_back()) --*end_;
    std::reverse(free_.begin(), free_.end());
    free_.shrink_to_fit();
  }

  [[nodiscard]] std::size_t bytes() const { return free_.bytes(); }

 private:
  Array<Slot> free_;
  ResetOnMove<Slot> end_;
};

}  // namespace lodkit::detail
