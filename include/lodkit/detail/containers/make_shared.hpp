#pragma once

#include <memory>

#include "../../core/allocator.hpp"

namespace lodkit::detail {

/// An Allocator in the shape that the standard library takes.
template <class T>
struct StdAllocator {
  using value_type = T;

  Allocator source;

  StdAllocator(Allocator from) : source(from) {}
  template <class Other>
  StdAllocator(const StdAllocator<Other>& other) : source(other.source) {}

  // NOLINTBEGIN(bugprone-sizeof-expression): T may be a pointer
  T* allocate(std::size_t count) { return static_cast<T*>(source.allocate(count * sizeof(T), alignof(T))); }
  void deallocate(T* block, std::size_t count) { source.deallocate(block, count * sizeof(T), alignof(T)); }
  // NOLINTEND(bugprone-sizeof-expression)

  friend bool operator==(const StdAllocator&, const StdAllocator&) = default;
};

template <class T, class... Arguments>
std::shared_ptr<T> make_shared(Allocator allocator, const Arguments&... arguments) {
  return std::allocate_shared<T>(StdAllocator<T>(allocator), arguments...);
}

}  // namespace lodkit::detail
