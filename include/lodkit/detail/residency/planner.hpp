#pragma once

#include <algorithm>

#include "../containers/reset_on_move.hpp"
#include "stock.hpp"

namespace lodkit::detail {

/// Sets the finest level that the memory limit allows each asset's wanters. When not everything fits, each model in use
/// gets its smallest level, and the rest goes by urgency.
class Planner {
 public:
  explicit Planner(Allocator allocator) : claims_(allocator), new_claims_(allocator), merged_(allocator) {}

  bool is_stale = false;  ///< Set it when the limit or the set of wanted assets changes.

  void run(Stock& stock, std::uint64_t limit) {
    for (const Slot model : stock.dirty) count_demand(stock, model);
    if (!std::exchange(is_stale, false) || (*demand_ <= limit && !is_short_)) return;
    is_short_ = *demand_ > limit;
    std::uint64_t room = limit - lesser(limit, restate_claims(stock));

    // Most claims are as they were, and still in order.
    std::sort(new_claims_.begin(), new_claims_.end(), comes_first);
    merged_.resize(claims_.size() + new_claims_.size());
    std::merge(claims_.begin(), claims_.end(), new_claims_.begin(), new_claims_.end(), merged_.begin(), comes_first);
    claims_.clear();
    for (const std::uint64_t claim : merged_) {
      const Slot index = ~static_cast<Slot>(claim);
      if (stock.assets[index].claim != claim >> 32) continue;
      claims_.push_back(claim);
      grant(stock, index, room);
    }
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(claims_, new_claims_, merged_); }

 private:
  static constexpr auto comes_first = [](std::uint64_t a, std::uint64_t b) { return a > b; };

  /// What a model would take if all its wants were met, with its smallest level.
  void count_demand(Stock& stock, Slot model) {
    std::uint64_t demand = 0;
    for (const Asset& asset : stock.assets_of(model)) demand += asset.wanters > 0 ? asset.bytes : 0;
    const Asset& smallest = stock.assets[stock.smallest_of(model)];
    if (demand > 0 && smallest.wanters == 0) demand += smallest.bytes;
    *demand_ += demand - std::exchange(stock.models[model].demand, demand);
  }

  /// Lists the claims that have changed, and returns what the smallest levels take. What has its wish already counts
  /// double, so that near equals do not keep evicting one another.
  std::uint64_t restate_claims(Stock& stock) {
    new_claims_.clear();
    std::uint64_t floor = 0;
    for (Model& model : stock.models) {
      floor += model.demand > 0 ? stock.assets[model.first + model.smallest].bytes : 0;
      model.paid = 1U << model.smallest;
      for (std::uint8_t place = 0; place < model.count; ++place) {
        Asset& asset = stock.assets[model.first + place];
        const bool has_wish = asset.allowed == place && asset.takes_memory();
        const std::uint32_t claim =
            is_short_ && asset.wanters > 0 ? 1 + rank_of(asset.urgency * (has_wish ? 2 : 1)) : 0;
        if (claim == 0) allow(stock, asset, place);
        if (std::exchange(asset.claim, claim) == claim || claim == 0) continue;
        new_claims_.push_back(std::uint64_t{claim} << 32 | ~(model.first + place));
      }
    }
    return floor;
  }

  static void grant(Stock& stock, Slot index, std::uint64_t& room) {
    Model& model = stock.models[stock.assets[index].model];
    const auto price = [&](Slot place) {
      return (model.paid >> place & 1) != 0 ? 0 : stock.assets[model.first + place].bytes;
    };
    Slot place = index - model.first;
    while (place < model.count && price(place) > room) ++place;
    if (place == model.count) place = model.smallest;
    room -= price(place);
    model.paid |= 1U << place;
    allow(stock, stock.assets[index], static_cast<std::uint8_t>(place));
  }

  static void allow(Stock& stock, Asset& asset, std::uint8_t place) {
    if (std::exchange(asset.allowed, place) != place) stock.touch(asset.model);
  }

  Array<std::uint64_t> claims_, new_claims_, merged_;  ///< A claim, then an index that counts down.
  ResetOnMove<std::uint64_t> demand_;
  bool is_short_ = false;
};

}  // namespace lodkit::detail
