#pragma once

#include "../budget/budget_solver.hpp"
#include "../budget/budget_step.hpp"
#include "budget_hysteresis.hpp"
#include "tally.hpp"

namespace lodkit::detail {

/// Lowers the claims' levels until a frame fits its cost limit, by the rule of BudgetSolver.
template <class S>
class SceneBudget {
 public:
  SceneBudget(ModelTable& models, const ChunksInView<S>& in_view, const Cameras<S>& cameras, Allocator allocator)
      : claims(allocator),
        models_(models),
        in_view_(in_view),
        cameras_(cameras),
        solver_(allocator),
        held_keys_(allocator),
        next_keys_(allocator),
        listed_(allocator),
        steps_(allocator) {}

  Claims claims;
  bool has_regranted = false;  ///< On this frame. The next may then differ, even if nothing else does.

  /// Grants each claim what it can keep of its last level. `tally` has every other object, and gains these.
  void begin(MeshTally& tally) {
    has_regranted = false;
    has_coarser_ = cameras_.coarsers.size() != 1 || cameras_.coarsers[0] != 0;
    double fixed = 0;
    tally.summarise();
    tally.for_each_drawn([&](Slot model, Level level, const MeshTally::Entry& entry) {
      fixed += pinned(models_[model].ladder.cost(level) * entry.draws);
    });
    held_keys_.resize(in_whole_words(claims.list.size()));
    next_keys_.resize(held_keys_.size());
    charge_ = has_coarser_ ? keep_levels<true>(fixed, tally) : keep_levels<false>(fixed, tally);
  }

  /// It may be called again, with a lower limit.
  void solve(double limit, MeshTally& tally, BudgetHysteresis& hysteresis) {
    models_.totals.assign(charge_);
    BudgetTotals totals = models_.totals.within(greater(limit, 0.0));
    if (has_coarser_) totals.least_step = 0;
    if (totals.wanted <= totals.limit) hysteresis.note_room();
    if (claims.list.empty()) return;
    solver_.reserve(claims.list.size());
    const auto list = [&](const BudgetWindow& window, Array<BudgetStep>& steps) { list_steps(window, steps); };
    std::size_t next = 0;
    solver_.solve(totals, list, [&](Slot slot, Level level) {
      while (slot_of(claims.list[listed_[next]]) != slot) ++next;
      regrant(listed_[next], within_ceiling(claims.list[listed_[next]], level, hysteresis), tally);
    });
    tally.summarise();
  }

  /// Others step down to pay for stand-ins that are finer than was granted, and may need stand-ins themselves.
  /// `paid` is the surcharge that the last solve left room for.
  ShownTotals pay_for_stand_ins(double limit, double aim, double paid, MeshTally& tally, BudgetHysteresis& hysteresis) {
    constexpr int most_attempts = 4;
    ShownTotals shown = tally.add_up_shown(/*with_costs=*/true);
    for (int attempt = 1; attempt <= most_attempts && shown.cost > limit && shown.surcharge != 0; ++attempt) {
      solve(attempt < most_attempts ? aim - attempt * shown.surcharge : 0, tally, hysteresis);
      shown = tally.add_up_shown(/*with_costs=*/true);
    }
    has_regranted = has_regranted || shown.surcharge != paid;
    return shown;
  }

  [[nodiscard]] const Charge& charge() const { return charge_; }

  /// Adds every step of every claim, taken or not.
  void add_demand(DemandHistogram& demand) {
    for (Slot index = 0; index < claims.list.size(); ++index) {
      const Claim& claim = claims.list[index];
      const CostLadder& ladder = models_[claim.model].ladder;
      steps_.clear();
      ladder.list_steps(claimant_of(claim, none), {.low = 0}, steps_,
                        [&](Level level) { return price(draws_of(index), ladder, level); });
      for (const BudgetStep& step : steps_) demand.add(from_bits(step.key), step.cost);
    }
  }

  /// Writes the levels to the chunks.
  void end() {
    for (const Claim& claim : claims.list) in_view_.visits[claim.visit].chunk->granted[claim.lane] = claim.granted;
  }

 private:
  /// How many passes with each `coarser` a claim is in.
  struct Draws {
    std::span<const int> coarsers;
    const std::uint32_t* counts;
  };

  static constexpr int no_coarser[]{0};

  /// It is compiled twice, since most frames have no coarser pass, and this is where a budget spends its time.
  template <bool HasCoarser>
  Charge keep_levels(double fixed, MeshTally& tally) {
    Charge total{fixed, fixed, fixed};
    for (std::size_t index = 0, count = claims.list.size(); index < count; ++index) {
      Claim claim = claims.list[index];
      const CostLadder& ladder = models_[claim.model].ladder;
      const Draws draws = HasCoarser ? draws_of(index) : Draws{no_coarser, &claims.draws[index]};
      claim.granted = ladder.kept(claim.wanted, claim.granted);
      total.cheapest += price(draws, ladder, ladder.cheapest(claim.wanted));
      total.held += price(draws, ladder, claim.granted);
      total.wanted += price(draws, ladder, claim.wanted);
      find_neighbours(index, claim, ladder);
      post(draws, claim, tally);
      claims.list[index].granted = claim.granted;
    }
    return total;
  }

  [[nodiscard]] LODKIT_INLINE Draws draws_of(std::size_t index) const {
    return {cameras_.coarsers, &claims.draws[index * cameras_.coarsers.size()]};
  }

  [[nodiscard]] LODKIT_INLINE Slot slot_of(const Claim& claim) const {
    return in_view_.visits[claim.visit].chunk->slot[claim.lane];
  }

