#pragma once

#include "../../core/handle.hpp"
#include "../simd/isa.hpp"
#include "array.hpp"

namespace lodkit::detail {

/// Issues handles. A slot's generation is odd while it is in use. A slot whose generations run out is never reused.
template <class H, class Generation = std::uint32_t>
class HandlePool {
 public:
  explicit HandlePool(Allocator allocator) : young_(allocator), old_(allocator), free_(allocator) {}

  [[nodiscard]] LODKIT_INLINE bool contains(H handle) const {
    return handle.index < *end_ && handle.generation == generation_at(handle.index) && handle.generation % 2 == 1;
  }
  [[nodiscard]] LODKIT_INLINE H handle_at(Slot slot) const { return {slot, generation_at(slot)}; }
  LODKIT_INLINE void prefetch(Slot slot) const { isa::prefetch(young_.data(), slot); }

  /// No slot from here on has been used.
  [[nodiscard]] Slot end() const { return *end_; }
  [[nodiscard]] std::size_t size() const { return *size_; }
  /// The slot that `acquire` will use.
  [[nodiscard]] Slot next() const { return free_.empty() ? *end_ : free_.back(); }

  void reserve(std::size_t count) {
    make_room(young_, count, count + count / 4);
    if (count > young_.size()) young_.resize(count);
    old_.grow(count);
  }

  LODKIT_INLINE H acquire() {
    const Slot slot = next();
    if (!free_.empty()) {
      free_.pop_back();
    } else if (++*end_ > young_.size()) {
      reserve(next_capacity(slot));
    }
    ++*size_;
    return {slot, age(slot)};
  }

  /// Makes the slot's handles stale. It is not used again until `recycle`.
  LODKIT_INLINE void invalidate(Slot slot) {
    age(slot);
    --*size_;
  }
  LODKIT_INLINE void recycle(Slot slot) {
    if (generation_at(slot) != 0) free_.push_back(slot);
  }
  LODKIT_INLINE void release(Slot slot) {
    invalidate(slot);
    recycle(slot);
  }

  [[nodiscard]] std::size_t bytes() const { return old_.bytes() + bytes_of(young_, free_); }

 private:
  /// Most generations fit in a byte, and a million of those stay in the cache. This one stands for all that do not.
  enum class Young : std::uint8_t { outgrown = 255 };

  [[nodiscard]] LODKIT_INLINE Generation generation_at(Slot slot) const {
    if (young_[slot] == Young::outgrown) [[unlikely]]
      return old_[slot];
    return static_cast<Generation>(young_[slot]);
  }

  LODKIT_INLINE Generation age(Slot slot) {
    const auto generation = static_cast<Generation>(generation_at(slot) + 1);
    if (young_[slot] != Young::outgrown) young_[slot] = static_cast<Young>(generation);
    if (young_[slot] == Young::outgrown) [[unlikely]]
      old_[slot] = generation;
    return generation;
  }

  Array<Young> young_;
  Paged<Generation> old_;
  Array<Slot> free_;
  Tally<Slot> end_;
  Tally<> size_;
};

}  // namespace lodkit::detail
