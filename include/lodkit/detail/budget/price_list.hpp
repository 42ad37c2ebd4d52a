#pragma once

#include "../../core/policy.hpp"
#include "../containers/array.hpp"
#include "../select/policy_access.hpp"

namespace lodkit::detail {

/// What each of a policy's levels costs, and how many objects are charged for it. Totals come from the counts, so they
/// never drift.
class PriceList {
 public:
  struct Entry {
    double cost = 0;
    Level cheapest = 0;  ///< Where an object that wants this level can fall back to.
    std::uint8_t coarseness = 0;
    bool usable = false;  ///< Whether the policy ever gives it, and so whether it has a mesh.
    std::uint32_t wanting = 0, exempt = 0, shown = 0;
  };

  explicit PriceList(Allocator allocator) : entries(allocator) {}

  Array<Entry> entries;

  static Result<> check_costs(const Policy& policy, const NumberList auto& costs) {
    if (std::size(costs) != policy.level_count()) return Error{ErrorCode::not_one_a_level, "costs"};
    std::size_t level = 0;
    for (const auto given : costs) {
      const float cost = narrowed(static_cast<double>(given));
      if (const auto valid = check_not_negative(cost, "costs", level); !valid) return valid;
      // So that 2^31 of them still sum well within a double.
      if (cost >= largest_float) return Error{ErrorCode::not_finite, "costs", level};
      ++level;
    }
    return {};
  }

  /// Every count starts at 0.
  void assign(const Policy& policy, const NumberList auto& costs) {
    entries.clear();
    for (const auto cost : costs) {
      const auto level = static_cast<Level>(entries.size());
      entries.push_back({static_cast<double>(cost), level, static_cast<std::uint8_t>(policy.coarseness(level))});
    }
    for (const Run& run : PolicyAccess::table(policy).runs()) {
      if (is_drawn(run.level)) entries[run.level].usable = true;
    }
    for (Entry& wanted : entries) {
      for (std::size_t place = 0; place < entries.size(); ++place) {
        const Level level = policy.level_with_coarseness(place);
        if (entries[level].usable && entries[level].cost < entries[wanted.cheapest].cost) wanted.cheapest = level;
      }
    }
  }

  /// What a level costs beyond the cheapest.
  [[nodiscard]] double extra(Level level) const { return entries[level].cost - entries[entries[level].cheapest].cost; }

  /// The finest level, no finer than `wanted`, whose extra is at most `room`.
  [[nodiscard]] Level best_within(Level wanted, double room) const {
    Level best = entries[wanted].cheapest;
    std::size_t best_place = max_levels;
    for (Level level = 0; level < entries.size(); ++level) {
      const Entry& entry = entries[level];
      if (!entry.usable || entry.coarseness < entries[wanted].coarseness || entry.coarseness > best_place) continue;
      if (extra(level) > room) continue;
      best = level;
      best_place = entry.coarseness;
    }
    return best;
  }
};

}  // namespace lodkit::detail
