#pragma once

#include <span>

#include "../simd/rows.hpp"
#include "band_table.hpp"

namespace lodkit::detail {

/// A BandTable laid out for lanes: a key starts at the farthest level, and loses the drop of each edge that it is
/// nearer than. It is built on the stack for each bulk call, which keeps policies small.
class LaneTable {
 public:
  explicit LaneTable(const BandTable& table) : farthest_(table.runs().back().level) {
    const std::span<const Run> runs = table.runs();
    for (std::size_t next = 1; next < runs.size(); ++next) {
      const int drop = runs[next].level - runs[next - 1].level;
      if (drop == 1) {
        unit_edges_[unit_count_++] = runs[next].start_key;
      } else {
        edges_[edge_count_++] = {runs[next].start_key, drop};
      }
    }
    if (table.hysteresis() > 0) index_by_level(runs);
  }

  /// False if the table has too many runs to hold with hysteresis, which takes dozens of overlapping extents.
  [[nodiscard]] LODKIT_INLINE bool is_complete() const { return complete_; }

  /// `BandTable::level_at` for whole blocks of keys. `levels` is read for hysteresis, then written.
  template <int Width>
  LODKIT_INLINE void write_levels(std::span<const Key> keys, Level* __restrict levels) const {
    for (std::size_t at = 0; at < keys.size(); at += std::size_t{block_depth} * Width)
      write_block<Width>(&keys[at], levels + at);
  }

#ifdef LODKIT_LANES
  template <int Width>
  LODKIT_INLINE void write_block(const Key* block, Level* levels) const {
    using Keys = Ints<Width>;
    const Keys keys[block_depth] = {load<Keys>(block), load<Keys>(block + Width), load<Keys>(block + 2 * Width),
                                    load<Keys>(block + 3 * Width)};
    Keys chosen[block_depth] = {farthest_, farthest_, farthest_, farthest_};
    for (const Repeated& repeated : std::span(unit_edges_, unit_count_)) {
      const Keys edge = repeated.lanes<Width>();
      LODKIT_UNROLL
      for (int i = 0; i < block_depth; ++i) chosen[i] = chosen[i] + (keys[i] < edge);  // A set mask is -1.
    }
    for (const Edge& edge : std::span(edges_, edge_count_)) {
      const Keys key = edge.key, drop = edge.drop;
      LODKIT_UNROLL
      for (int i = 0; i < block_depth; ++i) chosen[i] = chosen[i] - ((keys[i] < key) & drop);
    }
    for (const Page& page : std::span(pages_, page_count_)) {
      LODKIT_UNROLL
      for (int i = 0; i < block_depth; ++i) {
        chosen[i] = held(page, keys[i], levels + std::ptrdiff_t{i} * Width, chosen[i]);
      }
    }
    store_bytes(levels, chosen);
  }
#endif

 private:
  static constexpr std::size_t repeats = 4;
  static constexpr std::size_t page_length = 8;  ///< What one instruction can look up.
  /// Enough for every level, `hidden` and `unloaded` once each, and a page more. It bounds the stack that a call uses.
  static constexpr std::size_t most_pages = max_levels / page_length + 2;

  /// A number in every lane, which is quicker to load than to spread. AVX2 spreads as it loads.
  struct Repeated {
    alignas(16) std::int32_t each[repeats];

    Repeated() = default;
    Repeated(std::int32_t x) : each{x, x, x, x} {}

    template <int Width>
    [[nodiscard]] LODKIT_INLINE Ints<Width> lanes() const {
      if constexpr (Width <= repeats) {
        return load<Ints<Width>>(each);
      } else {
        return each[0];
      }
    }
  };

  /// Nearer than `key`, the level is lower by `drop`.
  struct Edge {
    Key key;
    std::int32_t drop;
  };

  /// Runs, each at the remainder of its level / 8. Five levels with `hidden` and `unloaded` fit on one page.
  struct Page {
    std::int32_t level[page_length], before[page_length], until[page_length];
    std::int32_t rows[page_length][4];  ///< The same three, for lanes that have no instruction to look them up.
  };

  void index_by_level(std::span<const Run> runs) {
    std::uint8_t filled[page_length]{};
    for (const Run& run : runs) {
      const std::size_t place = run.level % page_length;
      const std::size_t page = filled[place];
      if (page == most_pages) {
        complete_ = false;
        return;
      }
      ++filled[place];
      if (page == page_count_) pages_[page_count_++] = {};
      Page& own = pages_[page];
      own.level[place] = run.level;
      own.rows[place][0] = own.level[place];
      own.before[place] = run.hold_from - 1;
      own.rows[place][1] = own.before[place];
      own.until[place] = run.hold_until;
      own.rows[place][2] = own.until[place];
    }
  }

#ifdef LODKIT_LANES
  /// The previous level where its run on this page holds, else `chosen`.
  template <int Width>
  LODKIT_INLINE static Ints<Width> held(const Page& page, const Lanes<Key, Width>& key, const Level* levels,
                                        const Ints<Width>& chosen) {
    using Keys = Ints<Width>;
    Keys previous;
    isa::load_bytes(previous.v, levels);
    Keys level = previous, before = previous, until = previous;
    if constexpr (Width == 4) {
      const auto row = [&](int lane) { return load<Floats<Width>>(page.rows[levels[lane] % page_length]); };
      const auto columns = transposed(row(0), row(1), row(2), row(3));
      level = bits(columns.first);
      before = bits(columns.second);
      until = bits(columns.third);
    } else {
      look_up(level, page.level);
      look_up(before, page.before);
      look_up(until, page.until);
    }
    return pick((level == previous) & (key < until) & (before < key), previous, chosen);
  }
#endif

  std::int32_t farthest_;
  bool complete_ = true;
  std::size_t unit_count_ = 0, edge_count_ = 0, page_count_ = 0;
  Repeated unit_edges_[BandTable::max_runs];  ///< Edges whose drop is 1: the usual kind, and the cheapest.
  Edge edges_[BandTable::max_runs];
  Page pages_[most_pages];
};

// `RunFinder::find` on lanes, straight from the runs, for a caller that has too few keys to repay a LaneTable.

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
