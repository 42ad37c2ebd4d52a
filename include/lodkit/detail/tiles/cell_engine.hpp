#pragma once

#include "../../frustum.hpp"
#include "balanced_cells.hpp"

namespace lodkit::detail {

/// Keeps the cells that the eyes reach: the roots, and the children of each that splits. Each quad is tested again only
/// when an eye may have crossed one of its limits. Times are readings of the eyes' odometer.
class CellEngine : public BalancedCells {
 public:
  explicit CellEngine(Allocator allocator)
      : BalancedCells(allocator), eyes_(allocator), due_(allocator), work_(allocator), stack_(allocator) {}

  struct Reading {
    double distance;
    double reach;  ///< It splits while the distance is below this.
  };

  [[nodiscard]] std::uint64_t revision() const { return revision_; }

  /// From the nearest eye.
  [[nodiscard]] float distance(Slot node) const { return narrowed(distance(pool.entity(node))); }

  /// As for a tile, but halving the detail gives up one level, since neighbours must stay within one of each other.
  [[nodiscard]] float detail_to_refine(Slot node) const {
    const auto [distance, reach] = reading(pool.entity(node), 1);
    return narrowed((1 + (distance < reach ? distance / reach : 1)) / (1 << pool.entity(node).level));
  }

  void set_stays(Slot node, bool stays) { set_flag(node, &QuadLinks::stays, stays); }

  // A cell that is not ready keeps its parent, and has nothing shown below it, which keeps seams closed.
  static void set_keeps_failing(Slot /*node*/, bool /*fails*/) {}
  static constexpr bool descendants_stand_in = false;
  static bool awaits_children() { return false; }

  /// For the eye that is furthest within its reach, or least beyond it.
  [[nodiscard]] LODKIT_INLINE Reading reading(const Cell& cell, double stretch) const {
    Reading best{far_away, 0};
    for (const Eye& eye : eyes_) {
      const Reading each = reading(cell, stretch, eye);
      if (each.distance - each.reach < best.distance - best.reach) best = each;
    }
    return best;
  }

  [[nodiscard]] LODKIT_INLINE double stretch_of(bool is_within) const {
    return is_within ? 1 + double{grid.options.hysteresis} : 1 - double{grid.options.hysteresis};
  }

  /// The next frame adds the roots again.
  void clear() {
    while (pool.children(none) != none) remove(pool.any_child(none));
    eyes_.clear();
  }

  /// They have been checked.
  void set_options(const CellOptions& next) {
    const CellOptions& last = grid.options;
    const bool keeps_cells = next.cell_size == last.cell_size && next.levels == last.levels && next.flat == last.flat &&
                             next.bounds == last.bounds;
    if (!keeps_cells) clear();
    grid = CellGrid(next);
    eyes_.clear();
  }

  /// An update's first step. The views are valid. Frusta play no part.
  template <class V>
  void decide(std::span<const View<V>> views, std::span<const Frustum> /*frusta*/ = {}, bool /*lists_unseen*/ = false) {
    counters = {};
    pool.begin_update();
    if (set_eyes(views)) {
      ++revision_;
      list_due_quads();
      if (roots_due_ <= odometer_) find_roots();
      while (!work_.empty()) {
        const Slot quad = work_.back();
        work_.pop_back();
        test_quad(quad);
      }
    }
    decide_queued();
    revision_ += counters.decided > 0 ? 1 : 0;
  }

 private:
  static constexpr double far_away = 1e300;
  /// Past this many cells of level 0 the odometer starts again, before it loses short steps.
  static constexpr double longest_run = 1e6;

  struct Eye {
    Point<double> at;
    double reach = 0;
  };

  [[nodiscard]] LODKIT_INLINE Reading reading(const Cell& cell, double stretch, const Eye& eye) const {
    const double reach = greater(pinned(eye.reach * stretch), CellGrid::least_reach);
    return {grid.distance(cell, eye.at), pinned(reach * grid.side(cell.level))};
  }

  /// Returns whether any has changed.
  template <class V>
  bool set_eyes(std::span<const View<V>> views) {
    bool starts_afresh = views.size() != eyes_.size() || eyes_.empty();
    bool has_moved = false;
    double travel = 0;
    eyes_.resize(views.size());
    for (std::size_t index = 0; index < views.size(); ++index) {
      Eye eye{point_of(views[index].eye), grid.reach_at(views[index].detail)};
      eye.at = {clamped(eye.at.x, -1e100, 1e100), grid.height_of(clamped(eye.at.y, -1e100, 1e100)),
                clamped(eye.at.z, -1e100, 1e100)};
      starts_afresh = starts_afresh || eye.reach != eyes_[index].reach;
      has_moved = has_moved || eye.at != eyes_[index].at;
      travel = greater(travel, length(eye.at - eyes_[index].at));
      eyes_[index] = eye;
    }
    odometer_ += travel;
    if (!starts_afresh && odometer_ <= longest_run * grid.options.cell_size) return has_moved;
    odometer_ = 0;
    roots_due_ = 0;
    std::fill(due_.begin(), due_.end(), 0);
    return true;
  }

