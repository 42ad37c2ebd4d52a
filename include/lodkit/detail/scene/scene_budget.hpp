#pragma once

#include "../budget/budget_solver.hpp"
#include "tally.hpp"

namespace lodkit::detail {

/// Lowers the claims' levels until a frame fits its cost limit, by the rule of BudgetSolver.
template <class S>
class SceneBudget {
 public:
  SceneBudget(ModelTable& models, const ChunksInView<S>& in_view, Allocator allocator)
      : claims(allocator),
        models_(models),
        in_view_(in_view),
        solver_(allocator),
        held_keys_(allocator),
        next_keys_(allocator),
        listed_(allocator) {}

  Array<Claim> claims;
  bool has_regranted = false;  ///< On this frame. The next may then differ, even if nothing else does.

  /// Grants each claim what it can keep of its last level. `tally` has every other object, and gains these.
  void begin(MeshTally& tally) {
    has_regranted = false;
    double fixed = 0;
    tally.summarise();
    tally.for_each_drawn([&](Slot model, Level level, const MeshTally::Entry& entry) {
      fixed += pinned(models_[model].ladder.cost(level) * entry.draws);
    });
    double cheapest = fixed;
    double held = fixed;
    double wanted = fixed;
    held_keys_.resize(in_whole_words(claims.size()));
    next_keys_.resize(held_keys_.size());
    for (std::size_t index = 0, count = claims.size(); index < count; ++index) {
      Claim claim = claims[index];
      const CostLadder& ladder = models_[claim.model].ladder;
      claim.granted = ladder.kept(claim.wanted, claim.granted);
      cheapest += price(claim, ladder, ladder.cheapest(claim.wanted));
      held += price(claim, ladder, claim.granted);
      wanted += price(claim, ladder, claim.wanted);
      find_neighbours(index, claim, ladder);
      post(claim, 1, tally);
      claims[index].granted = claim.granted;
    }
    charge_ = {cheapest, held, wanted};
  }

  /// It may be called again, with a lower limit.
  void solve(double limit, MeshTally& tally) {
    models_.totals.assign(charge_);
    const BudgetTotals totals = models_.totals.within(greater(limit, 0.0));
    if (claims.empty()) return;
    solver_.reserve(claims.size());
    solver_.solve(totals, [&](const BudgetWindow& window, Array<BudgetStep>& steps) { list_steps(window, steps); });
    const Slot* listed = listed_.data();
    solver_.for_each_change([&](Slot slot, Level level) {
      while (slot_of(claims[*listed]) != slot) ++listed;
      regrant(*listed, level, tally);
    });
    tally.summarise();
  }

  /// Writes the levels to the chunks.
  void end() {
    for (const Claim& claim : claims) in_view_.visits[claim.visit].chunk->granted[claim.lane] = claim.granted;
  }

 private:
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

  LODKIT_INLINE static double price(const Claim& claim, const CostLadder& ladder, Level level) {
    return pinned(ladder.cost(level) * claim.draws);
  }

  /// `sign` is 1 or -1. Unsigned numbers wrap round, so -1 takes the claim away.
  LODKIT_INLINE static void post(const Claim& claim, int sign, MeshTally& tally) {
    MeshTally::Entry& entry = tally.at(claim.model, claim.granted);
    entry.size += static_cast<std::uint64_t>(sign) * claim.size;
    entry.draws += static_cast<std::uint32_t>(sign) * claim.draws;
    entry.objects += static_cast<std::uint32_t>(sign);
  }

  void list_steps(const BudgetWindow& window, Array<BudgetStep>& steps) {
    listed_.clear();
    using Keys = Ints<narrow_width>;
    for (Slot base = 0; base < claims.size(); base += mask_lanes) {
      const LaneMask passed_over = lanes_where<narrow_width>([&](unsigned first) LODKIT_INLINE_LAMBDA {
        return (load<Keys>(&held_keys_[base + first]) < Keys(window.low)) &
               (Keys(window.high - 1) < load<Keys>(&next_keys_[base + first]));
      });
      for (const unsigned lane : SetBits{~passed_over}) {
        if (base + lane >= claims.size()) return;
        const Claim& claim = claims[base + lane];
        const CostLadder& ladder = models_[claim.model].ladder;
        listed_.push_back(base + lane);
        ladder.list_steps(claimant_of(claim, slot_of(claim)), window, steps,
                          [&](Level level) { return price(claim, ladder, level); });
      }
    }
  }

  void regrant(Slot index, Level level, MeshTally& tally) {
    Claim& claim = claims[index];
    const CostLadder& ladder = models_[claim.model].ladder;
    has_regranted = true;
    charge_.held += price(claim, ladder, level) - price(claim, ladder, claim.granted);
    post(claim, -1, tally);
    claim.granted = level;
    post(claim, 1, tally);
    find_neighbours(index, claim, ladder);
  }

  ModelTable& models_;
  const ChunksInView<S>& in_view_;
  BudgetSolver solver_;
  Charge charge_;         ///< Of every object in view.
  Array<Key> held_keys_;  ///< Beside the claims, as is `next_keys_`.
  Array<Key> next_keys_;
  Array<Slot> listed_;  ///< The claims whose steps the solver has, in its order.
};

}  // namespace lodkit::detail
