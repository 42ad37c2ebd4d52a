#pragma once

#include "../bubble/geometry.hpp"
#include "../bubble/held_cubes.hpp"
#include "../bubble/offset.hpp"
#include "../containers/flat_map.hpp"
#include "format.hpp"

namespace lodkit::detail::wire {

/// What a client holds.
struct ClientState {
  Viewpoint viewpoint;
  ScrollingGrid window;
  HeldLevels cubes;
  FlatMap<std::uint64_t, bool> bodies;

  explicit ClientState(Allocator allocator) : cubes(allocator), bodies(allocator), allocator_(allocator) {}

  /// Calls `visit(Cube, Level)` for each cube that is held.
  void for_each_cube(const auto& visit) const {
    for (std::uint32_t index = 0; index < window.volume(); ++index) {
      const Level level = cubes[window.cell_at(index)];
      if (level != no_level) visit(window.cube_at(index), level);
    }
  }

  /// Calls `apply(cube, cell, from, to)` for each held cube that is finer than `next` allows, removals first. It must
  /// set the new level. No held cube may be finer than the present viewpoint allows.
  void for_each_implied_change(const Viewpoint& next, const auto& apply) {
    if (!viewpoint.center) return;
    const LevelMap allowed = next.levels_for_cubes_of(viewpoint);
    if (next.center && next.bubble == viewpoint.bubble) {
      if (next.center != viewpoint.center) lower_after_move(*next.center, allowed, apply);
      return;
    }
    for (const bool removing : {true, false}) {
      for_each_cube([&](Cube cube, Level from) {
        const Level to = allowed.level_of(cube);
        if (to > from && (to == no_level) == removing) apply(cube, window.cell_of(cube), from, to);
      });
    }
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(cubes, bodies) + (columns_ ? columns_->bytes() : 0); }

 private:
  /// Looks only at the part of each column that a level no longer reaches.
  LODKIT_FLATTEN void lower_after_move(Cube to_center, const LevelMap& allowed, const auto& apply) {
    if (!columns_ || columns_->settings != viewpoint.bubble) columns_.emplace(viewpoint.bubble, allocator_);
    const Cube center = *viewpoint.center;
    const Cube shift = offset_between(center, to_center);
    const ScrollingGrid grid = window;
    for (auto level = static_cast<Level>(viewpoint.bubble.level_count); level-- > 0;) {
      const bool is_outermost = level + 1U == viewpoint.bubble.level_count;
      const auto lower_part = [&](int x, int y, int first_z, int last_z) {
        for (int z = first_z; z <= last_z; ++z) {
          const Cube cube{center.x + x, center.y + y, center.z + z};
          const std::uint32_t cell = grid.cell_of(cube);
          const Level from = cubes[cell];
          // A cube may be held at a level of an earlier bubble, which this one lacks.
          if (is_outermost && from != no_level) apply(cube, cell, from, no_level);
          if (!is_outermost && from <= level) apply(cube, cell, from, allowed.level_of(cube));
        }
      };
      const Cube reach = extent_of(viewpoint.bubble, level);
      for (int x = -reach.x; x <= reach.x; ++x) {
        const Columns::Row before = columns_->row(level, x);
        const Columns::Row after = columns_->row(level, x, shift);
        for (int y = -reach.y; y <= reach.y; ++y) {
          const int height = before[y];
          const int first_kept = after[y] < 0 ? height + 1 : shift.z - after[y];
          const int last_kept = after[y] < 0 ? height : shift.z + after[y];
          lower_part(x, y, -height, lesser(height, first_kept - 1));
          lower_part(x, y, greater(-height, last_kept + 1), height);
        }
      }
    }
  }

  Allocator allocator_;
  std::optional<Columns> columns_;  ///< Of the bubble that last moved.
};

}  // namespace lodkit::detail::wire
