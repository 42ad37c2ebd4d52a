#pragma once

#include <cmath>
#include <span>

#include "../../core/policy.hpp"
#include "../../residency/assets.hpp"
#include "../back_off.hpp"
#include "../containers/dirty_list.hpp"
#include "../containers/handle_pool.hpp"
#include "../containers/linked_list.hpp"

// Models, their assets, and the memory that those take. An asset is one level of one model.
//
// A policy may put levels in any order, so a model's assets lie side by side, finest first, and "the nearest coarser
// one" is the next set bit. Only AssetTable translates between levels and places:
//
//     Level         2    0    1        what the engine and objects say
//     AssetPlace    0    1    2        finest first, within one model
//     AssetIndex   40   41   42        among all assets

namespace lodkit::detail {

/// A bit for each level.
using LevelSet = std::uint32_t;

using AssetPlace = unsigned;
/// A bit for each place.
using Places = std::uint32_t;
LODKIT_INLINE constexpr Places bit_at(AssetPlace place) { return Places{1} << place; }
LODKIT_INLINE constexpr Places finer_than(AssetPlace place) { return bit_at(place) - 1; }
/// The places that are finer than every one of these. That is all places, if there are none.
LODKIT_INLINE constexpr Places finer_than_all(Places places) { return ~places & (places - 1); }

/// It lasts until the asset's model is removed or given another order.
enum class AssetIndex : Slot {};
inline constexpr AssetIndex no_asset{none};
template <>
inline constexpr AssetIndex end_of_list<AssetIndex> = no_asset;

LODKIT_INLINE constexpr Slot number_of(AssetIndex index) { return static_cast<Slot>(index); }

/// Every change of state, and what the engine is told:
///
///     from       to         when                                                        list
///     absent     loading    it is the most urgent that fits, and a slot is free         loads
///     loading    absent     nothing wants it, or the plan has no room for it            cancels
///     loading    resident   the engine completes it
///     loading    failed     the engine fails it
///     failed     absent     its wait is over, or the engine asks for retries
///     resident   absent     its room is needed, and it is neither shown nor held        evictions
///
/// Removing a model cancels or evicts whatever it has. Loading and resident assets take memory.
enum class AssetState : std::uint8_t { absent, loading, resident, failed };

/// Why an asset that takes memory could be given up, in the order in which they are.
enum class Spare : std::uint8_t {
  unused,
  idle,  ///< Unused, but its model is in demand. See AssetLoader::yields_to_seen.
  prefetched,
  load,      ///< A load that the plan has no room for.
  stand_in,  ///< Shown or held, although the plan has no room for it.
  kept,
};

struct Asset {
  std::uint64_t bytes = 0;
  std::uint64_t ticket = 0;
  std::uint64_t priority = 0;  ///< In the queue of loads, or 0.
  std::uint64_t deadline = 0;  ///< The update at which its wait ends, or 0.
  Link<AssetIndex> link{};     ///< Among those that are spare for the same reason, newest first.
  Slot model = 0;
  float urgency = 0;
  std::uint32_t claim = 0;  ///< Its rank in the plan's order, or 0.
  std::uint32_t holds = 0;
  std::uint16_t pins = 0;  ///< Among the holds: at most one for each hierarchy.
  Level level = 0;
  Level shown = no_level;  ///< What the objects that want it show.
  AssetState state = AssetState::absent;
  Spare spare = Spare::kept;
  bool loads_unseen = false;  ///< It is loading, and nothing that is seen wants it.
  BackOff back_off{};

  [[nodiscard]] bool takes_memory() const { return state == AssetState::loading || state == AssetState::resident; }
};

struct Model {
  AssetIndex first{};
  AssetPlace smallest = 0;    ///< Of the levels that have a mesh. It is what the model falls back to.
  std::uint8_t count = 0;     ///< 0 once it is removed.
  bool is_reordered = false;  ///< Whether any level's place is not its number.
  bool dirty = false;
  bool needs_smallest = false;      ///< At once, because a larger asset must go or cannot come.
  std::uint32_t smallest_rank = 0;  ///< See AssetCache::request_smallest.

  Places usable = 0;  ///< Those that have a mesh.
  Places wanted = 0;
  Places prefetched = 0;
  Places in_memory = 0;
  Places resident = 0;
  Places failing = 0;  ///< Those whose last load failed.
  Places barred = 0;   ///< Failing, and given no room: they wait to be retried, or keep failing.
  Places pinned = 0;   ///< Held for so long that the plan counts their room as taken.
  Places planned = 0;
  Places leaving = 0;  ///< Resident, but no longer offered to objects.

