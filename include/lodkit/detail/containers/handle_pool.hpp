#pragma once

#include "../../core/handle.hpp"
#include "../simd/isa.hpp"
#include "free_list.hpp"
#include "paged_array.hpp"
#include "reset_on_move.hpp"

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

}  // namespace lodkit::detail
