#pragma once

#include "../budget/budget_solver.hpp"
#include "tile_cameras.hpp"

namespace lodkit::detail {

/// Holds a tree's cut to a limit on cost. Refining a tile is a step for the budget's solver, with the largest error on
/// screen first. No tile comes before its parent, and a step never counts as saving anything.
///
/// The solver does not know that a step needs its parent's, so it may give room to one whose parent it has skipped.
/// Such steps are then dropped, and it is asked again.
template <class S, class Entity>
class TileBudget {
 public:
  explicit TileBudget(Allocator allocator) : solver_(allocator), splits_(allocator) {}

  /// Sets `denied` for each tile that would refine.
  void run(TileStore<S, Entity>& store, const TileCameras<S>& cameras, const TileOptions& options) {
    list_splits(store, cameras, options.hysteresis);
    solver_.reserve(splits_.size());
    solve(options.cost_limit);
    for (int solves = 1; solves < most_solves && drop_unreachable(options.cost_limit); ++solves)
      solve(options.cost_limit);
    for (Slot index = 1; index < splits_.size(); ++index) {
      const Split& split = splits_[index];
      set_bit(store.extras[split.node / quad_size].denied, lane_of(split.node), !split.is_taken);
    }
  }

 private:
  /// It bounds an update's time. Stopping early leaves room unused, but never breaks the limit.
  static constexpr int most_solves = 8;

  /// A tile that would refine.
  struct Split {
    Slot node;
    Slot parent;  ///< A split.
    Key key;
    bool is_held;
    bool is_taken = true;
    bool is_dropped = false;
    double cost = 0;
  };

  void list_splits(TileStore<S, Entity>& store, const TileCameras<S>& cameras, float hysteresis) {
    splits_.assign(1, {none, none, 0, true});
    for (Slot index = 0; index < splits_.size(); ++index) {
      const Slot node = splits_[index].node;
      const bool replaces = node != none && !store.pool.has(node, &QuadLinks::adds);
      const double saved = replaces ? store.extras[node / quad_size].cost[lane_of(node)] : 0;
      const double spent = list_children(store, cameras, hysteresis, index);
      splits_[index].cost = greater(spent - saved, 0.0);
    }
  }

  void solve(double limit) {
    const double roots = splits_[0].cost;
    BudgetTotals totals{.limit = limit, .cheapest = roots, .held = roots, .wanted = roots};
    for (Slot index = 1; index < splits_.size(); ++index) {
      Split& split = splits_[index];
      split.is_taken = split.is_held && !split.is_dropped;
      totals.held += split.is_taken ? split.cost : 0;
      totals.wanted += split.is_dropped ? 0 : split.cost;
    }
    const auto list = [&](const BudgetWindow& window, Array<BudgetStep>& needed) {
      for (Slot index = 1; index < splits_.size(); ++index) {
        const Split& split = splits_[index];
        if (!split.is_dropped && window.needs(split.key, split.is_held))
          needed.push_back({split.key, index, split.cost, 0, 1, split.is_held, /*seen=*/true});
      }
    };
    solver_.solve(totals, list, [&](Slot index, Level level) { splits_[index].is_taken = level != 0; });
  }

  /// A split's place in the solver's order.
  [[nodiscard]] std::uint64_t rank_of(Slot index) const {
    return static_cast<std::uint64_t>(splits_[index].key) << 32 | index;
  }

  /// The solver's answer is right up to the first step that it took below a skipped one. This drops what lies below
  /// the steps that were skipped by then, or that can no longer fit. False if the whole answer is right.
  bool drop_unreachable(double limit) {
    constexpr std::uint64_t no_rank = ~std::uint64_t{0};
    std::uint64_t first_wrong = no_rank;
    for (Slot index = 1; index < splits_.size(); ++index) {
      Split& split = splits_[index];
      if (!split.is_taken || splits_[split.parent].is_taken) continue;
      split.is_taken = false;
      if (split.cost > 0) first_wrong = lesser(first_wrong, rank_of(index));
    }
    if (first_wrong == no_rank) return false;

    double room = limit;
    for (Slot index = 0; index < splits_.size(); ++index)
      room -= splits_[index].is_taken && rank_of(index) < first_wrong ? splits_[index].cost : 0;
    for (Slot index = 1; index < splits_.size(); ++index) {
      Split& split = splits_[index];
      const Split& parent = splits_[split.parent];
      const bool is_settled = rank_of(split.parent) < first_wrong || parent.cost > room;
      split.is_dropped = split.is_dropped || parent.is_dropped || (is_settled && !parent.is_taken);
    }
    return true;
  }

  /// Returns what those in view cost.
  double list_children(TileStore<S, Entity>& store, const TileCameras<S>& cameras, float hysteresis, Slot above) {
    const Split parent = splits_[above];
    double cost = 0;
    for (Slot index = store.pool.children(parent.node); index != none; index = store.pool.quads[index].next) {
      const TileQuad<S>& quad = store.pool.quads[index];
      const TileAxes* const axes = store.axes_of(index, quad);
      const auto planes = cameras.root_planes();
      const unsigned in_view = planes != 0 ? cameras.cull(quad, axes, planes).in_view : quad.alive;
      for (const unsigned lane : SetBits{in_view}) cost += store.extras[index].cost[lane];
      store.extras[index].denied = 0;
      const unsigned able = in_view & quad.able_to_give_way();
      if (able == 0) continue;
      float stretch[quad_size];
      TileCameras<S>::find_stretch(quad, hysteresis, stretch);
      for (const unsigned lane : SetBits{able & cameras.refining(quad, axes, stretch)}) {
        const auto reading = cameras.nearest_reading(quad, axes, lane);
        const bool is_held = has_bit(quad.gives_way, lane);
        const double ratio = double{reading.distance} / reading.reach / (is_held ? held_step_margin : 1);
        splits_.push_back({index * quad_size + lane, above, greater(key_of(ratio), parent.key), is_held});
      }
    }
    return cost;
  }

  BudgetSolver solver_;
  Array<Split> splits_;  ///< Breadth first, after one that stands for the roots' parent.
};

}  // namespace lodkit::detail
