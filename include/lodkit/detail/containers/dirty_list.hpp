#pragma once

#include <algorithm>

#include "array.hpp"

namespace lodkit::detail {

/// The ids of the items that need attention, each listed once. An item has a member `dirty`, which is set while it is
/// listed; it lies in the item so that marking touches no other memory. `item_of(id)` gives a reference to an item.
template <class Id = Slot>
class DirtyList {
 public:
  explicit DirtyList(Allocator allocator) : ids_(allocator) {}

  [[nodiscard]] bool empty() const { return ids_.empty(); }
  [[nodiscard]] std::size_t size() const { return ids_.size(); }

  LODKIT_INLINE void mark(auto& item, const Id& id) {
    if (item.dirty) return;
    item.dirty = true;
    ids_.push_back(id);
  }

  /// Calls `visit(id)` in the order of marking. `visit` must not mark.
  LODKIT_INLINE void for_each(const auto& visit) const {
    for (const Id& id : ids_) visit(id);
  }

  /// Calls `visit(id)` in the order of marking, and empties the list. `visit` must not mark.
  LODKIT_INLINE void drain(const auto& item_of, const auto& visit) {
    for (const Id& id : ids_) {
      item_of(id).dirty = false;
      visit(id);
    }
    ids_.clear();
  }

  /// Calls `visit(id)`, newest first, until the list is empty. `visit` may mark more.
  LODKIT_INLINE void drain_as_stack(const auto& item_of, const auto& visit) {
    while (!ids_.empty()) {
      const Id id = ids_.back();
      ids_.pop_back();
      item_of(id).dirty = false;
      visit(id);
    }
  }

  /// Calls `stays(id)` in order, and keeps only those for which it is true. `stays` must not mark.
  LODKIT_INLINE void keep_if(const auto& item_of, const auto& stays) {
    ids_.erase_if([&](const Id id) LODKIT_INLINE_LAMBDA {
      if (stays(id)) return false;
      item_of(id).dirty = false;
      return true;
    });
  }

  /// For items whose `dirty` has been cleared.
  void forget() { ids_.clear(); }

  void sort() { std::sort(ids_.begin(), ids_.end()); }

  /// Gives back most of the memory that one busy frame took, if little of it is in use now.
  void trim() {
    constexpr std::size_t fewest = 4096, share_kept = 16;
    if (ids_.capacity() < share_kept * greater(ids_.size(), fewest)) return;
    Array<Id> smaller(ids_.allocator());
    smaller.reserve(ids_.capacity() / share_kept);
    smaller.assign(ids_);
    ids_ = std::move(smaller);
  }

  /// For items that are about to be freed from `end` on.
  void shrink_to(Slot end) {
    ids_.erase_if([end](Slot slot) { return slot >= end; });
    shrink_to_fit();
  }

  void shrink_to_fit() { ids_.shrink_to_fit(); }

  /// See `make_room`.
  void reserve(std::size_t count, std::size_t most) { make_room(ids_, count, most); }
  [[nodiscard]] std::size_t bytes() const { return ids_.bytes(); }

 private:
  Array<Id> ids_;
};

}  // namespace lodkit::detail
