#pragma once

#include <algorithm>
#include <span>

#include "../simd/lanes.hpp"
#include "budget_step.hpp"

namespace lodkit::detail {

/// Shares a limit among steps to finer levels. It knows nothing of what the objects are, or how they are measured.
///
/// The rule: go through the steps in order of key and then of owner, and take each that fits. Skip one that does not,
/// and its owner's later steps. Past the last step that is held and seen, take no new one once the room is negligible.
///
/// From frame to frame the room runs out at much the same key, so the solver asks only for the steps in a window about
/// there, and widens the window if they do not settle the answer. The answer never depends on the window.
///
///      held, and taken unseen   |  listed, and decided here  |   not held, and skipped unseen
///     --------------------------+----------------------------+-------------------------------->  key
///                              low                          high
class BudgetSolver {
 public:
  /// The share of what can be spent that is negligible. Spending the last crumbs is what flickers.
  static constexpr double negligible_share = 0.03;

  explicit BudgetSolver(Allocator allocator) : steps_(allocator), order_(allocator) {}

  /// The window for the next solve. Steps that it does not need can be left alone until it moves.
  [[nodiscard]] const BudgetWindow& window() const { return window_; }

  /// `list_steps(window, steps)` appends each step that the window needs: an owner's side by side, cheapest first.
  /// It then calls `grant(owner, level)` for each owner whose held steps and taken ones differ.
  void solve(const BudgetTotals& totals, const auto& list_steps, const auto& grant) {
    totals_ = totals;
    negligible_ = totals.wanted <= totals.limit ? -1 : greater(spendable(), 0.0) * negligible_share;
    if (totals.held > most_overshoot * totals.limit) window_.low = 0;
    std::int64_t widening = first_widening;
    while (true) {
      steps_.clear();
      list_steps(window_, steps_);
      const Miss miss = decide();
      if (miss == Miss::neither) break;
      widen(miss, widening);
      // Short steps overshoot less, but each takes a pass over what is listed.
      widening *= steps_.size() < fewest_steps ? 2 : 6;
    }
    move_window();
    for_each_change(grant);
    trim();
  }

  /// Makes room for the steps of an ordinary frame among this many objects. The room stays when they are fewer, so
  /// that a camera which turns back allocates nothing.
  void reserve(std::size_t object_count) {
    usual_steps_ = greater(usual_steps_, lesser(4 * object_count, fewest_steps + object_count / 16));
    make_room(steps_, usual_steps_, 2 * usual_steps_);
    make_room(order_, usual_steps_, 2 * usual_steps_);
  }

  void free_steps() {
    steps_.discard();
    order_.discard();
    usual_steps_ = 0;
  }

 private:
  using Outcome = BudgetStep::Outcome;
  /// The side on which the window was too narrow.
  enum class Miss : std::uint8_t { neither, low, high };

  /// A step's place in the order.
  struct Ranked {
    std::uint64_t key_and_owner;
    std::uint32_t index;

    bool operator<(const Ranked& other) const {
      return key_and_owner != other.key_and_owner ? key_and_owner < other.key_and_owner : index < other.index;
    }
  };

  static constexpr Key margin = window_grain;  ///< On each side of what was contested: a few frames' drift.
  static constexpr std::int64_t first_widening = 2 * window_grain;
  static constexpr Key tie_clearance = 8 * window_grain;
  static constexpr Key full_detail_key = bits(1.0f);
  /// Below this share of the limit, it is unlikely to bind soon, and the window is put away.
  static constexpr double slack_share = 0.8;
  /// With held costs further than this past the limit, taking some away would leave mostly rounding.
  static constexpr double most_overshoot = 1024;
  static constexpr std::ptrdiff_t few_steps = 32;  ///< Not worth moving an edge inward for.
  static constexpr std::size_t sort_below = 16;
  static constexpr std::size_t fewest_steps = 2048;
  static constexpr std::size_t spare_factor = 4;

  [[nodiscard]] double spendable() const { return totals_.limit - totals_.cheapest; }
  [[nodiscard]] bool has_room_to_fill() const { return room_ > negligible_ && room_ >= totals_.least_step; }

  static std::uint64_t rank_of(const BudgetStep& step) {
    return static_cast<std::uint64_t>(step.key) << 32 | step.owner;
  }

  /// Whether a step would only fill room, and not overtake any.
  [[nodiscard]] bool is_filler(const BudgetStep& step) const { return !step.held && rank_of(step) >= last_held_rank_; }

  [[nodiscard]] bool can_take(const BudgetStep& step) const {
    return step.outcome == Outcome::open && step.cost <= room_ && (room_ > negligible_ || !is_filler(step));
  }

