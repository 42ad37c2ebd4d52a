#pragma once

#include <span>

#include "run_finder.hpp"

// `RunFinder::find` on lanes, straight from the runs, for a caller that has too few keys to repay a LaneTable.

namespace lodkit::detail {

/// The levels of a block of keys, without hysteresis.
template <class R, class Keys>
LODKIT_INLINE void find_plain_levels(std::span<const R> runs, const Keys (&keys)[block_depth],
                                     Keys (&levels)[block_depth]) {
  LODKIT_UNROLL
  for (Keys& level : levels) level = Keys(runs.back().level);
  for (std::size_t next = 1; next < runs.size(); ++next) {
    const Keys edge = runs[next].start_key;
    const Keys drop = runs[next].level - runs[next - 1].level;
    LODKIT_UNROLL
    for (int i = 0; i < block_depth; ++i) levels[i] = levels[i] - ((keys[i] < edge) & drop);
  }
}

/// A mask of the keys at which a run of the previous level still holds.
template <class R, class Keys>
LODKIT_INLINE Keys is_held(std::span<const R> runs, const Keys& keys, const Keys& previous) {
  Keys held = 0;
  for (const Run& run : runs) {
    held = held | ((previous == Keys(run.level)) & (Keys(run.hold_from - 1) < keys) & (keys < Keys(run.hold_until)));
  }
  return held;
}

}  // namespace lodkit::detail