  [[nodiscard]] LODKIT_INLINE AssetIndex asset_at(AssetPlace place) const {
    return AssetIndex{number_of(first) + place};
  }
  void asset_at(Level level) const = delete;  ///< A level is not a place: use AssetTable::find.
  [[nodiscard]] LODKIT_INLINE AssetIndex smallest_asset() const { return asset_at(smallest); }
  [[nodiscard]] LODKIT_INLINE AssetPlace place_of(AssetIndex index) const {
    return number_of(index) - number_of(first);
  }

  [[nodiscard]] bool is_in_demand() const { return wanted != 0 || smallest_rank != 0; }

  /// What may serve the objects that want a place. A level that is off serves only those that ask for it by name.
  [[nodiscard]] LODKIT_INLINE Places usable_for(AssetPlace place) const { return usable | bit_at(place); }
  /// What those objects may show now.
  [[nodiscard]] LODKIT_INLINE Places offered_for(AssetPlace place) const {
    return resident & ~leaving & usable_for(place);
  }
  /// What any of its objects may show now.
  [[nodiscard]] Places stand_ins() const { return resident & ~leaving & usable; }
};

/// 2^24 assets of 2^40 cannot overflow a total.
inline constexpr std::size_t most_assets = (1 << 24) - 1;
inline constexpr double most_asset_bytes = 0x1p40;

template <NumberList Sizes>
Result<> check_sizes(const Sizes& sizes, const Policy* order, const char* field) {
  const std::size_t count = std::size(sizes);
  if (count == 0) return Error{ErrorCode::empty, field};
  if (count > max_levels) return Error{ErrorCode::too_many_levels, field, max_levels};
  if (order != nullptr && order->level_count() != count) return Error{ErrorCode::not_one_a_level, field};
  std::size_t level = 0;
  for (const auto given : sizes) {
    const auto size = static_cast<double>(given);
    if (const auto valid = check_not_negative(size, field, level); !valid) return valid;
    if (!is_finite(size) || size > most_asset_bytes) return Error{ErrorCode::out_of_range, field, level};
    ++level;
  }
  return {};
}

class AssetTable {
 public:
  explicit AssetTable(Allocator allocator) : ids(allocator), models(allocator), dirty(allocator), assets_(allocator) {
    std::fill_n(free_runs_, max_levels, no_asset);
  }

  HandlePool<ModelId> ids;
  PagedArray<Model> models;
  DirtyList<> dirty;  ///< Models whose demand, plan or assets have changed.

  LODKIT_INLINE Asset& operator[](AssetIndex index) { return assets_[number_of(index)]; }
  LODKIT_INLINE const Asset& operator[](AssetIndex index) const { return assets_[number_of(index)]; }
  /// For arrays that have an element for each asset.
  [[nodiscard]] std::size_t asset_capacity() const { return assets_.capacity(); }

  /// The sizes have been checked.
  template <NumberList Sizes>
  Result<ModelId> add(const Sizes& sizes, const Policy* order) {
    const std::size_t count = std::size(sizes);
    if (asset_end_ + count > most_assets) return Error{ErrorCode::out_of_range, "the number of assets"};
    models.make_room_for(ids.next());
    const ModelId id = ids.acquire();
    Model& model = models[id.index];
    model = {.first = take_run(count), .count = static_cast<std::uint8_t>(count), .dirty = model.dirty};
    Level level = 0;
    for (const auto size : sizes) {
      const auto place = static_cast<AssetPlace>(order != nullptr ? order->coarseness(level) : level);
      const auto rounded = static_cast<std::uint64_t>(std::ceil(static_cast<double>(size)));
      (*this)[model.asset_at(place)] = {.bytes = rounded, .model = id.index, .level = level};
      ++level;
    }
    find_usable(model, order);
    return id;
  }

  /// Moves a model's assets to their places in another order. Nothing wants them, and they are in no list or queue.
  void reorder(Slot slot, const Policy& order) {
    Model& model = models[slot];
    reserved_ -= reserve_for(model, model.in_memory);
    Asset before[max_levels];
    for (AssetPlace place = 0; place < model.count; ++place) before[place] = (*this)[model.asset_at(place)];
    const auto new_place = [&](AssetPlace place) {
      return static_cast<AssetPlace>(order.coarseness(before[place].level));
    };
    for (AssetPlace place = 0; place < model.count; ++place) (*this)[model.asset_at(new_place(place))] = before[place];
    for (Places* const places : {&model.in_memory, &model.resident, &model.failing, &model.barred, &model.pinned,
                                 &model.planned, &model.leaving}) {
      Places moved = 0;
      for (const AssetPlace place : SetBits{*places}) moved |= bit_at(new_place(place));
      *places = moved;
    }
    find_usable(model, &order);
    reserved_ += reserve_for(model, model.in_memory);
  }

