#pragma once

#include <optional>

#include "../../core/handle.hpp"
#include "../simd/isa.hpp"
#include "array.hpp"
#include "free_list.hpp"
#include "paged_array.hpp"

namespace lodkit::detail {

/// Issues handles. A slot's generation is odd while it is in use. A slot whose generations run out is never reused.
template <class H, class Generation = std::uint32_t>
class HandlePool {
 public:
  explicit HandlePool(Allocator allocator) : slots_(allocator), short_(allocator), long_(allocator) {}

  [[nodiscard]] LODKIT_INLINE bool contains(H handle) const {
    return handle.index < end() && handle.generation == generation_at(handle.index) && handle.generation % 2 == 1;
  }
  [[nodiscard]] LODKIT_INLINE H handle_at(Slot slot) const { return {slot, generation_at(slot)}; }
  LODKIT_INLINE void prefetch(Slot slot) const { isa::prefetch(short_.data(), slot); }

  /// No slot from here on is in use.
  [[nodiscard]] LODKIT_INLINE Slot end() const { return slots_.end(); }
  [[nodiscard]] std::size_t size() const { return *size_; }
  /// The slot that `acquire` will use.
  [[nodiscard]] Slot next() const { return slots_.next(); }

  void reserve(std::size_t count) {
    make_room(short_, count, count + count / 4);
    if (count > short_.size()) short_.resize(count);
    long_.grow(count);
  }

  /// After this, releasing up to `count` handles allocates nothing.
  void reserve_releases(std::size_t count) { slots_.reserve(count); }

  LODKIT_INLINE H acquire() {
    const Slot slot = slots_.acquire();
    if (slot == long_.capacity()) reserve(next_capacity(slot));
    ++*size_;
    return {slot, advance_generation(slot)};
  }

  /// Makes the slot's handles stale. It is not used again until `recycle`.
  LODKIT_INLINE void invalidate(Slot slot) {
    advance_generation(slot);
    --*size_;
  }
  LODKIT_INLINE void recycle(Slot slot) {
    if (generation_at(slot) != 0) slots_.release(slot);
  }
  LODKIT_INLINE void release(Slot slot) {
    invalidate(slot);
    recycle(slot);
  }

  /// Lowers `end`. Every slot keeps its generation, mostly in a byte, so that stale handles stay so.
  void shrink_to_fit() {
    slots_.shrink_to_fit();
    std::size_t needed = long_.capacity();
    while (needed > end() && short_[needed - 1] != ShortGeneration::too_long) --needed;
    long_.shrink(in_whole_words(needed));
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(slots_, short_, long_); }

 private:
  /// Most generations fit in a byte, and a million of those stay in the cache. `too_long` stands for all that do not.
  enum class ShortGeneration : std::uint8_t { too_long = 255 };

  [[nodiscard]] LODKIT_INLINE Generation generation_at(Slot slot) const {
    if (short_[slot] == ShortGeneration::too_long) [[unlikely]] {
      return long_[slot];
    }
    return static_cast<Generation>(short_[slot]);
  }

  LODKIT_INLINE Generation advance_generation(Slot slot) {
    const auto generation = static_cast<Generation>(generation_at(slot) + 1);
    if (short_[slot] != ShortGeneration::too_long) short_[slot] = static_cast<ShortGeneration>(generation);
    if (short_[slot] == ShortGeneration::too_long) [[unlikely]] {
      long_[slot] = generation;
    }
    return generation;
  }

  FreeList slots_;
  Array<ShortGeneration> short_;
  PagedArray<Generation> long_;
  ResetOnMove<> size_;
};

/// Large values behind handles. A value stays where it is until it is erased.
template <class Id, class T>
class SlotMap {
 public:
  explicit SlotMap(Allocator allocator) : ids_(allocator), values_(allocator) {}

  [[nodiscard]] std::size_t size() const { return ids_.size(); }
  [[nodiscard]] Id id_at(Slot slot) const { return ids_.handle_at(slot); }
  LODKIT_INLINE T& operator[](Slot slot) { return *values_[slot]; }
  LODKIT_INLINE const T& operator[](Slot slot) const { return *values_[slot]; }

  /// Null for a stale id.
  [[nodiscard]] LODKIT_INLINE T* find(Id id) { return ids_.contains(id) ? &*values_[id.index] : nullptr; }
  [[nodiscard]] LODKIT_INLINE const T* find(Id id) const { return ids_.contains(id) ? &*values_[id.index] : nullptr; }

  template <class... Arguments>
  Id emplace(Arguments&&... arguments) {
    const Id id = ids_.acquire();
    values_.grow((id.index / values_a_page + 1) * values_a_page);
    values_[id.index].emplace(std::forward<Arguments>(arguments)...);
    return id;
  }

  void erase(Id id) {
    values_[id.index].reset();
    ids_.release(id.index);
  }

  /// Calls `visit(Id, T&)` in order of index.
  void for_each(const auto& visit) {
    for (Slot slot = 0; slot < ids_.end(); ++slot) {
      if (values_[slot]) visit(id_at(slot), *values_[slot]);
    }
  }

  void for_each(const auto& visit) const {
    for (Slot slot = 0; slot < ids_.end(); ++slot) {
      if (values_[slot]) visit(id_at(slot), *values_[slot]);
    }
  }

  /// By whole pages, so that no value moves.
  void shrink_to_fit() {
    ids_.shrink_to_fit();
    values_.shrink_by_pages(ids_.end());
  }

  /// It takes one pass over the values.
  [[nodiscard]] std::size_t bytes() const {
    std::size_t total = bytes_of(ids_, values_);
    for_each([&](Id /*id*/, const T& value) { total += value.bytes(); });
    return total;
  }

 private:
  static constexpr int value_page_bits = 4;
  static constexpr std::size_t values_a_page = std::size_t{1} << value_page_bits;

  HandlePool<Id> ids_;
  PagedArray<std::optional<T>, value_page_bits> values_;
};

}  // namespace lodkit::detail
