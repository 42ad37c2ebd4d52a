#pragma once

#include <cstddef>
#include <new>
#include <type_traits>

#include "assert.hpp"

namespace lodkit {

class Allocator;

/// Shaped like std::pmr::memory_resource.
template <class R>
concept MemorySource =
    !std::is_same_v<std::remove_const_t<R>, Allocator> && requires(R & source, void* block, std::size_t size) {
  block = source.allocate(size, size);
  source.deallocate(block, size, size);
};

/// Where a stateful class gets its memory: the caller's own source, which must outlive it, or else operator new.
/// It is called only on the thread that called lodkit. If it returns null or throws, the program stops there, since no
/// class could go on from a change that is half made.
class Allocator {
 public:
  Allocator() = default;

  template <MemorySource R>
  Allocator(R* source) : source_(source), call_(source == nullptr ? nullptr : &call<R>) {}

  template <MemorySource R>
  Allocator(R& source) : Allocator(&source) {}

  [[nodiscard]] void* allocate(std::size_t size, std::size_t alignment) const noexcept {
    void* const block = call_ != nullptr ? call_(source_, nullptr, size, alignment)
                                         : ::operator new(size, std::align_val_t(alignment), std::nothrow);
    if (block == nullptr) LODKIT_STOP("out of memory: the allocator returned null", "the allocator returned null");
    return block;
  }

  void deallocate(void* block, std::size_t size, std::size_t alignment) const {
    if (call_ == nullptr) return ::operator delete(block, std::align_val_t(alignment));
    call_(source_, block, size, alignment);
  }

  friend bool operator==(const Allocator& a, const Allocator& b) { return a.source_ == b.source_; }

 private:
  /// Frees `block`, or allocates if that is null. One function keeps an Allocator at two pointers.
  template <class R>
  static void* call(void* source, void* block, std::size_t size, std::size_t alignment) {
    if (block == nullptr) return static_cast<R*>(source)->allocate(size, alignment);
    static_cast<R*>(source)->deallocate(block, size, alignment);
    return nullptr;
  }

  void* source_ = nullptr;
  void* (*call_)(void*, void*, std::size_t, std::size_t) = nullptr;
};

}  // namespace lodkit
