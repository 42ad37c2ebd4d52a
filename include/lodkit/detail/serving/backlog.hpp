#pragma once

#include "../bubble/held_cubes.hpp"
#include "outward_walk.hpp"

namespace lodkit::detail {

/// What one client holds, and so what it still lacks. Nothing is queued: a cube is pending while the client's level of
/// it is coarser than the bubble's, so work that a move cancels simply stops being pending.
class Backlog {
 public:
  explicit Backlog(Allocator source) : allocator(source), held(source), walk(source) {}
  Backlog(Backlog&&) noexcept = default;
  /// Out of line, or GCC warns that assigning from a new one may read its empty `observer`.
  LODKIT_OUTLINE Backlog& operator=(Backlog&&) noexcept = default;

  Allocator allocator;
  std::optional<Observer> observer;  ///< As of the last tick, if it had arrived.
  ScrollingGrid window;
  HeldLevels held;
  OutwardWalk walk;  ///< Over the pending cubes.

  [[nodiscard]] bool is_placed() const { return observer && !held.empty(); }
  [[nodiscard]] Level level_of(Cube cube) const {
    return is_placed() && window.box.contains(cube) ? held[window.cell_of(cube)] : no_level;
  }

  /// The number of pending cubes.
  [[nodiscard]] LODKIT_INLINE std::size_t size() const { return is_placed() ? size_ : 0; }

  [[nodiscard]] LODKIT_INLINE bool is_at(const Observer& now) const {
    return is_placed() ? has_bubble_of(now) && observer->center() == now.center() : !now.center();
  }

  /// Appends the removals and downgrades that catching up with `now` takes, removals first.
  void follow(const Observer& now, Array<CubeChange>& out) {
    if (is_at(now)) return;
    if (is_placed() && now.center() && has_bubble_of(now)) {
      move(*now.center(), out);
    } else {
      start_over(now, out);
    }
  }

  /// Appends a removal of all that is held.
  void remove_all(Array<CubeChange>& out) {
    if (is_placed()) start_over(Observer(observer->bubble(), allocator), out);
  }

  /// The client gets a cube at the level that the bubble wants, or at a coarser one. Returns the level that it had.
  LODKIT_INLINE Level take(Cube cube, Level level, Level wanted) {
    const std::uint32_t cell = window.cell_of(cube);
    const Level from = held[cell];
    size_ -= level == wanted && from > level ? 1 : 0;
    held.set(cell, level);
    return from;
  }

  [[nodiscard]] Result<> validate() const {
    if (!is_placed()) return {};
    std::size_t pending = 0;
    for (std::uint32_t cell = 0; cell < window.volume(); ++cell) {
      const Level wanted = walk.levels().level_of(window.cube_in(cell));
      if (held[cell] < wanted) return Error{ErrorCode::broken_invariant, "a client's level of a cube", cell};
      pending += held[cell] > wanted ? 1U : 0U;
    }
    return pending == size_ ? Result<>() : Error{ErrorCode::broken_invariant, "the count of pending cubes"};
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(held, walk) + (observer ? observer->bytes() : 0); }

 private:
  [[nodiscard]] LODKIT_INLINE bool has_bubble_of(const Observer& now) const {
    return &BubbleAccess::tables(observer->bubble()) == &BubbleAccess::tables(now.bubble());
  }

  void move(Cube center, Array<CubeChange>& out) {
    for (Level level = 0; size_ == 0 && level < observer->bubble().level_count(); ++level) walk.skip(level);
    walk.begin_move(center);
    const ScrollingGrid before = window;
    window = ScrollingGrid(center, extent_of(BubbleAccess::settings(observer->bubble())));
    observer->move_to_cube(center)->for_each_list([&](Level from, Level to, const CubeRange& cubes) {
      if (to > from) {
        coarsen(cubes, from, to, to == no_level ? before : window, out);
      } else {
        refine(cubes, from, to);
      }
    });
    walk.end_move();
  }

  /// Cubes that come to a level from a finer one lie on its inner rim, so those that are pending become strays.
  LODKIT_FLATTEN void coarsen(const CubeRange& cubes, Level from, Level to, const ScrollingGrid frame,
                              Array<CubeChange>& out) {
    std::size_t cancelled = 0;
    for (const Cube cube : cubes) {
      const std::uint32_t cell = frame.cell_of(cube);
      const Level level = held[cell];
      if (level > to) {
        walk.revisit(cube, to);
        continue;
      }
      cancelled += level > from ? 1 : 0;
      if (level == to) continue;
      held.set(cell, to);
      append(out, cube, level, to);
    }
    size_ -= cancelled;
  }

  /// Every one of these is now pending.
  void refine(const CubeRange& cubes, Level from, Level to) {
    int nearest = OutwardWalk::no_key;
    std::size_t were_pending = 0;
    for (const Cube cube : cubes) {
      nearest = lesser(nearest, walk.squared_distance_to(cube));
      if (from != no_level && held[window.cell_of(cube)] > from) ++were_pending;
    }
    size_ += cubes.size() - were_pending;
    walk.rewind(to, nearest);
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
      walk.start(observer->bubble(), *now.center());
    } else {
      walk.stop();
    }
    size_ = now.held().size();
    if (!was_placed) return;

    // Cubes of another size have nothing in common with these.
    const bool comparable =
        old_observer->bubble().settings().options.cube_size == now.bubble().settings().options.cube_size;
    for (const bool removing : {true, false}) {
      for (const Cube cube : old_observer->held()) {
        const Level level = old_held[old_window.cell_of(cube)];
        const Level wanted = comparable && level != no_level ? walk.levels().level_of(cube) : no_level;
        if ((wanted == no_level) != removing) continue;
        if (!removing) held.set(window.cell_of(cube), greater(level, wanted));
        if (!removing && level <= wanted) --size_;
        if (level < wanted) append(out, cube, level, wanted);
      }
    }
  }

  std::size_t size_ = 0;
};

}  // namespace lodkit::detail
