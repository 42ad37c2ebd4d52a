#pragma once

#include "../unit.hpp"
#include "gather.hpp"
#include "lane_table.hpp"

namespace lodkit::detail {

/// Finds the keys of a stretch of the caller's array, and hands them to a sink: `write(index, key)` takes one, and
/// `write_blocks<Width>(first, keys)` whole blocks. Writing an item twice must be harmless.
template <Measure How, class V, class Iterator, class Projection, class Sink>
struct KeyKernel {
  const Sink& sink;
  Metric metric;
  std::span<const View<V>> views;  ///< Valid, and at least one.
  Iterator items;
  const Projection& projection;
  std::size_t begin, end;

  template <int Width>
  LODKIT_INLINE void run() const {
    if constexpr (Width > 1) {
      if (end - begin >= block<Width>) return run_in_passes<Width>();
    }
    for (std::size_t i = begin; i < end; ++i) sink.write(i, key_at(i));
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

  /// Keys first and the sink after. In one loop the chain of dependent instructions is too long to overlap.
  template <int Width>
  LODKIT_INLINE void run_in_passes() const {
    alignas(64) Key keys[pass_size];
    for (std::size_t next = begin; next < end;) {
      // The last block overlaps the one before.
      const std::size_t first = lesser(next, end - block<Width>);
      const std::size_t count = lesser(pass_size, (end - first) / block<Width> * block<Width>);
      find_keys<Width, false>(views[0], first, {keys, count});
      for (const View<V>& view : views.subspan(1)) find_keys<Width, true>(view, first, {keys, count});
      sink.template write_blocks<Width>(first, {keys, count});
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
        const auto [ratio, doubt] = measure_ratio<bounded>(How, gauge, seen);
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

/// Selecting an object twice gives the same level, even with hysteresis.
struct LevelSink {
  const BandTable& table;
  LaneTable lane_table;
  std::span<Level> levels;

  void write(std::size_t index, Key key) const { levels[index] = table.level_at(key, levels[index]); }

  template <int Width>
  LODKIT_INLINE void write_blocks(std::size_t first, std::span<const Key> keys) const {
    lane_table.write_levels<Width>(keys, &levels[first]);
  }
};

struct ValueSink {
  Unit unit;
  std::span<float> values;

  void write(std::size_t index, Key key) const { values[index] = value_of(unit, key); }

  template <int Width>
  LODKIT_INLINE void write_blocks(std::size_t first, std::span<const Key> keys) const {
    float* const out = &values[first];
    for (std::size_t i = 0; i < keys.size(); i += Width) store(out + i, value_of(unit, load<Ints<Width>>(&keys[i])));
  }
};

/// Gives the sink the key of each of `count` items. In an invalid view they are all infinitely far.
template <Measure How, class V, class Items, class Projection, class Sink>
void find_all_keys(const Metric& metric, std::span<const View<V>> views, const Items& items,
                   const Projection& projection, std::size_t count, const Sink& sink, const RunOptions& options) {
  if (!LODKIT_EXPECT(std::size(items) == count, "the list of results must be as long as the list of items")) return;
  if (!expect_valid(views) || views.empty()) {
    for (std::size_t i = 0; i < count; ++i) sink.write(i, infinitely_far);
    return;
  }
  run_in_slices(count, options.executor, [&](std::size_t first, std::size_t size) {
    using Kernel = KeyKernel<How, V, decltype(std::begin(items)), Projection, Sink>;
    run_on_lanes(options.widest_path, Kernel{sink, metric, views, std::begin(items), projection, first, first + size});
  });
}

}  // namespace lodkit::detail
