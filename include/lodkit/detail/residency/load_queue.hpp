#pragma once

#include <algorithm>

#include "asset_table.hpp"

namespace lodkit::detail {

/// Why an asset should be loaded, least pressing first.
enum class Need : std::uint8_t {
  prefetch = 1,  ///< It takes only spare room.
  unseen,
  refinement,
  hole,
  smallest,   ///< Asked for by rank.
  step_down,  ///< A smallest level that lets a larger asset go, or stands in for one that cannot come yet.
};

LODKIT_INLINE constexpr std::uint64_t priority_of(Need need, std::uint32_t rank = 0) {
  return static_cast<std::uint64_t>(need) << 32 | rank;
}
LODKIT_INLINE constexpr Need need_of(std::uint64_t priority) { return static_cast<Need>(priority >> 32); }

/// Assets by one of their numbers, which is 0 for those that are not queued. Entries that have been superseded are
/// dropped as they come to the top, or when they are most of the heap. Of equals, the lower index is first.
template <std::uint64_t Asset::*Field, bool GreatestFirst>
class AssetHeap {
 public:
  AssetHeap(AssetTable& table, Allocator allocator) : table_(table), heap_(allocator) {}

  LODKIT_INLINE void set(AssetIndex index, std::uint64_t value) {
    if (table_[index].*Field == value) return;
    table_[index].*Field = value;
    enter(index);
  }

  /// Queues an asset by the number that it has, as when it has moved to this index.
  LODKIT_INLINE void enter(AssetIndex index) {
    const std::uint64_t value = table_[index].*Field;
    if (value == 0) return;
    heap_.push_back({value, index});
    std::push_heap(heap_.begin(), heap_.end(), comes_later);
    if (heap_.size() > 2 * size_after_sweep_ + fewest_to_sweep) sweep();
  }

  /// `no_asset` if it is empty.
  AssetIndex top() {
    while (!heap_.empty() && !is_current(heap_[0])) {
      std::pop_heap(heap_.begin(), heap_.end(), comes_later);
      heap_.pop_back();
    }
    return heap_.empty() ? no_asset : heap_[0].index;
  }

  /// Afterwards it names no asset of a removed model.
  void shrink_to_fit() {
    sweep();
    heap_.shrink_to_fit();
  }

 private:
  struct Entry {
    std::uint64_t value;
    AssetIndex index;

    bool operator==(const Entry&) const = default;
  };

  static constexpr std::size_t fewest_to_sweep = 64;

  static constexpr auto comes_later = [](const Entry& a, const Entry& b) {
    return a.value != b.value ? (a.value < b.value) == GreatestFirst : a.index > b.index;
  };

  [[nodiscard]] bool is_current(const Entry& entry) const { return table_[entry.index].*Field == entry.value; }

  void sweep() {
    heap_.erase_if([&](const Entry& entry) { return !is_current(entry); });
    // A sorted list is a heap too.
    std::sort(heap_.begin(), heap_.end(), [](const Entry& a, const Entry& b) { return comes_later(b, a); });
    heap_.truncate(static_cast<std::size_t>(std::unique(heap_.begin(), heap_.end()) - heap_.begin()));
    size_after_sweep_ = heap_.size();
  }

  AssetTable& table_;
  Array<Entry> heap_;
  std::size_t size_after_sweep_ = 0;
};

using LoadQueue = AssetHeap<&Asset::priority, true>;
using TimerQueue = AssetHeap<&Asset::deadline, false>;

}  // namespace lodkit::detail