  Miss decide() {
    room_ = totals_.limit - totals_.held;
    last_held_rank_ = 0;
    for (std::uint32_t index = 0; index < steps_.size(); ++index) {
      const BudgetStep& step = steps_[index];
      if (step.cost > spendable()) skip(index);  // It fits nowhere in the order.
      if (!step.held || !step.seen) continue;
      room_ += step.cost;
      if (step.outcome == Outcome::open) last_held_rank_ = greater(last_held_rank_, rank_of(step));
    }
    if (window_.low == 0) room_ = spendable();  // The same, with no rounding.
    first_refused_ = past_every_step;
    if (!take_early_steps()) return Miss::low;

    const std::span<Ranked> all = order_;
    const auto late = std::partition(all.begin(), all.end(),
                                     [&](const Ranked& ranked) { return steps_[ranked.index].key < window_.high; });
    spend({all.begin(), late});
    // Could a step past the window, which is not listed, still fill room or displace a held one?
    const bool may_overtake = static_cast<Key>(last_held_rank_ >> 32) >= window_.high && room_ >= totals_.least_step;
    if (window_.high < past_every_step && (has_room_to_fill() || may_overtake)) return Miss::high;
    spend({late, all.end()});
    return Miss::neither;
  }

  /// Takes the steps below the window, and leaves the others in `order_`. Those lie among steps that are not listed, so
  /// it fails unless all of them fit together.
  bool take_early_steps() {
    order_.clear();
    double room_needed = totals_.largest_unseen_step;
    bool any_filler = false;
    for (std::uint32_t index = 0; index < steps_.size(); ++index) {
      BudgetStep& step = steps_[index];
      if (step.outcome != Outcome::open) continue;
      if (step.key >= window_.low) {
        order_.push_back({rank_of(step), index});
        continue;
      }
      take(step);
      any_filler = any_filler || is_filler(step);
      room_needed = greater(room_needed, step.seen ? 0 : step.cost);
    }
    // Would each of them, and each unseen step, have fitted at its turn?
    return window_.low == 0 || (room_ >= room_needed && (room_ > negligible_ || !any_filler));
  }

  /// Applies the rule to steps that are in no order. As in quickselect, it orders only those at which room runs out.
  void spend(std::span<Ranked> range) {
    while (!range.empty()) {
      std::size_t kept = 0;
      double room_after = room_;
      double largest_unseen = totals_.largest_unseen_step;
      bool any_filler = false;
      for (const Ranked& ranked : range) {
        const BudgetStep& step = steps_[ranked.index];
        if (!can_take(step)) {
          refuse(ranked.index);
          continue;
        }
        range[kept++] = ranked;
        room_after -= step.seen ? step.cost : 0;
        largest_unseen = greater(largest_unseen, step.seen ? 0 : step.cost);
        any_filler = any_filler || is_filler(step);
      }
      range = range.first(kept);
      // Do they all fit, in any order?
      if (room_after >= largest_unseen && (room_after > negligible_ || !any_filler)) return take_all(range);
      if (range.size() < sort_below) return take_in_order(range);
      const std::size_t half = range.size() / 2;
      std::nth_element(range.begin(), range.begin() + static_cast<std::ptrdiff_t>(half), range.end());
      spend(range.first(half));
      range = range.subspan(half);
    }
  }

  void take_all(std::span<const Ranked> range) {
    for (const Ranked& ranked : range) {
      if (steps_[ranked.index].outcome == Outcome::open) take(steps_[ranked.index]);
    }
  }

  void take_in_order(std::span<Ranked> range) {
    std::sort(range.begin(), range.end());
    for (const Ranked& ranked : range) {
      BudgetStep& step = steps_[ranked.index];
      if (!can_take(step)) {
        refuse(ranked.index);
        continue;
      }
      take(step);
      if (room_ < totals_.largest_unseen_step) first_refused_ = lesser(first_refused_, step.key);
    }
  }

  void take(BudgetStep& step) {
    step.outcome = Outcome::taken;
    if (step.seen) room_ -= step.cost;
  }

  void refuse(std::uint32_t index) {
    if (steps_[index].outcome != Outcome::open) return;
    first_refused_ = lesser(first_refused_, steps_[index].key);
    skip(index);
  }

  /// Skips a step and its owner's later ones.
  void skip(std::size_t index) {
    const Slot owner = steps_[index].owner;
    for (; index < steps_.size() && steps_[index].owner == owner; ++index) steps_[index].outcome = Outcome::skipped;
  }

