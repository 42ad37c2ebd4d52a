#pragma once

#include <algorithm>
#include <span>

#include "array.hpp"

namespace lodkit::detail {

/// First in, first out, in one block. What has been popped is given up once it is half of that.
template <class T>
class Fifo {
 public:
  explicit Fifo(Allocator allocator) : items_(allocator) {}

  [[nodiscard]] std::size_t size() const { return items_.size() - popped_; }
  /// Oldest first. They last until the next push or pop.
  [[nodiscard]] std::span<T> items() { return std::span(items_).subspan(popped_); }

  void push(const T& item) { items_.push_back(item); }

  void pop(std::size_t count) {
    popped_ += count;
    if (popped_ < size()) return;
    std::copy(items_.begin() + popped_, items_.end(), items_.begin());
    items_.truncate(size());
    popped_ = 0;
  }

  void shrink_to_fit() { items_.shrink_to_fit(); }

 private:
  Array<T> items_;
  std::size_t popped_ = 0;
};

}  // namespace lodkit::detail
