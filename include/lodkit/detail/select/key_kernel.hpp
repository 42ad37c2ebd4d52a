#pragma once

#include "../simd/dispatch.hpp"
#include "gather.hpp"

namespace lodkit::detail {

/// Finds the keys of a stretch of the caller's array, and hands them to a sink: `write(index, key)` takes one, and
/// `write_blocks<Width>(first, keys)` whole blocks. Writing an item twice must be harmless.
template <Measure How, class V, class Iterator, class Projection, class Sink>
struct KeyKernel {
  /// Floats are gathered once for all views. Doubles must lose each eye before they are rounded.
  static constexpr bool all_floats =
      std::is_same_v<std::common_type_t<real_of<V>, ScalarIn<Projected<Iterator, Projection>>>, float>;
  /// Doubles are rounded four at a time at any width.
  static constexpr int max_width = all_floats ? 16 : 8;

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
    write_each();
  }

 private:
  template <int Width>
  static constexpr std::size_t block = std::size_t{block_depth} * Width;
  static constexpr std::size_t pass_size = 512;   ///< Keys, which stay in the first-level cache.
  static constexpr std::size_t gather_size = 64;  ///< Objects that are kept on the stack for several views.
  using Object = Projected<Iterator, Projection>;
  static constexpr bool bounded = is_instance<Object>;

  [[nodiscard]] LODKIT_INLINE Iterator item_at(std::size_t index) const {
    return items + static_cast<std::ptrdiff_t>(index);
  }

  [[nodiscard]] LODKIT_OUTLINE Key key_at(std::size_t index) const {
    return key_of({How, metric.reference}, views, project(projection, *item_at(index)));
  }

  LODKIT_OUTLINE void write_each() const {
    const View<V> view = views[0];
    const Metric known{How, metric.reference};
    for (std::size_t i = begin; i < end; ++i) {
      sink.write(i, views.size() == 1 ? key_of(known, view, project(projection, *item_at(i))) : key_at(i));
    }
  }

  /// Keys first and the sink after. In one loop the chain of dependent instructions is too long to overlap.
  template <int Width>
  LODKIT_INLINE void run_in_passes() const {
    alignas(64) Key keys[pass_size];
    const bool usual_view = views.size() == 1 && !ViewScale({How, metric.reference}, views[0]).flat;
    bool usual = usual_view;  // One odd object foretells more.
    for (std::size_t next = begin; next < end;) {
      // The last block overlaps the one before.
      const std::size_t first = lesser(next, end - block<Width>);
      const std::size_t count = lesser(pass_size, (end - first) / block<Width> * block<Width>);
      if (!usual || !find_usual_keys<Width>(first, {keys, count})) {
        usual = usual_view;
        for (std::size_t at = 0; at < count; at += gather_size)
          usual &= find_any_keys<Width>(first + at, {keys + at, lesser(gather_size, count - at)});
      }
      sink.template write_blocks<Width>(first, {keys, count});
      next = first + count;
    }
  }

  /// In one view that is not flat. False if float may have spoilt any key.
  template <int Width>
  [[nodiscard]] LODKIT_INLINE bool find_usual_keys(std::size_t first, std::span<Key> keys) const {
    ViewScale view_scale({How, metric.reference}, views[0]);
    view_scale.flat = false;            // So that the compiler knows.
    auto eye = point_of(views[0].eye);  // GCC keeps a const one in memory, and spreads it again for each block.
    Iterator item = item_at(first);
    RangeCheck<Ints<Width>> overall{0};
    for (std::size_t at = 0; at < keys.size(); at += block<Width>) {
      prefetch_block<block<Width>>(item);
      LODKIT_UNROLL
      for (std::size_t i = 0; i < block<Width>; i += Width, item += Width) {
        const auto [ratio, range_check] = measure_ratio<bounded>(How, view_scale, gather<Width>(item, projection, eye));
        store(&keys[at + i], bits(ratio));
        overall.note(range_check.worst);
      }
    }
    return overall.lanes() == 0;
  }

  /// In any number of views. Returns whether every object was usual.
  template <int Width>
  [[nodiscard]] LODKIT_INLINE bool find_any_keys(std::size_t first, std::span<Key> keys) const {
    using Keys = Ints<Width>;
    Sighting<Floats<Width>> gathered[gather_size / Width];
    RangeCheck<Keys> range_checks[gather_size / Width];
    Keys any_unbounded = 0;
    for (std::size_t at = 0; at < keys.size(); at += Width) {
      if constexpr (all_floats) {
        prefetch_block<Width>(item_at(first + at));
        auto& seen = gathered[at / Width];
        seen = gather<Width>(item_at(first + at), projection, Point<float>());
        if constexpr (How == Measure::on_screen) {
          // An object with no bound gets level 0, as one with an infinite bound does.
          const Keys unbounded = bits(seen.radius) == 0;
          seen.radius = from_bits(bits(seen.radius) | (unbounded & infinity_bits));
          any_unbounded = any_unbounded | unbounded;
        }
      }
      range_checks[at / Width] = {0};
      store(&keys[at], Keys(infinitely_far));
    }
    for (const View<V>& view : views) {
      const ViewScale view_scale({How, metric.reference}, view);
      const auto eye = point_of(view.eye);
      for (std::size_t at = 0; at < keys.size(); at += Width) {
        Sighting<Floats<Width>> seen;
        if constexpr (all_floats) {
          const auto& [x, y, z, radius, detail] = gathered[at / Width];
          seen = {x - eye.x, y - eye.y, z - eye.z, radius, detail};
        } else {
          seen = gather<Width>(item_at(first + at), projection, eye);
        }
        const auto [ratio, range_check] = measure_ratio<bounded>(How, view_scale, seen);
        store(&keys[at], lesser(bits(ratio), load<Keys>(&keys[at])));
        range_checks[at / Width].note(range_check.worst);
      }
    }
    bool usual = lane_bits(any_unbounded) == 0;
    for (std::size_t at = 0; at < keys.size(); at += Width) {
      for (const unsigned lane : SetBits{range_checks[at / Width].lanes()}) {
        keys[at + lane] = key_at(first + at + lane);
        usual = false;
      }
    }
    return usual;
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
    // A slice that is shorter than a block goes item by item, so a short one is better off with narrower blocks.
    const VectorPath widest =
        size < std::size_t{block_depth} * Kernel::max_width ? VectorPath::avx2 : VectorPath::avx512;
    run_on_lanes(options.widest_path < widest ? options.widest_path : widest,
                 Kernel{sink, metric, views, std::begin(items), projection, first, first + size});
  });
}

}  // namespace lodkit::detail
