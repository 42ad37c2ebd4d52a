#pragma once

#include "asset_table.hpp"
#include "claim_order.hpp"

namespace lodkit::detail {

/// An urgency as an integer with the same order, below 2^31.
LODKIT_INLINE std::uint32_t rank_of(double urgency) { return static_cast<std::uint32_t>(bits(narrowed(urgency))); }

/// Decides which assets the memory limit has room for, as each model's `planned`:
///
/// 1. Each model that is in demand gets its smallest level, most urgent first. One that does not fit is passed over.
/// 2. Each wanted asset gets its level, or the nearest coarser one that fits, most urgent first.
///
/// What the last plan granted counts as more urgent, so that near equals do not keep evicting one another. And while
/// demand is churning, new grants leave some room free, since whatever filled it would be the first to lose it.
///
/// While everything fits, nothing is ranked and only the models that changed are looked at.
class MemoryPlan {
 public:
  MemoryPlan(AssetTable& table, Allocator allocator)
      : table_(table),
        shares_(allocator),
        changed_(allocator),
        smallest_order_(allocator),
        detail_order_(allocator),
        served_(allocator),
        last_served_(allocator) {}

  void make_room_for(Slot slot) { shares_.make_room_for(slot); }

  /// Call it when anything that the plan reads of a model has changed.
  void note_change(Slot slot) {
    changed_.mark(shares_[slot], slot);
    must_run_ = true;
  }
  void note_new_limit() { must_run_ = true; }

  /// Takes in one model's changes now, as before it is removed.
  void restate(Slot slot) {
    const Model& model = table_.models[slot];
    Share& share = shares_[slot];
    const bool is_active = model.is_in_demand() || model.pinned != 0;
    if (is_active && !share.is_active) link_first(shares_, first_active_, slot);
    if (!is_active && share.is_active) unlink_from(shares_, first_active_, slot);
    share.is_active = is_active;

    Grant full{floor_of(model), unlimited};
    for (const AssetPlace place : SetBits{model.wanted}) grant_level(model, place, full);
    share.full = full.paid;
    const std::uint64_t pinned_bytes = table_.bytes_in(model, model.pinned);
    const Footprint bytes{pinned_bytes, table_.bytes_in(model, floor_of(model)), table_.bytes_in(model, full.paid)};
    total_.replace(share.bytes, bytes);
    share.bytes = bytes;
    for (const AssetPlace place : SetBits{(model.usable | model.wanted) & ~bit_at(model.smallest)})
      least_detail_ = lesser(least_detail_, table_.bytes_at(model, place));
    rank_claims(slot);
  }

  /// Returns whether anything had changed.
  bool run(std::uint64_t limit) {
    track_churn();
    if (!must_run_) return false;
    must_run_ = false;
    changed_.for_each([&](Slot slot) { restate(slot); });
    const bool was_short = detail_order_.is_open();
    const bool is_short = total_.full > limit;
    // Which models' plans may differ, apart from those that this round serves?
    if (is_short != was_short) for_each_active([&](Slot slot) { last_served_.push_back(slot); });
    changed_.drain([&](Slot slot) -> Share& { return shares_[slot]; },
                   [&](Slot slot) { last_served_.push_back(slot); });

    ++round_;
    served_.clear();
    if (is_short) {
      share_out(limit);
    } else {
      smallest_order_.close();
      detail_order_.close();
    }
    for (const Array<Slot>* list : {&served_, &last_served_}) {
      for (const Slot slot : *list) publish(slot, is_short);
    }
    served_.swap(last_served_);
    return true;
  }

  /// No model has a slot from `end` on.
  void shrink_to(Slot end) {
    changed_.shrink_to(end);
    shares_.shrink(end);
    smallest_order_.shrink_to_fit();
    detail_order_.shrink_to_fit();
    served_.discard();
    last_served_.erase_if([end](Slot slot) { return slot >= end; });
    last_served_.shrink_to_fit();
  }

 private:
  /// What models take in memory.
  struct Footprint {
    std::uint64_t pinned = 0;
    std::uint64_t floor = 0;  ///< That, and their smallest levels.
    std::uint64_t full = 0;   ///< With every want met.

    void replace(const Footprint& before, const Footprint& after) {
      pinned += after.pinned - before.pinned;
      floor += after.floor - before.floor;
      full += after.full - before.full;
    }
  };

