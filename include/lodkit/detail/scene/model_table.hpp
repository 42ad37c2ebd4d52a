#pragma once

#include "../budget/cost_totals.hpp"
#include "../residency/asset_cache.hpp"
#include "chunk.hpp"

namespace lodkit::detail {

/// A model's thresholds, in one cache line.
struct alignas(cache_line) LevelRow {
  RunFinder finder;
  Level levels[RunFinder::edge_count + 1]{};  ///< Of the runs.
  bool is_short = false;                      ///< Whether those are all its runs.
  bool is_plain = false;                      ///< That, and it has no hysteresis.
  std::uint32_t generation = 0;               ///< Of its id.

  /// For a short row, without hysteresis.
  template <int Width>
  [[nodiscard]] LODKIT_INLINE Level plain_level(Key key) const {
    return levels[finder.index_in_short_table<Width>(key)];
  }
};

struct SceneModel {
  Array<Run> runs{Allocator()};  ///< Empty if its row is plain.
  CostLadder ladder{Allocator()};
  Metric metric;
  float hysteresis = 0;
  float last_ratio = 0;        ///< At which anything is drawn. It may be infinite.
  std::int32_t last_band = 0;  ///< See LastBand.
  std::uint32_t object_count = 0;
  Level last_level = 0;
  Level level_count = 0;
  bool ever_hides = false;
  bool is_streamed = false;

  /// What hysteresis holds. A scene keeps only that an object was not drawn, as `hidden`.
  [[nodiscard]] Level remembered(Level previous) const {
    return previous == hidden && !ever_hides ? unloaded : previous;
  }
};

/// A scene's models, by the index of their ids. A *mesh* is one level of one model.
class ModelTable {
 public:
  explicit ModelTable(Allocator allocator) : cache({}, allocator), rows_(allocator), models_(allocator) {
    cache.yield_to_seen();
  }

  AssetCache cache;
  CostTotals totals;  ///< It has noted every ladder.

  // Whether any model has ever had these. A frame leaves out the work for those that none has.
  bool any_priced = false;
  bool any_streamed = false;
  bool any_hysteresis = false;
  bool any_not_plain = false;  ///< See LevelRow.

  LODKIT_INLINE SceneModel& operator[](Slot slot) { return models_[slot]; }
  LODKIT_INLINE const SceneModel& operator[](Slot slot) const { return models_[slot]; }
  [[nodiscard]] LODKIT_INLINE ModelId id_at(Slot slot) const { return {slot, rows_[slot].generation}; }
  [[nodiscard]] Slot end() const { return cache.table().ids.end(); }
  /// Enough to number any model's levels.
  [[nodiscard]] int level_bits() const { return level_bits_; }

  /// The lists have been checked. With no sizes it is always resident, and needs the cache only for its id.
  Result<ModelId> add(const Policy& policy, const auto& costs, const auto& sizes) {
    constexpr int one_empty_asset[]{0};
    const bool is_streamed = std::size(sizes) > 0;
    const Result<ModelId> id =
        is_streamed ? cache.add_model(sizes, &policy) : cache.add_model(one_empty_asset, nullptr);
    if (!id) return id;
    if (id->index == rows_.size()) grow_to(rows_, next_capacity(id->index));
    models_.make_room_for(id->index);
    rows_[id->index].generation = id->generation;
    models_[id->index] = {Array<Run>(models_.allocator()), CostLadder(models_.allocator()), {}};
    models_[id->index].is_streamed = is_streamed;
    any_streamed = any_streamed || is_streamed;
    for (const auto cost : costs) any_priced = any_priced || cost > 0;
    level_bits_ = greater(level_bits_, static_cast<int>(std::bit_width(policy.level_count() - 1)));
    assign(id->index, policy, costs);
    return id;
  }

  /// The levels keep their costs.
  void replace_policy(Slot slot, const Policy& policy) {
    double costs[max_levels];
    for (Level level = 0; level < policy.level_count(); ++level) costs[level] = models_[slot].ladder.cost(level);
    assign(slot, policy, std::span(costs, policy.level_count()));
    if (models_[slot].is_streamed) cache.replace_order(slot, policy);
  }

  Result<> remove(Slot slot) {
    const Result<> removed = cache.remove_model(slot);
    if (removed) models_[slot] = {};
    return removed;
  }

