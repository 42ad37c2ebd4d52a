#pragma once

#include "../../core/cube.hpp"
#include "../containers/free_list.hpp"
#include "../containers/paged_array.hpp"

// A server keeps what it knows of cubes in bricks of 8 x 8 x 8, so that one hash lookup serves many.

namespace lodkit::detail {

inline constexpr int brick_side_bits = 3;
inline constexpr std::size_t cells_a_brick = 1 << 3 * brick_side_bits;

LODKIT_INLINE constexpr Cube brick_key_of(Cube cube) {
  return {cube.x >> brick_side_bits, cube.y >> brick_side_bits, cube.z >> brick_side_bits};
}

LODKIT_INLINE constexpr unsigned brick_cell_of(Cube cube) {
  constexpr int mask = (1 << brick_side_bits) - 1;
  return static_cast<unsigned>((cube.x & mask) << 2 * brick_side_bits | (cube.y & mask) << brick_side_bits |
                               (cube.z & mask));
}

/// Values in pages that never move, with the unused ones kept for later.
template <class T>
class Pool {
 public:
  explicit Pool(Allocator allocator) : values_(allocator), slots_(allocator) {}

  LODKIT_INLINE T& operator[](Slot slot) { return values_[slot]; }
  LODKIT_INLINE const T& operator[](Slot slot) const { return values_[slot]; }

  /// The value is as it was released, or else value-initialised.
  Slot acquire() {
    if (slots_.next() == values_.capacity()) {
      values_.grow(values_.capacity() + (std::size_t{1} << pool_page_bits));
      slots_.reserve(values_.capacity());
    }
    return slots_.acquire();
  }

  void release(Slot slot) { slots_.release(slot); }

  void shrink_to_fit() {
    slots_.shrink_to_fit();
    values_.shrink_by_pages(slots_.end());
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(values_, slots_); }

 private:
  static constexpr int pool_page_bits = 6;

  PagedArray<T, pool_page_bits> values_;
  FreeList slots_;
};

}  // namespace lodkit::detail
