#pragma once

#include <span>
#include <utility>

#include "../../core/handle.hpp"
#include "../../core/level.hpp"
#include "../containers/array.hpp"
#include "../containers/reset_on_move.hpp"

namespace lodkit {

/// One level of one model, and for a load, which attempt it is.
struct AssetRequest {
  ModelId model;
  Level level = no_level;
  std::uint64_t ticket = 0;

  friend constexpr bool operator==(const AssetRequest&, const AssetRequest&) = default;
};

namespace detail {

enum class AssetState : std::uint8_t { absent, loading, resident, failed };

/// Why a resident asset could be given up, in the order in which they are.
enum class Shelf : std::uint8_t { unused, prefetched, standing_in, kept };

/// A model's levels lie side by side, finest first, and are named by their place in that order.
struct Asset {
  std::uint64_t bytes = 0;
  Slot model = 0;
  Level level = 0;

  // The objects that want this level.
  Slot first_wanter = none;
  std::uint32_t wanters = 0, seen_wanters = 0, prefetchers = 0;
  double urgency = 0;
  std::uint32_t claim = 0;   ///< Its rank in the last plan, or 0.
  std::uint8_t allowed = 0;  ///< The finest place that the memory limit lets them have.
  Level shown = no_level;    ///< What they show.

  AssetState state = AssetState::absent;
  std::uint8_t failures = 0;
  bool needed = false;   ///< Some objects are heading for it.
  bool escape = false;   ///< Needed so that a larger one that stands in can go.
  bool leaving = false;  ///< No longer offered as a stand-in.
  std::uint64_t ticket = 0;
  std::uint64_t queued_as = 0;  ///< Its priority in the queue, or 0.
  Shelf shelf = Shelf::kept;
  Slot older = none, newer = none;

  [[nodiscard]] bool takes_memory() const { return state == AssetState::loading || state == AssetState::resident; }
};

struct Model {
  Slot first = 0;
  std::uint8_t count = 0, smallest = 0;
  bool dirty = false;
  std::uint32_t paid = 0;                 ///< A bit for each place that the plan under way has room for.
  std::uint64_t reserve = 0, demand = 0;  ///< Its parts of the stock's totals.
};

/// An urgency as an integer with the same order.
constexpr std::uint32_t rank_of(double urgency) {
  return static_cast<std::uint32_t>(bits(narrowed(greater(urgency, 0.0))));
}

/// The assets, the memory that they take, and the order in which they could go.
class Stock {
 public:
  explicit Stock(Allocator allocator) : models(allocator), assets(allocator), dirty(allocator) {}

  Array<Model> models;
  Array<Asset> assets;
  Array<Slot> dirty;                ///< Models whose wants or assets have changed.
  ResetOnMove<std::uint64_t> used;  ///< Resident or loading.
  /// Kept free for the smallest level of each model that has a larger one, so that it can always step down.
  ResetOnMove<std::uint64_t> reserved;
  ResetOnMove<> in_flight;

  [[nodiscard]] std::span<Asset> assets_of(Slot model) { return {&assets[models[model].first], models[model].count}; }
  [[nodiscard]] Slot smallest_of(Slot model) const { return models[model].first + models[model].smallest; }

  void touch(Slot model) {
    if (!std::exchange(models[model].dirty, true)) dirty.push_back(model);
  }

  void set_state(Slot index, AssetState state) {
    Asset& asset = assets[index];
    *used -= asset.takes_memory() ? asset.bytes : 0;
    *in_flight -= asset.state == AssetState::loading ? 1 : 0;
    asset.state = state;
    *used += asset.takes_memory() ? asset.bytes : 0;
    *in_flight += asset.state == AssetState::loading ? 1 : 0;
    if (state != AssetState::resident) shelve(index, Shelf::kept);
    asset.leaving = false;
    Model& model = models[asset.model];
    *reserved -= model.reserve;
    *reserved += model.reserve = reserve_of(asset.model, none);
    touch(asset.model);
  }

  /// The memory used and reserved if this asset were loaded too.
  [[nodiscard]] std::uint64_t memory_with(Slot index) const {
    const Asset& asset = assets[index];
    return *used + asset.bytes + *reserved - models[asset.model].reserve + reserve_of(asset.model, index);
  }

  /// An asset that stays on its shelf keeps its age.
  void shelve(Slot index, Shelf shelf) {
    Asset& asset = assets[index];
    if (asset.shelf == shelf) return;
    if (asset.shelf != Shelf::kept) {
      (asset.older != none ? assets[asset.older].newer : ends(asset.shelf).oldest) = asset.newer;
      (asset.newer != none ? assets[asset.newer].older : ends(asset.shelf).newest) = asset.older;
    }
    asset.shelf = shelf;
    if (shelf == Shelf::kept) return;
    asset.older = std::exchange(ends(shelf).newest, index);
    asset.newer = none;
    (asset.older != none ? assets[asset.older].newer : ends(shelf).oldest) = index;
  }

  [[nodiscard]] Slot oldest(Shelf shelf) { return ends(shelf).oldest; }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(models, assets, dirty); }

 private:
  struct Ends {
    Slot oldest = none, newest = none;
  };

  Ends& ends(Shelf shelf) { return (*shelves_).each[static_cast<std::size_t>(shelf)]; }

  [[nodiscard]] std::uint64_t reserve_of(Slot model, Slot also_held) const {
    const auto holds = [&](Slot index) { return index == also_held || assets[index].takes_memory(); };
    if (holds(smallest_of(model))) return 0;
    for (Slot index = models[model].first; index < models[model].first + models[model].count; ++index) {
      if (holds(index)) return assets[smallest_of(model)].bytes;
    }
    return 0;
  }

  struct Shelves {
    Ends each[3];
  };
  ResetOnMove<Shelves> shelves_;
};

}  // namespace detail
}  // namespace lodkit
