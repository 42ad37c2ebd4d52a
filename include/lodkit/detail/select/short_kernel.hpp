#pragma once

#include <cstring>

#include "../simd/dispatch.hpp"
#include "band_table.hpp"
#include "gather.hpp"
#include "lane_table.hpp"

namespace lodkit::detail {

/// Whether a list fills a vector, but not a block, at the widest that ShortKernel uses.
constexpr bool is_short_list(std::size_t count) {
  constexpr std::size_t width = 8;
  return count >= width && count < block_depth * width;
}

/// Selects for a short list in one valid view, with nothing to set up. The last vector overlaps the one before, which
/// is harmless: selecting an object twice gives the same level.
template <Measure How, class V, class Iterator, class Projection>
struct ShortKernel {
  const BandTable& table;
  float reference;
  const View<V>& view;
  Iterator items;
  const Projection& projection;
  std::span<Level> levels;
  bool done = false;  ///< Stays false without lanes, or if float may have spoilt a key.

  template <int Width>
  LODKIT_INLINE void run() {
    if constexpr (Width > 1) {
      for (std::size_t first = 0; first < levels.size(); first += std::size_t{block_depth} * Width) {
        if (!select_block<Width>(first)) return;
      }
      done = true;
    }
  }

 private:
#ifdef LODKIT_LANES
  template <int Width>
  [[nodiscard]] LODKIT_INLINE bool select_block(std::size_t first) const {
    using Keys = Ints<Width>;
    constexpr bool bounded = is_instance<Projected<Iterator, Projection>>;
    const ViewScale view_scale({How, reference}, view);
    auto eye = point_of(view.eye);  // GCC keeps a const one in memory.
    const std::size_t last = levels.size() - Width;
    const std::size_t vectors = lesser<std::size_t>(block_depth, (levels.size() - first + Width - 1) / Width);
    const auto start_of = [=](std::size_t vector) { return lesser(first + vector * Width, last); };

    Keys keys[block_depth] = {0, 0, 0, 0};
    RangeCheck<Keys> overall{0};
    for (std::size_t i = 0; i < vectors; ++i) {
      const auto seen = gather<Width>(items + static_cast<std::ptrdiff_t>(start_of(i)), projection, eye);
      const auto [ratio, range_check] = measure_ratio<bounded>(How, view_scale, seen);
      keys[i] = bits(ratio);
      overall.note(range_check.worst);
    }
    if (overall.lanes() != 0) return false;

    Keys chosen[block_depth];
    find_plain_levels(table.runs(), keys, chosen);
    if (table.hysteresis() > 0) {
      LODKIT_UNROLL
      for (std::size_t i = 0; i < block_depth; ++i) {
        Keys previous;
        isa::load_bytes(previous.v, &levels[start_of(i)]);
        if (i < vectors) chosen[i] = pick(is_held(table.runs(), keys[i], previous), previous, chosen[i]);
      }
    }
    Level packed[block_depth * Width];
    store_bytes(packed, chosen);
    Level* const out = levels.data();
    for (std::size_t i = 0; i < vectors; ++i) std::memcpy(out + start_of(i), packed + i * Width, Width);
    return true;
  }
#else
  // Never called: without lanes, every kernel runs at width 1.
  template <int Width>
  bool select_block(std::size_t first) const;
#endif
};

/// False if the list must go the usual way after all.
template <Measure How, class V, class Iterator, class Projection>
LODKIT_INLINE bool select_short_list(const BandTable& table, const Metric& metric, const View<V>& view, Iterator items,
                                     const Projection& projection, std::span<Level> levels, VectorPath path) {
  ShortKernel<How, V, Iterator, Projection> kernel{table, metric.reference, view, items, projection, levels};
  run_on_lanes(path, kernel);
  return kernel.done;
}

}  // namespace lodkit::detail
