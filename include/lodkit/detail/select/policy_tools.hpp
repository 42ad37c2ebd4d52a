#pragma once

#include "../../core/policy.hpp"

namespace lodkit::detail {

/// Ways of making policies that only the library's own stages need. Their inputs are already checked.
struct PolicyTools {
  /// Level i + 1 starts at `ratios[i]`.
  static Policy from_ratios(Metric metric, std::span<const double> ratios) {
    Policy policy(metric, ratios.size() + 1, 0);
    for (std::size_t i = 0; i < ratios.size(); ++i) policy.start_level(static_cast<Level>(i + 1), narrowed(ratios[i]));
    return policy;
  }

  /// Each level starts `factor_of(level)` times as far away.
  static void scale(Policy& policy, const auto& factor_of) {
    const Policy::Starts starts = std::exchange(policy.starts_, {});
    policy.table_ = BandTable(0, policy.table_.hysteresis());
    for (std::size_t i = 0; i < starts.count; ++i) {
      policy.start_level(starts.levels[i], narrowed(starts.ratios[i] * factor_of(starts.levels[i])));
    }
  }
};

}  // namespace lodkit::detail
