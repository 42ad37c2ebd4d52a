#pragma once

#include <optional>

#include "handle_pool.hpp"

namespace lodkit::detail {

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

  /// By whole pages, so that no value moves.
  void shrink_to_fit() {
    ids_.shrink_to_fit();
    values_.shrink_by_pages(ids_.end());
  }

  /// It takes one pass over the values.
  [[nodiscard]] std::size_t bytes() const {
    std::size_t total = bytes_of(ids_, values_);
    if constexpr (HoldsMemory<T>) {
      for (Slot slot = 0; slot < ids_.end(); ++slot) total += values_[slot] ? values_[slot]->bytes() : 0;
    }
    return total;
  }

 private:
  static constexpr int value_page_bits = 4;
  static constexpr std::size_t values_a_page = std::size_t{1} << value_page_bits;

  HandlePool<Id> ids_;
  PagedArray<std::optional<T>, value_page_bits> values_;
};

}  // namespace lodkit::detail
