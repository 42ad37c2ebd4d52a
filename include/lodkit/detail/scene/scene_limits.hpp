#pragma once

#include "../budget/budget_solver.hpp"
#include "contenders.hpp"
#include "nearby_models.hpp"

namespace lodkit::detail {

/// Holds a scene to its limits: the budget's solver lowers levels, and the asset cache says which are resident.
template <class S, class Entity>
class SceneLimits {
 public:
  SceneLimits(ChunkStore<S, Entity>& store, ModelTable& models, const Viewpoints<S>& viewpoints,
              VisibleSet<S, Entity>& visible, AssetHolds& holds, Allocator allocator)
      : store_(store),
        models_(models),
        visible_(visible),
        tallies_(models, holds, allocator),
        ledger_(store, models, viewpoints, visible, tallies_, allocator),
        solver_(allocator),
        contenders_(store, models, viewpoints, visible, ledger_, allocator),
        nearby_(store, models, viewpoints, allocator) {}

  double cost = 0;  ///< Without fades.

  [[nodiscard]] std::size_t missing() const { return tallies_.missing; }

  /// `aim` is at most `limit`, and leaves room for fades.
  void update(double aim, double limit, VectorPath path) {
    tallies_.make_room();
    ledger_.update(is_finite(limit));
    contenders_.update();
    solve(aim - tallies_.surcharge(), path);
    if (models_.any_streamed) run_cache();
    tallies_.add_up();
    // Others step down to pay for stand-ins that are finer than was granted, and may need stand-ins themselves.
    for (int attempt = 1; attempt <= most_attempts; ++attempt) {
      if (tallies_.shown_cost() <= limit || tallies_.surcharge() == 0) break;
      solve(attempt < most_attempts ? aim - attempt * tallies_.surcharge() : 0, path);
      tallies_.add_up();
    }
    cost = tallies_.shown_cost();
    review_stand_ins();
  }

  /// The object is in view, and its granted level is a real one.
  [[nodiscard]] LODKIT_INLINE Level shown_for(const Chunk<S, Entity>& chunk, unsigned lane) const {
    return tallies_.stand_ins[models_.briefs[chunk.model[lane]].first + chunk.granted[lane]];
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(tallies_, ledger_, solver_, contenders_, nearby_); }

 private:
  using Tally = AssetTallies::Tally;
  using Review = AssetTallies::Review;

  static constexpr int most_attempts = 4;
  /// A smaller change in an urgency is not worth a new plan. With the plan's own margin it stays below a factor of 2.
  static constexpr float urgency_tolerance = 0.02f;

  void solve(double limit, VectorPath path) {
    if (contenders_.size() == 0 || (!is_finite(limit) && !ledger_.has_lowered())) return;
    tallies_.add_up_grants();
    const BudgetTotals totals = models_.totals.within(greater(limit, 0.0));
    if (!ledger_.has_lowered() && totals.wanted <= totals.limit) return;
    solver_.reserve(contenders_.size() * chunk_size);
    solver_.solve(totals, [&](const BudgetWindow& window, Array<BudgetStep>& steps) {
      contenders_.list_steps(window, steps, path);
    });
    solver_.for_each_change([&](Slot slot, Level level) { ledger_.grant(slot, level); });
  }

  void run_cache() {
    nearby_.update([&](Slot model) {
      if (models_.briefs[model].level_count > 0) tallies_.edit(models_.briefs[model].first);
    });
    tallies_.for_each_new_demand([&](Slot model, const Tally* tallies) { set_demand(model, tallies); });
    const AssetTable& table = models_.cache.table();
    models_.cache.update([&](Slot asset) { tallies_.note_offer(table.models[table.assets[asset].model].first); });
  }

  /// Objects that are out of view want only their model's cover, with no urgency.
  void set_demand(Slot model, const Tally* tallies) {
    AssetCache& cache = models_.cache;
    const Model& cached = cache.table().models[model];
    for (unsigned place = 0; place < cached.count; ++place) {
      const Asset& asset = cache.table().assets[cached.first + place];
      const Tally& tally = tallies[asset.level];
      const bool is_wanted = tally.objects > 0 || (place == cached.smallest && nearby_.has(model));
      const float urgency = static_cast<float>(tally.size) * AssetTallies::size_unit;
      if (is_wanted != has_bit(cached.wanted, place) ||
          magnitude(urgency - asset.urgency) > urgency_tolerance * urgency)
        cache.set_demand(cached.first + place, {.wanted = is_wanted, .urgency = urgency});
    }
  }

  void review_stand_ins() {
    if (tallies_.review == Review::all) {
      visible_.for_each_open([&](Slot index, const OpenChunk& /*open*/) { review_stand_ins(index, ~LaneMask{0}); });
    } else if (tallies_.review == Review::those_with_steps) {
      contenders_.for_each([&](Slot index) { review_stand_ins(index, visible_.opens[index].has_steps); });
    }
    tallies_.review = Review::nothing;
  }

  void review_stand_ins(Slot index, LaneMask among) {
    const Chunk<S, Entity>& chunk = store_.chunks[visible_.opens[index].chunk];
    if (chunk.seen == 0) return;
    LaneMask changed = 0;
    for (const unsigned lane : SetBits{among & chunk.seen & drawn_lanes(chunk.granted)})
      changed |= LaneMask{shown_for(chunk, lane) != chunk.shown[lane]} << lane;
    if (changed != 0) visible_.add_work(index).changed |= changed;
  }

  ChunkStore<S, Entity>& store_;
  ModelTable& models_;
  VisibleSet<S, Entity>& visible_;
  AssetTallies tallies_;
  SceneLedger<S, Entity> ledger_;
  BudgetSolver solver_;
  Contenders<S, Entity> contenders_;
  NearbyModels<S, Entity> nearby_;
};

}  // namespace lodkit::detail