  void shrink_to_fit() {
    cache.shrink_to_fit();
    rows_.truncate(end());
    rows_.shrink_to_fit();
    models_.shrink(end());
  }

  [[nodiscard]] LODKIT_INLINE const LevelRow* rows() const { return rows_.data(); }

  /// The level that `select` gives for a key.
  template <int Width = narrow_width>
  [[nodiscard]] LODKIT_INLINE Level level_at(Slot slot, Key key, Level previous) const {
    const LevelRow& row = rows_[slot];
    const Level level = row.plain_level<Width>(key);
    if (row.is_plain || (row.is_short && level == previous)) [[likely]]
      return level;
    return search_runs(slot, key, previous);
  }

  /// What a pass with this `coarser` wants of an object at a level.
  [[nodiscard]] LODKIT_INLINE Level coarser(Slot slot, Level level, int count) const {
    return count == 0 ? level : models_[slot].ladder.coarser(level, count);
  }

  /// What such a pass draws of an object that shows `shown` in place of `granted`. It is never finer than `shown`.
  [[nodiscard]] Level drawn_in_pass(Slot slot, Level shown, Level granted, int count) const {
    if (count == 0 || !is_drawn(shown)) return shown;
    const Level wanted = coarser(slot, granted, count);
    if (!models_[slot].is_streamed) return wanted;
    const Level level = cache.stand_in(slot, wanted);
    return level != no_level && cache.table().find(slot, level) > cache.table().find(slot, shown) ? level : shown;
  }

  [[nodiscard]] Policy policy_of(Slot slot) const {
    const SceneModel& model = models_[slot];
    const LevelRow& row = rows_[slot];
    Run plain[RunFinder::edge_count + 1]{};
    std::size_t count = 0;
    for (; count < std::size(plain) && row.finder.start_in_short_table(count) != no_key; ++count)
      plain[count] = {ratio_of(row.finder.start_in_short_table(count)), 0, 0, 0, row.levels[count]};
    const std::span<const Run> runs = row.is_plain ? std::span<const Run>(plain, count) : model.runs;
    return PolicyAccess::from_runs(model.metric, runs, model.level_count, model.hysteresis);
  }

 private:
  [[nodiscard]] LODKIT_OUTLINE Level search_runs(Slot slot, Key key, Level previous) const {
    const SceneModel& model = models_[slot];
    return rows_[slot].finder.find<Run>(model.runs, key, model.remembered(previous)).level;
  }

  void assign(Slot slot, const Policy& policy, const auto& costs) {
    const BandTable& table = PolicyAccess::table(policy);
    SceneModel& model = models_[slot];
    const std::span<const Run> runs = table.runs();
    model.ladder.assign(policy, costs);
    model.metric = PolicyAccess::metric(policy);
    model.hysteresis = table.hysteresis();
    model.level_count = static_cast<Level>(policy.level_count());
    find_last_level(model, runs);
    totals.note(model.ladder);
    any_hysteresis = any_hysteresis || model.hysteresis > 0;

    LevelRow& row = rows_[slot];
    row.finder = table.finder();
    row.is_short = runs.size() <= std::size(row.levels);
    row.is_plain = row.is_short && model.hysteresis == 0;
    for (std::size_t run = 0; row.is_short && run < runs.size(); ++run) row.levels[run] = runs[run].level;
    any_not_plain = any_not_plain || !row.is_plain;
    model.runs.assign(row.is_plain ? runs.first(0) : runs);
  }

  static void find_last_level(SceneModel& model, std::span<const Run> runs) {
    model.last_ratio = 0;
    model.last_band = LastBand::packed(infinitely_far, 0);
    model.ever_hides = false;
    for (const Run& run : runs) {
      if (run.level == hidden) model.ever_hides = true;
      if (!is_drawn(run.level)) continue;
      // The budget passes over objects in the band, so it is empty if the level is not the cheapest.
      const Key from = model.ladder.cheapest(run.level) == run.level ? run.start_key : infinitely_far;
      model.last_band = LastBand::packed(from, &run == &runs.back() ? infinitely_far : (&run + 1)->start_key);
      model.last_level = run.level;
      model.last_ratio = run.hold_until < first_huge_key ? ratio_of(run.hold_until) : infinity;
    }
  }

  Array<LevelRow> rows_;
  PagedArray<SceneModel, small_page_bits> models_;
  int level_bits_ = 0;
};

}  // namespace lodkit::detail
