#pragma once

#include <span>

#include "../level.hpp"
#include "key.hpp"

namespace lodkit::detail {

/// A stretch of ratios with one level. It ends where the next run starts.
struct Run {
  float start;
  Key start_key;
  Key hold_from, hold_until;  ///< The run widened by hysteresis, as `[from, until)`.
  Level level;
};

/// The run that decides: one of the previous level that still holds, else the plain one.
template <class R>
LODKIT_INLINE const R& find_run(std::span<const R> runs, bool has_hysteresis, Key key, Level previous) {
  std::size_t index = 0;
  for (std::size_t next = 1; next < runs.size(); ++next) index += key >= runs[next].start_key ? 1U : 0U;
  if (has_hysteresis && runs[index].level != previous) {
    for (const R& run : runs) {
      if (run.level == previous && key >= run.hold_from && key < run.hold_until) return run;
    }
  }
  return runs[index];
}

/// Disjoint, non-empty runs from 0 to infinitely far. Range and screen policies are both one of these.
class BandTable {
 public:
  /// Each extent adds at most two edges; so do `hide` and `unload` together.
  static constexpr std::size_t max_runs = 2 * max_levels + 4;

  explicit BandTable(Level everywhere, float hysteresis) : hysteresis_(hysteresis) { append(0, everywhere); }

  /// Gives `level` everything from `from` on, infinitely far included.
  void paint_beyond(Level level, float from) {
    while (count_ > 0 && runs_[count_ - 1].start_key >= key_of(from)) --count_;
    append(from, level);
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
  }

  [[nodiscard]] std::span<const Run> runs() const { return {runs_, count_}; }
  [[nodiscard]] float hysteresis() const { return hysteresis_; }
  [[nodiscard]] Level level_at(Key key, Level previous) const {
    return find_run(runs(), hysteresis_ > 0, key, previous).level;
  }

 private:
  void append(float start, Level level) {
    if (count_ > 0) {
      Run& last = runs_[count_ - 1];
      last.hold_until = last.level == level ? infinitely_far : key_of(start * (1.0 + hysteresis_));
      if (last.level == level) return;
    }
    runs_[count_++] = {start, key_of(start), key_of(start * (1.0 - hysteresis_)), infinitely_far, level};
  }

  float hysteresis_;
  std::size_t count_ = 0;
  Run runs_[max_runs]{};
};

}  // namespace lodkit::detail
