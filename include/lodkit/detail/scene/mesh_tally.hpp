#pragma once

#include "model_table.hpp"

namespace lodkit::detail {

/// What a frame adds up to, with the meshes that are resident.
struct ShownTotals {
  double cost = 0;          ///< Before fades.
  double surcharge = 0;     ///< What stand-ins cost beyond the levels that were granted.
  std::size_t missing = 0;  ///< Objects with nothing to draw.
};

/// What a frame draws of each mesh. It has entries only for the models in view.
class MeshTally {
 public:
  struct Entry {
    std::uint64_t size = 0;  ///< On screen, in `size_unit`s.
    std::uint32_t draws = 0;
    std::uint32_t objects = 0;  ///< One that is drawn at several levels counts at only one.
  };

  static constexpr float size_unit = 0x1p-20f;

  MeshTally(const ModelTable& table, Allocator allocator)
      : models(allocator), table_(table), summaries_(allocator), entries_(allocator) {}

  Array<Slot> models;  ///< In view.

  void clear() {
    for (const Slot model : models) summaries_[model] = {};
    models.clear();
    std::fill_n(entries_.begin(), std::exchange(end_, 0), Entry());
    if (table_.end() > summaries_.size()) grow_to(summaries_, next_capacity(table_.end()));
  }

  LODKIT_INLINE void add(Slot model, Level level, const Entry& more) {
    if (summaries_[model].first == none) [[unlikely]] {
      add_model(model);
    }
    Entry& entry = entries_[summaries_[model].first + level];
    entry = {entry.size + more.size, entry.draws + more.draws, entry.objects + more.objects};
  }

  void subtract(Slot model, Level level, const Entry& less) {
    Entry& entry = entries_[summaries_[model].first + level];
    entry = {entry.size - less.size, entry.draws - less.draws, entry.objects - less.objects};
  }

  /// Call it once entries have changed, before any of the queries below.
  void summarise() {
    // Every model's loop is as long as the longest, so that its end is predicted.
    const unsigned most_levels = 1U << table_.level_bits();
    for (const Slot model : models) {
      Summary& summary = summaries_[model];
      const Entry* const own = &entries_[summary.first];
      LevelSet drawn = 0;
      for (unsigned level = 0; level < most_levels; ++level) drawn |= LevelSet{own[level].draws > 0} << level;
      summary.drawn = drawn & summary.levels;
    }
  }

  /// A bit for each level. Any model may be asked about.
  [[nodiscard]] LODKIT_INLINE LevelSet drawn_levels(Slot model) const {
    return model < summaries_.size() ? summaries_[model].drawn : 0;
  }

  [[nodiscard]] LODKIT_INLINE std::uint64_t size_of(Slot model, Level level) const {
    return has_bit(drawn_levels(model), level) ? entries_[summaries_[model].first + level].size : 0;
  }

  /// Calls `visit(Slot model, Level, const Entry&)` for each mesh that is drawn.
  LODKIT_INLINE void for_each_drawn(const auto& visit) const {
    for (const Slot model : models) {
      const Summary summary = summaries_[model];
      for (const unsigned level : SetBits{summary.drawn})
        visit(model, static_cast<Level>(level), entries_[summary.first + level]);
    }
  }

  /// Call it after the cache's update.
  void find_ready_levels() {
    for (const Slot model : models) {
      const Model& cached = table_.cache.table().models[model];
      const LevelSet ready = cached.is_reordered ? 0 : cached.resident & ~cached.leaving;
      summaries_[model].ready = table_[model].is_streamed ? ready : ~LevelSet{0};
    }
  }

  /// What is drawn for a level of a model in view, or `no_level`.
  [[nodiscard]] LODKIT_INLINE Level stand_in(Slot model, Level level) const {
    return has_bit(summaries_[model].ready, level) ? level : table_.cache.stand_in(model, level);
  }

  /// The same for some lanes of a chunk, in place.
  LODKIT_INLINE void find_stand_ins(const Slot* chunk_models, LaneMask lanes, Level* levels) const {
    const Summary* const summaries = summaries_.data();
    for (const unsigned lane : SetBits{lanes}) {
      if (!has_bit(summaries[chunk_models[lane]].ready, levels[lane])) [[unlikely]] {
        levels[lane] = table_.cache.stand_in(chunk_models[lane], levels[lane]);
      }
    }
  }

  [[nodiscard]] ShownTotals add_up_shown(bool with_costs) const {
    ShownTotals totals;
    for_each_drawn([&](Slot model, Level level, const Entry& entry) {
      const Level shown = stand_in(model, level);
      if (shown == no_level) totals.missing += entry.objects;
      if (shown == no_level || !with_costs) return;
      const CostLadder& ladder = table_[model].ladder;
      const double cost = pinned(ladder.cost(shown) * entry.draws);
      totals.cost += cost;
      totals.surcharge += greater(cost - pinned(ladder.cost(level) * entry.draws), 0.0);
    });
    return totals;
  }

 private:
  /// Each set has a bit for each level.
  struct Summary {
    Slot first = none;  ///< Entry.
    LevelSet levels = 0;
    LevelSet drawn = 0;
    LevelSet ready = 0;  ///< Known to need no stand-in.
  };

  LODKIT_OUTLINE void add_model(Slot model) {
    const Level count = table_[model].level_count;
    summaries_[model] = {end_, ~LevelSet{0} >> (max_levels - count)};
    end_ += count;
    if (end_ + max_levels > entries_.size()) grow_to(entries_, next_capacity(end_));
    models.push_back(model);
  }

  const ModelTable& table_;
  Array<Summary> summaries_;  ///< By model.
  Array<Entry> entries_;
  Slot end_ = 0;  ///< Past those in use.
};

}  // namespace lodkit::detail