  /// One model's part of the plan.
  struct Share {
    Footprint bytes;
    std::uint64_t round = 0;  ///< The last in which `paid` was set.
    Link<> link;              ///< Among the active.
    Places full = 0;
    Places paid = 0;
    std::uint32_t smallest_claim = 0;
    bool is_active = false;
    bool dirty = false;
  };

  /// What one model has been granted, and the room that is left.
  struct Grant {
    Places paid;
    std::uint64_t room;
    std::uint64_t headroom = 0;  ///< What an asset that the last plan lacked must leave free.
  };

  static constexpr std::uint64_t unlimited = ~std::uint64_t{0};
  /// Multiplies the urgency of an asset that the last plan left this many places short of its level. All are below 2.
  static constexpr double favour[]{1.9, 1.5, 1.2};

  /// Demand is churning once it has changed on this many updates, with no pause as long as `calm_updates`.
  static constexpr int churning_runs = 10;
  static constexpr int calm_updates = 10;
  static constexpr std::uint64_t headroom_share = 8;  ///< Of the room for the second step.

  /// Once demand has settled, one more run gives out the headroom.
  void track_churn() {
    if (must_run_) {
      busy_runs_ = lesser(busy_runs_ + 1, churning_runs);
      updates_to_calm_ = calm_updates;
      return;
    }
    if (updates_to_calm_ == 0) return;
    --updates_to_calm_;
    if (updates_to_calm_ > 0) return;
    must_run_ = busy_runs_ >= churning_runs;
    busy_runs_ = 0;
  }

  /// What a model has after the first step, if all fit.
  static Places floor_of(const Model& model) {
    const bool gets_smallest = model.is_in_demand() && !has_bit(model.barred, model.smallest);
    return model.pinned | (gets_smallest ? bit_at(model.smallest) : 0);
  }

  /// Any asset needs room for its model's smallest level too.
  LODKIT_INLINE bool try_to_pay(const Model& model, AssetPlace place, Grant& grant) const {
    if (has_bit(grant.paid, place)) return true;
    const Places after = grant.paid | bit_at(place) | bit_at(model.smallest);
    const std::uint64_t price = table_.bytes_in(model, after & ~grant.paid);
    if (price + (has_bit(model.planned, place) ? 0 : grant.headroom) > grant.room) return false;
    grant.paid = after;
    grant.room -= price;
    return true;
  }

  /// The second step, for one wanted place. A failing level is tried again beside a working level, which comes first if
  /// there is nothing to show meanwhile.
  LODKIT_INLINE void grant_level(const Model& model, AssetPlace wanted, Grant& grant) const {
    const Places own_or_coarser = model.usable_for(wanted) & ~finer_than(wanted);
    const auto grant_first_of = [&](Places places) {
      for (const AssetPlace place : SetBits{places}) {
        if (try_to_pay(model, place, grant)) return true;
      }
      return false;
    };
    if (model.failing == 0) [[likely]] {
      grant_first_of(own_or_coarser);
      return;
    }
    const Places working = own_or_coarser & ~model.failing;
    const Places retries = own_or_coarser & finer_than_all(working) & ~model.barred;
    if (model.resident != 0) grant_first_of(retries);
    if (!grant_first_of(working) && (grant.paid & ~model.failing) == 0) {
      // With every coarser level failing, a finer one fills the hole.
      for (AssetPlace place = wanted; place-- > 0;) {
        if (has_bit(model.usable & ~model.failing, place) && try_to_pay(model, place, grant)) break;
      }
    }
    if (model.resident == 0) grant_first_of(retries);
  }

  /// Smallest levels that were asked for by rank come first, and those whose last load failed come last.
  static std::uint32_t rank_of_smallest(const Model& model, double urgency) {
    constexpr std::uint32_t asked_for = 1U << 31, working = 1U << 30;
    if (!has_bit(floor_of(model) & ~model.pinned, model.smallest)) return 0;
    const bool had_it = has_bit(model.planned, model.smallest);
    const std::uint32_t rank = rank_of(urgency * (had_it ? favour[0] : 1)) / 2 + (had_it ? 2 : 1);
    if (has_bit(model.failing, model.smallest)) return rank;
    return model.smallest_rank != 0 ? asked_for | model.smallest_rank : working + rank;
  }

