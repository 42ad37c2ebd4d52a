#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <utility>
#include <vector>  // Declares std::size and its kin, at half the cost of <iterator>.

#include "../../core/allocator.hpp"
#include "../config.hpp"
#include "../numbers.hpp"

namespace lodkit::detail {

/// Numbers one of a stateful class's objects.
using Slot = std::uint32_t;
inline constexpr Slot none = ~Slot{0};

/// Says how much it holds from its allocator.
template <class T>
concept HoldsMemory = requires(const T& part) {
  part.bytes();
};

/// The part of std::vector that the library uses, on the caller's allocator. Vectors of a hundred types took a third of
/// the time to compile lodkit, and `shrink_to_fit` does nothing in a build without exceptions.
///
/// Moving one onto itself changes nothing, so the same holds for every class that is built from these.
template <class T>
class Array {
 public:
  explicit Array(Allocator allocator) : allocator_(allocator) {}
  Array(const Array& other) : allocator_(other.allocator_) { assign(other); }
  Array(Array&& other) noexcept : allocator_(other.allocator_) { swap(other); }
  ~Array() {
    clear();
    if (first_ != nullptr) allocator_.deallocate(first_, capacity() * sizeof(Stored), alignof(T));
  }

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): the check misses the comparison in a template.
  Array& operator=(const Array& other) {
    if (this != &other) assign(other);
    return *this;
  }
  Array& operator=(Array&& other) noexcept {
    Array(std::move(other)).swap(*this);
    return *this;
  }

  [[nodiscard]] LODKIT_INLINE std::size_t size() const { return static_cast<std::size_t>(end_ - first_); }
  [[nodiscard]] LODKIT_INLINE std::size_t capacity() const { return static_cast<std::size_t>(limit_ - first_); }
  [[nodiscard]] LODKIT_INLINE bool empty() const { return end_ == first_; }
  [[nodiscard]] Allocator allocator() const { return allocator_; }

  LODKIT_INLINE T* data() { return first_; }
  LODKIT_INLINE T* begin() { return first_; }
  LODKIT_INLINE T* end() { return end_; }
  LODKIT_INLINE T& operator[](std::size_t index) { return first_[index]; }
  LODKIT_INLINE T& back() { return end_[-1]; }
  [[nodiscard]] LODKIT_INLINE const T* data() const { return first_; }
  [[nodiscard]] LODKIT_INLINE const T* begin() const { return first_; }
  [[nodiscard]] LODKIT_INLINE const T* end() const { return end_; }
  LODKIT_INLINE const T& operator[](std::size_t index) const { return first_[index]; }
  [[nodiscard]] LODKIT_INLINE const T& back() const { return end_[-1]; }

  /// No argument may refer to one of its own elements.
  template <class... Arguments>
  T& emplace_back(Arguments&&... arguments) {
    if (end_ == limit_) [[unlikely]] {
      grow_for(size() + 1);
    }
    T* const element = ::new (static_cast<void*>(end_)) T(std::forward<Arguments>(arguments)...);
    end_ = element + 1;
    return *element;
  }
  void push_back(const T& value) { emplace_back(value); }
  void push_back(T&& value) { emplace_back(std::move(value)); }

  /// `list` is contiguous, and is not this array.
  void append(const auto& list) {
    if (size() + list.size() > capacity()) grow_for(size() + list.size());
    if constexpr (std::is_trivially_copyable_v<T>) {
      if (!list.empty()) std::memcpy(static_cast<void*>(end_), list.data(), list.size() * sizeof(Stored));
      end_ += list.size();
    } else {
      for (const T& element : list) emplace_back(element);
    }
  }

  void assign(const auto& list) {
    clear();
    reserve(list.size());
    append(list);
  }

  void assign(std::size_t count, const T& value) {
    clear();
    reserve(count);
    resize(count, value);
  }

  /// New elements are copies of `value` if one is given, and are otherwise value-initialised.
  void resize(std::size_t count, const auto&... value) {
    if (count <= size()) return truncate(count);
    if (count > capacity()) grow_for(count);
    T* const last = first_ + count;
    for (T* element = end_; element != last; ++element) ::new (static_cast<void*>(element)) T(value...);
    end_ = last;
  }

