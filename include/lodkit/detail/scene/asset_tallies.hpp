#pragma once

#include "asset_holds.hpp"

namespace lodkit::detail {

/// What the objects in view add up to, for each asset and in all. The limits on cost and on memory both work from it.
/// It costs in proportion to the models that change. A model is named here by its first asset, which is still right
/// for objects whose model has been removed.
class AssetTallies {
 public:
  struct Tally {
    // Of the objects that are granted the asset.
    std::int64_t objects = 0;
    std::int64_t draws = 0;  ///< Over all passes.
    std::int64_t size = 0;   ///< On screen, in `size_unit`s.
    // What `draws` would gain if every object had the level that it wants, or its cheapest.
    std::int64_t if_wanted = 0;
    std::int64_t if_cheapest = 0;
  };

  /// Which objects may have been given another stand-in, without any change of their own.
  enum class Review : std::uint8_t { nothing, those_with_steps, all };

  static constexpr float size_unit = 0x1p-20f;

  AssetTallies(ModelTable& models, AssetHolds& holds, Allocator allocator)
      : stand_ins(allocator),
        models_(models),
        holds_(holds),
        tallies_(allocator),
        marks_(allocator),
        sums_(allocator),
        to_sum_(allocator),
        to_demand_(allocator) {}

  Array<Level> stand_ins;  ///< By asset: what is shown for it, or `no_level`. Right for those in use, after `add_up`.
  std::size_t missing = 0;
  Review review = Review::nothing;

  [[nodiscard]] double shown_cost() const { return shown_.value(); }
  /// What stand-ins cost beyond the levels that were granted.
  [[nodiscard]] double surcharge() const { return surcharge_.value(); }

  void make_room() {
    tallies_.resize(models_.asset_end());
    marks_.resize(tallies_.size());
    sums_.resize(tallies_.size());
    stand_ins.resize(tallies_.size(), no_level);
  }

  /// A model's tallies, by level.
  LODKIT_INLINE Tally* edit(Slot first) {
    if (marks_[first] != (sum_mark | demand_mark)) mark(first);
    return &tallies_[first];
  }

  /// Calls `visit(Slot model, const Tally*)` for each streamed model that has been edited since the last call.
  void for_each_new_demand(const auto& visit) {
    for (const Slot first : to_demand_) {
      marks_[first] &= sum_mark;
      const ModelTable::Asset& asset = models_.assets[first];
      if (asset.is_streamed) visit(asset.model.index, &tallies_[first]);
    }
    to_demand_.clear();
  }

  /// For a model whose stand-ins have changed.
  void note_offer(Slot first) {
    if ((marks_[first] & sum_mark) == 0) to_sum_.push_back(first);
    marks_[first] |= sum_mark;
  }

  /// Brings the model table's totals up to date, for a solve.
  void add_up_grants() {
    for (const Slot first : to_sum_) add_up_grants(first);
  }

  /// The same for what is shown.
  void add_up() {
    for (const Slot first : to_sum_) {
      marks_[first] &= demand_mark;
      add_up_grants(first);
      add_up_shown(first);
    }
    to_sum_.clear();
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(stand_ins, tallies_, marks_, sums_, to_sum_, to_demand_); }

 private:
  static constexpr std::uint8_t sum_mark = 1;
  static constexpr std::uint8_t demand_mark = 2;

  /// One model's part of the totals.
  struct Sums {
    Charge charge;
    double shown = 0;
    double surcharge = 0;
    std::size_t missing = 0;
    ModelId model;
    Places in_use = 0;  ///< By level, as is `held`.
    Places held = 0;
  };

  LODKIT_OUTLINE void mark(Slot first) {
    note_offer(first);
    if ((marks_[first] & demand_mark) == 0) to_demand_.push_back(first);
    marks_[first] |= demand_mark;
  }

  [[nodiscard]] Level level_count(Slot first) const {
    const ModelTable::Asset& asset = models_.assets[first];
    return asset.level == no_level ? 0 : models_.briefs[asset.model.index].level_count;
  }

  [[nodiscard]] LODKIT_INLINE double cost_of(Slot asset, std::int64_t draws) const {
    return pinned(models_.assets[asset].cost * static_cast<double>(draws));
  }

  void add_up_grants(Slot first) {
    Charge charge;
    for (Slot asset = first, end = first + level_count(first); asset < end; ++asset) {
      const Tally& tally = tallies_[asset];
      charge.cheapest += cost_of(asset, tally.draws + tally.if_cheapest);
      charge.held += cost_of(asset, tally.draws);
      charge.wanted += cost_of(asset, tally.draws + tally.if_wanted);
    }
    models_.totals.replace(sums_[first].charge, charge);
  }

  void add_up_shown(Slot first) {
    const ModelId model = models_.assets[first].model;
    Sums& sums = sums_[first];
    Sums now;
    for (Level level = 0, count = level_count(first); level < count; ++level) {
      const Tally& tally = tallies_[first + level];
      if (tally.objects == 0) continue;
      const Level shown = models_.assets[first].is_streamed ? models_.cache.stand_in(model.index, level) : level;
      if (shown != stand_ins[first + level] && has_bit(sums.in_use, level) && review != Review::all)
        review = tally.draws + tally.if_cheapest > 0 ? Review::all : Review::those_with_steps;
      stand_ins[first + level] = shown;
      now.in_use |= bit_at(level);
      if (shown == no_level) {
        now.missing += static_cast<std::size_t>(tally.objects);
        continue;
      }
      if (holds_.keeps_stand_ins) now.held |= bit_at(shown);
      now.shown += cost_of(first + shown, tally.draws);
      now.surcharge += greater(cost_of(first + shown, tally.draws) - cost_of(first + level, tally.draws), 0.0);
    }
    holds_.replace(model, model == sums.model ? sums.held : 0, now.held);
    CostTotals::replace(shown_, sums.shown, now.shown);
    CostTotals::replace(surcharge_, sums.surcharge, now.surcharge);
    missing += now.missing - sums.missing;
    sums.missing = now.missing;
    sums.model = model;
    sums.in_use = now.in_use;
    sums.held = now.held;
  }

  ModelTable& models_;
  AssetHolds& holds_;
  Array<Tally> tallies_;       ///< By asset.
  Array<std::uint8_t> marks_;  ///< By first asset, as is `sums_`: which of the two lists it is in.
  Array<Sums> sums_;
  Array<Slot> to_sum_;
  Array<Slot> to_demand_;
  CostTotals::Sum shown_;
  CostTotals::Sum surcharge_;
};

}  // namespace lodkit::detail