  /// 0 for an asset that the second step need not look at.
  static std::uint32_t rank_of_detail(const Model& model, AssetPlace place, double urgency) {
    if (!has_bit(model.wanted, place) || (place == model.smallest && model.failing == 0)) return 0;
    // How many places coarser is what the last plan gave it, not counting the smallest?
    const auto short_by =
        static_cast<std::size_t>(std::countr_zero((model.planned & ~bit_at(model.smallest)) >> place));
    if (short_by >= std::size(favour)) return rank_of(urgency) + 1;
    return rank_of(urgency * favour[short_by]) + 2;
  }

  void rank_claims(Slot slot) {
    const Model& model = table_.models[slot];
    double urgency = 0;
    for (AssetPlace place = 0; place < model.count; ++place) {
      Asset& asset = table_[model.asset_at(place)];
      const std::uint32_t claim = rank_of_detail(model, place, asset.urgency);
      detail_order_.change(number_of(model.asset_at(place)), asset.claim, claim);
      asset.claim = claim;
      urgency += asset.urgency;
    }
    const std::uint32_t claim = rank_of_smallest(model, urgency);
    smallest_order_.change(slot, shares_[slot].smallest_claim, claim);
    shares_[slot].smallest_claim = claim;
  }

  void for_each_active(const auto& visit) const {
    for (Slot slot = first_active_; slot != none; slot = shares_[slot].link.next) visit(slot);
  }

  void share_out(std::uint64_t limit) {
    if (total_.floor <= limit) smallest_order_.close();
    std::uint64_t room =
        total_.floor <= limit ? limit - total_.floor : share_out_smallest(limit - lesser(limit, total_.pinned));
    if (!detail_order_.is_open()) {
      detail_order_.open();
      for_each_active([&](Slot slot) {
        const Model& model = table_.models[slot];
        for (AssetPlace place = 0; place < model.count; ++place) {
          const AssetIndex index = model.asset_at(place);
          detail_order_.change(number_of(index), 0, table_[index].claim);
        }
      });
    }
    const std::uint64_t headroom = busy_runs_ >= churning_runs ? room / headroom_share : 0;
    for (const std::uint64_t claim : detail_order_.read()) {
      if (room < least_detail_) break;
      const AssetIndex index{slot_of(claim)};
      const Slot slot = table_[index].model;
      const Model& model = table_.models[slot];
      Share& share = serve(slot, floor_of(model));
      Grant grant{share.paid, room, headroom};
      grant_level(model, model.place_of(index), grant);
      share.paid = grant.paid;
      room = grant.room;
    }
  }

  /// The first step, when not every smallest level fits. Returns the room that is left.
  std::uint64_t share_out_smallest(std::uint64_t room) {
    if (!smallest_order_.is_open()) {
      smallest_order_.open();
      for_each_active([&](Slot slot) { smallest_order_.change(slot, 0, shares_[slot].smallest_claim); });
    }
    for (const std::uint64_t claim : smallest_order_.read()) {
      const Model& model = table_.models[slot_of(claim)];
      Grant grant{model.pinned, room};
      try_to_pay(model, model.smallest, grant);
      serve(slot_of(claim), grant.paid);
      room = grant.room;
    }
    return room;
  }

  /// A model's share in this round, which starts at `paid`.
  LODKIT_INLINE Share& serve(Slot slot, Places paid) {
    Share& share = shares_[slot];
    if (share.round == round_) return share;
    share.round = round_;
    share.paid = paid;
    served_.push_back(slot);
    return share;
  }

  LODKIT_INLINE void publish(Slot slot, bool is_short) {
    Model& model = table_.models[slot];
    const Share& share = shares_[slot];
    Places planned = share.full;
    if (is_short) planned = share.round == round_ ? share.paid : floor_of(model);
    if (planned == model.planned) return;
    model.planned = planned;
    table_.touch(slot);
    rank_claims(slot);
  }

  AssetTable& table_;
  PagedArray<Share> shares_;  ///< By model.
  DirtyList<> changed_;
  ClaimOrder smallest_order_;  ///< Of models. Open while not every smallest level fits.
  ClaimOrder detail_order_;    ///< Of assets. Open while not everything fits.
  Array<Slot> served_;         ///< The models that this round has looked at.
  Array<Slot> last_served_;
  Footprint total_;
  Slot first_active_ = none;
  bool must_run_ = false;
  std::uint64_t least_detail_ = unlimited;  ///< No asset that the second step could grant is smaller.
  std::uint64_t round_ = 0;
  int busy_runs_ = 0;
  int updates_to_calm_ = 0;
};

}  // namespace lodkit::detail
