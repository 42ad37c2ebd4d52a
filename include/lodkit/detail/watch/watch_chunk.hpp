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
    if (is_flooded()) changed_count_ = capacity / flood_share;
    grow_to(changed_, capacity / flood_share);
  }

  /// A chunk with only the first `capacity` slots, which are all tested at its next frame.
  [[nodiscard]] WatchChunk first(std::size_t capacity) const {
    WatchChunk part(centers.allocator());
    part.grow(capacity);
    std::copy_n(centers.begin(), capacity, part.centers.begin());
    std::copy_n(bands.begin(), capacity, part.bands.begin());
    part.used = lesser(used, capacity);
    part.any_not_finite = any_not_finite;
    part.suspended_ = suspended_;
    part.note_all_changed();
    return part;
  }

  /// A centre that was not finite wakes, whatever its band: its readings were no different from a huge one's.
  LODKIT_INLINE void move(Slot slot, const Point<S>& at) {
    if (any_not_finite && !is_finite(centers[slot])) [[unlikely]]
      bands[slot] = Band::never();
    centers[slot] = at;
    note_changed(slot);
  }

  LODKIT_INLINE void put(Slot slot, const Point<S>& at, Band band) {
    centers[slot] = at;
    bands[slot] = band;
    any_not_finite = any_not_finite || !is_finite(at);
  }

  LODKIT_INLINE void disturb(Slot slot) {
    if (slot >= used) used = slot + 1;
    bands[slot] = Band::never();
    note_changed(slot);
  }

  void note_all_changed() { changed_count_ = changed_.size(); }

  [[nodiscard]] bool is_suspended() const { return suspended_; }

  void suspend() {
    suspended_ = true;
    expired_ = false;
    tiers_.drop();
    note_all_changed();
  }

  void resume() {
    suspended_ = false;
    std::fill_n(bands.begin(), used, Band::never());
  }

  /// Allocates what `find` and `end_frame` need, and decides whether the tiers are kept. They are rebuilt early if they
  /// would not last `frames_to_last`. Returns whether `find` has much to do.
  bool prepare(const BandSearch<S>& search, const EyeSpeed& speed, float frames_to_last) {
    examined = 0;
    tiers_.prepare(centers.size(), search.eyes.size());
    grow_to(woken_entries_, tiers_.list().capacity());
    ++calm_frames_;
    if (is_flooded()) {
      tiers_.drop();
      last_calm_ = calm_frames_;
      calm_frames_ = 0;
    }
    if (!tiers_.will_last(search, speed, frames_to_last)) {
      expired_ = tiers_.exist();
      tiers_.drop();
    }
    return !suspended_ && !tiers_.exist() && used >= page_size / flood_share;
  }

  void find(const BandSearch<S>& search, const EyeSpeed& speed) {
    if (tiers_.exist()) {
      tiers_.follow(search, speed, examined);
      if (changed_count_ > 0 && !tiers_.admit(rows(), {changed_.data(), changed_count_}, search, examined))
        tiers_.drop();
    }
    // One pass serves both to rebuild and to find.
    if (expired_) tiers_.build(rows(), used, search, speed, examined);
    expired_ = false;
    changed_count_ = 0;
    woken_count_ = 0;
    woken_entry_count_ = 0;
    if (tiers_.exist()) {
      find_in_tiers(search);
    } else if (!suspended_) {
      find_in_all(search);
    }
  }

  /// In ascending order.
  [[nodiscard]] std::span<const std::uint16_t> woken() const { return {woken_.data(), woken_count_}; }

  /// Tiers are no use to a chunk in which most slots move on most frames.
  [[nodiscard]] bool wants_tiers() const {
    return !suspended_ && !tiers_.exist() && used > 0 && last_calm_ + calm_frames_ >= calm_enough;
  }

  void end_frame(const BandSearch<S>& search, const EyeSpeed& speed) {
    if (wants_tiers()) tiers_.build(rows(), used, search, speed, examined);
    for (std::size_t i = 0; i < woken_entry_count_; ++i) tiers_.refresh(woken_entries_[i], rows());
  }

  [[nodiscard]] SlotRows<S> rows() const { return {centers.data(), bands.data()}; }
  [[nodiscard]] bool has_changes() const { return changed_count_ > 0; }

  [[nodiscard]] Result<> validate(const BandSearch<S>& search) const {
    const bool marks_are_clear =
        std::all_of(marks_.begin(), marks_.end(), [](std::uint64_t word) { return word == 0; });
    if (!marks_are_clear) return Error{ErrorCode::broken_invariant, "the watch's scratch bits"};
    if (used > centers.size()) return Error{ErrorCode::broken_invariant, "the watch's count of slots"};
    if (is_flooded()) return {};  // The next frame drops the tiers.
    return tiers_.validate(rows(), used, {changed_.data(), changed_count_}, search);
  }

  [[nodiscard]] std::size_t bytes() const {
    return bytes_of(centers, bands, changed_, woken_, marks_, woken_entries_, tiers_);
  }

 private:
  /// Once one slot in this many has changed, testing every slot is quicker than looking each one up: a flood.
  static constexpr std::size_t flood_share = 16;
  /// Frames between floods for which tiers repay being built.
  static constexpr std::size_t calm_enough = 4;

  LODKIT_INLINE void note_changed(Slot slot) {
    if (changed_count_ < changed_.size()) changed_[changed_count_++] = static_cast<std::uint16_t>(slot);
  }

  [[nodiscard]] bool is_flooded() const { return changed_count_ > 0 && changed_count_ == changed_.size(); }

  void find_in_all(const BandSearch<S>& search) {
    std::uint16_t* next = woken_.data();
    search.for_each_near(rows(), 0, used, {}, [&](std::size_t slot) { *next++ = static_cast<std::uint16_t>(slot); });
    woken_count_ = static_cast<std::size_t>(next - woken_.data());
    examined += used;
  }

  /// Entries are in no order and may repeat, so their slots go through a two-level bitmap.
  void find_in_tiers(const BandSearch<S>& search) {
    std::uint64_t marked_words[page_size / 64 / 64]{};
    std::uint64_t marked_groups = 0;
    const WatchList<S>& list = tiers_.list();
    search.for_each_near(list.columns(), 0, tiers_.innermost_size(), {}, [&](std::size_t entry) {
      const unsigned slot = list.owner(entry);
      woken_entries_[woken_entry_count_++] = static_cast<std::uint16_t>(entry);
      marks_[slot / 64] |= std::uint64_t{1} << slot % 64;
      marked_words[slot / 64 / 64] |= std::uint64_t{1} << slot / 64 % 64;
      marked_groups |= std::uint64_t{1} << slot / 64 / 64;
    });
    for (const unsigned group : SetBits{marked_groups}) {
      for (const unsigned place : SetBits{marked_words[group]}) {
        const unsigned word = group * 64 + place;
        for (const unsigned bit : SetBits{marks_[word]}) {
          woken_[woken_count_++] = static_cast<std::uint16_t>(word * 64 + bit);
        }
        marks_[word] = 0;
      }
    }
    examined += tiers_.innermost_size();
  }

  Array<std::uint16_t> changed_;  ///< Slots that have moved or been disturbed since the last `find`.
  Array<std::uint16_t> woken_;
  Array<std::uint64_t> marks_;          ///< A bit for each slot, all clear between calls.
  Array<std::uint16_t> woken_entries_;  ///< The woken slots' copies in the innermost tier.
  std::size_t changed_count_ = 0;
  std::size_t woken_count_ = 0;
  std::size_t woken_entry_count_ = 0;
  std::size_t calm_frames_ = calm_enough;  ///< Since the last flood.
  std::size_t last_calm_ = 0;              ///< Between the last two.
  bool expired_ = false;
  bool suspended_ = false;
  Tiers<S> tiers_;
};

}  // namespace lodkit::detail
