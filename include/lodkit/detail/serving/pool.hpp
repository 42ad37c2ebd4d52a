#pragma once

#include "../containers/free_list.hpp"
#include "../containers/paged_array.hpp"

namespace lodkit::detail {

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
