#pragma once

#include <algorithm>
#include <span>

#include "../containers/array.hpp"

namespace lodkit::detail {

/// A rank and a slot as one number. The lower goes first: the higher rank, and of equals the lower slot.
LODKIT_INLINE constexpr std::uint64_t claim_of(std::uint32_t rank, Slot slot) {
  return std::uint64_t{~rank} << 32 | slot;
}
LODKIT_INLINE constexpr Slot slot_of(std::uint64_t claim) { return static_cast<Slot>(claim); }

/// Slots in order of rank, of which few change between two readings. So only those few are sorted.
class ClaimOrder {
 public:
  explicit ClaimOrder(Allocator allocator)
      : sorted_(allocator), added_(allocator), removed_(allocator), merged_(allocator) {}

  /// While it is closed it is empty, and ignores changes.
  [[nodiscard]] bool is_open() const { return open_; }
  void open() { open_ = true; }
  void close() {
    open_ = false;
    for (Array<std::uint64_t>* list : {&sorted_, &added_, &removed_}) list->clear();
  }

  /// A rank of 0 is none.
  LODKIT_INLINE void change(Slot slot, std::uint32_t from, std::uint32_t to) {
    if (!open_ || from == to) return;
    if (from != 0) removed_.push_back(claim_of(from, slot));
    if (to != 0) added_.push_back(claim_of(to, slot));
  }

  std::span<const std::uint64_t> read() {
    if (added_.empty() && removed_.empty()) return sorted_;
    std::sort(added_.begin(), added_.end());
    std::sort(removed_.begin(), removed_.end());
    merged_.resize(sorted_.size() + added_.size());
    std::merge(sorted_.begin(), sorted_.end(), added_.begin(), added_.end(), merged_.begin());
    sorted_.resize(merged_.size() - removed_.size());
    std::set_difference(merged_.begin(), merged_.end(), removed_.begin(), removed_.end(), sorted_.begin());
    added_.clear();
    removed_.clear();
    return sorted_;
  }

  void shrink_to_fit() {
    read();
    sorted_.shrink_to_fit();
    for (Array<std::uint64_t>* list : {&added_, &removed_, &merged_}) list->discard();
  }

 private:
  Array<std::uint64_t> sorted_;
  Array<std::uint64_t> added_;
  Array<std::uint64_t> removed_;
  Array<std::uint64_t> merged_;
  bool open_ = false;
};

}  // namespace lodkit::detail
