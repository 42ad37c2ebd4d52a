#pragma once

#include "../budget/budget_solver.hpp"
#include "scene_ledger.hpp"

namespace lodkit::detail {

/// Holds a scene to its limits: the budget's solver lowers levels, and the asset cache says which are resident.
template <class S, class Entity>
class SceneLimits {
 public:
  SceneLimits(ChunkStore<S, Entity>& store, ModelTable& models, const Viewpoints<S>& viewpoints,
              VisibleSet<S, Entity>& visible, Allocator allocator)
      : stand_ins(allocator),
        store_(store),
        models_(models),
        visible_(visible),
        ledger_(store, models, viewpoints, visible, allocator),
        solver_(allocator),
        contenders_(allocator),
        holds_(allocator) {}

  Array<Level> stand_ins;  ///< By asset: what is shown for it, or `no_level`.
  double cost = 0;         ///< Without fades.
  std::size_t missing = 0;

  /// `aim` is at most `limit`, and leaves room for fades.
  void update(double aim, double limit) {
    ledger_.update();
    stand_ins.resize(models_.asset_end(), no_level);
    find_contenders();
    solve(aim - surcharge_);
    if (models_.any_streamed) run_cache();
    find_stand_ins();
    add_up();
    // Others step down to pay for stand-ins that are finer than was granted, and may need stand-ins themselves.
    for (int attempt = 1; cost > limit && surcharge_ > 0 && attempt <= most_attempts; ++attempt) {
      solve(attempt < most_attempts ? aim - attempt * surcharge_ : 0);
      add_up();
    }
  }

  /// Keeps an asset resident through the next update, so that a fade can start from it or go on.
  void hold(Slot model, Level level) {
    if (!models_.briefs[model].is_streamed || !is_drawn(level)) return;
    const Slot asset = models_.cache.find(models_.id_at(model), level);
    if (models_.cache.hold(asset)) holds_.push_back(asset);
  }

  /// Call it after this frame's holds.
  void release_last_holds() {
    for (const Slot asset : std::span(holds_).first(last_hold_count_)) models_.cache.release(asset);
    holds_.erase(holds_.begin(), holds_.begin() + static_cast<std::ptrdiff_t>(last_hold_count_));
    last_hold_count_ = holds_.size();
  }

  /// Before a model is removed.
  void release_holds_of(Slot model) {
    std::erase_if(holds_, [&](Slot asset) {
      return models_.cache.table().assets[asset].model == model && models_.cache.release(asset);
    });
    last_hold_count_ = holds_.size();
  }

  /// A fade may start from any stand-in that is in use.
  void hold_stand_ins() {
    for_each_asset([&](Slot model, Level /*level*/, Slot asset) {
      if (ledger_.tallies[asset].seen > 0) hold(model, stand_ins[asset]);
    });
  }

  /// The object's granted level is a real one.
  [[nodiscard]] LODKIT_INLINE Level shown_for(const Chunk<S, Entity>& chunk, unsigned lane) const {
    return stand_ins[models_.briefs[chunk.model[lane]].first + chunk.granted[lane]];
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(stand_ins, ledger_, solver_, contenders_, holds_); }

 private:
  static constexpr int most_attempts = 4;

  LODKIT_INLINE void for_each_asset(const auto& visit) const {
    for (Slot model = 0; model < models_.briefs.size(); ++model) {
      const ModelTable::Brief& brief = models_.briefs[model];
      for (Level level = 0; level < brief.level_count; ++level) visit(model, level, brief.first + level);
    }
  }

  void find_contenders() {
    const auto contends = [&](const OpenChunk& open) {
      return !open.is_closing && open.has_steps != 0 && (open.has_steps & store_.chunks[open.chunk].seen) != 0;
    };
    for (const Slot index : visible_.work) {
      OpenChunk& open = visible_.opens[index];
      const bool was_contender = open.is_contender;
      open.is_contender = contends(open);
      if (!was_contender && open.is_contender) contenders_.push_back(index);
      if (open.is_contender) visible_.keep_measured(open);
    }
    std::erase_if(contenders_, [&](Slot index) { return !visible_.opens[index].is_contender; });
  }

  void solve(double limit) {
    if (contenders_.empty()) return;
    CostTotals& totals = models_.totals;
    totals.clear();
    for_each_asset([&](Slot model, Level level, Slot asset) {
      const auto& tally = ledger_.tallies[asset];
      const double each = models_.fulls[model].ladder.cost(level);
      const auto times = [&](std::int64_t draws) { return each * static_cast<double>(draws); };
      if ((tally.cheapest | tally.granted | tally.wanted) != 0)
        totals.add({times(tally.cheapest), times(tally.granted), times(tally.wanted)});
    });
    solver_.reserve(contenders_.size() * chunk_size);
    solver_.solve(totals.within(greater(limit, 0.0)), [&](const BudgetWindow& window, Array<BudgetStep>& steps) {
      for (const Slot index : contenders_) list_steps(index, window, steps);
    });
    solver_.for_each_change([&](Slot slot, Level level) { ledger_.grant(slot, level); });
  }

