#pragma once

#include <algorithm>

#include "../../core/level.hpp"
#include "../containers/array.hpp"
#include "../select/key.hpp"

// What a BudgetSolver and its clients say to each other.

namespace lodkit::detail {

/// One object's step from a cheaper level to a finer one.
struct BudgetStep {
  enum class Outcome : std::uint8_t { open, taken, skipped };

  /// Lower goes first: the bits of the squared detail at which `select` would take it.
  Key key;
  Slot owner;  ///< Breaks ties.
  double cost;
  Level from;
  Level to;
  bool held;  ///< The object had `to`, or a finer level, after the last solve.
  bool seen;  ///< An unseen step is taken if it would fit, and uses no room.
  Outcome outcome = Outcome::open;
};

/// The key of no step.
inline constexpr Key past_every_step = INT32_MAX;

/// A held step counts as this much nearer, so that an object must gain 15 % on another to take its detail.
inline constexpr double held_step_margin = 1.15;
/// What that does to its key.
inline constexpr double held_step_favour = 1 / (held_step_margin * held_step_margin);

/// Windows move by at least this much, which is 0.14 to 0.2 % of a distance.
inline constexpr int window_grain_bits = 15;
inline constexpr Key window_grain = Key{1} << window_grain_bits;

/// The keys about which the room runs out. A held step below `low` stays taken, and one that is not held, from `high`
/// on, stays untaken. A solve needs to see only the others.
struct BudgetWindow {
  Key low = past_every_step;
  Key high = past_every_step;

  [[nodiscard]] LODKIT_INLINE bool needs(Key key, bool held) const { return held ? key >= low : key < high; }
  [[nodiscard]] bool contains(const BudgetWindow& other) const { return low <= other.low && high >= other.high; }
};

/// Costs over all of a client's objects.
struct BudgetTotals {
  double limit = 0;
  double cheapest = 0;             ///< With no step taken.
  double held = 0;                 ///< With the held steps taken.
  double wanted = 0;               ///< With every step taken.
  double least_step = 0;           ///< No step costs less.
  double largest_unseen_step = 0;  ///< No held, unseen step outside the window costs more.
};

/// What several claimants ask of one limit, summed by *order*: a positive number, of which the lower is served first.
/// With it, a claimant can tell how much room those ahead of it take, without knowing them.
class DemandHistogram {
 public:
  /// For what is served before any order.
  void add_floor(double amount) { amounts_[0] += amount; }
  void add(float order, double amount) { amounts_[bin_of(order)] += amount; }
  void add(const DemandHistogram& other) {
    for (int bin = 0; bin < bin_count; ++bin) amounts_[bin] += other.amounts_[bin];
  }

  void clear() { std::fill_n(amounts_, bin_count, 0.0); }

  /// Call it once, after the last `add` and before the queries.
  void sum_up() {
    for (int bin = 1; bin < bin_count; ++bin) amounts_[bin] += amounts_[bin - 1];
  }

  /// Those within a quarter of an octave may count as equal, and so not as ahead.
  [[nodiscard]] double ahead_of(float order) const { return amounts_[bin_of(order) - 1]; }
  [[nodiscard]] double total() const { return amounts_[bin_count - 1]; }

  bool operator==(const DemandHistogram&) const = default;

 private:
  static constexpr int bin_bits = 21;
  static constexpr int lowest_bin = bits(0x1p-32f) >> bin_bits;
  static constexpr int bin_count = (bits(0x1p24f) >> bin_bits) - lowest_bin;

  static int bin_of(float order) { return clamped((bits(order) >> bin_bits) - lowest_bin, 1, bin_count - 1); }

  double amounts_[bin_count]{};
};

}  // namespace lodkit::detail
