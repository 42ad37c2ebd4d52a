#pragma once

#include "../../core/policy.hpp"

namespace lodkit::detail {

/// What only the library's own stages need of a policy. Their inputs are already checked.
struct PolicyAccess {
  static const BandTable& table(const Policy& policy) { return policy.table_; }
  static const Metric& metric(const Policy& policy) { return policy.metric_; }

  /// Calls `visit(how)` with the policy's measure as a constant.
  template <AnyPolicy P>
  LODKIT_INLINE static decltype(auto) with_measure(const P& policy, const auto& visit) {
    return static_cast<const Policy&>(policy).with_measure<P>(visit);
  }

  /// Level i + 1 starts at `ratios[i]`.
  static Policy from_ratios(Metric metric, std::span<const double> ratios) {
    Policy policy(metric, ratios.size() + 1, 0);
    for (std::size_t i = 0; i < ratios.size(); ++i) policy.start_level(static_cast<Level>(i + 1), narrowed(ratios[i]));
    return policy;
  }

  /// One that selects as the policy did whose table had these runs.
  static Policy from_runs(Metric metric, std::span<const Run> runs, std::size_t level_count, float hysteresis) {
    Policy policy(metric, level_count, hysteresis);
    for (const Run& run : runs) policy.start_level(run.level, run.start);
    return policy;
  }

  /// Each level starts `factor_of(level)` times as far away.
  static void scale(Policy& policy, const auto& factor_of) { policy.repaint(factor_of); }

  /// A bit for each level that is no finer than the policy's finest.
  static std::uint32_t permitted_levels(const Policy& policy) {
    std::uint32_t levels = 0;
    for (Level level = 0; level < policy.level_count(); ++level) {
      if (policy.permitted(level) == level) levels |= 1U << level;
    }
    return levels;
  }
};

}  // namespace lodkit::detail