  LODKIT_FLATTEN void list_steps(Slot index, const BudgetWindow& window, Array<BudgetStep>& steps) const {
    const OpenChunk& open = visible_.opens[index];
    const Chunk<S, Entity>& chunk = store_.chunks[open.chunk];
    for (const unsigned lane : SetBits{open.has_steps & chunk.seen}) {
      const Claimant object{chunk.slot[lane],
                            chunk.wanted[lane],
                            chunk.granted[lane],
                            /*seen=*/true,
                            static_cast<double>(ledger_.draws_of(index, lane)),
                            squared_ratio_of(open.key[lane]),
                            order_factor_of(store_.settings_of(chunk, lane).importance)};
      models_.fulls[chunk.model[lane]].ladder.list_steps(object, window, steps);
    }
  }

  /// Objects that are out of view want only their model's cover, with no urgency.
  void run_cache() {
    AssetCache& cache = models_.cache;
    for (Slot model = 0; model < models_.briefs.size(); ++model) {
      const ModelTable::Brief& brief = models_.briefs[model];
      if (!brief.is_streamed || brief.level_count == 0) continue;
      std::int64_t unseen = 0;
      for (Level level = 0; level < brief.level_count; ++level) unseen += ledger_.tallies[brief.first + level].unseen;
      for (unsigned place = 0; place < brief.level_count; ++place) {
        const auto& tally = ledger_.tallies[brief.first + cache.table().assets[brief.first + place].level];
        const bool is_cover = unseen > 0 && place == cache.table().models[model].smallest;
        cache.set_demand(brief.first + place, {.wanted = tally.seen > 0 || is_cover,
                                               .urgency = static_cast<float>(tally.size) * ledger_.size_unit});
      }
    }
    cache.update([](Slot /*asset*/) {});
  }

  /// If one that is in use changes, the objects that could be using it are looked at again.
  void find_stand_ins() {
    bool any_change = false;
    bool any_cheapest = false;
    for_each_asset([&](Slot model, Level level, Slot asset) {
      const Level shown = models_.briefs[model].is_streamed ? models_.cache.stand_in(model, level) : level;
      if (shown == stand_ins[asset]) return;
      stand_ins[asset] = shown;
      any_change = any_change || ledger_.tallies[asset].seen > 0;
      any_cheapest = any_cheapest || ledger_.tallies[asset].cheapest > 0;
    });
    if (any_cheapest) {
      visible_.for_each_open([&](Slot index, const OpenChunk& /*open*/) { review_stand_ins(index, ~LaneMask{0}); });
    } else if (any_change) {
      for (const Slot index : contenders_) review_stand_ins(index, visible_.opens[index].has_steps);
    }
  }

  void review_stand_ins(Slot index, LaneMask among) {
    const Chunk<S, Entity>& chunk = store_.chunks[visible_.opens[index].chunk];
    if (chunk.seen == 0) return;
    LaneMask changed = 0;
    for (const unsigned lane : SetBits{among & chunk.seen & drawn_lanes(chunk.granted)})
      changed |= LaneMask{shown_for(chunk, lane) != chunk.shown[lane]} << lane;
    if (changed != 0) visible_.add_work(index).changed |= changed;
  }

  void add_up() {
    cost = 0;
    surcharge_ = 0;
    missing = 0;
    for_each_asset([&](Slot model, Level level, Slot asset) {
      const auto& tally = ledger_.tallies[asset];
      if (tally.seen == 0) return;
      if (stand_ins[asset] == no_level) {
        missing += static_cast<std::size_t>(tally.seen);
        return;
      }
      const CostLadder& ladder = models_.fulls[model].ladder;
      const auto draws = static_cast<double>(tally.granted);
      cost += pinned(draws * ladder.cost(stand_ins[asset]));
      surcharge_ += pinned(draws * greater(ladder.cost(stand_ins[asset]) - ladder.cost(level), 0.0));
    });
  }

  ChunkStore<S, Entity>& store_;
  ModelTable& models_;
  VisibleSet<S, Entity>& visible_;
  SceneLedger<S, Entity> ledger_;
  BudgetSolver solver_;
  Array<Slot> contenders_;  ///< Open chunks with a seen object that has steps.
  Array<Slot> holds_;       ///< The last frame's, and then this one's.
  std::size_t last_hold_count_ = 0;
  double surcharge_ = 0;  ///< What stand-ins cost beyond the levels that were granted.
};

}  // namespace lodkit::detail
