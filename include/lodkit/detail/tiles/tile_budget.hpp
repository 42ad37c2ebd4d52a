#pragma once

#include "../budget/budget_solver.hpp"
#include "tile_sight.hpp"

namespace lodkit::detail {

/// Holds a tree's cut to a limit on cost. Refining a tile is a step for the budget's solver, with the largest error on
/// screen first. No tile comes before its parent, and a step never counts as saving anything.
template <class S, class Entity>
class TileBudget {
 public:
  explicit TileBudget(Allocator allocator) : solver_(allocator), wishes_(allocator), steps_(allocator) {}

  /// Sets `denied` for each tile that would refine, in one walk over them.
  void run(TileStore<S, Entity>& store, const TileSight<S>& sight, const TileOptions& options) {
    wishes_.assign(1, {none, 0, true});
    steps_.clear();
    BudgetTotals totals{.limit = options.cost_limit};
    for (Slot index = 0; index < wishes_.size(); ++index) {
      const Wish wish = wishes_[index];
      double cost = list_children(store, sight, options.hysteresis, wish);
      if (wish.node == none) {
        totals.cheapest = cost;
        continue;
      }
      TileExtras& extras = store.extras[wish.node / quad_size];
      if (!store.pool.has(wish.node, &QuadLinks::adds)) cost = greater(cost - extras.cost[lane_of(wish.node)], 0.0);
      set_lane(extras.denied, lane_of(wish.node), !wish.is_held);
      steps_.push_back({wish.key, index, cost, 0, 1, wish.is_held, /*seen=*/true});
      totals.held += wish.is_held ? cost : 0;
      totals.wanted += cost;
    }
    totals.held += totals.cheapest;
    totals.wanted += totals.cheapest;
    solver_.reserve(steps_.size());
    solver_.solve(totals, [&](const BudgetWindow& window, Array<BudgetStep>& needed) {
      for (const BudgetStep& step : steps_) {
        if (window.needs(step.key, step.held)) needed.push_back(step);
      }
    });
    solver_.for_each_change([&](Slot index, Level level) {
      const Slot node = wishes_[index].node;
      set_lane(store.extras[node / quad_size].denied, lane_of(node), level == 0);
    });
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(solver_, wishes_, steps_); }

 private:
  /// A tile that would refine.
  struct Wish {
    Slot node;
    Key key;
    bool is_held;
  };

  /// Returns what those in view cost.
  double list_children(TileStore<S, Entity>& store, const TileSight<S>& sight, float hysteresis, const Wish& parent) {
    double cost = 0;
    for (Slot index = store.pool.children(parent.node); index != none; index = store.pool.quads[index].next) {
      const TileQuad<S>& quad = store.pool.quads[index];
      const TileAxes* const axes = store.axes_of(index, quad);
      const auto planes = sight.root_planes();
      const unsigned in_view = planes != 0 ? sight.cull(quad, axes, planes).in_view : quad.alive;
      for (const unsigned lane : SetBits{in_view}) cost += store.extras[index].cost[lane];
      store.extras[index].denied = 0;
      const unsigned able = in_view & quad.has_children & (quad.adds | ~unsigned{quad.lacks_children});
      if (able == 0) continue;
      float stretch[quad_size];
      TileSight<S>::find_stretch(quad, hysteresis, stretch);
      for (const unsigned lane : SetBits{able & sight.measure(quad, axes, able, stretch, hysteresis).refines}) {
        const auto reading = sight.nearest_reading(quad, axes, lane);
        const bool is_held = (quad.gives_way >> lane & 1) != 0;
        const double ratio = double{reading.distance} / reading.reach / (is_held ? held_step_margin : 1);
        wishes_.push_back({index * quad_size + lane, greater(key_of(ratio), parent.key), is_held});
      }
    }
    return cost;
  }

  BudgetSolver solver_;
  Array<Wish> wishes_;  ///< Breadth first, after one that stands for the roots' parent.
  Array<BudgetStep> steps_;
};

}  // namespace lodkit::detail
