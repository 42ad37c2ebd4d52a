#pragma once

#include <span>

#include "run_finder.hpp"

namespace lodkit::detail {

/// Disjoint, non-empty runs from 0 to infinitely far. Range and screen policies are both one of these. It is built by
/// painting levels over stretches of it, the later on top.
///
///     ratio   0         50        100       400
///     runs    [level 0  )[level 1 )[level 2 )[hidden ...
///     holds   [level 0    )                          With hysteresis, a run holds a level that it gave
///                      [level 1    )                 a little past each of its ends.
class BandTable {
 public:
  /// Each extent adds at most two edges; so do `hide` and `unload` together.
  static constexpr std::size_t max_runs = 2 * max_levels + 4;

  explicit BandTable(Level everywhere, float hysteresis) : hysteresis_(hysteresis) { paint_beyond(everywhere, 0); }

  /// Gives `level` everything from `from` on, infinitely far included.
  void paint_beyond(Level level, float from) {
    while (count_ > 0 && runs_[count_ - 1].start_key >= key_of(from)) --count_;
    append(from, level);
    finder_ = {runs(), hysteresis_ > 0};
  }

  /// Gives `level` only `[from, until)`.
  void paint(Level level, float from, float until) {
    if (key_of(from) >= key_of(until)) return;
    const BandTable old = *this;
    paint_beyond(level, from);
    append(until, old.level_at(key_of(until), no_level));
    for (const Run& run : old.runs()) {
      if (run.start_key > key_of(until)) append(run.start, run.level);
    }
    finder_ = {runs(), hysteresis_ > 0};
  }

  [[nodiscard]] std::span<const Run> runs() const { return {runs_, count_}; }
  [[nodiscard]] float hysteresis() const { return hysteresis_; }
  [[nodiscard]] const RunFinder& finder() const { return finder_; }
  [[nodiscard]] LODKIT_INLINE Level level_at(Key key, Level previous) const {
    return finder_.find(runs(), key, previous).level;
  }

 private:
  void append(float start, Level level) {
    if (count_ > 0) {
      Run& last = runs_[count_ - 1];
      if (last.level == level) {
        last.hold_until = infinitely_far;
        return;
      }
      last.hold_until = key_of(start * (1.0 + hysteresis_));
    }
    runs_[count_++] = {start, key_of(start), key_of(start * (1.0 - hysteresis_)), infinitely_far, level};
  }

  RunFinder finder_;
  float hysteresis_;
  std::size_t count_ = 0;
  Run runs_[max_runs]{};
};

}  // namespace lodkit::detail
