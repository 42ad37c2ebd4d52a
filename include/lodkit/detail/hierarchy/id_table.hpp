#pragma once

#include "../../hierarchy/entity.hpp"
#include "../containers/flat_map.hpp"
#include "../containers/free_list.hpp"

namespace lodkit::detail {

/// Values by PlacementId. Neighbours in a map share a page, so a run of siblings takes few lookups, and a value keeps
/// its slot until it is erased.
template <class T>
class IdTable {
 public:
  explicit IdTable(Allocator allocator) : pages_(allocator), free_(allocator), by_first_id_(allocator) {}

  LODKIT_INLINE T& operator[](Slot slot) { return pages_[slot / page_length].values[slot % page_length]; }
  LODKIT_INLINE const T& operator[](Slot slot) const { return pages_[slot / page_length].values[slot % page_length]; }

  /// `none` if there is none.
  [[nodiscard]] Slot find(PlacementId id) const {
    const Slot* const page = by_first_id_.find(first_of_page(id));
    const auto offset = static_cast<Slot>(id.index % page_length);
    return page != nullptr && has_bit(pages_[*page].used, offset) ? *page * page_length + offset : none;
  }

  /// Inserts a default value if there is none.
  LODKIT_INLINE Slot find_or_insert(PlacementId id) {
    const PlacementId first = first_of_page(id);
    if (recent_ >= pages_.size() || pages_[recent_].first != first) recent_ = find_or_open_page(first);
    const auto offset = static_cast<Slot>(id.index % page_length);
    pages_[recent_].used |= 1U << offset;
    return recent_ * page_length + offset;
  }

  LODKIT_INLINE void erase(Slot slot) {
    Page& page = pages_[slot / page_length];
    page.values[slot % page_length] = {};
    page.used &= ~(1U << slot % page_length);
    if (page.used == 0) close_page(slot / page_length);
  }

  /// Calls `visit(PlacementId, Slot)` for each value.
  void for_each(const auto& visit) const {
    for (Slot page = 0; page < pages_.size(); ++page) {
      const PlacementId first = pages_[page].first;
      for (const unsigned offset : SetBits{pages_[page].used})
        visit(PlacementId{first.map, first.index + offset}, page * page_length + offset);
    }
  }

 private:
  static constexpr Slot page_length = 16;

  struct Page {
    PlacementId first;
    unsigned used = 0;
    T values[page_length]{};
  };

  LODKIT_INLINE static PlacementId first_of_page(PlacementId id) {
    return {id.map, id.index / page_length * page_length};
  }

  LODKIT_OUTLINE Slot find_or_open_page(PlacementId first) {
    if (const Slot* const page = by_first_id_.find(first)) return *page;
    const Slot page = free_.acquire();
    if (page == pages_.size()) pages_.emplace_back();
    pages_[page].first = first;
    by_first_id_[first] = page;
    return page;
  }

  LODKIT_OUTLINE void close_page(Slot page) {
    by_first_id_.erase(pages_[page].first);
    free_.release(page);
    if (page == recent_) recent_ = none;
  }

  Array<Page> pages_;
  FreeList free_;
  FlatMap<PlacementId, Slot, std::hash<PlacementId>> by_first_id_;
  Slot recent_ = none;
};

}  // namespace lodkit::detail
