#pragma once

#include "../select/key.hpp"
#include "chunk.hpp"

namespace lodkit::detail {

/// What is kept for a chunk only while it is in view. Its lanes are the chunk's.
struct alignas(cache_line) OpenChunk {
  Slot chunk = none;  ///< `none` while it is not in use.
  bool is_new = false;
  bool is_closing = false;
  bool must_measure = false;
  bool is_contender = false;
  bool dirty = false;  ///< Whether it is among this frame's work.

  LaneMask undecided = 0;  ///< Their bands are not known.
  LaneMask changed = 0;    ///< On this frame, in level, in their passes or by an edit.
  LaneMask relisted = 0;   ///< On this frame, in what they draw.
  LaneMask was_seen = 0;   ///< Before this frame.
  LaneMask has_steps = 0;  ///< The budget could lower them.
  LaneMask regranted = 0;  ///< Since the budget last ranked them.
};

/// For an open chunk whose objects must each be looked up: a level holds for keys in `[low, high)`.
struct alignas(cache_line) ChunkBands {
  Key low[chunk_size];
  Key high[chunk_size];
};

/// An open chunk in one pass.
struct ChunkInPass {
  LaneMask in_frustum = 0;
  LaneMask listed = 0;
};

}  // namespace lodkit::detail
