#pragma once

#include <cmath>

#include "../../bubble.hpp"
#include "../bubble/append_change.hpp"
#include "../bubble/held_levels.hpp"
#include "../bubble/scrolling_grid.hpp"

namespace lodkit::detail {

/// What one client holds, and so what it still lacks. Nothing is queued: a cube is pending while the client's level of
/// it is coarser than the bubble's, so work that a move cancels simply stops being pending.
class Backlog {
 public:
  struct Pending {
    std::size_t count = 0;
    int nearest = INT32_MAX;  ///< No pending cube of this level has a smaller squared distance.

    LODKIT_INLINE void add(int squared_distance) {
      ++count;
      nearest = lesser(nearest, squared_distance);
    }
  };

  explicit Backlog(Allocator source) : allocator(source), held(source) {}

  Allocator allocator;
  std::optional<Observer> observer;  ///< As of the last tick, if it had arrived.
  ScrollingGrid window;
  HeldLevels held;
  Pending pending[BubbleSettings::max_levels];

  [[nodiscard]] bool is_placed() const { return observer && !held.empty(); }
  [[nodiscard]] Level level_of(Cube cube) const {
    return is_placed() && window.box.contains(cube) ? held[window.cell_of(cube)] : no_level;
  }

  [[nodiscard]] std::size_t size() const {
    std::size_t total = 0;
    for (const Pending& level : pending) total += level.count;
    return is_placed() ? total : 0;
  }

  [[nodiscard]] LODKIT_INLINE bool is_at(const Observer& now) const {
    return is_placed() ? &BubbleAccess::tables(observer->bubble()) == &BubbleAccess::tables(now.bubble()) &&
                             observer->center() == now.center()
                       : !now.center();
  }

  /// Appends the removals and downgrades that catching up with `now` takes, removals first.
  void follow(const Observer& now, Array<CubeChange>& out) {
    if (is_at(now)) return;
    const bool only_moved =
        is_placed() && now.center() && &BubbleAccess::tables(observer->bubble()) == &BubbleAccess::tables(now.bubble());
    only_moved ? move(*now.center(), out) : start_over(now, out);
  }

  [[nodiscard]] std::size_t bytes() const { return held.bytes() + (observer ? observer->bytes() : 0); }

 private:
  LODKIT_INLINE static int squared_distance(Cube a, Cube b) {
    const int x = a.x - b.x, y = a.y - b.y, z = a.z - b.z;
    return x * x + y * y + z * z;
  }

  void move(Cube center, Array<CubeChange>& out) {
    const double travelled = std::sqrt(squared_length_of(*observer->center(), center));
    for (Pending& level : pending) {
      const double nearest = greater(std::sqrt(static_cast<double>(level.nearest)) - travelled, 0.0);
      level.nearest = level.count == 0 ? INT32_MAX : static_cast<int>(nearest * nearest * 0.999);
    }
    const ScrollingGrid before = std::exchange(window, ScrollingGrid(center, extent_of(observer->bubble().settings())));
    observer->move_to_cube(center)->for_each_list([&](Level from, Level to, const CubeRange& cubes) {
      const ScrollingGrid frame = to == no_level ? before : window;
      Pending added = to == no_level ? Pending() : pending[to];
      std::size_t were_pending = 0;
      for (const Cube cube : cubes) {
        const std::uint32_t cell = frame.cell_of(cube);
        const Level level = from == no_level ? no_level : held[cell];
        were_pending += level > from ? 1 : 0;
        if (level > to) added.add(squared_distance(cube, center));
        if (level >= to) continue;
        held.set(cell, to);
        append(out, cube, level, to);
      }
      if (to != no_level) pending[to] = added;
      if (from != no_level) pending[from].count -= were_pending;
    });
  }

  static double squared_length_of(Cube a, Cube b) {
    const Point<double> d = a.as<Point<double>>() - b.as<Point<double>>();
    return d.x * d.x + d.y * d.y + d.z * d.z;
  }

  /// For an arrival, a departure or another bubble: compares every cube.
  void start_over(const Observer& now, Array<CubeChange>& out) {
    const bool was_placed = is_placed();
    const std::optional<Observer> old_observer = std::exchange(observer, std::nullopt);
    const HeldLevels old_held = std::exchange(held, HeldLevels(allocator));
    const ScrollingGrid old_window = std::exchange(window, {});
    if (now.center()) {
      window = ScrollingGrid(*now.center(), extent_of(now.bubble().settings()));
      held.reset(window.volume());
      static_cast<void>(observer.emplace(now.bubble(), allocator).move_to_cube(*now.center()));
    }

    // Cubes of another size have nothing in common with these.
    const bool comparable =
        was_placed && old_observer->bubble().settings().options.cube_size == now.bubble().settings().options.cube_size;
    for (const bool removing : {true, false}) {
      for (const Cube cube : was_placed ? old_observer->held() : CubeRange()) {
        const Level level = old_held[old_window.cell_of(cube)];
        const Level wanted = comparable && level != no_level ? now.level_of(cube) : no_level;
        if ((wanted == no_level) != removing) continue;
        if (!removing) held.set(window.cell_of(cube), greater(level, wanted));
        if (level < wanted) append(out, cube, level, wanted);
      }
    }
    for (Level level = 0; level < BubbleSettings::max_levels; ++level) {
      pending[level] = {0, 0};
      for (const Cube cube : now.held(level)) pending[level].count += held[window.cell_of(cube)] > level ? 1U : 0U;
    }
  }
};

}  // namespace lodkit::detail
