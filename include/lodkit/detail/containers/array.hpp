#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "../../core/allocator.hpp"
#include "../numbers.hpp"

namespace lodkit::detail {

/// Numbers one of a stateful class's objects.
using Slot = std::uint32_t;
inline constexpr Slot none = ~Slot{0};

/// An Allocator in the shape that the standard containers take.
template <class T>
struct StdAllocator {
  using value_type = T;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;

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

/// Says how much it holds from its allocator.
template <class T>
concept HoldsMemory = requires(const T& part) {
  part.bytes();
};

/// A std::vector on the caller's allocator. Moving one onto itself changes nothing, so the same holds for every class
/// that is built from these.
template <class T>
class Array : public std::vector<T, StdAllocator<T>> {
  using Base = std::vector<T, StdAllocator<T>>;

 public:
  using Base::Base;
  Array(const Array&) = default;
  Array(Array&&) noexcept = default;
  Array& operator=(const Array&) = default;
  Array& operator=(Array&& other) noexcept {
    if (this != &other) Base::operator=(std::move(other));
    return *this;
  }

  [[nodiscard]] Allocator allocator() const { return this->get_allocator().source; }

  /// The standard one does nothing in a build without exceptions.
  void shrink_to_fit() {
    if (this->size() == this->capacity()) return;
    Array smaller(this->get_allocator());
    smaller.reserve(this->size());
    for (T& element : *this) smaller.push_back(std::move(element));
    this->swap(smaller);
  }

  /// Empties it, and gives its block back.
  void discard() { Array(this->get_allocator()).swap(*this); }

  /// Its own block, without what its elements hold.
  [[nodiscard]] std::size_t block_bytes() const {
    return this->capacity() * sizeof(T);  // NOLINT(bugprone-sizeof-expression): T may be a pointer
  }

  [[nodiscard]] std::size_t bytes() const {
    std::size_t total = block_bytes();
    if constexpr (HoldsMemory<T>) {
      for (const T& element : *this) total += element.bytes();
    }
    return total;
  }
};

/// What a class's parts hold from its allocator, in all.
std::size_t bytes_of(const HoldsMemory auto&... parts) { return (... + parts.bytes()); }

/// Like `reserve`, but with room to spare up to `most`, so that a slowly rising need does not allocate on every frame.
template <class T>
void make_room(Array<T>& array, std::size_t count, std::size_t most) {
  if (count > array.capacity()) array.reserve(greater(count, lesser(2 * count, most)));
}

/// Like `resize`, but never smaller, and never with room to spare.
template <class T>
void grow_to(Array<T>& array, std::size_t count, const T& value = {}) {
  array.reserve(count);
  if (count > array.size()) array.resize(count, value);
}

}  // namespace lodkit::detail
