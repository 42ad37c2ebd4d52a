#pragma once

#include <algorithm>

#include "../../core/policy.hpp"
#include "budget_step.hpp"

namespace lodkit::detail {

/// Far above any frame, and low enough that no total can overflow.
inline constexpr double most_cost = 1e38;

/// One cost for each of the policy's levels.
template <NumberList Costs>
Result<> check_costs(const Policy& policy, const Costs& costs) {
  if (std::size(costs) != policy.level_count()) return Error{ErrorCode::not_one_a_level, "costs"};
  std::size_t level = 0;
  for (const auto given : costs) {
    const auto cost = static_cast<double>(given);
    if (const auto valid = check_not_negative(cost, "costs", level); !valid) return valid;
    if (!is_finite(cost) || cost > largest_float) return Error{ErrorCode::not_finite, "costs", level};
    if (cost > most_cost) return Error{ErrorCode::above_most_cost, "costs", level};
    ++level;
  }
  return {};
}

/// Multiplies a squared ratio to give an object's place in the order. An importance that is not above 0 comes last.
inline double order_factor_of(float importance) {
  constexpr double last = 1e200;
  if (importance == 1) return 1;
  return is_positive(importance) ? 1 / (double{importance} * importance) : last;
}

/// Past `first_huge_ratio`, all objects count as equally far. One that no detail would coarsen counts as very near and
/// not as 0, so that a crowd of them steps down evenly, and its held steps keep their margin.
template <class Keys>
LODKIT_INLINE Keys ranked_key(const Keys& key) {
  constexpr Key very_near = bits(0x1p-80f);
  return lesser(greater(key, Keys(very_near)), Keys(first_huge_key));
}

LODKIT_INLINE double squared_ratio_of(Key key) { return from_bits(ranked_key(key)); }

/// An object that a budget may lower.
struct Claimant {
  Slot owner;
  Level wanted;   ///< A real level.
  Level granted;  ///< `wanted`, or a level below it on the ladder.
  bool seen;
  double weight;         ///< On each cost.
  double squared_ratio;  ///< How far it is for its size, in the unit of its policy's table.
  double order_factor;
};

/// A policy's costs, and the levels that an object passes through as the quality slider goes down. It passes over those
/// that are not drawn, or that would save nothing. If a finer level is the cheapest of all, that is the last rung.
class CostLadder {
 public:
  explicit CostLadder(Allocator allocator) : rungs_(allocator) {}

  /// The costs have been checked.
  template <NumberList Costs>
  void assign(const Policy& policy, const Costs& costs) {
    rungs_.clear();
    rungs_.reserve(std::size(costs));
    for (const auto cost : costs) rungs_.push_back({static_cast<double>(cost)});
    const std::span<const Run> runs = PolicyAccess::table(policy).runs();
    for (Level level = 0; level < rungs_.size(); ++level) find_cheaper(level, runs);
    find_coarser(policy, runs);
    is_in_order_ = true;
    last_ = static_cast<Level>(rungs_.size() - 1);
    for (Level level = 0; level < rungs_.size(); ++level) {
      is_in_order_ = is_in_order_ && rungs_[level].cheaper == (level < last_ ? level + 1 : no_level) &&
                     rungs_[level].coarser == lesser<int>(level + 1, last_);
      Level& cheapest = rungs_[level].cheapest;
      for (cheapest = level; rungs_[cheapest].cheaper != no_level;) cheapest = rungs_[cheapest].cheaper;
    }
  }

  [[nodiscard]] LODKIT_INLINE double cost(Level level) const { return rungs_[level].cost; }
  /// The foot of the ladder for an object that wants this level.
  [[nodiscard]] LODKIT_INLINE Level cheapest(Level wanted) const {
    return is_in_order_ ? last_ : rungs_[wanted].cheapest;
  }

  /// The next rung down, or `no_level`.
  [[nodiscard]] Level cheaper(Level level) const { return rungs_[level].cheaper; }

  /// The level that is `count` further down the order of coarseness, passing over those that are off, or the last.
  [[nodiscard]] LODKIT_INLINE Level coarser(Level level, int count) const {
    if (is_in_order_) return static_cast<Level>(lesser<int>(level + count, last_));
    for (; count > 0; --count) level = rungs_[level].coarser;
    return level;
  }

  /// The cost of `coarser(level, count)`. Where a lower rung would draw something dearer, it is that, so that no step
  /// up saves anything.
  [[nodiscard]] LODKIT_INLINE double cost(Level level, int count) const {
    if (count == 0) return cost(level);
    double most = cost(coarser(level, count));
    if (is_in_order_) return most;
    for (level = cheaper(level); level != no_level; level = cheaper(level))
      most = greater(most, cost(coarser(level, count)));
    return most;
  }

  [[nodiscard]] double least_step() const {
    double least = most_cost;
    for (const Rung& rung : rungs_) {
      if (rung.cheaper != no_level) least = lesser(least, rung.cost - cost(rung.cheaper));
    }
    return least;
  }

  /// Whether sums of these costs are exact in a double, in any order.
  [[nodiscard]] bool sums_exactly() const {
    for (const Rung& rung : rungs_) {
      if (!is_round(rung.cost)) return false;
    }
    return true;
  }

