#pragma once

#include <cmath>
#include <span>

#include "../../core/policy.hpp"
#include "../../residency/assets.hpp"
#include "../back_off.hpp"
#include "../containers/dirty_list.hpp"
#include "../containers/handle_pool.hpp"
#include "../containers/linked_list.hpp"

// Models, their assets, and the memory that those take. A model's assets lie side by side, finest first, and each is
// named by its *place* in that order.

namespace lodkit::detail {

/// A bit for each place.
using Places = std::uint32_t;
LODKIT_INLINE constexpr Places bit_at(unsigned place) { return Places{1} << place; }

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
  std::uint64_t alarm = 0;     ///< The update at which its wait ends, or 0.
  Link<> link{};               ///< Among those that are spare for the same reason, newest first.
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
  Slot first = 0;
  std::uint8_t count = 0;     ///< 0 once it is removed.
  std::uint8_t smallest = 0;  ///< The place of its *cover*: what it falls back to.
  bool is_reordered = false;  ///< Whether any level's place is not its number.
  bool dirty = false;
  bool needs_cover = false;      ///< Now, because a larger asset must go or cannot come.
  std::uint32_t cover_rank = 0;  ///< See AssetCache::set_cover.

  Places usable = 0;  ///< Those that have a mesh.
  Places wanted = 0;
  Places prefetched = 0;
  Places in_memory = 0;
  Places resident = 0;
  Places suspect = 0;  ///< Those whose last load failed.
  Places barred = 0;   ///< Suspects that get no room: they wait to be retried, or keep failing.
  Places pinned = 0;   ///< Held for so long that the plan counts their room as taken.
  Places planned = 0;
  Places leaving = 0;  ///< Resident, but no longer offered to objects.

  [[nodiscard]] bool is_in_demand() const { return wanted != 0 || cover_rank != 0; }

  /// What may serve the objects that want a place. A level that is off serves only those that ask for it by name.
  [[nodiscard]] LODKIT_INLINE Places usable_for(unsigned place) const { return usable | bit_at(place); }
  /// What those objects may show now.
  [[nodiscard]] LODKIT_INLINE Places offered_for(unsigned place) const {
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
  explicit AssetTable(Allocator allocator) : ids(allocator), models(allocator), assets(allocator), dirty(allocator) {
    std::fill_n(free_runs_, max_levels, none);
  }

  HandlePool<ModelId> ids;
  PagedArray<Model> models;
  PagedArray<Asset> assets;
  DirtyList<> dirty;  ///< Models whose demand, plan or assets have changed.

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
      const auto place = static_cast<unsigned>(order != nullptr ? order->coarseness(level) : level);
      const auto rounded = static_cast<std::uint64_t>(std::ceil(static_cast<double>(size)));
      assets[model.first + place] = {.bytes = rounded, .model = id.index, .level = level};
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
    for (unsigned place = 0; place < model.count; ++place) before[place] = assets[model.first + place];
    const auto new_place = [&](unsigned place) { return static_cast<unsigned>(order.coarseness(before[place].level)); };
    for (unsigned place = 0; place < model.count; ++place) assets[model.first + new_place(place)] = before[place];
    for (Places* const places : {&model.in_memory, &model.resident, &model.suspect, &model.barred, &model.pinned,
                                 &model.planned, &model.leaving}) {
      Places moved = 0;
      for (const unsigned place : SetBits{*places}) moved |= bit_at(new_place(place));
      *places = moved;
    }
    find_usable(model, &order);
    reserved_ += reserve_for(model, model.in_memory);
  }

  /// Its assets are absent, and in no list.
  void remove(Slot slot) {
    Model& model = models[slot];
    for (Slot index = model.first; index < model.first + model.count; ++index) assets[index] = {};
    link_first(assets, free_runs_[model.count - 1], model.first);
    model = {.dirty = model.dirty};
    ids.release(slot);
  }

