#pragma once

#include <span>

#include "../../core/level.hpp"
#include "../simd/lanes.hpp"
#include "key.hpp"

namespace lodkit::detail {

/// A stretch of ratios with one level. It ends where the next run starts.
struct Run {
  float start;
  Key start_key;
  Key hold_from, hold_until;  ///< The run widened by hysteresis, as `[from, until)`.
  Level level;
};

/// Finds one key's run with no branch on the key, by comparing it with eight edges at once.
class RunFinder {
 public:
  static constexpr std::size_t edge_count = 8;

  RunFinder() = default;
  RunFinder(std::span<const Run> runs, bool has_hysteresis)
      : stride_(static_cast<std::uint8_t>((runs.size() + edge_count) / (edge_count + 1))),
        has_hysteresis_(has_hysteresis) {
    for (std::size_t edge = 0, next = stride_; edge < edge_count; ++edge, next += stride_) {
      last_keys_[edge] = next < runs.size() ? runs[next].start_key - 1 : infinitely_far;
    }
  }

  /// The run that decides: one of the previous level that still holds, else the plain one.
  template <class R>
  LODKIT_INLINE const R& find(std::span<const R> runs, Key key, Level previous) const {
    const std::size_t index = find_plain(runs, key);
    return has_hysteresis_ && runs[index].level != previous ? find_held(runs, index, key, previous) : runs[index];
  }

  [[nodiscard]] bool has_hysteresis() const { return has_hysteresis_; }

  /// The index of a key's plain run, in a table of at most `edge_count + 1`. `Width` is that of the calling kernel.
  template <int Width>
  [[nodiscard]] LODKIT_INLINE std::size_t index_in_short_table(Key key) const {
    return edges_passed<edge_count, lesser<int>(Width, edge_count)>(key);
  }

  /// Where a run of such a table starts, or `no_key` if it has no such run.
  [[nodiscard]] Key start_in_short_table(std::size_t run) const {
    if (run == 0) return 0;
    return last_keys_[run - 1] == infinitely_far ? no_key : last_keys_[run - 1] + 1;
  }

 private:
  static constexpr std::size_t few_edges = 4;  ///< Enough for most tables, and one vector.

  template <class R>
  [[nodiscard]] LODKIT_INLINE std::size_t find_plain(std::span<const R> runs, Key key) const {
    if (runs.size() <= few_edges + 1) return edges_passed<few_edges>(key);
    const std::size_t passed = edges_passed<edge_count>(key);
    return stride_ > 1 ? find_in_stride(runs, passed * stride_, key) : passed;
  }

  /// Among the first `Count`.
  template <std::size_t Count, int Width = narrow_width>
  [[nodiscard]] LODKIT_INLINE std::size_t edges_passed(Key key) const {
    using Keys = Ints<Width>;
    unsigned passed = 0;
    LODKIT_UNROLL
    for (std::size_t at = 0; at < Count; at += Width) passed |= lane_bits(load<Keys>(last_keys_ + at) < key) << at;
    // The edges are in order, so the set bits are the lowest ones, and this counts them.
    return static_cast<std::size_t>(std::countr_zero(passed + 1));
  }

  template <class R>
  [[nodiscard]] LODKIT_INLINE std::size_t find_in_stride(std::span<const R> runs, std::size_t first, Key key) const {
    std::size_t index = first;
    for (std::size_t next = first + 1; next < first + stride_; ++next) {
      const Key last_before = runs[lesser(next, runs.size() - 1)].start_key - 1;
      index += static_cast<std::uint32_t>(last_before - key) >> 31;  // 1 if the key is past it, with no branch.
    }
    return lesser(index, runs.size() - 1);
  }

  /// The runs that hold a key lie side by side, about its plain one.
  template <class R>
  LODKIT_INLINE static const R& find_held(std::span<const R> runs, std::size_t plain, Key key, Level previous) {
    // It is nearly always the neighbour, and trying that first saves the loops' mispredicted branches.
    // Below the first run, the index wraps round and gives the last, which does no harm.
    const std::size_t step_up = previous > runs[plain].level ? 2 : 0;
    const R& neighbour = runs[lesser(plain + step_up - 1, runs.size() - 1)];
    if (neighbour.level == previous && key >= neighbour.hold_from && key < neighbour.hold_until) return neighbour;
    std::size_t index = plain;
    while (index > 0 && key < runs[index - 1].hold_until) --index;
    for (; index < runs.size() && key >= runs[index].hold_from; ++index) {
      if (runs[index].level == previous && key < runs[index].hold_until) return runs[index];
    }
    return runs[plain];
  }

  Key last_keys_[edge_count]{};  ///< Before every `stride_`th run.
  std::uint8_t stride_ = 1;
  bool has_hysteresis_ = false;
};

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
