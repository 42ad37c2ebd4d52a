#pragma once

#include "../handle.hpp"
#include "array.hpp"

namespace lodkit::detail {

/// Issues handles. A slot's generation is odd while it is in use. A slot whose generations run out is never reused.
template <class H, class Generation = std::uint32_t>
class HandlePool {
 public:
  explicit HandlePool(Allocator allocator) : generations_(allocator), free_(allocator) {}

  [[nodiscard]] LODKIT_INLINE static bool is_current(H handle, Generation generation) {
    return handle.generation == generation && generation % 2 == 1;
  }
  [[nodiscard]] LODKIT_INLINE bool contains(H handle) const {
    return handle.index < *end_ && is_current(handle, generations_[handle.index]);
  }
  [[nodiscard]] LODKIT_INLINE bool in_use(Slot slot) const { return generations_[slot] % 2 == 1; }
  [[nodiscard]] LODKIT_INLINE H handle_at(Slot slot) const { return {slot, generations_[slot]}; }
  /// Generations are adjacent within a page.
  [[nodiscard]] LODKIT_INLINE const Generation* address_of(Slot slot) const { return &generations_[slot]; }

  /// No slot from here on has been used.
  [[nodiscard]] Slot end() const { return *end_; }
  [[nodiscard]] std::size_t size() const { return *size_; }
  /// The slot that `acquire` will use.
  [[nodiscard]] Slot next() const { return free_.empty() ? *end_ : free_.back(); }

  void reserve(std::size_t count) { generations_.grow(count); }

  H acquire() {
    const Slot slot = next();
    if (!free_.empty()) {
      free_.pop_back();
    } else if (++*end_ > generations_.capacity()) {
      reserve(next_capacity(slot));
    }
    ++*size_;
    return {slot, ++generations_[slot]};
  }

  /// Makes the slot's handles stale. It is not used again until `recycle`.
  void invalidate(Slot slot) {
    ++generations_[slot];
    --*size_;
  }
  void recycle(Slot slot) {
    if (generations_[slot] != 0) free_.push_back(slot);
  }
  void release(Slot slot) {
    invalidate(slot);
    recycle(slot);
  }

  [[nodiscard]] std::size_t bytes() const { return generations_.bytes() + bytes_of(free_); }

 private:
  Paged<Generation> generations_;
  Array<Slot> free_;
  Tally<Slot> end_;
  Tally<> size_;
};

}  // namespace lodkit::detail
