#pragma once

#include <span>

#include "detail/select_kernel.hpp"
#include "executor.hpp"
#include "policy.hpp"

namespace lodkit {

class RangeLod;

namespace detail {

template <Measure How, class V, class Iterator, class Projection>
void select_in_jobs(const Policy& policy, std::span<const View<V>> views, Iterator items, const Projection& projection,
                    std::span<Level> levels, const RunOptions& options) {
  // About 10 microseconds of work: less would not repay a job system's overhead.
  const std::size_t job_size = options.executor ? 32768 : greater<std::size_t>(levels.size(), 1);
  const LaneTable lane_table(policy.table());
  options.executor.run(options.executor ? (levels.size() + job_size - 1) / job_size : 1, [&](std::size_t job) {
    const std::size_t first = job * job_size;
    run_on_lanes(options.widest_path,
                 SelectKernel<How, V, Iterator, Projection>{
                     policy.table(), lane_table, policy.metric(), views, items + static_cast<std::ptrdiff_t>(first),
                     projection, levels.subspan(first, lesser(job_size, levels.size() - first))});
  });
}

}  // namespace detail

/// Does `levels[i] = policy.select(views, projection(items[i]), levels[i])` for every item, bit for bit, on the vector
/// path and with no allocation. Start `levels` at `no_level`.
///
/// `items` is any random-access list. `projection` gives an Instance, or a position if the policy is a RangeLod; it
/// may be a pointer to a member. It may be called more than once for an item, and from the executor's threads.
/// Lists of different lengths trip the assert hook, and nothing is written.
template <class P, Views T, class Items, class Projection>
requires std::is_base_of_v<Policy, P> &&
    (!std::is_same_v<Projection, RunOptions>)void select_all(const P& policy, const T& views, const Items& items,
                                                             std::span<Level> levels, const Projection& projection,
                                                             const RunOptions& options = {}) {
  using detail::Measure;
  constexpr bool bounded = detail::is_instance<detail::Projected<decltype(std::begin(items)), Projection>>;
  constexpr bool by_range = std::is_same_v<P, RangeLod>;
  static_assert(bounded || by_range, "a screen policy needs each object's radius: pass or project a lodkit::Instance");

  if (!LODKIT_EXPECT(std::size(items) == levels.size(), "select_all needs one level for each item")) return;
  const auto list = detail::span_of(views);
  if (!detail::expect_valid(list) || list.empty()) {
    for (Level& level : levels) level = policy.table().runs().back().level;
    return;
  }

  const auto first = std::begin(items);
  if constexpr (!by_range) {
    if (policy.metric().measure == Measure::on_screen) {
      return detail::select_in_jobs<Measure::on_screen>(policy, list, first, projection, levels, options);
    }
  }
  if constexpr (by_range || std::is_same_v<P, Policy>) {
    if (policy.metric().measure == Measure::to_surface) {
      return detail::select_in_jobs<Measure::to_surface>(policy, list, first, projection, levels, options);
    }
    detail::select_in_jobs<Measure::to_center>(policy, list, first, projection, levels, options);
  }
}

/// The same for a list of positions or of Instances.
template <class P, Views T, class Items>
requires std::is_base_of_v<Policy, P>
void select_all(const P& policy, const T& views, const Items& items, std::span<Level> levels,
                const RunOptions& options = {}) {
  select_all(policy, views, items, levels, detail::Identity(), options);
}

}  // namespace lodkit
