#pragma once

#include <algorithm>
#include <cmath>

#include "../../bubble.hpp"
#include "../select/measure.hpp"

namespace lodkit::detail {

/// Visits the cubes of a bubble nearest first, over many ticks and moves, and each only once unless it is asked again.
/// Each level has a cursor in the bubble's shared table. *Strays* are cubes behind a cursor that are still to visit.
///
///     centre   x x s x x x s x | . . . . . . . . .   rim          x visited    s stray    . to visit
///                            cursor
class OutwardWalk {
 public:
  explicit OutwardWalk(Allocator allocator) : strays_(allocator) {}

  /// Every cube is to be visited. The bubble must outlive the walk's use of it.
  void start(const Bubble& bubble, Cube center) {
    tables_ = &BubbleAccess::tables(bubble);
    set_center(center);
    start_again();
  }

  /// There is no bubble, until the next start.
  void stop() {
    tables_ = nullptr;
    levels_ = {};
    strays_.clear();
  }

  /// A move is this, then `rewind` or `revisit` for the cubes whose level it changed, and then `end_move`.
  void begin_move(Cube center) {
    const double travelled = length(center.as<Point<double>>() - center_.as<Point<double>>());
    set_center(center);
    for (Level level = 0; level < level_count(); ++level) {
      if (cursors_[level].is_done()) continue;
      const double nearest = greater(root(static_cast<double>(cursors_[level].distance())) - travelled, 0.0);
      rewind(level, static_cast<int>(nearest * nearest) - 1);
    }
  }

  void end_move() {
    strays_.erase_if([&](const Stray& stray) {
      const Level level = levels_.level_of(stray.cube);
      return level == no_level || squared_distance_to(stray.cube) > cursors_[level].distance();
    });
    order_strays();
  }

  /// A level's cubes from this squared distance on are to be visited again.
  void rewind(Level level, int squared_distance) {
    Cursor& cursor = cursors_[level];
    if (squared_distance > cursor.distance()) return;
    cursor.next = std::partition_point(table_of(level).data(), cursor.next,
                                       [&](Offset offset) { return squared_length(offset) < squared_distance; });
  }

  /// One cube of this level is to be visited again.
  void revisit(Cube cube, Level level) {
    if (squared_distance_to(cube) > cursors_[level].distance()) return;
    if (strays_.size() >= tables_->nearest_first.list(not_held, 0, not_held).size()) return start_again();
    push_stray(cube);
  }

  /// None of a level's cubes is to be visited.
  void skip(Level level) { cursors_[level].next = cursors_[level].end; }

  /// Cubes to the side of this direction, and behind it, count as further away. It is finite, and 0 for none.
  void face(const Point<double>& direction) {
    const double longest = greater(greater(magnitude(direction.x), magnitude(direction.y)), magnitude(direction.z));
    const auto rounded = [&](double part) {
      return longest > 0 ? static_cast<std::int32_t>(std::lround(part / longest * heading_steps)) : 0;
    };
    const Cube heading{rounded(direction.x), rounded(direction.y), rounded(direction.z)};
    if (heading == heading_) return;
    heading_ = heading;
    order_strays();
  }

  [[nodiscard]] bool is_done() const {
    const auto has_ended = [](const Cursor& cursor) { return cursor.is_done(); };
    return strays_.empty() && std::all_of(cursors_, cursors_ + level_count(), has_ended);
  }

  /// Calls `take(cube, level, key)` for each cube that `is_wanted(cube, level)`, until it returns false. That cube is
  /// then still to be visited, and this returns false too. A key is a squared distance, in cubes.
  LODKIT_INLINE bool visit(const auto& is_wanted, const auto& take) {
    while (true) {
      int least = strays_.empty() ? no_key : strays_[0].key;
      int second = no_key;
      Level nearest = no_level;
      for (Level level = 0; level < level_count(); ++level) {
        const int distance = cursors_[level].distance();
        second = lesser(second, greater(least, distance));
        if (distance < least) nearest = level;
        least = lesser(least, distance);
      }
      if (least == no_key) break;
      const bool goes_on =
          nearest == no_level ? visit_stray(is_wanted, take) : visit_up_to(second, nearest, is_wanted, take);
      if (!goes_on) return false;
    }
    if (strays_.capacity() > strays_always_kept) strays_.discard();
    return true;
  }

  [[nodiscard]] LODKIT_INLINE const LevelMap& levels() const { return levels_; }

