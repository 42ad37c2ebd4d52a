#pragma once

#include "../../bubble/bubble_settings.hpp"
#include "../bubble/window.hpp"
#include "../containers/flat_map.hpp"
#include "../containers/paged_array.hpp"
#include "../containers/reset_on_move.hpp"

namespace lodkit::detail {

/// Values in pages that never move, with the unused ones kept for later.
template <class T>
class Pool {
 public:
  explicit Pool(Allocator allocator) : values_(allocator), free_(allocator) {}

  LODKIT_INLINE T& operator[](Slot slot) { return values_[slot]; }
  LODKIT_INLINE const T& operator[](Slot slot) const { return values_[slot]; }

  /// The value is as it was given back, or else value-initialised.
  Slot take() {
    if (free_.empty()) {
      values_.grow(values_.capacity() + (1 << bits));
      make_room(free_, values_.capacity(), 2 * values_.capacity());
      for (Slot i = 1; i <= 1 << bits; ++i) free_.push_back(static_cast<Slot>(values_.capacity()) - i);
    }
    const Slot slot = free_.back();
    free_.pop_back();
    return slot;
  }

  void give_back(Slot slot) { free_.push_back(slot); }

  [[nodiscard]] std::size_t bytes() const { return values_.bytes() + bytes_of(free_); }

 private:
  static constexpr int bits = 6;

  PagedArray<T, bits> values_;
  Array<Slot> free_;
};

/// How many observers hold each cube at each level, in bricks of 8 x 8 x 8, and a log of whose finest level may differ.
class CubeCounts {
 public:
  explicit CubeCounts(Allocator allocator)
      : by_key_(allocator), bricks_(allocator), planes_(allocator), log_(allocator), emptied_(allocator) {}

  /// One observer's cubes go from one level to another.
  void apply(Level from, Level to, const auto& cubes) {
    Finder finder{*this};
    make_room(log_, log_.size() + cubes.size(), ~std::size_t{0});
    for (const Cube cube : cubes) {
      Brick& brick = finder.brick_of(cube);
      const unsigned cell = cell_of(cube);
      if (to != no_level) {
        if (brick.planes[to] == nullptr) open_plane(brick, to);
        if (brick.planes[to]->counts[cell] == 0) {
          note(brick, cell, cube);
          ++brick.planes[to]->used;
        }
        ++brick.planes[to]->counts[cell];
      }
      if (from != no_level) {
        Plane& plane = *brick.planes[from];
        if (plane.counts[cell] == 1) {
          note(brick, cell, cube);
          if (--plane.used == 0) emptied_.push_back(key_of(cube));
        }
        --plane.counts[cell];
      }
    }
  }

  /// Swaps `changes` for the net changes since the last call, in the order in which the cubes were first touched.
  void flush(Array<CubeChange>& changes) {
    Finder finder{*this};
    CubeChange* kept = log_.data();
    for (const CubeChange& change : log_) {
      Brick& brick = finder.brick_of(change.cube);
      const unsigned cell = cell_of(change.cube);
      brick.logged[cell / 64] = 0;
      const Level to = finest(brick, cell);
      *needed_ += (to != no_level ? 1U : 0U) - std::size_t{change.from != no_level ? 1U : 0U};
      if (to != change.from) *kept++ = {change.cube, change.from, to};
    }
    log_.resize(static_cast<std::size_t>(kept - log_.data()));
    changes.swap(log_);
    // A crowd that joined at once should not cost its list's memory for ever.
    if (log_.capacity() > greater<std::size_t>(16 * changes.size(), 1 << 18))
      log_ = Array<CubeChange>(log_.get_allocator());
    log_.clear();
    for (const Cube key : emptied_) close_empty_planes(key);
    emptied_.clear();
  }

  [[nodiscard]] Level finest(Cube cube) const {
    const Slot* const slot = by_key_.find(key_of(cube));
    return slot == nullptr ? no_level : finest(bricks_[*slot], cell_of(cube));
  }

  /// As of the last flush.
  [[nodiscard]] std::size_t needed() const { return *needed_; }
  [[nodiscard]] std::size_t bytes() const {
    return by_key_.bytes() + bricks_.bytes() + planes_.bytes() + bytes_of(log_, emptied_);
  }

 private:
  struct Plane {
    std::uint16_t counts[512];
    Slot slot;
    std::uint32_t used;  ///< Counts above 0.
  };

  struct Brick {
    Plane* planes[BubbleSettings::max_levels];
    std::uint64_t logged[8];
    unsigned levels;  ///< A bit for each plane.
  };

  static constexpr Cube key_of(Cube cube) { return {cube.x >> 3, cube.y >> 3, cube.z >> 3}; }
  static constexpr unsigned cell_of(Cube cube) {
    return static_cast<unsigned>((cube.x & 7) << 6 | (cube.y & 7) << 3 | (cube.z & 7));
  }

  /// Finds or makes bricks, and remembers those of a bubble's neighbourhood.
  struct Finder {
    CubeCounts& counts;
    struct {
      Cube key{INT32_MAX, 0, 0};  // No brick has this key.
      Brick* brick = nullptr;
    } recent[64]{};

    LODKIT_INLINE Brick& brick_of(Cube cube) {
      const Cube key = key_of(cube);
      auto& entry = recent[(key.x & 1) << 5 | (key.y & 3) << 3 | (key.z & 7)];
      if (entry.key != key) entry = {key, &counts.brick_at(key)};
      return *entry.brick;
    }
  };

  LODKIT_OUTLINE Brick& brick_at(Cube key) {
    if (const Slot* const slot = by_key_.find(key)) return bricks_[*slot];
    return bricks_[by_key_[key] = bricks_.take()];
  }

  LODKIT_OUTLINE void open_plane(Brick& brick, Level level) {
    const Slot slot = planes_.take();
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
      planes_.give_back(std::exchange(brick.planes[level], nullptr)->slot);
      brick.levels &= ~(1U << level);
    }
    if (brick.levels != 0) return;
    bricks_.give_back(*slot);
    by_key_.erase(key);
  }

  LODKIT_INLINE static Level finest(const Brick& brick, unsigned cell) {
    for (const unsigned level : SetBits{brick.levels}) {
      if (brick.planes[level]->counts[cell] > 0) return static_cast<Level>(level);
    }
    return no_level;
  }

  /// Call it before a count crosses 0.
  LODKIT_INLINE void note(Brick& brick, unsigned cell, Cube cube) {
    const std::uint64_t bit = std::uint64_t{1} << cell % 64;
    if ((brick.logged[cell / 64] & bit) != 0) return;
    brick.logged[cell / 64] |= bit;
    append(log_, cube, finest(brick, cell), no_level);
  }

  FlatMap<Cube, Slot, CubeHash> by_key_;
  Pool<Brick> bricks_;
  Pool<Plane> planes_;
  Array<CubeChange> log_;
  Array<Cube> emptied_;
  ResetOnMove<> needed_;
};

}  // namespace lodkit::detail