  /// Its assets are absent, and in no list.
  void remove(Slot slot) {
    Model& model = models[slot];
    for (AssetPlace place = 0; place < model.count; ++place) (*this)[model.asset_at(place)] = {};
    link_first(*this, free_runs_[model.count - 1], model.first);
    model = {.dirty = model.dirty};
    ids.release(slot);
  }

  /// Gives back the memory past the last model and the last asset that are in use.
  void shrink_to_fit() {
    ids.shrink_to_fit();
    dirty.shrink_to(ids.end());
    models.shrink(ids.end());
    Slot end = 0;
    for (Slot slot = 0; slot < ids.end(); ++slot)
      end = greater<Slot>(end, number_of(models[slot].first) + models[slot].count);
    for (AssetIndex& first_run : free_runs_) {
      for (AssetIndex run = first_run; run != no_asset; run = (*this)[run].link.next) {
        if (number_of(run) >= end) unlink_from(*this, first_run, run);
      }
    }
    asset_end_ = end;
    assets_.shrink(in_whole_words(end));
  }

  /// `no_asset` if the model has no such level.
  [[nodiscard]] LODKIT_INLINE AssetIndex find(Slot slot, Level level) const {
    const Model& model = models[slot];
    return level < model.count ? model.asset_at(place_of(model, level)) : no_asset;
  }

  [[nodiscard]] LODKIT_INLINE AssetPlace place_of(const Model& model, Level level) const {
    if (!model.is_reordered) return level;
    AssetPlace place = 0;
    while (level_at(model, place) != level) ++place;
    return place;
  }

  [[nodiscard]] LODKIT_INLINE Level level_at(const Model& model, AssetPlace place) const {
    return model.is_reordered ? (*this)[model.asset_at(place)].level : static_cast<Level>(place);
  }

  /// Turns a set of levels into one of places.
  [[nodiscard]] LODKIT_INLINE Places places_of(Slot slot, LevelSet levels) const {
    if (!models[slot].is_reordered) return levels;
    Places places = 0;
    for (const unsigned level : SetBits{levels}) places |= bit_at(place_of(models[slot], static_cast<Level>(level)));
    return places;
  }

  [[nodiscard]] LODKIT_INLINE std::uint64_t bytes_at(const Model& model, AssetPlace place) const {
    return (*this)[model.asset_at(place)].bytes;
  }
  [[nodiscard]] LODKIT_INLINE std::uint64_t smallest_bytes(const Model& model) const {
    return bytes_at(model, model.smallest);
  }

  [[nodiscard]] std::uint64_t bytes_in(const Model& model, Places places) const {
    std::uint64_t total = 0;
    for (const AssetPlace place : SetBits{places}) total += bytes_at(model, place);
    return total;
  }

  [[nodiscard]] AssetRequest request_for(AssetIndex index) const {
    return {ids.handle_at((*this)[index].model), (*this)[index].level, (*this)[index].ticket};
  }

  LODKIT_INLINE void touch(Slot slot) { dirty.mark(models[slot], slot); }

  void set_state(AssetIndex index, AssetState state) {
    Asset& asset = (*this)[index];
    Model& model = models[asset.model];
    const AssetPlace place = model.place_of(index);
    reserved_ -= reserve_for(model, model.in_memory);
    used_ -= asset.takes_memory() ? asset.bytes : 0;
    in_flight_ -= asset.state == AssetState::loading ? 1 : 0;
    set_loads_unseen(index, false);
    asset.state = state;
    asset.deadline = 0;
    set_bit(model.in_memory, place, asset.takes_memory());
    set_bit(model.resident, place, state == AssetState::resident);
    set_bit(model.leaving, place, false);
    reserved_ += reserve_for(model, model.in_memory);
    used_ += asset.takes_memory() ? asset.bytes : 0;
    in_flight_ += asset.state == AssetState::loading ? 1 : 0;
    set_spare(index, Spare::kept);
    touch(asset.model);
  }