  /// The cube is in the bubble.
  [[nodiscard]] LODKIT_INLINE int squared_distance_to(Cube cube) const { return dot(offset_of(cube), offset_of(cube)); }

  [[nodiscard]] std::size_t bytes() const { return strays_.bytes(); }

  static constexpr int no_key = INT32_MAX;

 private:
  struct Cursor {
    const Offset* next = nullptr;
    const Offset* end = nullptr;

    [[nodiscard]] LODKIT_INLINE bool is_done() const { return next == end; }
    [[nodiscard]] LODKIT_INLINE int distance() const { return is_done() ? no_key : squared_length(*next); }
  };

  struct Stray {
    int key;
    Cube cube;

    /// For a heap with the least key on top.
    bool operator<(const Stray& other) const { return key != other.key ? key > other.key : cube > other.cube; }
  };

  static constexpr std::size_t strays_always_kept = 256;
  /// Along the longest axis. A coarse heading changes seldom, and each change orders the strays again.
  static constexpr double heading_steps = 4;
  // Factors on a squared distance.
  static constexpr int to_the_side = 2;
  static constexpr int behind = 4;
  static constexpr int touching = 3;  ///< Cubes up to this squared distance come first whatever the heading.

  LODKIT_INLINE static int dot(Cube a, Cube b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

  [[nodiscard]] LODKIT_INLINE Cube offset_of(Cube cube) const {
    return {cube.x - center_.x, cube.y - center_.y, cube.z - center_.z};
  }
  [[nodiscard]] LODKIT_INLINE std::size_t level_count() const {
    return tables_ == nullptr ? 0 : tables_->columns.settings.level_count;
  }
  [[nodiscard]] std::span<const Offset> table_of(Level level) const {
    return tables_->nearest_first.list(not_held, level, level + 1U);
  }

  void set_center(Cube center) {
    center_ = center;
    levels_ = LevelMap(tables_->columns.settings, center);
  }

  void start_again() {
    strays_.clear();
    for (Level level = 0; level < level_count(); ++level) {
      const std::span<const Offset> table = table_of(level);
      cursors_[level] = {table.data(), table.data() + table.size()};
    }
  }

  /// In front means within 60 degrees.
  [[nodiscard]] int key_of(Cube cube) const {
    const int distance = squared_distance_to(cube);
    if (heading_ == Cube() || distance <= touching) return distance;
    const int forward = dot(offset_of(cube), heading_);
    if (forward <= 0) return behind * distance;
    return 4 * forward * forward >= distance * dot(heading_, heading_) ? distance : to_the_side * distance;
  }

  void push_stray(Cube cube) {
    strays_.push_back({key_of(cube), cube});
    std::push_heap(strays_.begin(), strays_.end());
  }

  void order_strays() {
    for (Stray& stray : strays_) stray.key = key_of(stray.cube);
    std::make_heap(strays_.begin(), strays_.end());
  }

  bool visit_stray(const auto& is_wanted, const auto& take) {
    const Stray stray = strays_[0];
    const Level level = levels_.level_of(stray.cube);
    if (is_wanted(stray.cube, level) && !take(stray.cube, level, stray.key)) return false;
    std::pop_heap(strays_.begin(), strays_.end());
    strays_.pop_back();
    return true;
  }

  LODKIT_INLINE bool visit_up_to(int limit, Level level, const auto& is_wanted, const auto& take) {
    const Cube center = center_;
    const Clip clip(center, tables_->columns.settings.options.bounds);
    const bool has_heading = heading_ != Cube();
    Cursor cursor = cursors_[level];
    bool goes_on = true;
    for (; !cursor.is_done(); ++cursor.next) {
      const Cube cube = unpacked(*cursor.next, center);
      if (!clip.contains(*cursor.next) || !is_wanted(cube, level)) continue;
      const int distance = squared_length(*cursor.next);
      if (distance > limit) break;
      if (has_heading && key_of(cube) > distance) {
        push_stray(cube);
        limit = lesser(limit, strays_[0].key);
        continue;
      }
      goes_on = take(cube, level, distance);
      if (!goes_on) break;
    }
    cursors_[level] = cursor;
    return goes_on;
  }

  const BubbleTables* tables_ = nullptr;
  Cube center_;
  Cube heading_;
  LevelMap levels_;
  Cursor cursors_[BubbleSettings::max_levels];
  Array<Stray> strays_;  ///< A heap.
};

}  // namespace lodkit::detail
