#pragma once

#include "../containers/paged_array.hpp"
#include "watch_chunk.hpp"

namespace lodkit::detail {

/// Holds a centre and a band for each slot, and finds the slots that may have left theirs, at a cost that follows how
/// many are near an edge. It knows nothing of what a band means. docs/skipping.md says why it misses nobody.
///
/// Each frame: `find`; give the woken slots new bands through `rearm` or `set_woken`; then `end_frame`.
template <class S>
class Watch {
 public:
  explicit Watch(Allocator allocator) : chunks_(allocator), eyes_(allocator) {}

  [[nodiscard]] std::size_t capacity() const {
    return chunks_.empty() ? 0 : (chunks_.size() - 1) * page_size + chunks_.back().centers.size();
  }

  /// `count` is a multiple of 64. New slots never wake.
  void grow(std::size_t count) {
    while (capacity() < count) {
      if (capacity() % page_size == 0) chunks_.emplace_back(chunks_.allocator());
      chunks_.back().grow(lesser<std::size_t>(count - (chunks_.size() - 1) * page_size, page_size));
    }
  }

  /// Drops the slots from `count` on, which is a multiple of 64. Call it between frames.
  void shrink(std::size_t count) {
    while (chunks_.size() * page_size >= count + page_size) chunks_.pop_back();
    if (capacity() > count) chunks_.back() = chunks_.back().first(count % page_size);
  }

  [[nodiscard]] LODKIT_INLINE const Point<S>& center(Slot slot) const {
    return chunks_[slot >> page_bits].centers[slot % page_size];
  }

  LODKIT_INLINE void set(Slot slot, const Point<S>& at, Band band) {
    WatchChunk<S>& chunk = chunk_of(slot);
    chunk.disturb(slot % page_size);
    chunk.put(slot % page_size, at, band);
  }

  LODKIT_INLINE void move(Slot slot, const Point<S>& at) { chunk_of(slot).move(slot % page_size, at); }

  /// Cheaper than `set`, but only for a slot that the last `find` woke, and before `end_frame`.
  LODKIT_INLINE void set_woken(Slot slot, const Point<S>& at, Band band) {
    chunk_of(slot).put(slot % page_size, at, band);
  }

  /// For moving many slots of one chunk. Different chunks may be moved at once.
  [[nodiscard]] LODKIT_INLINE WatchChunk<S>& chunk_of(Slot slot) { return chunks_[slot >> page_bits]; }

  /// The slot wakes at the next `find`.
  LODKIT_INLINE void disturb(Slot slot) { chunk_of(slot).disturb(slot % page_size); }

  /// The same for each slot that has been set, and for which `is_outdated(slot)`.
  void disturb_if(const auto& is_outdated) {
    for (std::size_t i = 0; i < chunks_.size(); ++i) {
      WatchChunk<S>& chunk = chunks_[i];
      if (chunk.is_suspended()) continue;
      for (Slot slot = 0; slot < chunk.used; ++slot) {
        if (is_outdated(static_cast<Slot>(i * page_size + slot))) chunk.disturb(slot);
      }
    }
  }

  /// No slot of the chunk wakes until `resume`, and its bands mean nothing: the client looks at every slot itself.
  void suspend(std::size_t chunk) { chunks_[chunk].suspend(); }
  /// Every slot of the chunk wakes at the next `find`.
  void resume(std::size_t chunk) { chunks_[chunk].resume(); }
  [[nodiscard]] bool is_suspended(std::size_t chunk) const { return chunks_[chunk].is_suspended(); }
  /// None of the chunk's later slots has been set.
  [[nodiscard]] std::size_t used_in(std::size_t chunk) const { return chunks_[chunk].used; }

  /// The slot need not wake again. A copy of it may still wake it once.
  void retire(Slot slot) { chunk_of(slot).bands[slot % page_size] = Band::always(); }

  void shift_origin(const Point<S>& origin) {
    for (WatchChunk<S>& chunk : chunks_) {
      for (Point<S>& at : chunk.centers) at = at - origin;
      chunk.note_all_changed();
    }
  }

  /// Whether anything has moved or been disturbed since the last `find`.
  [[nodiscard]] bool has_changes() const {
    return std::any_of(chunks_.begin(), chunks_.end(), [](const WatchChunk<S>& chunk) { return chunk.has_changes(); });
  }