  /// Keeps the first `count`, which is at most the size.
  void truncate(std::size_t count) {
    if constexpr (!std::is_trivially_destructible_v<T>) {
      for (T* element = first_ + count; element != end_; ++element) element->~T();
    }
    end_ = first_ + count;
  }
  void pop_back() {
    --end_;
    end_->~T();
  }
  void clear() { truncate(0); }

  /// Asks `is_erased(element)` once of each, in order. The others keep their order.
  void erase_if(const auto& is_erased) {
    T* kept = first_;
    for (T& element : *this) {
      if (is_erased(element)) continue;
      if (kept != std::addressof(element)) *kept = std::move(element);
      ++kept;
    }
    truncate(static_cast<std::size_t>(kept - first_));
  }

  void reserve(std::size_t count) {
    if (count > capacity()) reallocate(count);
  }
  void shrink_to_fit() {
    if (end_ != limit_) reallocate(size());
  }
  /// Empties it, and gives its block back.
  void discard() { Array(allocator_).swap(*this); }

  void swap(Array& other) noexcept {
    std::swap(first_, other.first_);
    std::swap(end_, other.end_);
    std::swap(limit_, other.limit_);
    std::swap(allocator_, other.allocator_);
  }

  [[nodiscard]] std::size_t bytes() const {
    std::size_t total = capacity() * sizeof(Stored);
    if constexpr (HoldsMemory<T>) {
      for (const T& element : *this) total += element.bytes();
    }
    return total;
  }

 private:
  using Stored = T[1];  ///< Its size draws no warning when T is a pointer.

  LODKIT_OUTLINE void grow_for(std::size_t count) { reallocate(greater(count, 2 * size())); }

  LODKIT_OUTLINE void reallocate(std::size_t count) {
    if (count > ~std::size_t{0} / 2 / sizeof(Stored))
      LODKIT_STOP("out of memory: an array is too long", "an array is too long");
    Array moved(allocator_);
    if (count > 0) moved.first_ = static_cast<T*>(allocator_.allocate(count * sizeof(Stored), alignof(T)));
    moved.end_ = moved.first_;
    moved.limit_ = moved.first_ + count;
    if constexpr (std::is_trivially_copyable_v<T>) {
      if (!empty()) std::memcpy(static_cast<void*>(moved.first_), first_, size() * sizeof(Stored));
      moved.end_ += size();
    } else {
      for (T& element : *this) {
        ::new (static_cast<void*>(moved.end_)) T(std::move(element));
        ++moved.end_;
      }
    }
    swap(moved);
  }

  T* first_ = nullptr;
  T* end_ = nullptr;
  T* limit_ = nullptr;
  Allocator allocator_;
};

/// What a class's parts hold from its allocator, in all.
std::size_t bytes_of(const HoldsMemory auto&... parts) { return (... + parts.bytes()); }

void shrink_each(auto&... parts) { (parts.shrink_to_fit(), ...); }

/// Like `reserve`, but with room to spare up to `most`, so that a slowly rising need does not allocate on every frame.
template <class T>
void make_room(Array<T>& array, std::size_t count, std::size_t most) {
  if (count > array.capacity()) array.reserve(greater(count, lesser(2 * count, most)));
}

/// Like `resize`, but never smaller, and never with room to spare.
template <class T>
void grow_to(Array<T>& array, std::size_t count) {
  array.reserve(count);
  if (count > array.size()) array.resize(count);
}

/// A value that moving leaves at its default, so that a class built from these and Arrays is empty once moved from.
template <class T = std::size_t>
class ResetOnMove {
 public:
  ResetOnMove() = default;
  ResetOnMove(ResetOnMove&& other) noexcept : value_(other.value_) { other.value_ = {}; }
  ResetOnMove& operator=(ResetOnMove&& other) noexcept {
    const T value = other.value_;  // `other` may be this one.
    other.value_ = {};
    value_ = value;
    return *this;
  }

  LODKIT_INLINE T& operator*() { return value_; }
  LODKIT_INLINE const T& operator*() const { return value_; }

 private:
  T value_{};
};

}  // namespace lodkit::detail
