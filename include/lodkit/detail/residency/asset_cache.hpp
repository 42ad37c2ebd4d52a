#pragma once

#include <array>

#include "asset_loader.hpp"

namespace lodkit::detail {

inline Result<> check_options(const ResidencyOptions& options) {
  if (options.max_in_flight == 0) return Error{ErrorCode::not_positive, "max_in_flight"};
  return {};
}

/// What a client wants of one asset.
struct Demand {
  bool wanted = false;
  bool prefetched = false;
  float urgency = 0;  ///< Finite. 0 means unseen.
};

/// A cache of assets under a memory limit, driven by the demand for each. It knows nothing of objects. AssetState has
/// its table of states, MemoryPlan decides what has room, and AssetLoader gets there.
///
/// An update costs in proportion to the models whose demand or assets changed; while not everything fits, also to the
/// wanted assets.
class AssetCache {
 public:
  AssetCache(const ResidencyOptions& options, Allocator allocator)
      : options_(options),
        table_(allocator),
        plan_(table_, allocator),
        loader_(table_, options_, allocator),
        removals_(allocator) {}
  AssetCache(const AssetCache&) = delete;
  AssetCache& operator=(const AssetCache&) = delete;

  [[nodiscard]] const AssetTable& table() const { return table_; }
  [[nodiscard]] std::uint64_t memory_limit() const { return options_.memory_limit; }
  [[nodiscard]] bool knows(ModelId model) const { return table_.ids.contains(model); }
  /// `no_asset` for an unknown model or level.
  [[nodiscard]] AssetIndex find(ModelId model, Level level) const {
    return knows(model) ? table_.find(model.index, level) : no_asset;
  }

  /// See AssetLoader::yields_to_seen.
  void yield_to_seen() { loader_.yields_to_seen = true; }

  /// For a cache that has no models yet.
  void set_options(const ResidencyOptions& options) {
    if (options.memory_limit != options_.memory_limit) plan_.note_new_limit();
    options_ = options;
  }

  /// `order` gives the levels' coarseness, and which of them have a mesh. The sizes have been checked.
  template <NumberList Sizes>
  Result<ModelId> add_model(const Sizes& sizes, const Policy* order) {
    const Result<ModelId> id = table_.add(sizes, order);
    if (id) plan_.make_room_for(id->index);
    return id;
  }

  /// For a model whose policy has been replaced by one with as many levels. Each level keeps its state and its holds,
  /// but may get another index. All demand for the model is dropped, so state it again before the next update.
  void replace_order(Slot slot, const Policy& order) {
    const Model& model = table_.models[slot];
    // The plan, the lists and the queues name assets by index, so the assets leave them before they move.
    for (AssetPlace place = 0; place < model.count; ++place) {
      const AssetIndex index = model.asset_at(place);
      set_demand(index, {});
      table_.set_spare(index, Spare::kept);
      loader_.queue.set(index, 0);
    }
    plan_.restate(slot);
    table_.reorder(slot, order);
    for (AssetPlace place = 0; place < model.count; ++place) loader_.timers.enter(model.asset_at(place));
    note_change(slot);
  }

  /// The next update cancels and evicts what it has. No client may want any of it.
  Result<> remove_model(Slot slot) {
    Model& model = table_.models[slot];
    for (AssetPlace place = 0; place < model.count; ++place) {
      if (table_[model.asset_at(place)].holds > 0) return Error{ErrorCode::held, "model"};
    }
    if (model.smallest_rank != 0) return Error{ErrorCode::in_use, "model"};
    for (AssetPlace place = 0; place < model.count; ++place) {
      const AssetIndex index = model.asset_at(place);
      const Asset& asset = table_[index];
      if (asset.takes_memory()) removals_.push_back({table_.request_for(index), asset.state});
      set_demand(index, {});
      table_.set_state(index, AssetState::absent);
    }
    plan_.restate(slot);
    plan_.note_change(slot);
    table_.remove(slot);
    return {};
  }

  LODKIT_INLINE void set_demand(AssetIndex index, const Demand& demand) {
    Asset& asset = table_[index];
    Model& model = table_.models[asset.model];
    const AssetPlace place = model.place_of(index);
    const bool wants_change = demand.wanted != has_bit(model.wanted, place) || demand.urgency != asset.urgency;
    if (!wants_change && demand.prefetched == has_bit(model.prefetched, place)) return;
    if (!has_bit(model.wanted, place)) asset.shown = no_level;
    set_bit(model.wanted, place, demand.wanted);
    set_bit(model.prefetched, place, demand.prefetched);
    asset.urgency = demand.urgency;
    if (wants_change) plan_.note_change(asset.model);
    table_.touch(asset.model);
  }

