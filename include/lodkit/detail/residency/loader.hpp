#pragma once

#include <algorithm>

#include "planner.hpp"

namespace lodkit {

struct ResidencyOptions {
  std::uint64_t memory_limit = ~std::uint64_t{0};  ///< For what is resident or loading, in the models' unit.
  std::size_t max_in_flight = 8;
  /// How long a failed asset waits. Each further failure doubles it, up to 1,024 times.
  std::uint32_t retry_updates = 30;
};

namespace detail {

/// Decides what each model's objects should head for and show, and what to load, cancel and evict to get there.
class Loader {
 public:
  Loader(const ResidencyOptions& given, Allocator allocator)
      : options(given),
        stock(allocator),
        planner(allocator),
        loads(allocator),
        cancels(allocator),
        evictions(allocator),
        queue_(allocator),
        retries_(allocator) {}

  ResidencyOptions options;
  Stock stock;
  Planner planner;
  Array<AssetRequest> loads, cancels, evictions;

  /// `shows(asset)` hears when what an asset's wanters show has changed.
  void run(const auto& shows) {
    for (Array<AssetRequest>* list : {&loads, &cancels, &evictions}) list->clear();
    for (++frame_; !retries_.empty() && retries_.front().first <= frame_; retries_.pop_back()) {
      std::pop_heap(retries_.begin(), retries_.end(), Later());
      stock.set_state(retries_.back().second, AssetState::absent);
    }
    planner.run(stock, options.memory_limit);
    do {
      refresh_dirty(shows);
    } while (step());
  }

  void fail(Slot index) {
    Asset& asset = stock.assets[index];
    stock.set_state(index, AssetState::failed);
    retries_.emplace_back(frame_ + (std::uint64_t{options.retry_updates} << asset.failures) + 1, index);
    std::push_heap(retries_.begin(), retries_.end(), Later());
    if (asset.failures < 10) ++asset.failures;
  }

  [[nodiscard]] std::size_t bytes() const {
    return stock.bytes() + planner.bytes() + bytes_of(loads, cancels, evictions, queue_, retries_);
  }

 private:
  using Entry = std::pair<std::uint64_t, Slot>;
  struct Later {
    bool operator()(const Entry& a, const Entry& b) const { return a > b; }
  };
  /// Of equals, the asset that was registered first wins.
  struct LessUrgent {
    bool operator()(const Entry& a, const Entry& b) const {
      return a.first != b.first ? a.first < b.first : a.second > b.second;
    }
  };

  enum Need : std::uint64_t { prefetch = 1, unseen, refinement, hole, way_out };
  static std::uint64_t priority(Need need, double urgency) { return need << 32 | rank_of(urgency); }

  /// The nearest place to `from` that passes, or -1. Of two as near, the coarser wins.
  static int nearest(std::span<const Asset> assets, int from, const auto& passes) {
    for (int distance = 0, count = static_cast<int>(assets.size()); distance < count; ++distance) {
      for (const int place : {from + distance, from - distance}) {
        if (place >= 0 && place < count && passes(assets[static_cast<std::size_t>(place)])) return place;
      }
    }
    return -1;
  }

  void refresh_dirty(const auto& shows) {
    while (!stock.dirty.empty()) {
      const Slot model = stock.dirty.back();
      stock.dirty.pop_back();
      stock.models[model].dirty = false;
      refresh(model, shows);
    }
  }

  void refresh(Slot model, const auto& shows) {
    const std::span<Asset> assets = stock.assets_of(model);
    std::uint64_t priorities[max_levels]{};
    bool is_shown[max_levels]{};
    for (Asset& wanted : assets) {
      if (wanted.wanters == 0) continue;
      const int shown =
          nearest(assets, wanted.allowed, [](const Asset& a) { return a.state == AssetState::resident && !a.leaving; });
      const Level level = shown < 0 ? no_level : assets[static_cast<std::size_t>(shown)].level;
      if (shown >= 0) is_shown[shown] = true;
      if (std::exchange(wanted.shown, level) != level) shows(wanted);
      // A failed asset's neighbour is loaded in its place only if that fills a hole.
      const int target =
          shown >= 0 ? wanted.allowed
                     : nearest(assets, wanted.allowed, [](const Asset& a) { return a.state != AssetState::failed; });
      const Need need = wanted.seen_wanters == 0 ? unseen : shown < 0 ? hole : refinement;
      if (target >= 0) priorities[target] = greater(priorities[target], priority(need, wanted.urgency));
    }

    const bool has_stand_in = std::any_of(assets.begin(), assets.end(), [&](const Asset& a) {
      return is_shown[&a - assets.data()] && priorities[&a - assets.data()] == 0;
    });
    for (Slot place = 0; place < assets.size(); ++place) {
      Asset& asset = assets[place];
      asset.escape = asset.escape && has_stand_in;
      asset.needed = asset.escape || priorities[place] > 0;
      const std::uint64_t due = asset.escape            ? priority(way_out, 0)
                                : asset.needed          ? priorities[place]
                                : asset.prefetchers > 0 ? priority(prefetch, 0)
                                                        : 0;
      act_on(stock.models[model].first + place, due, is_shown[place]);
    }
  }

