#pragma once

#include <cstdint>
#include <vector>

#include "../../core/allocator.hpp"
#include "../numbers.hpp"

namespace lodkit::detail {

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

/// A std::vector on the caller's allocator.
template <class T>
using Array = std::vector<T, StdAllocator<T>>;

template <class... T>
std::size_t bytes_of(const Array<T>&... arrays) {
  return (... + (arrays.capacity() * sizeof(T)));  // NOLINT(bugprone-sizeof-expression): T may be a pointer
}

/// Like `reserve`, but with room to spare up to `most`, so that a slowly rising need does not allocate on every frame.
template <class T>
void make_room(Array<T>& array, std::size_t count, std::size_t most) {
  if (count > array.capacity()) array.reserve(greater(count, lesser(2 * count, most)));
}

/// Like `resize`, but never with room to spare.
template <class T>
void grow_to(Array<T>& array, std::size_t count, const T& value = {}) {
  array.reserve(count);
  if (count > array.size()) array.resize(count, value);
}

/// Numbers one of a stateful class's objects.
using Slot = std::uint32_t;
inline constexpr Slot none = ~Slot{0};

inline constexpr int page_bits = 16;
inline constexpr Slot page_size = Slot{1} << page_bits;

/// The capacity to grow to when `capacity` slots are full. A fifth more keeps the memory for each object nearly flat.
constexpr std::size_t next_capacity(std::size_t capacity) {
  return capacity + clamped<std::size_t>(capacity / 320 * 64, 64, page_size - capacity % page_size);
}

/// An array in pages, so that growing copies at most one of them. New elements are value-initialised.
template <class T, int Bits = page_bits>
class Paged {
  static constexpr Slot each = Slot{1} << Bits;

 public:
  explicit Paged(Allocator allocator) : pages_(allocator) {}

  LODKIT_INLINE T& operator[](Slot slot) { return pages_[slot >> Bits][slot % each]; }
  LODKIT_INLINE const T& operator[](Slot slot) const { return pages_[slot >> Bits][slot % each]; }

  [[nodiscard]] std::size_t capacity() const {
    return pages_.empty() ? 0 : (pages_.size() - 1) * each + pages_.back().size();
  }

  void grow(std::size_t count) {
    while (capacity() < count) {
      if (capacity() % each == 0) pages_.emplace_back(pages_.get_allocator());
      const std::size_t size = lesser<std::size_t>(count - (pages_.size() - 1) * each, each);
      pages_.back().reserve(size);
      pages_.back().resize(size);
    }
  }

  /// For slots that come into use in order.
  LODKIT_INLINE void make_room_for(Slot slot) {
    if (slot == capacity()) grow(next_capacity(slot));
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(pages_) + capacity() * sizeof(T); }

 private:
  Array<Array<T>> pages_;
};

/// A number that moving leaves at 0, so that a class built from these and Arrays is empty once moved from.
template <class T = std::size_t>
class Tally {
 public:
  Tally() = default;
  Tally(Tally&& other) noexcept : value_(other.value_) { other.value_ = {}; }
  Tally& operator=(Tally&& other) noexcept {
    const T value = other.value_;
    other.value_ = {};
    value_ = value;
    return *this;
  }

  LODKIT_INLINE T& operator*() { return value_; }
  LODKIT_INLINE T operator*() const { return value_; }

 private:
  T value_{};
};

}  // namespace lodkit::detail
