#pragma once

#include "../../core/cube.hpp"
#include "../containers/flat_map.hpp"
#include "brick.hpp"

namespace lodkit::detail {

/// How far the game has got with a cube.
struct CubeState {
  std::uint8_t ready_levels : 4 = 0;  ///< A count, from the coarsest that a bubble can have.
  std::uint8_t is_running : 1 = 0;
  std::uint8_t is_backing_off : 1 = 0;

  /// True for `no_level`.
  [[nodiscard]] LODKIT_INLINE bool is_ready_at(Level level) const { return level >= finest(); }
  [[nodiscard]] LODKIT_INLINE Level finest() const { return static_cast<Level>(level_count - ready_levels); }
  [[nodiscard]] LODKIT_INLINE bool is_idle() const { return is_running == 0 && is_backing_off == 0; }
  [[nodiscard]] LODKIT_INLINE bool needs_job(Level level) const { return is_idle() && !is_ready_at(level); }
  [[nodiscard]] bool is_blank() const { return is_idle() && ready_levels == 0; }

  void set_finest(Level level) { ready_levels = (level_count - level) & 15U; }
  void add_levels_from(Level level) { set_finest(lesser(level, finest())); }

  static constexpr unsigned level_count = 8;
};

/// A byte for each cube that is not blank, in bricks.
class CubeStates {
 public:
  explicit CubeStates(Allocator allocator) : by_key_(allocator), bricks_(allocator) {}

  [[nodiscard]] LODKIT_INLINE CubeState operator[](Cube cube) const {
    const Slot* const slot = by_key_.find(brick_key_of(cube));
    return slot == nullptr ? CubeState() : bricks_[*slot].cells[brick_cell_of(cube)];
  }

  void set(Cube cube, CubeState state) {
    const Cube key = brick_key_of(cube);
    if (by_key_.find(key) == nullptr) by_key_[key] = bricks_.acquire();
    const Slot slot = *by_key_.find(key);
    Brick& brick = bricks_[slot];
    CubeState& cell = brick.cells[brick_cell_of(cube)];
    brick.used += (state.is_blank() ? 0 : 1) - (cell.is_blank() ? 0 : 1);
    cell = state;
    if (brick.used > 0) return;
    bricks_.release(slot);
    by_key_.erase(key);
  }

  void shrink_to_fit() { shrink_each(by_key_, bricks_); }

 private:
  struct Brick {
    CubeState cells[cells_a_brick];
    int used = 0;  ///< Cells that are not blank.
  };

  FlatMap<Cube, Slot, std::hash<Cube>> by_key_;
  Pool<Brick> bricks_;
};

}  // namespace lodkit::detail
