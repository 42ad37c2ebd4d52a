#pragma once

#include <cstddef>
#include <new>
#include <thread>

namespace testing {

/// A memory source that counts, and notices calls from other threads.
struct CountingMemory {
  std::size_t allocations = 0, bytes = 0, peak = 0;
  std::thread::id owner = std::this_thread::get_id();
  bool used_by_another_thread = false;

  void* allocate(std::size_t size, std::size_t alignment) {
    if (std::this_thread::get_id() != owner) used_by_another_thread = true;
    ++allocations;
    bytes += size;
    if (bytes > peak) peak = bytes;
    return ::operator new(size, std::align_val_t(alignment));
  }

  void deallocate(void* block, std::size_t size, std::size_t alignment) {
    bytes -= size;
    ::operator delete(block, std::align_val_t(alignment));
  }
};

}  // namespace testing
