#pragma once

#include <algorithm>
#include <set>
#include <tuple>
#include <vector>

#include "support/policy_model.hpp"

namespace testing {

/// A policy and what its levels cost.
struct PriceList {
  PolicyModel table;
  std::vector<double> costs;
  lodkit::Policy policy = table.policy();
  std::vector<std::pair<lodkit::Level, float>> starts = find_starts();

  struct Rung {
    lodkit::Level level;
    double starts_at;  ///< The ratio at which the slider gives it. Infinite if it never does.
  };

  /// The levels that an object passes through as the slider goes down, with the one that it wants first.
  [[nodiscard]] std::vector<Rung> ladder(lodkit::Level wanted) const {
    std::vector<Rung> rungs{{wanted, 0}};
    auto next = std::find_if(starts.begin(), starts.end(), [&](const auto& start) { return start.first == wanted; });
    for (; next != starts.end(); ++next) {
      if (costs[next->first] < costs[rungs.back().level]) rungs.push_back({next->first, next->second});
    }
    lodkit::Level cheapest = rungs.back().level;
    for (const auto& [level, ratio] : starts) cheapest = costs[level] < costs[cheapest] ? level : cheapest;
    if (cheapest != rungs.back().level) rungs.push_back({cheapest, PolicyModel::infinite});
    return rungs;
  }

 private:
  /// Each level that is ever drawn, with the ratio at which it first is.
  [[nodiscard]] std::vector<std::pair<lodkit::Level, float>> find_starts() const {
    std::vector<std::pair<lodkit::Level, float>> found;
    for (const double edge : table.edges()) {
      const lodkit::Level level = table.plain_level(edge);
      const bool known =
          std::any_of(found.begin(), found.end(), [&](const auto& start) { return start.first == level; });
      if (lodkit::is_drawn(level) && !known) found.emplace_back(level, static_cast<float>(edge));
    }
    return found;
  }
};

/// One object, as the budget's rule sees it.
struct Bidder {
  const PriceList* prices = nullptr;
  std::uint32_t index = 0;
  lodkit::Level wanted = lodkit::no_level;
  lodkit::Level level = lodkit::no_level;  ///< The last answer, and then the new one.
  double squared_ratio = 0;
  float importance = 1;
  double weight = 1;
  bool seen = true;
  bool exempt = false;
  bool forced = false;
};

/// The library's own squared ratio, so that objects within rounding of each other come in the same order.
inline double squared_ratio_of(const lodkit::Policy& policy, const auto& views, const auto& instance) {
  using namespace lodkit::detail;
  return lodkit::detail::squared_ratio_of(key_of(PolicyAccess::metric(policy), views, instance));
}

/// The budget's rule, from scratch: list every step, sort them all, and take them in turn. Returns the total.
inline double share_out(const std::vector<Bidder*>& bidders, double limit) {
  struct Step {
    float key;
    Bidder* bidder;
    lodkit::Level from, to;
    bool held;
  };
  constexpr double favour = 1 / (1.15 * 1.15);
  std::vector<Step> steps;
  double cheapest = 0, wanted = 0;
  for (Bidder* const bidder : bidders) {
    const lodkit::Level before = bidder->level;
    bidder->level = bidder->wanted;
    if (!lodkit::is_drawn(bidder->wanted)) continue;
    const std::vector<double>& costs = bidder->prices->costs;
    if (!bidder->exempt && !bidder->forced && bidder->weight > 0) {
      const auto rungs = bidder->prices->ladder(bidder->wanted);
      const double order = bidder->importance > 0 ? 1 / (double{bidder->importance} * bidder->importance) : 1e200;
      bidder->level = rungs.back().level;
      for (std::size_t i = rungs.size() - 1; i > 0; --i) {
        const bool held = before < costs.size() && costs[before] >= costs[rungs[i - 1].level];
        const double factor = 1 / (rungs[i].starts_at * rungs[i].starts_at) * order * (held ? favour : 1);
        const double key = std::min<double>(bidder->squared_ratio * factor, std::numeric_limits<float>::max());
        steps.push_back({static_cast<float>(key), bidder, rungs[i].level, rungs[i - 1].level, held});
      }
    }
    cheapest += bidder->seen ? costs[bidder->level] * bidder->weight : 0;
    wanted += bidder->seen ? costs[bidder->wanted] * bidder->weight : 0;
  }
  std::stable_sort(steps.begin(), steps.end(), [](const Step& a, const Step& b) {
    return std::tie(a.key, a.bidder->index) < std::tie(b.key, b.bidder->index);
  });

  double room = limit - cheapest;
  const double spendable = room, negligible = wanted <= limit ? -1 : 0.03 * std::max(room, 0.0);
  const auto cost_of = [](const Step& step) {
    return (step.bidder->prices->costs[step.to] - step.bidder->prices->costs[step.from]) * step.bidder->weight;
  };
  // A step that costs more than there is to spend is no step at all, nor are its object's later ones.
  std::set<const Bidder*> stuck;
  std::erase_if(steps, [&](const Step& step) {
    if (cost_of(step) > spendable) stuck.insert(step.bidder);
    return stuck.contains(step.bidder);
  });
  auto held_to_come =
      std::count_if(steps.begin(), steps.end(), [](const Step& step) { return step.held && step.bidder->seen; });
  for (const Step& step : steps) {
    const auto& [key, bidder, from, to, held] = step;
    const double cost = cost_of(step);
    held_to_come -= held && bidder->seen ? 1 : 0;
    if (bidder->level != from || cost > room || (!held && held_to_come == 0 && room <= negligible)) continue;
    bidder->level = to;
    if (bidder->seen) room -= cost;
  }
  return limit - room;
}

}  // namespace testing