  /// Asks for a model's smallest level to be loaded and kept, ahead of all demand. The higher rank goes first, both in
  /// the plan and in the queue. A rank is below 2^31, and 0 is none.
  void request_smallest(Slot slot, std::uint32_t rank) {
    if (table_.models[slot].smallest_rank == rank) return;
    table_.models[slot].smallest_rank = rank;
    note_change(slot);
  }

  /// False unless the asset is resident. It then stays so until each hold has been released.
  bool hold(AssetIndex index) {
    Asset& asset = table_[index];
    if (asset.state != AssetState::resident) return false;
    ++asset.holds;
    if (asset.holds == 1) table_.touch(asset.model);
    return true;
  }

  /// False if it is not held.
  bool release(AssetIndex index) {
    Asset& asset = table_[index];
    if (asset.holds == 0) return false;
    --asset.holds;
    if (asset.holds > 0) return true;
    table_.touch(asset.model);
    set_pinned(index, false);
    return true;
  }

  /// A hold whose room the plan counts as taken at once, so that objects go on showing the asset whatever the limit.
  void pin(AssetIndex index) {
    if (!hold(index)) return;
    ++table_[index].pins;
    set_pinned(index, true);
  }

  void unpin(AssetIndex index) {
    --table_[index].pins;
    if (table_[index].pins == 0) set_pinned(index, false);
    release(index);
  }

  Arrival complete(const AssetRequest& request, bool succeeded) {
    const AssetIndex index = find(request.model, request.level);
    if (index == no_asset || table_[index].ticket != request.ticket) return Arrival::unwanted;
    Asset& asset = table_[index];
    if (asset.state == AssetState::resident) return Arrival::duplicate;
    if (asset.state != AssetState::loading) return Arrival::unwanted;
    table_.set_state(index, succeeded ? AssetState::resident : AssetState::failed);
    if (succeeded) {
      asset.back_off = {};
    } else {
      loader_.timers.set(index, loader_.frame + asset.back_off.fail(options_.retry_updates));
    }
    if (!succeeded || table_.models[asset.model].failing != 0) note_failures(index);
    return Arrival::accepted;
  }

  /// Forgets every failure, in one pass over the assets.
  void retry_failed() {
    for (Slot number = 0; number < table_.asset_capacity(); ++number) {
      const AssetIndex index{number};
      if (!table_[index].back_off.has_failed()) continue;
      if (table_[index].state == AssetState::failed) table_.set_state(index, AssetState::absent);
      table_[index].back_off = {};
      note_failures(index);
    }
  }

  /// Gives back what removed models and busy updates took, down to the highest model and asset in use, in one pass
  /// over the models. The last update's lists stay valid, so their memory goes back over the next two updates.
  void shrink_to_fit() {
    loader_.shrink_to_fit();
    table_.shrink_to_fit();
    plan_.shrink_to(table_.ids.end());
    removals_.shrink_to_fit();
    updates_to_trim_ = trimming_updates;
    for (Array<AssetRequest>* list : request_lists()) {
      if (list->empty()) list->discard();
    }
  }

  /// Calls `on_shown(index)` whenever what a wanted asset shows changes. A newly wanted one starts at `no_level`.
  /// Returns how many times a model was looked at.
  std::size_t update(const auto& on_shown) {
    start_lists();
    ++loader_.frame;
    expire_timers();
    const bool limit_or_demand_changed = plan_.run(options_.memory_limit);
    return limit_or_demand_changed || !table_.dirty.empty() ? loader_.run(on_shown) : 0;
  }

  /// The level that objects which want this one would show now, or `no_level`.
  [[nodiscard]] Level stand_in(Slot slot, Level level) const {
    const Model& model = table_.models[slot];
    const AssetPlace place = table_.place_of(model, level);
    const Places offered = model.offered_for(place);
    return offered != 0 ? table_.level_at(model, AssetLoader::nearest(offered, place)) : no_level;
  }

  /// From the last update. Apply them in this order.
  [[nodiscard]] std::span<const AssetRequest> cancels() const { return loader_.cancels; }
  [[nodiscard]] std::span<const AssetRequest> evictions() const { return loader_.evictions; }
  [[nodiscard]] std::span<const AssetRequest> loads() const { return loader_.loads; }

