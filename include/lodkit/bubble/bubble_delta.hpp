#pragma once

#include <span>

#include "../core/cube.hpp"
#include "../detail/bubble/cube_diff.hpp"
#include "../detail/bubble/offset.hpp"
#include "../detail/containers/cursor_range.hpp"

namespace lodkit {
namespace detail {
struct PlacedDiff;
}

/// A sized forward range of Cube, made on the fly from a bubble's shared tables or an observer's own list.
class CubeRange : private detail::CursorRange<detail::CubeCursor<Cube>> {
 public:
  CubeRange() = default;

  using CursorRange::begin;
  using CursorRange::empty;
  using CursorRange::end;
  using CursorRange::Iterator;
  using CursorRange::size;

  /// A sized forward range of the same cubes, as the caller's own integer vector.
  template <class V>
  [[nodiscard]] auto as() const {
    return make<V>({first().at, nullptr, first().end, first().center, first().clip}, size());
  }

 private:
  friend detail::PlacedDiff;

  LODKIT_INLINE CubeRange(std::span<const detail::Offset> offsets, Cube center, detail::Clip clip)
      : CursorRange(make<Cube>({offsets.data(), nullptr, offsets.data() + offsets.size(), center, clip},
                               clip.is_set() ? count_within(offsets, clip) : offsets.size())) {}

  template <class V>
  LODKIT_INLINE static detail::CursorRange<detail::CubeCursor<V>> make(detail::CubeCursor<V> cursor,
                                                                       std::size_t count) {
    cursor.find_stretch();
    return {cursor, {}, count};
  }

  LODKIT_OUTLINE static std::size_t count_within(std::span<const detail::Offset> offsets, detail::Clip clip) {
    std::size_t count = 0;
    for (const detail::Offset offset : offsets) count += clip.contains(offset) ? 1U : 0U;
    return count;
  }
};

/// A difference, placed in the world.
struct detail::PlacedDiff {
  const CubeDiff* diff = nullptr;
  Cube center{};
  Clip clip{};  ///< Set if it reaches past the bounds.

  [[nodiscard]] LODKIT_INLINE CubeRange range(std::size_t from, std::size_t first_to, std::size_t end_to) const {
    return {diff == nullptr ? std::span<const Offset>() : diff->list(from, first_to, end_to), center, clip};
  }
};

/// What one change did to the cubes that an observer holds. Each cube is in at most one list. Additions and upgrades
/// need data; removals and downgrades need none. Its ranges last until that observer's next change.
class BubbleDelta {
 public:
  BubbleDelta() = default;

  [[nodiscard]] LODKIT_INLINE CubeRange removed() const { return lost_.range(detail::not_held, 0, detail::not_held); }
  /// Those of them that had this level.
  [[nodiscard]] LODKIT_INLINE CubeRange removed(std::size_t level) const { return changed(level, no_level); }
  [[nodiscard]] LODKIT_INLINE CubeRange added(std::size_t level) const { return changed(no_level, level); }

  /// `no_level` at either end means not held. A level that the bubble does not have gives an empty range.
  [[nodiscard]] LODKIT_INLINE CubeRange changed(std::size_t from, std::size_t to) const {
    const std::size_t fine = detail::lesser(from, to);
    const std::size_t coarse = detail::greater(from, to);
    const bool exists = fine != coarse && fine < detail::not_held && (coarse < detail::not_held || coarse == no_level);
    const detail::PlacedDiff& side = to < from ? gained_ : lost_;
    const detail::PlacedDiff placed = exists ? side : detail::PlacedDiff();
    return placed.range(detail::lesser(coarse, detail::not_held), fine, fine + 1);
  }

  /// Calls `visit(Level from, Level to, const CubeRange& cubes)` for each list that is not empty: removals, then
  /// downgrades, then the rest.
  void for_each_list(const auto& visit) const {
    if (is_stay()) return;
    for (const bool gaining : {false, true}) {
      for (Level next = detail::not_held; next > 0; --next) {
        const Level coarse = next == detail::not_held ? no_level : next;
        for (Level fine = 0; fine < next; ++fine) {
          const Level from = gaining ? coarse : fine;
          const Level to = gaining ? fine : coarse;
          if (const CubeRange cubes = changed(from, to); !cubes.empty()) visit(from, to, cubes);
        }
      }
    }
  }

  /// Whether the observer kept its centre and its bubble. It is quicker than `empty`, which is also true of a move
  /// beyond the bounds.
  [[nodiscard]] bool is_stay() const { return gained_.diff == nullptr && lost_.diff == nullptr; }

  [[nodiscard]] bool empty() const {
    bool any = false;
    for_each_list([&](Level /*from*/, Level /*to*/, const CubeRange& /*cubes*/) { any = true; });
    return !any;
  }

 private:
  friend Observer;

  BubbleDelta(const detail::PlacedDiff& gained, const detail::PlacedDiff& lost) : gained_(gained), lost_(lost) {}

  detail::PlacedDiff gained_;
  detail::PlacedDiff lost_;
};

}  // namespace lodkit
