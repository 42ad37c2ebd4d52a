#pragma once

#include "array.hpp"

namespace lodkit::detail {

inline constexpr int page_bits = 16;
inline constexpr Slot page_size = Slot{1} << page_bits;
/// For arrays that should leave little unused.
inline constexpr int small_page_bits = 12;

/// Slots come in whole words of a bit set, so that vector loops need no tail.
inline constexpr std::size_t slots_a_word = 64;

constexpr std::size_t in_whole_words(std::size_t slots) {
  return (slots + slots_a_word - 1) / slots_a_word * slots_a_word;
}

/// The capacity to grow to when `capacity` slots are full. A fifth more keeps the memory for each object nearly flat.
constexpr std::size_t next_capacity(std::size_t capacity) {
  const std::size_t a_fifth = capacity / 5 / slots_a_word * slots_a_word;
  return capacity + clamped<std::size_t>(a_fifth, slots_a_word, page_size - capacity % page_size);
}

/// An array in pages, so that growing copies at most one of them. New elements are value-initialised.
template <class T, int PageBits = page_bits>
class PagedArray {
  static constexpr Slot page_length = Slot{1} << PageBits;

 public:
  explicit PagedArray(Allocator allocator) : pages_(allocator) {}

  LODKIT_INLINE T& operator[](Slot slot) { return pages_[slot >> PageBits][slot % page_length]; }
  LODKIT_INLINE const T& operator[](Slot slot) const { return pages_[slot >> PageBits][slot % page_length]; }

  [[nodiscard]] Allocator allocator() const { return pages_.allocator(); }
  [[nodiscard]] std::size_t capacity() const {
    return pages_.empty() ? 0 : (pages_.size() - 1) * page_length + pages_.back().size();
  }

  void grow(std::size_t count) {
    while (capacity() < count) {
      if (capacity() % page_length == 0) pages_.emplace_back(pages_.allocator());
      grow_to(pages_.back(), lesser<std::size_t>(count - (pages_.size() - 1) * page_length, page_length));
    }
  }

  /// Gives back the memory of the elements from `count` on.
  void shrink(std::size_t count) {
    if (count >= capacity()) return;
    shrink_by_pages(count);
    if (count % page_length == 0) return;
    pages_.back().resize(count % page_length);
    pages_.back().shrink_to_fit();
  }

  /// The same, but no element that stays is moved.
  void shrink_by_pages(std::size_t count) {
    const std::size_t page_count = (count + page_length - 1) / page_length;
    while (pages_.size() > page_count) pages_.pop_back();
    pages_.shrink_to_fit();
  }

  /// For slots that come into use in order.
  LODKIT_INLINE void make_room_for(Slot slot) {
    if (slot == capacity())
      grow(lesser<std::size_t>(next_capacity(slot), (slot / page_length + std::size_t{1}) * page_length));
  }

  [[nodiscard]] std::size_t bytes() const { return pages_.bytes(); }

 private:
  Array<Array<T>> pages_;
};

/// A list that grows at its end, in small pages. What is taken off it should have been moved from.
template <class T>
class PagedList {
 public:
  explicit PagedList(Allocator allocator) : items_(allocator) {}

  LODKIT_INLINE T& operator[](Slot index) { return items_[index]; }
  LODKIT_INLINE const T& operator[](Slot index) const { return items_[index]; }
  LODKIT_INLINE T& back() { return items_[size_ - 1]; }
  [[nodiscard]] LODKIT_INLINE Slot size() const { return size_; }
  [[nodiscard]] std::size_t capacity() const { return items_.capacity(); }

  LODKIT_INLINE void push_back(T&& item) {
    items_.make_room_for(size_);
    items_[size_] = std::move(item);
    ++size_;
  }
  LODKIT_INLINE void pop_back() { --size_; }
  void clear() { size_ = 0; }
  void shrink_to_fit() { items_.shrink(size_); }

 private:
  PagedArray<T, small_page_bits> items_;
  Slot size_ = 0;
};

}  // namespace lodkit::detail
