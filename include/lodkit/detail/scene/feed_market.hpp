#pragma once

#include "../budget/budget_step.hpp"
#include "../containers/array.hpp"

namespace lodkit::detail {

class FeedMarket;

/// What one feed tells its scene, and through it the other feeds.
struct FeedShare {
  FeedMarket* market = nullptr;  ///< Null once the scene has gone.

  std::uint64_t needed_bytes = 0;  ///< For all that its hierarchy reaches.
  Bids memory;                     ///< While memory is short.

  double cost_to_come = 0;        ///< What its families will add to the cost of the scene's last frame.
  double cost_still_to_come = 0;  ///< The same, once the scene has updated again.
  float worst_open = 0;           ///< The orders of its families on each side of the cost limit.
  float best_closed = infinity;

  std::size_t holes = 0;
  bool is_loading = false;
};

/// Where a scene and the hierarchies that feed it share out its two limits. Each reads what the others last asked for.
///
/// For memory, an order is 1 plus a distance in radii. For cost, it is the square of the detail that a step needs.
class FeedMarket {
 public:
  explicit FeedMarket(Allocator allocator) : shares_(allocator) {}
  FeedMarket(const FeedMarket&) = delete;
  FeedMarket& operator=(const FeedMarket&) = delete;
  ~FeedMarket() {
    for (FeedShare* share : shares_) share->market = nullptr;
  }

  /// The floor is the smallest level of each model that no feed keeps, and the rest are finer levels.
  Bids memory;
  /// While `is_cost_short`. The floor is every object's cheapest level, and the rest are steps up from those.
  Bids cost;
  double cost_aim = 0;
  bool is_cost_short = false;

  [[nodiscard]] std::span<FeedShare* const> shares() const { return shares_; }

  /// The share must not move until it has left.
  void join(FeedShare& share) {
    shares_.push_back(&share);
    share.market = this;
  }

  void leave(FeedShare& share) {
    shares_.erase_if([&](const FeedShare* each) { return each == &share; });
    share = {};
  }

  /// `wanted` is the cost of the scene's objects at the levels that they want.
  void note_cost(double wanted, double aim) {
    bool holds_back = false;
    for (const FeedShare* share : shares_) {
      wanted += share->cost_still_to_come;
      holds_back = holds_back || share->best_closed != infinity;
    }
    cost_aim = aim;
    is_cost_short = !shares_.empty() && (wanted > aim || holds_back);
  }

 private:
  Array<FeedShare*> shares_;
};

}  // namespace lodkit::detail
