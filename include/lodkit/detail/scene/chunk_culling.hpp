#pragma once

#include "chunk_keys.hpp"

// Which of one chunk's objects are in one pass.

namespace lodkit::detail {

template <class S, class Entity>
LODKIT_OUTLINE LaneMask cull_exactly(const Chunk<S, Entity>& chunk, const Frustum& frustum, LaneMask lanes) {
  for (const unsigned lane : SetBits{lanes}) set_bit(lanes, lane, !frustum.culls(chunk.instance(lane)));
  return lanes;
}

/// The objects of a chunk that a frustum keeps. The chunk is inside every plane but `planes`.
template <int Width, class S, class Entity>
[[nodiscard]] LODKIT_INLINE LaneMask cull_chunk(const ChunkStore<S, Entity>& store, Slot index, const Frustum& frustum,
                                                const LaneFrustum& lanes, PlaneSet planes) {
  const Chunk<S, Entity>& chunk = store.chunks[index];
  const float margin = store.chunk_boxes[index / group_size].margin(index % group_size);
  if (margin == boundless) return cull_exactly(chunk, frustum, chunk.placed);
  const Point<S> origin = std::is_same_v<S, float> ? Point<S>() : Point<S>(store.origin);
  LaneMask kept = ~LaneMask{0};
  LaneMask unsure = 0;
  for (const unsigned plane : SetBits{planes}) {
    const auto verdict = lanes.template test_spheres<Width, chunk_size>(
        plane, margin, [&](unsigned lane) LODKIT_INLINE_LAMBDA { return sight_lanes<Width>(chunk, lane, origin); });
    kept &= verdict.maybe_kept;
    unsure |= verdict.maybe_kept & ~verdict.surely_kept;
  }
  unsure &= kept;
  if ((unsure & chunk.placed) != 0) kept = (kept & ~unsure) | cull_exactly(chunk, frustum, unsure & chunk.placed);
  return kept & chunk.placed;
}

/// The objects of a chunk that their settings keep out of a pass.
template <class S, class Entity>
[[nodiscard]] LODKIT_OUTLINE LaneMask left_out(const ChunkStore<S, Entity>& store, const Chunk<S, Entity>& chunk,
                                               std::size_t pass) {
  LaneMask lanes = 0;
  for (const unsigned lane : SetBits{pass < 8 * sizeof(PassMask) ? chunk.has_settings : 0}) {
    const ObjectSettings settings = store.settings_of(chunk, lane);
    set_bit(lanes, lane, ((settings.passes & ~settings.occluded) >> pass & 1) == 0);
  }
  return lanes;
}

}  // namespace lodkit::detail