  /// The keys of the two steps beside a claim's level. A window that needs neither needs none of its steps.
  LODKIT_INLINE void find_neighbours(std::size_t index, const Claim& claim, const CostLadder& ladder) {
    const Claimant object = claimant_of(claim, none);
    const CostLadder::Neighbours found = ladder.neighbours(object);
    // With no branch, which would often be mispredicted.
    const auto all_unless = [](bool has_step) { return has_step ? 0 : ~Key{0}; };
    held_keys_[index] = CostLadder::key_of_step(object, found.held_factor) | all_unless(found.has_held);
    next_keys_[index] =
        (CostLadder::key_of_step(object, found.next_factor) | all_unless(found.has_next)) & past_every_step;
  }

  LODKIT_INLINE static Claimant claimant_of(const Claim& claim, Slot owner) {
    return {.owner = owner,
            .wanted = claim.wanted,
            .granted = claim.granted,
            .seen = true,
            .weight = 1,
            .squared_ratio = squared_ratio_of(claim.key),
            .order_factor = order_factor_of(claim.importance)};
  }

  /// In all its passes.
  LODKIT_INLINE static double price(Draws draws, const CostLadder& ladder, Level level) {
    double total = pinned(ladder.cost(level, draws.coarsers[0]) * draws.counts[0]);
    for (std::size_t group = 1; group < draws.coarsers.size(); ++group)
      total += pinned(ladder.cost(level, draws.coarsers[group]) * draws.counts[group]);
    return total;
  }

  /// Calls `visit(Level, const MeshTally::Entry&)` for each mesh that a claim is drawn with.
  LODKIT_INLINE void for_each_mesh(Draws draws, const Claim& claim, const auto& visit) const {
    std::uint32_t objects = 1;
    for (std::size_t group = 0; group < draws.coarsers.size(); ++group) {
      if (draws.counts[group] == 0) continue;
      visit(models_.coarser(claim.model, claim.granted, draws.coarsers[group]),
            {claim.size, draws.counts[group], objects});
      objects = 0;
    }
  }

  LODKIT_INLINE void post(Draws draws, const Claim& claim, MeshTally& tally) const {
    for_each_mesh(draws, claim, [&](Level level, const MeshTally::Entry& entry) LODKIT_INLINE_LAMBDA {
      tally.add(claim.model, level, entry);
    });
  }

  /// The level that a claim gets when the solver gives it `level`. It notes what that gives or takes back.
  Level within_ceiling(const Claim& claim, Level level, BudgetHysteresis& hysteresis) const {
    const CostLadder& ladder = models_[claim.model].ladder;
    const Claimant object = claimant_of(claim, none);
    if (ladder.cost(level) < ladder.cost(claim.granted)) {
      Level lost = claim.granted;
      while (ladder.cheaper(lost) != level) lost = ladder.cheaper(lost);
      hysteresis.note_taken_back(ladder.key_of_step(object, lost, /*held=*/true));
      return level;
    }
    for (; level != claim.granted; level = ladder.cheaper(level)) {
      const Key key = ladder.key_of_step(object, level, /*held=*/false);
      if (key < hysteresis.ceiling()) {
        hysteresis.note_given(key);
        break;
      }
      hysteresis.note_room();
    }
    return level;
  }

  void list_steps(const BudgetWindow& window, Array<BudgetStep>& steps) {
    listed_.clear();
    using Keys = Ints<narrow_width>;
    for (Slot base = 0; base < claims.list.size(); base += mask_lanes) {
      const LaneMask passed_over = lanes_where<narrow_width>([&](unsigned first) LODKIT_INLINE_LAMBDA {
        const auto held_is_below = load<Keys>(&held_keys_[base + first]) < Keys(window.low);
        const auto next_is_above = Keys(window.high - 1) < load<Keys>(&next_keys_[base + first]);
        return held_is_below & next_is_above;
      });
      for (const unsigned lane : SetBits{~passed_over}) {
        const Slot index = base + lane;
        if (index >= claims.list.size()) return;
        const Claim& claim = claims.list[index];
        const CostLadder& ladder = models_[claim.model].ladder;
        listed_.push_back(index);
        ladder.list_steps(claimant_of(claim, slot_of(claim)), window, steps,
                          [&](Level level) { return price(draws_of(index), ladder, level); });
      }
    }
  }

  void regrant(Slot index, Level level, MeshTally& tally) {
    Claim& claim = claims.list[index];
    const CostLadder& ladder = models_[claim.model].ladder;
    has_regranted = has_regranted || level != claim.granted;
    charge_.held += price(draws_of(index), ladder, level) - price(draws_of(index), ladder, claim.granted);
    for_each_mesh(draws_of(index), claim,
                  [&](Level old, const MeshTally::Entry& entry) { tally.subtract(claim.model, old, entry); });
    claim.granted = level;
    post(draws_of(index), claim, tally);
    find_neighbours(index, claim, ladder);
  }

  ModelTable& models_;
  const ChunksInView<S>& in_view_;
  const Cameras<S>& cameras_;
  BudgetSolver solver_;
  bool has_coarser_ = false;
  Charge charge_;         ///< Of every object in view.
  Array<Key> held_keys_;  ///< Beside the claims, as is `next_keys_`.
  Array<Key> next_keys_;
  Array<Slot> listed_;       ///< The claims whose steps the solver has, in its order.
  Array<BudgetStep> steps_;  ///< Of one claim.
};

}  // namespace lodkit::detail
