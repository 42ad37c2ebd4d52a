#pragma once

#include <span>

#include "../budget/budget_step.hpp"
#include "../containers/array.hpp"

namespace lodkit::detail {

class SharedLimits;

/// What one feed tells its scene, and through it the other feeds.
struct FeedReport {
  SharedLimits* limits = nullptr;  ///< Null once the scene has gone.

  std::uint64_t needed_bytes = 0;  ///< For all that its hierarchy reaches.
  DemandHistogram memory;          ///< While memory is short.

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
class SharedLimits {
 public:
  explicit SharedLimits(Allocator allocator) : feeds_(allocator) {}
  SharedLimits(const SharedLimits&) = delete;
  SharedLimits& operator=(const SharedLimits&) = delete;
  ~SharedLimits() {
    for (FeedReport* report : feeds_) report->limits = nullptr;
  }

  /// The floor is the smallest level of each model that no feed keeps, and the rest are finer levels.
  DemandHistogram memory;
  /// While `is_cost_short`. The floor is every object's cheapest level, and the rest are steps up from those.
  DemandHistogram cost;
  double cost_aim = 0;
  bool is_cost_short = false;

  [[nodiscard]] std::span<FeedReport* const> feeds() const { return feeds_; }

  /// The report must not move until it has left.
  void join(FeedReport& report) {
    feeds_.push_back(&report);
    report.limits = this;
  }

  void leave(FeedReport& report) {
    feeds_.erase_if([&](const FeedReport* each) { return each == &report; });
    report = {};
  }

  /// `wanted` is the cost of the scene's objects at the levels that they want.
  void note_cost(double wanted, double aim) {
    bool holds_back = false;
    for (const FeedReport* report : feeds_) {
      wanted += report->cost_still_to_come;
      holds_back = holds_back || report->best_closed != infinity;
    }
    cost_aim = aim;
    is_cost_short = !feeds_.empty() && (wanted > aim || holds_back);
  }

 private:
  Array<FeedReport*> feeds_;
};

}  // namespace lodkit::detail
