#pragma once

#include "../../bubble/bubble_settings.hpp"
#include "../../core/counters.hpp"
#include "../bubble/held_cubes.hpp"
#include "../containers/array.hpp"
#include "../containers/flat_map.hpp"
#include "brick.hpp"

namespace lodkit::detail {

/// How many observers hold each cube at each level, in bricks, and a log of whose finest level may differ.
class CubeCounts {
 public:
  explicit CubeCounts(Allocator allocator)
      : by_key_(allocator), bricks_(allocator), planes_(allocator), log_(allocator), emptied_(allocator) {}

  /// One observer's cubes go from one level to another.
  void apply(Level from, Level to, const auto& cubes) {
    Finder finder{*this};
    applied_ += cubes.size();
    make_room(log_, log_.size() + cubes.size(), ~std::size_t{0});
    for (const Cube cube : cubes) {
      Brick& brick = finder.brick_of(cube);
      const unsigned cell = brick_cell_of(cube);
      if (to != no_level) {
        if (brick.planes[to] == nullptr) open_plane(brick, to);
        if (brick.planes[to]->counts[cell] == 0) {
          log_once(brick, cell, cube);
          ++brick.planes[to]->used;
        }
        ++brick.planes[to]->counts[cell];
      }
      if (from != no_level) {
        Plane& plane = *brick.planes[from];
        if (plane.counts[cell] == 1) {
          log_once(brick, cell, cube);
          --plane.used;
          if (plane.used == 0) emptied_.push_back(brick_key_of(cube));
        }
        --plane.counts[cell];
      }
    }
  }

  /// Swaps `changes` for the net changes since the last call, in the order in which the cubes were first touched.
  void flush(Array<CubeChange>& changes) {
    Finder finder{*this};
    flushed_ = {.examined = std::exchange(applied_, 0), .decided = log_.size()};
    CubeChange* kept = log_.data();
    for (const CubeChange& change : log_) {
      Brick& brick = finder.brick_of(change.cube);
      const unsigned cell = brick_cell_of(change.cube);
      brick.logged[cell / 64] = 0;
      const Level to = finest(brick, cell);
      *needed_ += (to != no_level ? 1U : 0U) - std::size_t{change.from != no_level ? 1U : 0U};
      if (to != change.from) *kept++ = {change.cube, change.from, to};
    }
    log_.resize(static_cast<std::size_t>(kept - log_.data()));
    changes.swap(log_);
    flushed_.changes = changes.size();
    // A crowd that joined at once should not cost its list's memory for ever.
    if (log_.capacity() > greater<std::size_t>(most_spare_factor * changes.size(), always_kept)) log_.discard();
    log_.clear();
    for (const Cube key : emptied_) close_empty_planes(key);
    emptied_.clear();
  }

  [[nodiscard]] Level finest(Cube cube) const {
    const Slot* const slot = by_key_.find(brick_key_of(cube));
    return slot == nullptr ? no_level : finest(bricks_[*slot], brick_cell_of(cube));
  }

  [[nodiscard]] std::size_t holders(Cube cube) const {
    const Slot* const slot = by_key_.find(brick_key_of(cube));
    if (slot == nullptr) return 0;
    const Brick& brick = bricks_[*slot];
    std::size_t count = 0;
    for (const unsigned level : SetBits{brick.levels}) count += brick.planes[level]->counts[brick_cell_of(cube)];
    return count;
  }

  /// The cubes that have been in a delta, and those whose finest level was worked out, up to the last flush.
  [[nodiscard]] Counters counters() const { return flushed_; }

  /// As of the last flush.
  [[nodiscard]] std::size_t needed() const { return *needed_; }
  void shrink_to_fit() { shrink_each(by_key_, bricks_, planes_, log_, emptied_); }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(by_key_, bricks_, planes_, log_, emptied_); }

 private:
  /// The log is freed when it has room for this many times the last changes, and for more than `always_kept`.
  static constexpr std::size_t most_spare_factor = 16;
  static constexpr std::size_t always_kept = 1 << 18;

  /// One level's counts in one brick.
  struct Plane {
    std::uint16_t counts[cells_a_brick];
    Slot slot;
    std::uint32_t used;  ///< Counts above 0.
  };

  struct Brick {
    Plane* planes[BubbleSettings::max_levels];
    std::uint64_t logged[cells_a_brick / 64];  ///< A bit for each cell that is in the log.
    unsigned levels;                           ///< A bit for each plane.
  };

  /// Finds or makes bricks, and remembers those of a bubble's neighbourhood in a direct-mapped cache of 2 x 4 x 8.
  struct Finder {
    CubeCounts& counts;
    struct {
      Cube key{INT32_MAX, 0, 0};  // No brick has this key.
      Brick* brick = nullptr;
    } recent[64]{};

    LODKIT_INLINE Brick& brick_of(Cube cube) {
      const Cube key = brick_key_of(cube);
      auto& entry = recent[(key.x & 1) << 5 | (key.y & 3) << 3 | (key.z & 7)];
      if (entry.key != key) entry = {key, &counts.brick_at(key)};
      return *entry.brick;
    }
  };

  LODKIT_OUTLINE Brick& brick_at(Cube key) {
    if (const Slot* const slot = by_key_.find(key)) return bricks_[*slot];
    const Slot slot = bricks_.acquire();
    by_key_[key] = slot;
    return bricks_[slot];
  }

  LODKIT_OUTLINE void open_plane(Brick& brick, Level level) {
    const Slot slot = planes_.acquire();
    brick.planes[level] = &planes_[slot];
    brick.planes[level]->slot = slot;
    brick.levels |= 1U << level;
  }

  void close_empty_planes(Cube key) {
    const Slot* const slot = by_key_.find(key);
    if (slot == nullptr) return;
    Brick& brick = bricks_[*slot];
    for (const unsigned level : SetBits{brick.levels}) {
      if (brick.planes[level]->used > 0) continue;
      planes_.release(brick.planes[level]->slot);
      brick.planes[level] = nullptr;
      brick.levels &= ~(1U << level);
    }
    if (brick.levels != 0) return;
    bricks_.release(*slot);
    by_key_.erase(key);
  }

  LODKIT_INLINE static Level finest(const Brick& brick, unsigned cell) {
    for (const unsigned level : SetBits{brick.levels}) {
      if (brick.planes[level]->counts[cell] > 0) return static_cast<Level>(level);
    }
    return no_level;
  }

  /// Call it before a count crosses 0.
  LODKIT_INLINE void log_once(Brick& brick, unsigned cell, Cube cube) {
    const std::uint64_t bit = std::uint64_t{1} << cell % 64;
    if ((brick.logged[cell / 64] & bit) != 0) return;
    brick.logged[cell / 64] |= bit;
    append(log_, cube, finest(brick, cell), no_level);
  }

  FlatMap<Cube, Slot, std::hash<Cube>> by_key_;
  Pool<Brick> bricks_;
  Pool<Plane> planes_;
  Array<CubeChange> log_;
  Array<Cube> emptied_;
  ResetOnMove<> needed_;
  std::size_t applied_ = 0;
  Counters flushed_;
};

}  // namespace lodkit::detail
