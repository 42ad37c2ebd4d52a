#pragma once

#include "../containers/exact_sum.hpp"
#include "cost_ladder.hpp"

namespace lodkit::detail {

/// Far more passes or copies than any one object stands for.
inline constexpr float most_weight = 65536;

inline Result<> check_weight(float weight) {
  if (const auto valid = check_not_negative(weight, "weight"); !valid) return valid;
  if (weight > most_weight) return Error{ErrorCode::above_most_weight, "weight"};
  return {};
}

/// What one object adds to the totals.
struct Charge {
  double cheapest = 0;
  double held = 0;
  double wanted = 0;
};

/// Running totals of what objects cost. They are exact, so they never drift, and a huge cost that goes leaves no trace.
class CostTotals {
 public:
  /// From below the least float to past `most_cost * most_weight`.
  using Sum = ExactSum<-160, 148>;

  LODKIT_INLINE void add(const Charge& charge) {
    cheapest_.add(charge.cheapest);
    held_.add(charge.held);
    wanted_.add(charge.wanted);
  }

  LODKIT_INLINE void subtract(const Charge& charge) {
    cheapest_.subtract(charge.cheapest);
    held_.subtract(charge.held);
    wanted_.subtract(charge.wanted);
  }

  LODKIT_INLINE void replace_held(double before, double after) {
    held_.subtract(before);
    held_.add(after);
  }

  /// For a client that adds its objects up afresh.
  void assign(const Charge& total) {
    for (Sum* sum : {&cheapest_, &held_, &wanted_}) *sum = {};
    add({lesser(total.cheapest, largest_term), lesser(total.held, largest_term), lesser(total.wanted, largest_term)});
  }

  /// Tell it of each ladder and each weight that comes into use.
  void note(const CostLadder& ladder) {
    least_step_ = lesser(least_step_, ladder.least_step());
    sums_exactly_ = sums_exactly_ && ladder.sums_exactly();
  }

  void note_weight(float weight) {
    if (weight > 0) least_weight_ = lesser<double>(least_weight_, weight);
    sums_exactly_ = sums_exactly_ && CostLadder::is_round(weight);
  }

  [[nodiscard]] double held() const { return held_.value(); }

  /// For a solve. Where sums round, the engine may add the costs up in another order, so a little is kept back.
  [[nodiscard]] BudgetTotals within(double limit) const {
    constexpr double most_exact_limit = 0x1p44;  // In 256ths, a cost times a weight, this fills a double.
    constexpr double kept_back = 1e-9;
    constexpr double no_limit = 1e300;
    const bool exact = sums_exactly_ && limit < most_exact_limit;
    return {.limit = is_finite(limit) ? limit * (exact ? 1 : 1 - kept_back) : no_limit,
            .cheapest = cheapest_.value(),
            .held = held(),
            .wanted = wanted_.value(),
            .least_step = least_step_ * least_weight_ * (exact ? 1 : 1 - kept_back)};
  }

 private:
  static constexpr double largest_term = 0x1p147;

  Sum cheapest_;
  Sum held_;
  Sum wanted_;
  double least_step_ = most_cost;
  double least_weight_ = 1;
  bool sums_exactly_ = true;
};

}  // namespace lodkit::detail
