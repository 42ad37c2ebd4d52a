#pragma once

#include <optional>

#include "../budget/cost_totals.hpp"
#include "../containers/flat_map.hpp"
#include "../residency/asset_cache.hpp"
#include "boxes.hpp"
#include "edge_list.hpp"

namespace lodkit::detail {

/// A scene's models. Each of their levels is an *asset*, numbered `first + level`.
class ModelTable {
 public:
  /// What every frame reads.
  struct Brief {
    Slot first = 0;
    Slot policy_class = 0;  ///< The same for models whose policies are.
    Metric metric;
    float last_ratio = 0;   ///< At which anything is drawn, or `boundless`.
    Level level_count = 0;  ///< 0 once it is removed.
    bool is_streamed = false;
  };

  /// The same, for one level.
  struct Asset {
    ModelId model;
    double cost = 0;
    Level level = no_level;     ///< `no_level` while the number is not in use.
    Level cheapest = no_level;  ///< The foot of its ladder.
    bool is_streamed = false;
  };

  struct Full {
    Policy policy;
    CostLadder ladder;
    EdgeList edges{};
    std::size_t object_count = 0;

    [[nodiscard]] std::size_t bytes() const { return ladder.bytes(); }
  };

  ModelTable(const ResidencyOptions& options, Allocator allocator)
      : cache(options, allocator), briefs(allocator), assets(allocator), fulls(allocator), by_hash_(allocator) {}

  AssetCache cache;
  Array<Brief> briefs;
  Array<Asset> assets;
  Array<Full> fulls;
  CostTotals totals;  ///< It has noted every ladder.
  bool any_priced = false;
  bool any_streamed = false;
  bool any_hysteresis = false;
  bool are_assets_in_order = true;  ///< Of their models.

  [[nodiscard]] Slot asset_end() const { return cache.table().asset_end(); }
  [[nodiscard]] ModelId id_at(Slot slot) const { return cache.table().ids.handle_at(slot); }
  [[nodiscard]] LODKIT_INLINE const BandTable& table_of(Slot slot) const {
    return PolicyAccess::table(fulls[slot].policy);
  }

  [[nodiscard]] LODKIT_INLINE const EdgeList& edges_of(Slot slot) const { return fulls[slot].edges; }

  /// The lists have been checked.
  Result<ModelId> add(const Policy& policy, const auto& costs, const auto& sizes, bool is_streamed) {
    const Result<ModelId> id = cache.add_model(sizes, &policy);
    if (!id) return id;
    are_assets_in_order = are_assets_in_order && id->index == briefs.size() && asset_end() > assets.size();
    assets.resize(asset_end());
    if (id->index == briefs.size()) {
      briefs.emplace_back();
      fulls.push_back({policy, CostLadder(fulls.allocator())});
    }
    briefs[id->index] = {.first = cache.table().models[id->index].first, .metric = {}, .is_streamed = is_streamed};
    any_streamed = any_streamed || is_streamed;
    assign(id->index, policy, costs);
    return id;
  }

  Result<> remove(Slot slot) {
    const Result<> removed = cache.remove_model(slot);
    if (!removed) return removed;
    std::fill_n(&assets[briefs[slot].first], briefs[slot].level_count, Asset());
    briefs[slot].level_count = 0;
    return {};
  }

  void assign(Slot slot, const Policy& policy, const auto& costs) {
    const Slot policy_class = class_of(policy, slot);
    fulls[slot].policy = policy;
    fulls[slot].ladder.assign(policy, costs);
    fulls[slot].edges = EdgeList(table_of(slot));
    totals.note(fulls[slot].ladder);
    for (const auto cost : costs) any_priced = any_priced || cost > 0;
    any_hysteresis = any_hysteresis || table_of(slot).hysteresis() > 0;
    Brief& brief = briefs[slot];
    brief.policy_class = policy_class;
    brief.metric = PolicyAccess::metric(policy);
    brief.level_count = static_cast<Level>(policy.level_count());
    const CostLadder& ladder = fulls[slot].ladder;
    for (Level level = 0; level < brief.level_count; ++level)
      assets[brief.first + level] = {id_at(slot), ladder.cost(level), level, ladder.cheapest(level), brief.is_streamed};
    brief.last_ratio = 0;
    for (const Run& run : table_of(slot).runs()) {
      if (is_drawn(run.level))
        brief.last_ratio = run.hold_until < first_huge_key ? root(from_bits(run.hold_until)) : boundless;
    }
  }

  /// `radius` is not negative or NaN.
  [[nodiscard]] LODKIT_INLINE DrawReach reach_of(Slot slot, float radius, float detail) const {
    const Brief& brief = briefs[slot];
    const bool on_screen = brief.metric.measure == Measure::on_screen;
    if (brief.last_ratio == boundless || (on_screen && radius == 0)) return {boundless, 0};
    const float reach = lesser(brief.last_ratio * (is_positive(detail) ? lesser(detail, boundless) : 0), boundless);
    if (on_screen) return {0, lesser(reach * radius, boundless)};
    return {reach, lesser(reach * brief.metric.reference, boundless)};
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(cache, briefs, assets, fulls, by_hash_); }

 private:
  static bool are_same(const Policy& a, const Policy& b) {
    const auto same_run = [](const Run& one, const Run& other) {
      return one.start_key == other.start_key && one.level == other.level && one.hold_from == other.hold_from &&
             one.hold_until == other.hold_until;
    };
    const std::span<const Run> first = PolicyAccess::table(a).runs();
    const std::span<const Run> second = PolicyAccess::table(b).runs();
    return PolicyAccess::metric(a) == PolicyAccess::metric(b) &&
           std::equal(first.begin(), first.end(), second.begin(), second.end(), same_run);
  }

  /// Call it while the slot still has its old policy.
  Slot class_of(const Policy& policy, Slot slot) {
    std::uint64_t hash = 0;
    for (const Run& run : PolicyAccess::table(policy).runs())
      hash = scattered(hash + static_cast<std::uint64_t>(run.hold_until));
    const Slot* const other = by_hash_.find(hash);
    if (other != nullptr && briefs[*other].level_count > 0 && are_same(fulls[*other].policy, policy))
      return briefs[*other].policy_class;
    by_hash_[hash] = slot;
    ++class_count_;
    return class_count_;
  }

  FlatMap<std::uint64_t, Slot> by_hash_;  ///< A model that had a policy with this hash.
  Slot class_count_ = 0;
};

}  // namespace lodkit::detail