  void act_on(Slot index, std::uint64_t due, bool is_shown) {
    Asset& asset = stock.assets[index];
    if (asset.state == AssetState::loading && due == 0) {
      // The engine has not heard of a load from this same update.
      const bool is_unannounced = !loads.empty() && asset.ticket >= loads.front().ticket;
      is_unannounced ? static_cast<void>(std::erase(loads, request_for(index))) : cancels.push_back(request_for(index));
      stock.set_state(index, AssetState::absent);
    }
    if (asset.state == AssetState::resident) {
      const bool can_go = index != stock.smallest_of(asset.model);
      stock.shelve(index, asset.needed ? Shelf::kept
                          : is_shown   ? (can_go ? Shelf::standing_in : Shelf::kept)
                          : due > 0    ? Shelf::prefetched
                                       : Shelf::unused);
    }
    if (asset.state != AssetState::absent) due = 0;
    if (std::exchange(asset.queued_as, due) == due || due == 0) return;
    if (queue_.size() > 2 * stock.assets.size()) {
      queue_.clear();
      for (Slot other = 0; other < stock.assets.size(); ++other) {
        if (other != index && stock.assets[other].queued_as != 0) enqueue(other);
      }
    }
    enqueue(index);
  }

  void enqueue(Slot index) {
    queue_.emplace_back(stock.assets[index].queued_as, index);
    std::push_heap(queue_.begin(), queue_.end(), LessUrgent());
  }

  /// Entries that have been superseded are dropped as they come to the top.
  Slot most_urgent() {
    for (; !queue_.empty(); queue_.pop_back()) {
      if (stock.assets[queue_.front().second].queued_as == queue_.front().first) return queue_.front().second;
      std::pop_heap(queue_.begin(), queue_.end(), LessUrgent());
    }
    return none;
  }

  /// Starts one load, or frees one asset. False if there is nothing more to do on this update.
  bool step() {
    const Slot next = *stock.in_flight < options.max_in_flight ? most_urgent() : none;
    if (next != none && (stock.assets[next].escape || stock.memory_with(next) <= options.memory_limit)) {
      stock.assets[next].ticket = ++tickets_;
      stock.set_state(next, AssetState::loading);
      loads.push_back(request_for(next));
      return true;
    }
    const bool presses =
        *stock.used + *stock.reserved > options.memory_limit || (next != none && stock.assets[next].needed);
    if (!presses && next == none) return false;
    return evict(stock.oldest(Shelf::unused)) || (presses && (evict(stock.oldest(Shelf::prefetched)) || squeeze()));
  }

  bool evict(Slot index) {
    if (index == none) return false;
    evictions.push_back(request_for(index));
    stock.set_state(index, AssetState::absent);
    return true;
  }

  /// Moves objects off an asset that only stands in, by way of their model's smallest level if nothing else is there.
  bool squeeze() {
    for (Slot index = stock.oldest(Shelf::standing_in); index != none; index = stock.assets[index].newer) {
      Asset& asset = stock.assets[index];
      const std::span<Asset> assets = stock.assets_of(asset.model);
      const bool has_other = std::any_of(assets.begin(), assets.end(), [&](const Asset& a) {
        return &a != &asset && a.state == AssetState::resident && !a.leaving;
      });
      Asset& smallest = stock.assets[stock.smallest_of(asset.model)];
      if (!has_other && smallest.state == AssetState::failed) continue;
      if (std::exchange(has_other ? asset.leaving : smallest.escape, true)) return false;  // One at a time.
      stock.touch(asset.model);
      return true;
    }
    return false;
  }

  [[nodiscard]] AssetRequest request_for(Slot index) const {
    const Asset& asset = stock.assets[index];
    return {{asset.model, 1}, asset.level, asset.ticket};
  }

  Array<Entry> queue_, retries_;
  std::uint64_t frame_ = 0, tickets_ = 0;
};

}  // namespace detail
}  // namespace lodkit