  static Key shifted(Key key, std::int64_t by) {
    return static_cast<Key>(clamped<std::int64_t>(key + by, 0, past_every_step));
  }

  void widen(Miss miss, std::int64_t by) {
    if (miss == Miss::high) {
      window_.high = shifted(window_.high, by);
    } else {
      // Wanted steps come before full detail, unless an importance is below 1.
      window_.low = shifted(lesser(window_.low, full_detail_key), -by);
    }
  }

  /// Keeps each edge a little way from what the next solve will contest. Moving one outward costs the client a search,
  /// so it stays where it is unless it is nearly reached, or many steps lie needlessly inside it.
  void move_window() {
    if (negligible_ < 0) {
      if (totals_.wanted <= slack_share * totals_.limit && first_refused_ == past_every_step) window_ = {};
      return;
    }
    if (step_aside_from_ties()) return;
    Key last_held = -1;  // As it will be on the next solve.
    Key last_taken = -1;
    for (const BudgetStep& step : steps_) {
      if (step.outcome != Outcome::taken || !step.seen) continue;
      last_held =
          greater(last_held, step.held ? step.key : bits(from_bits(step.key) * static_cast<float>(held_step_favour)));
      last_taken = greater(last_taken, step.key);
    }
    if (last_taken < 0) return;
    // Held steps below the window are not listed, and the last of them is usually just below its edge.
    if (last_held < window_.low) last_held = shifted(window_.low, margin);
    const BudgetWindow contested{lesser(first_refused_, last_held), has_room_to_fill() ? past_every_step : last_taken};
    const BudgetWindow ideal{shifted(contested.low, -margin), shifted(contested.high, margin)};
    const auto has_many = [&](const auto& is_needless) {
      return std::count_if(steps_.begin(), steps_.end(), is_needless) > few_steps;
    };
    const auto is_far_below = [&](const BudgetStep& step) { return step.key < ideal.low - margin; };
    const auto is_far_above = [&](const BudgetStep& step) { return step.key - margin > ideal.high; };
    if (contested.low - window_.low < margin / 4 || has_many(is_far_below)) window_.low = ideal.low;
    if (window_.high - contested.high < margin / 4 || has_many(is_far_above)) window_.high = ideal.high;
  }

  /// A crowd of equal keys, as in an orthographic view, would all be listed on every frame. Once it has come to rest,
  /// the window moves into the gap that the margin leaves above the held steps.
  bool step_aside_from_ties() {
    if (steps_.size() < fewest_steps || has_room_to_fill()) return false;
    Key last_taken = 0;
    Key first_skipped = past_every_step;
    for (const BudgetStep& step : steps_) {
      const bool taken = step.outcome == Outcome::taken;
      if (taken != step.held) return false;
      if (taken) last_taken = greater(last_taken, step.key);
      if (!taken && step.cost <= spendable()) first_skipped = lesser(first_skipped, step.key);
    }
    const Key gap = shifted(last_taken, tie_clearance);
    if (gap > first_skipped || room_ < totals_.largest_unseen_step) return false;
    window_ = {gap, gap};
    return true;
  }

  void for_each_change(const auto& grant) const {
    for (std::size_t next = 0; next < steps_.size();) {
      const BudgetStep& first = steps_[next];
      Level level = first.from;
      bool changed = false;
      for (; next < steps_.size() && steps_[next].owner == first.owner; ++next) {
        const bool taken = steps_[next].outcome == Outcome::taken;
        if (taken) level = steps_[next].to;
        changed = changed || taken != steps_[next].held;
      }
      if (changed) grant(first.owner, level);
    }
  }

  /// A first frame or a cut lists far more steps than are worth keeping room for.
  void trim() {
    if (steps_.capacity() <= spare_factor * usual_steps_) return;
    crowded_solves_ = steps_.size() > usual_steps_ ? crowded_solves_ + 1 : 0;
    if (crowded_solves_ > 1) return;  // It may stay so.
    steps_.discard();
    order_.discard();
    steps_.reserve(usual_steps_);
    order_.reserve(usual_steps_);
  }

  Array<BudgetStep> steps_;
  Array<Ranked> order_;
  BudgetWindow window_;
  std::size_t usual_steps_ = 0;
  std::size_t crowded_solves_ = 0;  ///< In a row.

  // Of the solve under way.
  BudgetTotals totals_;
  double negligible_ = 0;
  double room_ = 0;
  std::uint64_t last_held_rank_ = 0;  ///< Among the seen steps that are listed, or 0.
  Key first_refused_ = 0;             ///< Or the first after which an unseen step might be.
};

}  // namespace lodkit::detail
