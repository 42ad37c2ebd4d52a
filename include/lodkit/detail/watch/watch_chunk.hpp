#pragma once

#include "../containers/paged_array.hpp"
#include "tiers.hpp"

namespace lodkit::detail {

/// Up to a page of the watch's slots. Chunks share nothing, so each is a job for the executor.
template <class S>
class WatchChunk {
 public:
  explicit WatchChunk(Allocator allocator)
      : centers(allocator),
        bands(allocator),
        changed_(allocator),
        woken_(allocator),
        marks_(allocator),
        woken_entries_(allocator),
        tiers_(allocator) {}

  Array<Point<S>> centers;
  Array<Band> bands;
  std::size_t used = 0;  ///< Slots from here on are asleep and need no test.
  std::size_t examined = 0;
  bool any_not_finite = false;  ///< Whether such a centre has ever been put to sleep. Until then, a move need not read.

  /// `capacity` is a multiple of 64.
  void grow(std::size_t capacity) {
    grow_to(centers, capacity);
    grow_to(bands, capacity);
    grow_to(woken_, capacity);
    grow_to(marks_, capacity / 64);
    // Past this many, testing every slot is quicker than looking each one up.
    if (is_flooded()) changed_count_ = capacity / 16;
    grow_to(changed_, capacity / 16);
  }

  /// A centre that was not finite wakes, whatever its band: its readings were no different from a huge one's.
  LODKIT_INLINE void move(Slot slot, const Point<S>& at) {
    if (any_not_finite && !is_finite(centers[slot])) [[unlikely]]
      bands[slot] = Band::never();
    centers[slot] = at;
    note_changed(slot);
  }

  LODKIT_INLINE void disturb(Slot slot) {
    if (slot >= used) used = slot + 1;
    bands[slot] = Band::never();
    note_changed(slot);
  }

  void note_all_changed() { changed_count_ = changed_.size(); }

  /// Allocates what `find` and `settle` need, and decides whether the tiers are kept. They are rebuilt early if they
  /// would not last `frames_to_last`. Returns whether `find` has much to do.
  bool prepare(const Lookout<S>& lookout, const Pace& pace, float frames_to_last) {
    examined = 0;
    tiers_.prepare(centers.size(), lookout.eyes.size());
    grow_to(woken_entries_, tiers_.list().capacity());
    ++calm_frames_;
    if (is_flooded()) {
      tiers_.drop();
      last_calm_ = std::exchange(calm_frames_, 0);
    }
    if (!tiers_.will_last(lookout, pace, frames_to_last)) {
      expired_ = tiers_.exist();
      tiers_.drop();
    }
    return !tiers_.exist() && used >= page_size / 16;
  }

  void find(const Lookout<S>& lookout, const Pace& pace) {
    if (tiers_.exist()) {
      tiers_.follow(lookout, pace, examined);
      if (changed_count_ > 0 && !tiers_.admit(rows(), {changed_.data(), changed_count_}, lookout, examined))
        tiers_.drop();
    }
    // One pass serves both to rebuild and to find.
    if (std::exchange(expired_, false)) tiers_.build(rows(), used, lookout, pace, examined);
    changed_count_ = woken_count_ = woken_entry_count_ = 0;
    tiers_.exist() ? find_in_tiers(lookout) : find_in_all(lookout);
  }

  /// In ascending order.
  [[nodiscard]] std::span<const std::uint16_t> woken() const { return {woken_.data(), woken_count_}; }

  /// Tiers are no use to a chunk in which most slots move on most frames.
  [[nodiscard]] bool wants_tiers() const { return !tiers_.exist() && used > 0 && last_calm_ + calm_frames_ >= 4; }

  void settle(const Lookout<S>& lookout, const Pace& pace) {
    if (wants_tiers()) tiers_.build(rows(), used, lookout, pace, examined);
    for (std::size_t i = 0; i < woken_entry_count_; ++i) tiers_.refresh(woken_entries_[i], rows());
  }

  [[nodiscard]] SlotRows<S> rows() const { return {centers.data(), bands.data()}; }
  [[nodiscard]] bool has_changes() const { return changed_count_ > 0; }

  [[nodiscard]] std::size_t bytes() const {
    return bytes_of(centers, bands, changed_, woken_, marks_, woken_entries_) + tiers_.bytes();
  }

 private:
  LODKIT_INLINE void note_changed(Slot slot) {
    if (changed_count_ < changed_.size()) changed_[changed_count_++] = static_cast<std::uint16_t>(slot);
  }

  [[nodiscard]] bool is_flooded() const { return changed_count_ > 0 && changed_count_ == changed_.size(); }

  void find_in_all(const Lookout<S>& lookout) {
    std::uint16_t* next = woken_.data();
    lookout.for_each_near(rows(), 0, used, {}, [&](std::size_t slot) { *next++ = static_cast<std::uint16_t>(slot); });
    woken_count_ = static_cast<std::size_t>(next - woken_.data());
    examined += used;
  }

  /// Entries are in no order and may repeat, so their slots go through a two-level bitmap.
  void find_in_tiers(const Lookout<S>& lookout) {
    std::uint64_t marked_words[page_size / 64 / 64]{};
    std::uint64_t marked_groups = 0;
    const WatchList<S>& list = tiers_.list();
    lookout.for_each_near(list.columns(), 0, tiers_.innermost_size(), {}, [&](std::size_t entry) {
      const unsigned slot = list.owner(entry);
      woken_entries_[woken_entry_count_++] = static_cast<std::uint16_t>(entry);
      marks_[slot / 64] |= std::uint64_t{1} << slot % 64;
      marked_words[slot / 4096] |= std::uint64_t{1} << slot / 64 % 64;
      marked_groups |= std::uint64_t{1} << slot / 4096;
    });
    for (const unsigned group : SetBits{marked_groups}) {
      for (const unsigned place : SetBits{marked_words[group]}) {
        const unsigned word = group * 64 + place;
        for (const unsigned bit : SetBits{std::exchange(marks_[word], 0)}) {
          woken_[woken_count_++] = static_cast<std::uint16_t>(word * 64 + bit);
        }
      }
    }
    examined += tiers_.innermost_size();
  }

  Array<std::uint16_t> changed_, woken_;
  Array<std::uint64_t> marks_;  ///< All clear between calls.
  Array<std::uint16_t> woken_entries_;
  std::size_t changed_count_ = 0, woken_count_ = 0, woken_entry_count_ = 0;
  std::size_t calm_frames_ = 4, last_calm_ = 0;  ///< Frames since the last flood of changes, and before it.
  bool expired_ = false;
  Tiers<S> tiers_;
};

}  // namespace lodkit::detail
