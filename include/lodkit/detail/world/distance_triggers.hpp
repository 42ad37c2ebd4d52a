#pragma once

#include "../../core/counters.hpp"
#include "../containers/array.hpp"
#include "../containers/paged_array.hpp"
#include "../hierarchy/node.hpp"
#include "../watch/watch.hpp"

namespace lodkit::detail {

/// The result of a distance test. It stays true while the reading of `center` lies in `band`.
template <class S>
struct DistanceResult {
  Side side;
  Point<S> center;
  Band band;
};

/// Trigger volumes that belong to nodes. One fires when the eyes may have changed its node's DistanceResult.
template <class S>
class DistanceTriggers {
 public:
  explicit DistanceTriggers(Allocator allocator) : watch_(allocator), owners_(allocator) {}

  void reserve(std::size_t count) {
    if (count <= owners_.capacity()) return;
    const std::size_t spare = count / 16;  // Little, because every entity may be a root.
    const std::size_t capacity = in_whole_words(count + spare);
    owners_.grow(capacity);
    watch_.grow(capacity);
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool belongs_to(Slot slot, NodeRef owner) const { return slot < end_ && owners_[slot] == owner; }

  /// There must be room. Follow it with `arm` or `disturb`.
  LODKIT_INLINE Slot add(NodeRef owner) {
    Slot slot = end_;
    if (size_ == end_) {
      ++end_;
    } else {
      slot = first_free_;
      first_free_ = owners_[slot].node;
    }
    ++size_;
    owners_[slot] = owner;
    return slot;
  }

  LODKIT_INLINE void remove(Slot slot) {
    watch_.retire(slot);
    owners_[slot] = {none, first_free_};
    first_free_ = slot;
    --size_;
  }

  LODKIT_INLINE void arm(Slot slot, const DistanceResult<S>& result) {
    if (slot == firing_) {
      watch_.set_woken(slot, result.center, result.band);
    } else {
      watch_.set(slot, result.center, result.band);
    }
  }

  void for_each_owner(const auto& visit) const {
    for (Slot slot = 0; slot < end_; ++slot) {
      if (owners_[slot].map != none) visit(owners_[slot]);
    }
  }

  /// It fires at the next `fire`.
  void disturb(Slot slot) { watch_.disturb(slot); }

  /// The same for each trigger for which `is_outdated(owner)`.
  void disturb_if(const auto& is_outdated) {
    watch_.disturb_if([&](Slot slot) { return owners_[slot].map != none && is_outdated(owners_[slot]); });
  }

  /// Numbers the triggers afresh, and calls `renumber(owner, slot)` for each. They all fire at the next `fire`.
  void shrink_to_fit(const auto& renumber) {
    DistanceTriggers smaller(owners_.allocator());
    smaller.reserve(size());
    for_each_owner([&](NodeRef owner) {
      const Slot slot = smaller.add(owner);
      smaller.disturb(slot);
      renumber(owner, slot);
    });
    *this = std::move(smaller);
  }

  [[nodiscard]] bool has_changes() const { return watch_.has_changes(); }

  /// Calls `retest(owner)` for each trigger that the eyes may have crossed, which must `arm` or `remove` it.
  void fire(std::span<const Eye<S>> eyes, const RunOptions& options, Counters& counters, const auto& retest) {
    if (end_ == 0) return;
    counters.decided += watch_.find(eyes, only(plain_scale), options);
    watch_.for_each_woken([&](Slot slot) {
      firing_ = slot;
      if (const NodeRef owner = owners_[slot]; owner.map != none) retest(owner);
    });
    firing_ = none;
    counters.examined += watch_.end_frame(options);
  }

  [[nodiscard]] const Watch<S>& watch() const { return watch_; }

 private:
  Watch<S> watch_;
  /// A free slot has no map, and the next free slot as its node. A FreeList would cost 4 bytes more for each entity
  /// that is loaded before its parent, since it is a root meanwhile.
  PagedArray<NodeRef> owners_;
  Slot end_ = 0;  ///< No slot from here on has been used.
  Slot size_ = 0;
  Slot first_free_ = none;
  Slot firing_ = none;
};

}  // namespace lodkit::detail
