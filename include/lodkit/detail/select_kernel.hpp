#pragma once

#include "gather.hpp"
#include "lane_table.hpp"

namespace lodkit::detail {

/// `select` over a stretch of the caller's array.
template <Measure How, class V, class Iterator, class Projection>
struct SelectKernel {
  const BandTable& table;
  const LaneTable& lane_table;
  Metric metric;
  std::span<const View<V>> views;  ///< Valid, and at least one.
  Iterator items;
  const Projection& projection;
  std::span<Level> levels;

  template <int Width>
  LODKIT_INLINE void run() const {
    if constexpr (Width > 1) {
      if (levels.size() >= block<Width>) return select_in_passes<Width>();
    }
    for (std::size_t i = 0; i < levels.size(); ++i) levels[i] = table.level_at(key_at(i), levels[i]);
  }

 private:
  template <int Width>
  static constexpr std::size_t block = std::size_t{LaneTable::depth} * Width;
  static constexpr std::size_t pass_size = 512;
  static constexpr bool bounded = is_instance<Projected<Iterator, Projection>>;

  [[nodiscard]] LODKIT_OUTLINE Key key_at(std::size_t index) const {
    const auto object = instance_of(project(projection, items[static_cast<std::ptrdiff_t>(index)]));
    return key_of({How, metric.reference}, views, object);
  }

  /// Keys first and levels after. In one loop the chain of dependent instructions is too long to overlap.
  template <int Width>
  LODKIT_INLINE void select_in_passes() const {
    alignas(64) Key keys[pass_size];
    for (std::size_t next = 0; next < levels.size();) {
      // The last block overlaps the one before. Selecting an object twice gives the same level.
      const std::size_t first = lesser(next, levels.size() - block<Width>);
      const std::size_t count = lesser(pass_size, (levels.size() - first) / block<Width> * block<Width>);
      find_keys<Width, false>(views[0], first, {keys, count});
      for (const View<V>& view : views.subspan(1)) find_keys<Width, true>(view, first, {keys, count});
      lane_table.write_levels<Width>({keys, count}, &levels[first]);
      next = first + count;
    }
  }

  template <int Width, bool KeepNearer>
  LODKIT_INLINE void find_keys(const View<V>& view, std::size_t first, std::span<Key> keys) const {
    const Gauge gauge(metric, view);
    const auto eye = point_of(view.eye);
    Iterator item = items + static_cast<std::ptrdiff_t>(first);
    alignas(64) std::int32_t doubts[pass_size];
    Doubt<Ints<Width>> overall{0};
    for (std::size_t at = 0; at < keys.size(); at += block<Width>) {
      prefetch_block<block<Width>>(item);
      LODKIT_UNROLL
      for (std::size_t i = 0; i < block<Width>; i += Width, item += Width) {
        const auto seen = gather<Width>(item, projection, eye, std::make_index_sequence<Width>());
        const auto [ratio, doubt] = measure<bounded>(How, gauge, seen);
        store(&keys[at + i], KeepNearer ? lesser(bits(ratio), load<Ints<Width>>(&keys[at + i])) : bits(ratio));
        store(&doubts[at + i], doubt.worst);
        overall.note(doubt.worst);
      }
    }
    if (overall.lanes() == 0) return;
    for (std::size_t at = 0; at < keys.size(); at += Width) {
      for (const unsigned lane : SetBits{Doubt<Ints<Width>>{load<Ints<Width>>(&doubts[at])}.lanes()}) {
        keys[at + lane] = key_at(first + at + lane);
      }
    }
  }
};

}  // namespace lodkit::detail