  /// Wakes every slot whose reading is outside its band, and perhaps others. `scales` covers every band that is held.
  /// Returns how many woke.
  std::size_t find(std::span<const Eye<S>> eyes, Scales scales, const RunOptions& options) {
    speed_.note(eyes.size() == eyes_.size() ? drift(eyes_.data(), eyes) : Reach());
    eyes_.assign(eyes);
    scales_ = scales;
    const BandSearch<S> search{eyes_, scales_, options.widest_path};

    // Chunks take turns to rebuild early, so that they do not all expire on one frame.
    const std::size_t period = lesser<std::size_t>(chunks_.size(), turn_count);
    turn_ = turn_ + 1 < period ? turn_ + 1 : 0;
    std::size_t full_tests = 0;
    for (std::size_t i = 0; i < chunks_.size(); ++i) {
      const float frames_to_last = i % turn_count == turn_ ? static_cast<float>(period - 1) : 0;
      full_tests += chunks_[i].prepare(search, speed_, frames_to_last) ? 1U : 0U;
    }
    run(full_tests, options, [&](std::size_t i) { chunks_[i].find(search, speed_); });

    std::size_t count = 0;
    for (const WatchChunk<S>& chunk : chunks_) count += chunk.woken().size();
    return count;
  }

  [[nodiscard]] std::size_t chunk_count() const { return chunks_.size(); }
  /// Offsets from the chunk's first slot, in ascending order.
  [[nodiscard]] std::span<const std::uint16_t> woken(std::size_t chunk) const { return chunks_[chunk].woken(); }

  /// Calls `visit(slot)` for each, in order. It may make the watch grow.
  void for_each_woken(const auto& visit) const {
    for (std::size_t chunk = 0; chunk < chunks_.size(); ++chunk) {
      for (std::size_t i = 0; i < woken(chunk).size(); ++i)
        visit(static_cast<Slot>(chunk * page_size + woken(chunk)[i]));
    }
  }

  /// Asks for the memory that `rearm` will need first, so that all chunks wait for theirs together.
  LODKIT_INLINE void prefetch_woken(const auto& prefetch) const {
    for (std::size_t i = 0; i < chunks_.size(); ++i) {
      for (const Slot offset : woken(i).first(lesser(woken(i).size(), look_ahead))) {
        chunks_[i].rows().prefetch_slot(offset);
        prefetch(static_cast<Slot>(i * page_size + offset));
      }
    }
  }

  /// Gives each woken slot of a chunk, in order, the band `decide(offset, center)`. `prefetch(offset)` runs ahead of
  /// it. Different chunks may be rearmed at once.
  LODKIT_INLINE void rearm(std::size_t chunk, const auto& prefetch, auto&& decide) {
    const std::span<const std::uint16_t> list = woken(chunk);
    const Point<S>* const centers = chunks_[chunk].centers.data();
    Band* const bands = chunks_[chunk].bands.data();
    // The processor follows a dense list by itself.
    const std::size_t prefetched = list.size() > page_size / 4 ? 0 : list.size();
    for (std::size_t i = 0; i < list.size(); ++i) {
      if (i + look_ahead < prefetched) {
        SlotRows<S>{centers, bands}.prefetch_slot(list[i + look_ahead]);
        prefetch(list[i + look_ahead]);
      }
      const Slot offset = list[i];
      const Band band = decide(offset, centers[offset]);
      bands[offset] = band;
      if (!is_finite(band.high) && !is_finite(centers[offset])) chunks_[chunk].any_not_finite = true;
    }
  }

  /// Takes in the new bands. Returns how many tests the frame took.
  std::size_t end_frame(const RunOptions& options) {
    const BandSearch<S> search{eyes_, scales_, options.widest_path};
    std::size_t builds = 0, examined = 0;
    for (const WatchChunk<S>& chunk : chunks_) builds += chunk.wants_tiers() ? 1U : 0U;
    run(builds, options, [&](std::size_t i) { chunks_[i].end_frame(search, speed_); });
    for (const WatchChunk<S>& chunk : chunks_) examined += chunk.examined;
    return examined;
  }

  /// Checks the tiers from scratch, between frames.
  [[nodiscard]] Result<> validate() const {
    for (const WatchChunk<S>& chunk : chunks_) {
      if (const auto valid = chunk.validate({eyes_, scales_, VectorPath::scalar}); !valid) return valid;
    }
    return {};
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(chunks_, eyes_); }

 private:
  static constexpr std::size_t look_ahead = 16;  ///< Slots: about as many cache misses as a core can wait for at once.
  static constexpr std::size_t turn_count = 16;  ///< Frames over which early rebuilds are spread.

  /// Light frames stay on the calling thread, where they take less time than waking another would.
  void run(std::size_t heavy_chunks, const RunOptions& options, const auto& work) {
    (heavy_chunks > 1 ? options.executor : Executor()).run(chunks_.size(), work);
  }

  Array<WatchChunk<S>> chunks_;
  Array<Eye<S>> eyes_;
  Scales scales_ = 0;
  EyeSpeed speed_;
  std::size_t turn_ = 0;
};

}  // namespace lodkit::detail
