#pragma once

#include <span>

#include "core/executor.hpp"
#include "core/policy.hpp"
#include "core/unit.hpp"
#include "detail/frustum/lane_frustum.hpp"
#include "detail/select/key_kernel.hpp"
#include "detail/select/lane_table.hpp"
#include "detail/select/short_kernel.hpp"
#include "detail/simd/dispatch.hpp"

// What bulk calls do with the keys that a KeyKernel finds.

namespace lodkit::detail {

/// Selecting an object twice gives the same level, even with hysteresis.
struct LevelSink {
  const BandTable& table;
  LaneTable lane_table;
  std::span<Level> levels;

  LODKIT_INLINE void write(std::size_t index, Key key) const { levels[index] = table.level_at(key, levels[index]); }

  template <int Width>
  LODKIT_INLINE void write_blocks(std::size_t first, std::span<const Key> keys) const {
    if (!lane_table.is_complete()) return write_each(first, keys);
    lane_table.write_levels<Width>(keys, &levels[first]);
  }

  LODKIT_OUTLINE void write_each(std::size_t first, std::span<const Key> keys) const {
    for (std::size_t i = 0; i < keys.size(); ++i) write(first + i, keys[i]);
  }
};

struct ValueSink {
  Unit unit;
  std::span<float> values;

  LODKIT_INLINE void write(std::size_t index, Key key) const { values[index] = value_of(unit, key); }

  template <int Width>
  LODKIT_INLINE void write_blocks(std::size_t first, std::span<const Key> keys) const {
    float* const out = &values[first];
    for (std::size_t i = 0; i < keys.size(); i += Width) store(out + i, value_of(unit, load<Ints<Width>>(&keys[i])));
  }
};

}  // namespace lodkit::detail

// Calls over the caller's own arrays, on the vector path, with no state and no allocation.
//
// `items` is any random-access list. `projection` gives a position or an Instance, and may be a pointer to a member. It
// may be called more than once for an item, and from the executor's threads. Lists of different lengths trip the assert
// hook, and nothing is written.

namespace lodkit {

/// Does `levels[i] = policy.select(views, projection(items[i]), levels[i])` for every item, bit for bit. Start `levels`
/// at `no_level`. Only a RangeLod takes bare positions.
template <AnyPolicy P, Views T, class Items, AnyProjection Projection>
void select_all(const P& policy, const T& views, const Items& items, std::span<Level> levels,
                const Projection& projection, const RunOptions& options = {}) {
  using detail::PolicyAccess;
  constexpr bool bounded = detail::is_instance<detail::Projected<decltype(std::begin(items)), Projection>>;
  static_assert(bounded || std::is_base_of_v<RangeLod, P>,
                "a screen policy needs each object's radius: pass or project a lodkit::Instance");

  const auto list = detail::span_of(views);
  const detail::BandTable& table = PolicyAccess::table(policy);
  if (table.runs().size() == 1 && std::size(items) == levels.size()) {
    // With one level, nothing need be measured.
    detail::expect_valid(list);
    if (!levels.empty()) std::memset(levels.data(), table.runs()[0].level, levels.size());
    return;
  }
  if (detail::is_short_list(levels.size()) && std::size(items) == levels.size() && list.size() == 1 &&
      list[0].is_valid()) {
    const bool done = PolicyAccess::with_measure(policy, [&](auto how) {
      return detail::select_short_list<how.value>(table, PolicyAccess::metric(policy), list[0], std::begin(items),
                                                  projection, levels, options.widest_path);
    });
    if (done) return;
  }
  const detail::LevelSink sink{table, detail::LaneTable(table), levels};
  PolicyAccess::with_measure(policy, [&](auto how) {
    detail::find_all_keys<how.value>(PolicyAccess::metric(policy), list, items, projection, levels.size(), sink,
                                     options);
  });
}

template <AnyPolicy P, Views T, class Items>
void select_all(const P& policy, const T& views, const Items& items, std::span<Level> levels,
                const RunOptions& options = {}) {
  select_all(policy, views, items, levels, Identity(), options);
}

/// Does `values[i] = measure(unit, views, projection(items[i]))` for every item, bit for bit.
template <Views T, class Items, AnyProjection Projection>
void measure_all(Unit unit, const T& views, const Items& items, std::span<float> values, const Projection& projection,
                 const RunOptions& options = {}) {
  detail::expect_bound_for<detail::Projected<decltype(std::begin(items)), Projection>>(unit);
  const detail::ValueSink sink{unit, values};
  const detail::Metric metric = detail::metric_of(unit);
  detail::with_measure(metric.measure, [&](auto how) {
    if constexpr (how.value != detail::Measure::to_surface) {
      detail::find_all_keys<how.value>(metric, detail::span_of(views), items, projection, values.size(), sink, options);
    }
  });
}

template <Views T, class Items>
void measure_all(Unit unit, const T& views, const Items& items, std::span<float> values,
                 const RunOptions& options = {}) {
  measure_all(unit, views, items, values, Identity(), options);
}

/// Sets `kept[i]` to 0 where `frustum.culls(projection(items[i]))`, and to 1 elsewhere.
template <class Items, AnyProjection Projection>
void cull_all(const Frustum& frustum, const Items& items, std::span<std::uint8_t> kept, const Projection& projection,
              const RunOptions& options = {}) {
  if (!LODKIT_EXPECT(std::size(items) == kept.size(), "the list of results must be as long as the list of items"))
    return;
  detail::run_in_slices(kept.size(), options.executor, [&](std::size_t first, std::size_t count) {
    using Kernel = detail::CullKernel<decltype(std::begin(items)), Projection>;
    const auto start = std::begin(items) + static_cast<std::ptrdiff_t>(first);
    detail::run_on_lanes(options.widest_path, Kernel{frustum, start, projection, kept.subspan(first, count)});
  });
}

template <class Items>
void cull_all(const Frustum& frustum, const Items& items, std::span<std::uint8_t> kept,
              const RunOptions& options = {}) {
  cull_all(frustum, items, kept, Identity(), options);
}

}  // namespace lodkit