  LODKIT_INLINE void set_loads_unseen(AssetIndex index, bool is_so) {
    unseen_in_flight_ -= (*this)[index].loads_unseen ? 1U : 0U;
    (*this)[index].loads_unseen = is_so;
    unseen_in_flight_ += is_so ? 1U : 0U;
  }

  /// An asset that stays spare for the same reason keeps its age.
  LODKIT_INLINE void set_spare(AssetIndex index, Spare spare) {
    Asset& asset = (*this)[index];
    if (asset.spare == spare) return;
    if (asset.spare != Spare::kept) {
      SpareList& list = list_of(asset.spare);
      if (list.oldest == index) list.oldest = asset.link.previous;
      unlink_from(*this, list.newest, index);
    }
    asset.spare = spare;
    if (spare == Spare::kept) return;
    SpareList& list = list_of(spare);
    if (list.oldest == no_asset) list.oldest = index;
    link_first(*this, list.newest, index);
  }

  [[nodiscard]] AssetIndex oldest(Spare spare) { return list_of(spare).oldest; }
  [[nodiscard]] AssetIndex next_newer(AssetIndex index) const { return (*this)[index].link.previous; }

  /// Resident or loading.
  [[nodiscard]] std::uint64_t used() const { return used_; }
  /// That, and room for the smallest level of each model that has only larger assets, so that it can step down.
  [[nodiscard]] std::uint64_t committed() const { return used_ + reserved_; }
  [[nodiscard]] std::size_t in_flight() const { return in_flight_; }
  [[nodiscard]] std::size_t unseen_in_flight() const { return unseen_in_flight_; }

  /// How much more would be committed if this asset were loaded too.
  [[nodiscard]] std::uint64_t price_of_loading(AssetIndex index) const {
    const Model& model = models[(*this)[index].model];
    const Places after = model.in_memory | bit_at(model.place_of(index));
    return (*this)[index].bytes + reserve_for(model, after) - reserve_for(model, model.in_memory);
  }

  /// The room to keep free for a model that has these assets in memory. See `committed`.
  [[nodiscard]] LODKIT_INLINE std::uint64_t reserve_for(const Model& model, Places in_memory) const {
    return in_memory == 0 || has_bit(in_memory, model.smallest) ? 0 : smallest_bytes(model);
  }

 private:
  struct SpareList {
    AssetIndex newest = no_asset;
    AssetIndex oldest = no_asset;
  };

  SpareList& list_of(Spare spare) { return spare_lists_[static_cast<std::size_t>(spare)]; }

  /// Finds room for this many assets side by side.
  AssetIndex take_run(std::size_t count) {
    AssetIndex& free = free_runs_[count - 1];
    const AssetIndex first = free != no_asset ? free : AssetIndex{asset_end_};
    if (free != no_asset) {
      unlink_from(*this, free, first);
    } else {
      asset_end_ += static_cast<Slot>(count);
      if (asset_end_ > assets_.capacity()) assets_.grow(next_capacity(assets_.capacity()));
    }
    return first;
  }

  void find_usable(Model& model, const Policy* order) const {
    model.is_reordered = false;
    for (AssetPlace place = 0; place < model.count; ++place)
      model.is_reordered = model.is_reordered || (*this)[model.asset_at(place)].level != place;
    model.usable = usable_places(order, model.count);
    model.smallest = static_cast<AssetPlace>(std::countr_zero(model.usable));
    for (const AssetPlace place : SetBits{model.usable}) {
      if (bytes_at(model, place) <= smallest_bytes(model)) model.smallest = place;
    }
  }

  /// A level that its policy never gives has no mesh.
  static Places usable_places(const Policy* order, std::size_t count) {
    Places usable = 0;
    for (const Run& run : order != nullptr ? PolicyAccess::table(*order).runs() : std::span<const Run>()) {
      if (is_drawn(run.level)) usable |= bit_at(static_cast<AssetPlace>(order->coarseness(run.level)));
    }
    return usable != 0 ? usable : ~Places{0} >> (max_levels - count);
  }

  PagedArray<Asset> assets_;
  SpareList spare_lists_[static_cast<std::size_t>(Spare::kept)];
  /// The assets of removed models, by their number less 1. Each run is linked by its first.
  AssetIndex free_runs_[max_levels];
  Slot asset_end_ = 0;
  std::uint64_t used_ = 0;
  std::uint64_t reserved_ = 0;
  std::size_t in_flight_ = 0;
  std::size_t unseen_in_flight_ = 0;
};

}  // namespace lodkit::detail