  /// Gives back the memory past the last model and the last asset that are in use.
  void shrink_to_fit() {
    ids.shrink_to_fit();
    dirty.shrink_to(ids.end());
    models.shrink(ids.end());
    Slot end = 0;
    for (Slot slot = 0; slot < ids.end(); ++slot) end = greater<Slot>(end, models[slot].first + models[slot].count);
    for (Slot& first_run : free_runs_) {
      for (Slot run = first_run; run != none; run = assets[run].link.next) {
        if (run >= end) unlink_from(assets, first_run, run);
      }
    }
    asset_end_ = end;
    assets.shrink(in_whole_words(end));
  }

  /// `none` if the model has no such level.
  [[nodiscard]] LODKIT_INLINE Slot find(Slot slot, Level level) const {
    const Model& model = models[slot];
    if (level >= model.count) return none;
    if (!model.is_reordered) return model.first + level;
    Slot index = model.first;
    while (assets[index].level != level) ++index;
    return index;
  }

  [[nodiscard]] LODKIT_INLINE Level level_at(const Model& model, unsigned place) const {
    return model.is_reordered ? assets[model.first + place].level : static_cast<Level>(place);
  }

  /// Turns a set of levels into one of places.
  [[nodiscard]] LODKIT_INLINE Places places_of(Slot slot, Places levels) const {
    if (!models[slot].is_reordered) return levels;
    Places places = 0;
    for (const unsigned level : SetBits{levels})
      places |= bit_at(find(slot, static_cast<Level>(level)) - models[slot].first);
    return places;
  }

  /// Past the last asset.
  [[nodiscard]] Slot asset_end() const { return asset_end_; }
  [[nodiscard]] LODKIT_INLINE unsigned place_of(Slot index) const { return index - models[assets[index].model].first; }
  [[nodiscard]] LODKIT_INLINE std::uint64_t bytes_at(const Model& model, unsigned place) const {
    return assets[model.first + place].bytes;
  }
  [[nodiscard]] LODKIT_INLINE std::uint64_t cover_bytes(const Model& model) const {
    return bytes_at(model, model.smallest);
  }

  [[nodiscard]] std::uint64_t bytes_in(const Model& model, Places places) const {
    std::uint64_t total = 0;
    for (const unsigned place : SetBits{places}) total += bytes_at(model, place);
    return total;
  }

  [[nodiscard]] AssetRequest request_for(Slot index) const {
    return {ids.handle_at(assets[index].model), assets[index].level, assets[index].ticket};
  }

  LODKIT_INLINE void touch(Slot slot) { dirty.mark(models[slot], slot); }

  void set_state(Slot index, AssetState state) {
    Asset& asset = assets[index];
    Model& model = models[asset.model];
    const Places bit = bit_at(index - model.first);
    reserved_ -= reserve_for(model, model.in_memory);
    used_ -= asset.takes_memory() ? asset.bytes : 0;
    in_flight_ -= asset.state == AssetState::loading ? 1 : 0;
    set_loads_unseen(index, false);
    asset.state = state;
    asset.alarm = 0;
    model.in_memory = asset.takes_memory() ? model.in_memory | bit : model.in_memory & ~bit;
    model.resident = state == AssetState::resident ? model.resident | bit : model.resident & ~bit;
    model.leaving &= ~bit;
    reserved_ += reserve_for(model, model.in_memory);
    used_ += asset.takes_memory() ? asset.bytes : 0;
    in_flight_ += asset.state == AssetState::loading ? 1 : 0;
    set_spare(index, Spare::kept);
    touch(asset.model);
  }

  LODKIT_INLINE void set_loads_unseen(Slot index, bool is_so) {
    unseen_in_flight_ -= assets[index].loads_unseen ? 1U : 0U;
    assets[index].loads_unseen = is_so;
    unseen_in_flight_ += is_so ? 1U : 0U;
  }

