#pragma once

#include "../../core/counters.hpp"
#include "../containers/paged_array.hpp"
#include "../containers/reset_on_move.hpp"
#include "../watch/watch.hpp"
#include "stored_map.hpp"

namespace lodkit::detail {

/// A decision that holds while the eyes stay within a band round a centre.
template <class S>
struct Verdict {
  Side side;
  Point<S> center;
  Band band;
};

/// Watch slots that belong to nodes, and come and go with them.
template <class S>
class Gates {
 public:
  explicit Gates(Allocator allocator) : watch_(allocator), owners_(allocator) {}

  void reserve(std::size_t count) {
    if (count <= owners_.capacity()) return;
    const std::size_t capacity = (count + count / 16 + 63) / 64 * 64;
    owners_.grow(capacity);
    watch_.grow(capacity);
  }

  [[nodiscard]] std::size_t size() const { return *size_; }

  /// Follow it with `arm` or `disturb`.
  Slot open(NodeRef owner) {
    reserve(++*size_);
    const Slot slot = *free_count_ == 0 ? (*end_)++ : first_free_;
    if (*free_count_ > 0) {
      --*free_count_;
      first_free_ = owners_[slot].node;
    }
    owners_[slot] = owner;
    return slot;
  }

  void close(Slot slot) {
    watch_.retire(slot);
    owners_[slot] = {none, std::exchange(first_free_, slot)};
    ++*free_count_;
    --*size_;
  }

  void arm(Slot slot, const Verdict<S>& verdict) {
    slot == awake_ ? watch_.set_woken(slot, verdict.center, verdict.band)
                   : watch_.set(slot, verdict.center, verdict.band);
  }

  void disturb(Slot slot) { watch_.disturb(slot); }

  void disturb_if(const auto& is_outdated) {
    watch_.disturb_if([&](Slot slot) { return owners_[slot].map != none && is_outdated(owners_[slot]); });
  }

  [[nodiscard]] bool has_changes() const { return watch_.has_changes(); }

  /// Calls `decide(owner)` for each gate that the eyes may have crossed, which must `arm` or `close` it.
  void run(std::span<const Eye<S>> eyes, const RunOptions& options, Counters& counters, const auto& decide) {
    if (*end_ == 0) return;
    counters.decided += watch_.find(eyes, only(plain_scale), options);
    watch_.for_each_woken([&](Slot slot) {
      awake_ = slot;
      if (const NodeRef owner = owners_[slot]; owner.map != none) decide(owner);
    });
    awake_ = none;
    counters.examined += watch_.end_frame(options);
  }

  [[nodiscard]] std::size_t bytes() const { return watch_.bytes() + owners_.bytes(); }

 private:
  Watch<S> watch_;
  PagedArray<NodeRef> owners_;  ///< A free slot has no map, and the next free slot as its node.
  ResetOnMove<Slot> end_, size_, free_count_;
  Slot first_free_ = none, awake_ = none;
};

}  // namespace lodkit::detail