  /// Works the totals out afresh after an update, and checks that what is shown or held is resident.
  [[nodiscard]] Result<> validate() const {
    std::uint64_t used = 0;
    std::uint64_t reserved = 0;
    std::uint64_t planned = 0;
    std::size_t in_flight = 0;
    for (Slot slot = 0; slot < table_.ids.end(); ++slot) {
      const Model& model = table_.models[slot];
      reserved += table_.reserve_for(model, model.in_memory);
      planned += table_.bytes_in(model, model.planned & ~model.pinned);
      for (AssetPlace place = 0; place < model.count; ++place) {
        const Asset& asset = table_[model.asset_at(place)];
        used += asset.takes_memory() ? asset.bytes : 0;
        in_flight += asset.state == AssetState::loading ? 1 : 0;
        if (has_bit(model.resident, place) != is_resident(model.asset_at(place)) ||
            has_bit(model.in_memory, place) != asset.takes_memory())
          return Error{ErrorCode::broken_invariant, "what is in memory", slot};
        const bool shows = has_bit(model.wanted, place) && asset.shown != no_level;
        if (shows && !is_resident(table_.find(slot, asset.shown)))
          return Error{ErrorCode::broken_invariant, "what is shown", slot};
        if (asset.holds > 0 && !is_resident(model.asset_at(place)))
          return Error{ErrorCode::broken_invariant, "what is held", slot};
      }
    }
    if (used != table_.used() || used + reserved != table_.committed())
      return Error{ErrorCode::broken_invariant, "the memory used"};
    if (in_flight != table_.in_flight()) return Error{ErrorCode::broken_invariant, "the number of loads"};
    if (planned > options_.memory_limit) return Error{ErrorCode::broken_invariant, "the plan's limit"};
    return {};
  }

  [[nodiscard]] bool is_resident(AssetIndex index) const { return table_[index].state == AssetState::resident; }
  [[nodiscard]] bool keeps_failing(AssetIndex index) const { return table_[index].back_off.is_chronic(); }
  [[nodiscard]] bool has_limit() const { return options_.memory_limit != ~std::uint64_t{0}; }
  [[nodiscard]] std::uint64_t pinned_bytes() const { return pinned_bytes_; }

 private:
  struct Removal {
    AssetRequest request;
    AssetState state;
  };

  /// One update lists what removed models had, and the next can give that list back.
  static constexpr int trimming_updates = 2;

  std::array<Array<AssetRequest>*, 3> request_lists() { return {&loader_.loads, &loader_.cancels, &loader_.evictions}; }

  /// An update's lists begin with what removed models had.
  void start_lists() {
    for (Array<AssetRequest>* list : request_lists()) list->clear();
    for (const auto& [request, state] : removals_) {
      Array<AssetRequest>& list = state == AssetState::loading ? loader_.cancels : loader_.evictions;
      list.push_back(request);
    }
    removals_.clear();
    if (updates_to_trim_ == 0) return;
    --updates_to_trim_;
    for (Array<AssetRequest>* list : request_lists()) list->shrink_to_fit();
    removals_.discard();
  }

  void note_change(Slot slot) {
    plan_.note_change(slot);
    table_.touch(slot);
  }

  /// A load that keeps failing takes only spare room.
  void note_failures(AssetIndex index) {
    const Asset& asset = table_[index];
    Model& model = table_.models[asset.model];
    set_bit(model.failing, model.place_of(index), asset.back_off.has_failed());
    set_bit(model.barred, model.place_of(index), asset.state == AssetState::failed || asset.back_off.is_chronic());
    note_change(asset.model);
  }

  void set_pinned(AssetIndex index, bool pinned) {
    const Slot slot = table_[index].model;
    Model& model = table_.models[slot];
    if (has_bit(model.pinned, model.place_of(index)) == pinned) return;
    set_bit(model.pinned, model.place_of(index), pinned);
    const std::uint64_t size = table_[index].bytes;
    pinned_bytes_ = pinned ? pinned_bytes_ + size : pinned_bytes_ - size;
    note_change(slot);
  }

  /// A failed asset may be tried again, a load with no room is cancelled, and a resident asset is pinned if it is still
  /// held.
  void expire_timers() {
    for (AssetIndex index = loader_.timers.top(); index != no_asset; index = loader_.timers.top()) {
      Asset& asset = table_[index];
      if (asset.deadline > loader_.frame) return;
      asset.deadline = 0;
      if (asset.state == AssetState::failed) {
        table_.set_state(index, AssetState::absent);
        note_failures(index);
      } else if (asset.state == AssetState::loading) {
        const Model& model = table_.models[asset.model];
        if (!has_bit(model.planned, model.place_of(index))) loader_.give_up(index);
      } else {
        set_pinned(index, asset.holds > 0);
      }
    }
  }

  ResidencyOptions options_;
  AssetTable table_;
  MemoryPlan plan_;
  AssetLoader loader_;
  std::uint64_t pinned_bytes_ = 0;
  Array<Removal> removals_;  ///< What removed models had, for the next update's lists.
  int updates_to_trim_ = 0;
};

}  // namespace lodkit::detail
