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

  /// The level that is `count` further down the order of coarseness, passing over those that are off, or the last.
  [[nodiscard]] lodkit::Level coarser(lodkit::Level level, int count) const {
    for (std::size_t place = policy.coarseness(level) + 1; count > 0 && place < policy.level_count(); ++place) {
      const lodkit::Level next = policy.level_with_coarseness(place);
      if (std::ranges::none_of(starts, [&](const auto& start) { return start.first == next; })) continue;
      level = next;
      --count;
    }
    return level;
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
  std::vector<int> coarsers{0};  ///< Of each pass that it is in.

  /// In each pass, a rung counts as the dearest of what it and those below it would draw.
  [[nodiscard]] double price(lodkit::Level rung) const {
    double total = 0;
    for (const int count : coarsers) {
      double dearest = prices->costs[prices->coarser(rung, count)];
      if (count > 0 && !forced) {
        for (const PriceList::Rung& lower : prices->ladder(rung))
          dearest = std::max(dearest, prices->costs[prices->coarser(lower.level, count)]);
      }
      total += dearest;
    }
    return total * weight;
  }
};

/// From one rung of an object's ladder to the one above.
struct BidderStep {
  float key;
  Bidder* bidder;
  lodkit::Level from, to;
  bool held;
};

/// Cheapest first. The bidder's `level` is its last answer.
inline std::vector<BidderStep> steps_of(Bidder& bidder) {
  constexpr double favour = 1 / (1.15 * 1.15);
  if (!lodkit::is_drawn(bidder.wanted) || bidder.exempt || bidder.forced || !(bidder.weight > 0)) return {};
  const std::vector<double>& costs = bidder.prices->costs;
  const auto rungs = bidder.prices->ladder(bidder.wanted);
  const double order = bidder.importance > 0 ? 1 / (double{bidder.importance} * bidder.importance) : 1e200;
  std::vector<BidderStep> steps;
  for (std::size_t i = rungs.size() - 1; i > 0; --i) {
    const bool held = bidder.level < costs.size() && costs[bidder.level] >= costs[rungs[i - 1].level];
    const double factor = 1 / (rungs[i].starts_at * rungs[i].starts_at) * order * (held ? favour : 1);
    const double key = std::min<double>(bidder.squared_ratio * factor, std::numeric_limits<float>::max());
    steps.push_back({static_cast<float>(key), &bidder, rungs[i].level, rungs[i - 1].level, held});
  }
  return steps;
}

/// The library's own squared ratio, so that objects within rounding of each other come in the same order.
inline double squared_ratio_of(const lodkit::Policy& policy, const auto& views, const auto& instance) {
  using namespace lodkit::detail;
  return lodkit::detail::squared_ratio_of(key_of(PolicyAccess::metric(policy), views, instance));
}

/// The budget's rule, from scratch: list every step, sort them all, and take them in turn. Returns the total.
inline double share_out(const std::vector<Bidder*>& bidders, double limit) {
  using Step = BidderStep;
  std::vector<Step> steps;
  double cheapest = 0, wanted = 0;
  for (Bidder* const bidder : bidders) {
    const std::vector<Step> own = steps_of(*bidder);
    steps.insert(steps.end(), own.begin(), own.end());
    bidder->level = own.empty() ? bidder->wanted : own.front().from;
    if (!lodkit::is_drawn(bidder->wanted) || !bidder->seen) continue;
    cheapest += bidder->price(bidder->level);
    wanted += bidder->price(bidder->wanted);
  }
  std::stable_sort(steps.begin(), steps.end(), [](const Step& a, const Step& b) {
    return std::tie(a.key, a.bidder->index) < std::tie(b.key, b.bidder->index);
  });

  double room = limit - cheapest;
  const double spendable = room, negligible = wanted <= limit ? -1 : 0.03 * std::max(room, 0.0);
  const auto cost_of = [](const Step& step) { return step.bidder->price(step.to) - step.bidder->price(step.from); };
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

/// A scene's budget, which holds still: it shares out as any other, and then refuses new steps from a ceiling on.
class SliderModel {
 public:
  static constexpr std::size_t wait_updates = 30;

  [[nodiscard]] bool is_waiting() const { return ceiling_ != no_ceiling; }

  /// One update. Returns how many steps the ceiling refused.
  std::size_t update(std::vector<Bidder>& bidders, double limit) {
    std::vector<Bidder*> pointers;
    std::vector<BidderStep> steps;
    double wanted = 0;
    for (Bidder& bidder : bidders) {
      pointers.push_back(&bidder);
      const std::vector<BidderStep> own = steps_of(bidder);
      steps.insert(steps.end(), own.rbegin(), own.rend());
      wanted += lodkit::is_drawn(bidder.wanted) ? bidder.price(bidder.wanted) : 0;
    }
    share_out(pointers, limit);

    float given = -1;
    float taken_back = no_ceiling;
    std::size_t refused = 0;
    for (const auto& [key, bidder, from, to, held] : steps) {
      const bool is_taken = bidder->prices->costs[bidder->level] >= bidder->prices->costs[to];
      if (held && !is_taken) taken_back = std::min(taken_back, key);
      if (held || !is_taken) continue;
      if (key < ceiling_) {
        given = std::max(given, key);
      } else {
        bidder->level = from;
        ++refused;
      }
    }
    move_ceiling(taken_back, /*has_room=*/refused > 0 || wanted <= limit);
    gifts_.push_back(given);
    if (gifts_.size() > wait_updates) gifts_.erase(gifts_.begin());
    return refused;
  }

 private:
  static constexpr float no_ceiling = std::numeric_limits<float>::infinity();

  void move_ceiling(float taken_back, bool has_room) {
    roomy_updates_ = is_waiting() && has_room ? roomy_updates_ + 1 : 0;
    const bool was_lately_given = std::ranges::any_of(gifts_, [&](float given) { return given >= taken_back; });
    if (is_waiting() || was_lately_given) ceiling_ = std::min(ceiling_, taken_back);
    if (roomy_updates_ < wait_updates) return;
    ceiling_ = no_ceiling;
    roomy_updates_ = 0;
  }

  float ceiling_ = no_ceiling;
  std::size_t roomy_updates_ = 0;  ///< In a row.
  std::vector<float> gifts_;       ///< The greatest key that each recent update gave.
};

}  // namespace testing