  /// Allows for rounding, which follows the size of the coordinates. Those are at most 2^31 cells.
  [[nodiscard]] LODKIT_INLINE double due_after(double slack) const {
    constexpr double tolerance = 1e-5;
    return odometer_ + slack - pinned(tolerance * grid.options.cell_size);
  }

  [[nodiscard]] LODKIT_INLINE double distance(const Cell& cell) const {
    double least = far_away;
    for (const Eye& eye : eyes_) least = lesser(least, grid.distance(cell, eye.at));
    return least;
  }

  /// With no branch, since about one in six is due.
  void list_due_quads() {
    work_.resize(due_.size());
    Slot* next = work_.data();
    for (Slot quad = 0; quad < due_.size(); ++quad) {
      *next = quad;
      next += due_[quad] <= odometer_ ? 1 : 0;
    }
    work_.resize(static_cast<std::size_t>(next - work_.data()));
  }

  /// For a cell that is new, or lingers.
  void reach(Slot node) {
    set_flag(node, &CellQuad::reached, true);
    const Slot quad = node / quad_size;
    if (quad >= due_.size()) due_.resize(quad + 1, far_away);
    const bool is_listed = !work_.empty() && work_.back() == quad;
    if (pool.quads[quad].level > 0 && !is_listed) work_.push_back(quad);
  }

  /// Leaves a cell's descendants to linger.
  void merge(Slot top) {
    stack_.assign(1, top);
    while (!stack_.empty()) {
      const Slot node = stack_.back();
      stack_.pop_back();
      if (!pool.has(node, &CellQuad::splits)) continue;
      set_flag(node, &CellQuad::splits, false);
      pool.for_each_child(node, [&](Slot child) {
        set_flag(child, &CellQuad::reached, false);
        stack_.push_back(child);
      });
    }
  }

  void find_roots() {
    const double limit = grid.options.view_distance;
    const double margin = grid.side(grid.top()) / 4;  // Roots beyond this cannot come in before the next look.
    double slack = margin;
    pool.for_each_child(none, [&](Slot node) {
      if (!pool.has(node, &CellQuad::reached)) return;
      const double gap = pinned(limit * stretch_of(true)) - distance(pool.entity(node));
      slack = lesser(slack, magnitude(gap));
      if (gap > 0) return;
      merge(node);
      set_flag(node, &CellQuad::reached, false);
    });
    for (const Eye& eye : eyes_) {
      grid.for_each_root_near(eye.at, limit + margin, [&](const Cell& cell) {
        const Slot known = find(CellGrid::id_of(cell));
        if (known != none && pool.has(known, &CellQuad::reached)) return;
        const double gap = limit - distance(cell);
        if (gap > 0) reach(known != none ? known : add(cell, none));
        slack = lesser(slack, magnitude(gap));
      });
    }
    roots_due_ = due_after(slack);
  }

  /// It tests every cell, which costs less than the branches that would pick out those that are due.
  void test_quad(Slot index) {
    const CellQuad& quad = pool.quads[index];
    due_[index] = far_away;
    if (quad.level == 0) return;
    const double stretches[]{1, stretch_of(false), stretch_of(true)};  // For a cell that is new, whole or split.
    unsigned splits = 0;
    double slack = far_away;
    const unsigned reached = quad.alive & quad.reached;
    for (const unsigned lane : SetBits{reached}) {
      const Cell& cell = pool.entity(index * quad_size + lane);
      // Which stretch applies? An index finds it with no branch.
      const unsigned is_old = quad.in_cut >> lane & 1;
      const double stretch = stretches[is_old + (is_old & quad.splits >> lane)];
      double excess = far_away;
      for (const Eye& eye : eyes_) {
        const Reading now = reading(cell, stretch, eye);
        excess = lesser(excess, now.distance - now.reach);
      }
      splits |= unsigned{excess < 0} << lane;
      slack = lesser(slack, magnitude(excess));
      ++counters.examined;
    }
    due_[index] = due_after(slack);
    for (const unsigned lane : SetBits{(splits ^ quad.splits) & reached}) split_or_merge(index * quad_size + lane);
  }

  LODKIT_OUTLINE void split_or_merge(Slot node) {
    if (pool.has(node, &CellQuad::splits)) return merge(node);
    set_flag(node, &CellQuad::splits, true);
    if (pool.children(node) == none)
      grid.for_each_child(pool.entity(node), [&](const Cell& child) { add(child, node); });
    pool.for_each_child(node, [&](Slot child) { reach(child); });
  }

  Array<Eye> eyes_;
  Array<double> due_;  ///< By quad.
  Array<Slot> work_;   ///< Quads.
  Array<Slot> stack_;
  double odometer_ = 0;
  double roots_due_ = 0;
  std::uint64_t revision_ = 0;
};

}  // namespace lodkit::detail
