#pragma once

#include "free_list.hpp"

namespace lodkit::detail {

/// Large objects by number, each in a block of its own, so that growing copies only pointers.
template <class T>
class BlockPool {
 public:
  explicit BlockPool(Allocator allocator) : blocks_(allocator), numbers_(allocator), spares_(allocator) {}
  BlockPool(const BlockPool&) = delete;
  BlockPool& operator=(const BlockPool&) = delete;
  ~BlockPool() { clear(); }

  LODKIT_INLINE T& operator[](Slot number) const { return *blocks_[number]; }
  [[nodiscard]] bool contains(Slot number) const { return number < end() && blocks_[number] != nullptr; }
  [[nodiscard]] std::size_t size() const { return numbers_.in_use(); }
  [[nodiscard]] Slot end() const { return numbers_.end(); }

  void reserve(std::size_t count) {
    blocks_.reserve(count);
    numbers_.reserve(count);
  }

  /// It is new, or as an earlier user left it.
  Slot acquire() {
    const Slot number = numbers_.acquire();
    if (number == blocks_.size()) blocks_.push_back(nullptr);
    if (spares_.empty()) spares_.push_back(::new (blocks_.allocator().allocate(sizeof(T), alignof(T))) T());
    blocks_[number] = spares_.back();
    spares_.pop_back();
    return number;
  }

  /// A few blocks are kept, so that a steady turnover allocates nothing.
  void release(Slot number) {
    constexpr std::size_t fewest_spares = 16;
    constexpr std::size_t spare_share = 16;
    spares_.push_back(blocks_[number]);
    blocks_[number] = nullptr;
    numbers_.release(number);
    free_spares(fewest_spares + numbers_.in_use() / spare_share);
  }

  /// Gives back all memory.
  void clear() {
    for (Slot number = 0; number < end(); ++number) {
      if (contains(number)) release(number);
    }
    free_spares(0);
    blocks_.discard();
    spares_.discard();
    numbers_ = FreeList(blocks_.allocator());
  }

 private:
  void free_spares(std::size_t kept) {
    for (; spares_.size() > kept; spares_.pop_back()) {
      spares_.back()->~T();
      blocks_.allocator().deallocate(spares_.back(), sizeof(T), alignof(T));
    }
  }

  Array<T*> blocks_;
  FreeList numbers_;
  Array<T*> spares_;
};

}  // namespace lodkit::detail
