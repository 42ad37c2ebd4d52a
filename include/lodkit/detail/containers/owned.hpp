#pragma once

#include "../../core/allocator.hpp"

namespace lodkit::detail {

/// The caller's allocator, and how much is held from it. An engine that never moves gives one to all its parts.
class CountedMemory {
 public:
  explicit CountedMemory(Allocator source) : source_(source) {}
  CountedMemory(const CountedMemory&) = delete;
  CountedMemory& operator=(const CountedMemory&) = delete;

  void* allocate(std::size_t size, std::size_t alignment) {
    held_ += size;
    return source_.allocate(size, alignment);
  }

  void deallocate(void* block, std::size_t size, std::size_t alignment) {
    held_ -= size;
    source_.deallocate(block, size, alignment);
  }

  [[nodiscard]] Allocator source() const { return source_; }
  [[nodiscard]] std::size_t held() const { return held_; }

 private:
  Allocator source_;
  std::size_t held_ = 0;
};

}  // namespace lodkit::detail
