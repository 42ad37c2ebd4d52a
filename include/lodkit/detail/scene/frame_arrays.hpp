#pragma once

#include "batching.hpp"
#include "scene_budget.hpp"

namespace lodkit::detail {

/// What a frame's stages hand to one another. No rule remembers anything here, so it can be made anew before any frame.
template <class S, class Entity>
struct FrameArrays {
  FrameArrays(const ChunkStore<S, Entity>& placed, ModelTable& models, const Cameras<S>& cameras, Allocator allocator)
      : search(placed.trees, placed.classes, allocator),
        in_view(allocator),
        tally(models, allocator),
        budget(models, in_view, cameras, allocator),
        batcher(allocator) {}

  ChunkSearch<S> search;
  ChunksInView<S> in_view;
  MeshTally tally;
  SceneBudget<S> budget;
  Batcher<S, Entity> batcher;
};

/// Notices that a frame's arrays have long been far larger than frames need.
class OversizeCheck {
 public:
  void force() { is_forced_ = true; }

  /// Call it once a frame, with the list of chunks in each pass, to which the other arrays are in proportion.
  bool is_oversized(std::uint64_t update, const Array<PassChunk>& list) {
    constexpr std::uint64_t updates_a_review = 256;
    constexpr std::size_t spare_factor = 4;
    constexpr std::size_t few_chunks = 64;
    const bool is_review = update % updates_a_review == 0;
    const std::size_t peak = greater(recent_peak_, list.size());
    recent_peak_ = is_review ? 0 : peak;
    return std::exchange(is_forced_, false) ||
           (is_review && list.capacity() > spare_factor * greater(peak, few_chunks));
  }

 private:
  std::size_t recent_peak_ = 0;
  bool is_forced_ = false;
};

}  // namespace lodkit::detail
