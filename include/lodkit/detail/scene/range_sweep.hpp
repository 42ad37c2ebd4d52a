#pragma once

#include "selection.hpp"
#include "streaming.hpp"

namespace lodkit::detail {

/// Looks at the chunks that are in range, a share of them on each update, to find the models that they would draw.
template <class S>
class RangeSweep {
 public:
  explicit RangeSweep(Allocator allocator) : chunks_(allocator) {}

  /// For an update in which something changed.
  void wake() { sweeps_to_rest_ = sweeps_after_change; }

  void advance(const auto& chunks, ChunkSearch<S>& search, const Cameras<S>& cameras, const ModelTable& models,
               std::span<const ObjectSettings> settings, VectorPath path, Streaming& streaming) {
    if (sweeps_to_rest_ == 0) return;
    if (chunks_.empty()) {
      for (const auto& found : search.search(cameras, LaneFrustum(Frustum(), {}), {}, path))
        chunks_.push_back(found.index);
      share_ = greater(chunks_.size() / longest_sweep + 1, least_share);
    }
    for (std::size_t count = lesser(share_, chunks_.size()); count > 0; --count) {
      const Slot index = chunks_.back();
      chunks_.pop_back();
      if (!chunks_.empty() && chunks.contains(chunks_.back())) chunks[chunks_.back()].prefetch_for_selection();
      if (chunks.contains(index)) look_at(chunks[index], cameras, models, settings, streaming);
    }
    if (!chunks_.empty()) return;
    streaming.end_sweep();
    --sweeps_to_rest_;
  }

 private:
  /// In updates. An object that one sweep just misses is found by the next, within 60.
  static constexpr std::size_t longest_sweep = 28;
  static constexpr std::size_t least_share = 8;
  static constexpr int sweeps_after_change = 4;  ///< The one under way, and as many as are remembered.

  static void look_at(const Chunk<S>& chunk, const Cameras<S>& cameras, const ModelTable& models,
                      std::span<const ObjectSettings> settings, Streaming& streaming) {
    Level levels[chunk_size];
    const Selected selected =
        select_levels<narrow_width>(chunk, chunk.used, /*remembered=*/0, models, cameras.views(), settings, levels);
    const LaneMask seen = chunk.update == cameras.update ? chunk.seen : 0;
    for (const unsigned lane : SetBits{selected.drawn})
      streaming.note_nearby(chunk.model[lane], LevelSet{!has_bit(seen, lane)} << levels[lane]);
  }

  Array<Slot> chunks_;  ///< That this sweep has yet to look at.
  std::size_t share_ = 0;
  int sweeps_to_rest_ = 0;
};

}  // namespace lodkit::detail