  /// An asset that stays spare for the same reason keeps its age.
  LODKIT_INLINE void set_spare(Slot index, Spare spare) {
    Asset& asset = assets[index];
    if (asset.spare == spare) return;
    if (asset.spare != Spare::kept) {
      SpareList& list = list_of(asset.spare);
      if (list.oldest == index) list.oldest = asset.link.previous;
      unlink_from(assets, list.newest, index);
    }
    asset.spare = spare;
    if (spare == Spare::kept) return;
    SpareList& list = list_of(spare);
    if (list.oldest == none) list.oldest = index;
    link_first(assets, list.newest, index);
  }

  [[nodiscard]] Slot oldest(Spare spare) { return list_of(spare).oldest; }
  [[nodiscard]] Slot next_newer(Slot index) const { return assets[index].link.previous; }

  /// Resident or loading.
  [[nodiscard]] std::uint64_t used() const { return used_; }
  /// That, and the room kept free for the cover of each model that has only larger assets, so that it can step down.
  [[nodiscard]] std::uint64_t committed() const { return used_ + reserved_; }
  [[nodiscard]] std::size_t in_flight() const { return in_flight_; }
  [[nodiscard]] std::size_t unseen_in_flight() const { return unseen_in_flight_; }

  /// How much more would be committed if this asset were loaded too.
  [[nodiscard]] std::uint64_t price_of_loading(Slot index) const {
    const Model& model = models[assets[index].model];
    const Places after = model.in_memory | bit_at(index - model.first);
    return assets[index].bytes + reserve_for(model, after) - reserve_for(model, model.in_memory);
  }

  [[nodiscard]] LODKIT_INLINE std::uint64_t reserve_for(const Model& model, Places in_memory) const {
    return in_memory == 0 || has_bit(in_memory, model.smallest) ? 0 : cover_bytes(model);
  }

 private:
  struct SpareList {
    Slot newest = none;
    Slot oldest = none;
  };

  SpareList& list_of(Spare spare) { return spare_lists_[static_cast<std::size_t>(spare)]; }

  Slot take_run(std::size_t count) {
    Slot& free = free_runs_[count - 1];
    const Slot first = free != none ? free : asset_end_;
    if (free != none) {
      unlink_from(assets, free, first);
    } else {
      asset_end_ += static_cast<Slot>(count);
      if (asset_end_ > assets.capacity()) assets.grow(next_capacity(assets.capacity()));
    }
    return first;
  }

  void find_usable(Model& model, const Policy* order) const {
    model.is_reordered = false;
    for (unsigned place = 0; place < model.count; ++place)
      model.is_reordered = model.is_reordered || assets[model.first + place].level != place;
    model.usable = usable_places(order, model.count);
    model.smallest = static_cast<std::uint8_t>(std::countr_zero(model.usable));
    for (const unsigned place : SetBits{model.usable}) {
      if (bytes_at(model, place) <= cover_bytes(model)) model.smallest = static_cast<std::uint8_t>(place);
    }
  }

  /// A level that its policy never gives has no mesh.
  static Places usable_places(const Policy* order, std::size_t count) {
    Places usable = 0;
    for (const Run& run : order != nullptr ? PolicyAccess::table(*order).runs() : std::span<const Run>()) {
      if (is_drawn(run.level)) usable |= bit_at(static_cast<unsigned>(order->coarseness(run.level)));
    }
    return usable != 0 ? usable : ~Places{0} >> (max_levels - count);
  }

  SpareList spare_lists_[static_cast<std::size_t>(Spare::kept)];
  Slot free_runs_[max_levels];  ///< The assets of removed models, by their number less 1. Each run is linked by its
                                ///< first.
  Slot asset_end_ = 0;
  std::uint64_t used_ = 0;
  std::uint64_t reserved_ = 0;
  std::size_t in_flight_ = 0;
  std::size_t unseen_in_flight_ = 0;
};

}  // namespace lodkit::detail
