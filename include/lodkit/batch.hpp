#pragma once

#include <span>

#include "core/executor.hpp"
#include "core/policy.hpp"
#include "core/unit.hpp"
#include "detail/select/key_kernel.hpp"
#include "detail/select/sinks.hpp"

// Calls over the caller's own arrays, on the vector path, with no state and no allocation.
//
// `items` is any random-access list. `projection` gives a position or an Instance, and may be a pointer to a member. It
// may be called more than once for an item, and from the executor's threads. Lists of different lengths trip the assert
// hook, and nothing is written.

namespace lodkit {

class RangeLod;

/// Does `levels[i] = policy.select(views, projection(items[i]), levels[i])` for every item, bit for bit. Start `levels`
/// at `no_level`. Only a RangeLod takes bare positions.
template <AnyPolicy P, Views T, class Items, AnyProjection Projection>
void select_all(const P& policy, const T& views, const Items& items, std::span<Level> levels,
                const Projection& projection, const RunOptions& options = {}) {
  using detail::find_all_keys, detail::Measure;
  constexpr bool bounded = detail::is_instance<detail::Projected<decltype(std::begin(items)), Projection>>;
  constexpr bool by_range = std::is_same_v<P, RangeLod>;
  static_assert(bounded || by_range, "a screen policy needs each object's radius: pass or project a lodkit::Instance");

  const auto list = detail::span_of(views);
  if (const auto runs = policy.table().runs(); runs.size() == 1 && std::size(items) == levels.size()) {
    detail::expect_valid(list);
    if (!levels.empty()) std::memset(levels.data(), runs[0].level, levels.size());
    return;
  }
  const detail::LevelSink sink{policy.table(), detail::LaneTable(policy.table()), levels};
  const detail::Metric metric = policy.metric();
  if constexpr (!by_range) {
    if (metric.measure == Measure::on_screen) {
      return find_all_keys<Measure::on_screen>(metric, list, items, projection, levels.size(), sink, options);
    }
  }
  if constexpr (by_range || std::is_same_v<P, Policy>) {
    if (metric.measure == Measure::to_surface) {
      return find_all_keys<Measure::to_surface>(metric, list, items, projection, levels.size(), sink, options);
    }
    find_all_keys<Measure::to_center>(metric, list, items, projection, levels.size(), sink, options);
  }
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
  using detail::find_all_keys, detail::Measure;
  const detail::ValueSink sink{unit, values};
  const detail::Metric metric = detail::metric_of(unit);
  const auto list = detail::span_of(views);
  if (unit == Unit::distance) {
    return find_all_keys<Measure::to_center>(metric, list, items, projection, values.size(), sink, options);
  }
  find_all_keys<Measure::on_screen>(metric, list, items, projection, values.size(), sink, options);
}

template <Views T, class Items>
void measure_all(Unit unit, const T& views, const Items& items, std::span<float> values,
                 const RunOptions& options = {}) {
  measure_all(unit, views, items, values, Identity(), options);
}

}  // namespace lodkit
