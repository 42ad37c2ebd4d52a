#pragma once

#include "../../world/world_delta.hpp"
#include "../containers/reset_on_move.hpp"
#include "../simd/isa.hpp"

namespace lodkit::detail {

/// Turns the words that an update has touched into its delta, and keeps the lists of what is shown and awaited.
template <class Entity>
class Ledger {
 public:
  explicit Ledger(Allocator allocator)
      : dirty_(allocator),
        hidden_(allocator),
        shown_(allocator),
        released_(allocator),
        visible_(allocator),
        waiting_(allocator) {}

  LODKIT_INLINE void touch(Word<Entity>& word) {
    if (!std::exchange(word.dirty, true)) dirty_.push_back(&word);
  }

  /// Sets, for the nodes in `mask`, whether each is to be shown and whether it is in the cut by distance.
  LODKIT_INLINE void aim(Word<Entity>& word, std::uint64_t mask, std::uint64_t to_show, std::uint64_t in_cut) {
    const std::uint64_t show_flips = (word.to_show ^ to_show) & mask, cut_flips = (word.in_cut ^ in_cut) & mask;
    if ((show_flips | cut_flips) == 0) return;
    word.to_show ^= show_flips;
    word.in_cut ^= cut_flips;
    touch(word);
  }

  /// Ends the ranges of the last update, and makes room for every word.
  void begin(std::size_t word_count) {
    for (List* list : {&hidden_, &shown_, &released_}) {
      list->segments.clear();
      *list->count = 0;
    }
    const std::size_t most = word_count + word_count / 4;
    make_room(dirty_, word_count, most);
    for (List* list : {&hidden_, &shown_, &released_, &visible_, &waiting_})
      make_room(list->segments, word_count, most);
  }

  void commit() {
    for (Word<Entity>* const word : dirty_) {
      const std::uint64_t wanted = word->to_show | (word->in_cut & word->loadable);
      hidden_.add(word, word->shown & ~word->to_show);
      if (word->to_show != word->shown) isa::prefetch(word->entities + std::countr_zero(word->to_show ^ word->shown));
      shown_.add(word, word->to_show & ~word->shown);
      released_.add(word, word->wanted & ~wanted);
      word->shown = word->to_show;
      word->wanted = wanted;
      word->dirty = false;
      visible_.assign(word, &Word<Entity>::place_in_visible, word->shown);
      waiting_.assign(word, &Word<Entity>::place_in_waiting, wanted & ~word->showable);
    }
    dirty_.clear();
  }

  [[nodiscard]] WorldDelta<Entity> delta() const { return {hidden_.range(), shown_.range(), released_.range()}; }
  [[nodiscard]] EntityRange<Entity> visible() const { return visible_.range(); }
  /// Wanted, but not ready.
  [[nodiscard]] std::span<const Segment<Entity>> waiting() const { return waiting_.segments; }

  [[nodiscard]] std::size_t bytes() const {
    return bytes_of(dirty_, hidden_.segments, shown_.segments, released_.segments, visible_.segments,
                    waiting_.segments);
  }

 private:
  struct List {
    Array<Segment<Entity>> segments;
    ResetOnMove<> count;

    explicit List(Allocator allocator) : segments(allocator) {}

    [[nodiscard]] EntityRange<Entity> range() const { return {segments, *count}; }

    LODKIT_INLINE void add(Word<Entity>* word, std::uint64_t bits) {
      if (bits == 0) return;
      segments.push_back({word, bits});
      *count += static_cast<std::size_t>(std::popcount(bits));
    }

    /// For a list that lasts from frame to frame, in which each word knows its place.
    LODKIT_INLINE void assign(Word<Entity>* word, std::uint32_t Word<Entity>::*place, std::uint64_t bits) {
      if (word->*place != none) {
        Segment<Entity>& old = segments[word->*place];
        *count -= static_cast<std::size_t>(std::popcount(old.bits));
        old = segments.back();
        old.word->*place = word->*place;
        segments.pop_back();
      }
      word->*place = bits == 0 ? none : static_cast<std::uint32_t>(segments.size());
      add(word, bits);
    }
  };

  Array<Word<Entity>*> dirty_;
  List hidden_, shown_, released_, visible_, waiting_;
};

}  // namespace lodkit::detail