  /// Whether a cost or a weight is a whole number of sixteenths.
  static bool is_round(double value) { return std::floor(value * 16) == value * 16; }

  /// What an object keeps when it wants `wanted` and had `previous`: the finest rung that costs no more than that did.
  [[nodiscard]] LODKIT_INLINE Level kept(Level wanted, Level previous) const {
    if (is_in_order_) return clamped(previous, wanted, last_);
    if (previous >= rungs_.size()) return cheapest(wanted);
    Level level = wanted;
    while (cost(level) > cost(previous) && rungs_[level].cheaper != no_level) level = rungs_[level].cheaper;
    return level;
  }

  /// Appends the object's steps that the window needs.
  LODKIT_INLINE void list_steps(const Claimant& object, const BudgetWindow& window, Array<BudgetStep>& steps) const {
    list_steps(object, window, steps, [&](Level level) { return pinned(cost(level) * object.weight); });
  }

  /// The same, where `price(level)` is what the object costs at a level.
  LODKIT_INLINE void list_steps(const Claimant& object, const BudgetWindow& window, Array<BudgetStep>& steps,
                                const auto& price) const {
    const std::size_t first = steps.size();
    bool held = false;
    for (Level level = object.wanted; rungs_[level].cheaper != no_level; level = rungs_[level].cheaper) {
      held = held || level == object.granted;
      const Key key = key_of_step(object, factor_of_step(object, level, held));
      if (window.needs(key, held)) {
        const Level from = rungs_[level].cheaper;
        steps.push_back({key, object.owner, price(level) - price(from), from, level, held, object.seen});
      } else if (held) {
        break;
      }
    }
    if (steps.size() > first + 1) std::reverse(steps.begin() + static_cast<std::ptrdiff_t>(first), steps.end());
  }

  /// What multiplies an object's squared ratio to give the keys of the two steps beside its level, if it has them.
  struct Neighbours {
    double held_factor = 0;  ///< Of the step that it would lose first.
    double next_factor = 0;  ///< Of the one that it would gain next.
    bool has_held = false;
    bool has_next = false;
  };

  [[nodiscard]] LODKIT_INLINE Neighbours neighbours(const Claimant& object) const {
    Neighbours result;
    result.has_held = rungs_[object.granted].cheaper != no_level;
    result.held_factor = factor_of_step(object, object.granted, true);
    result.has_next = object.granted != object.wanted;
    Level next = object.wanted;
    if (is_in_order_) {
      next = static_cast<Level>(object.granted - (result.has_next ? 1 : 0));
    } else {
      while (result.has_next && rungs_[next].cheaper != object.granted) next = rungs_[next].cheaper;
    }
    result.next_factor = factor_of_step(object, next, false);
    return result;
  }

  LODKIT_INLINE static Key key_of_step(const Claimant& object, double factor) {
    return bits(static_cast<float>(lesser<double>(object.squared_ratio * factor, largest_float)));
  }

  /// Of the step up to a level.
  [[nodiscard]] Key key_of_step(const Claimant& object, Level to, bool held) const {
    return key_of_step(object, factor_of_step(object, to, held));
  }

 private:
  struct Rung {
    double cost = 0;
    double factor = 0;  ///< 1 over the squared ratio at which `cheaper` starts.
    Level cheaper = no_level;
    Level cheapest = no_level;
    Level coarser = no_level;  ///< Itself, for the last.
  };

  [[nodiscard]] LODKIT_INLINE double factor_of_step(const Claimant& object, Level to, bool held) const {
    return pinned(rungs_[to].factor * object.order_factor) * (held ? held_step_favour : 1);
  }

  void find_coarser(const Policy& policy, std::span<const Run> runs) {
    for (Level level = 0; level < rungs_.size(); ++level) {
      Level next = hidden;
      for (const Run& run : runs) {
        const std::size_t place = policy.coarseness(run.level);
        if (place > policy.coarseness(level) && place < policy.coarseness(next)) next = run.level;
      }
      rungs_[level].coarser = next != hidden ? next : level;
    }
  }

  void find_cheaper(Level level, std::span<const Run> runs) {
    Rung& rung = rungs_[level];
    const auto saves = [&](const Run& run, double than) { return is_drawn(run.level) && cost(run.level) < than; };
    std::uint32_t passed = 0;  // A level of a table of extents may have several runs. Its first one counts.
    for (const Run& run : runs) {
      if (!is_drawn(run.level) || has_bit(passed, run.level)) continue;
      if (has_bit(passed, level) && saves(run, rung.cost)) {
        rung.cheaper = run.level;
        rung.factor = 1 / (double{run.start} * run.start);
        return;
      }
      passed |= 1U << run.level;
    }
    // No coarser level saves anything, so is a finer one cheaper? The cheapest of those is the last rung.
    for (const Run& run : runs) {
      if (saves(run, rung.cheaper == no_level ? rung.cost : cost(rung.cheaper))) rung.cheaper = run.level;
    }
  }

  Array<Rung> rungs_;  ///< By level.
  Level last_ = 0;
  /// Whether the rungs are simply the levels, as they mostly are. No search is needed then.
  bool is_in_order_ = false;
};

}  // namespace lodkit::detail
