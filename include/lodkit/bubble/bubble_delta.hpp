#pragma once

#include "../detail/bubble/placed_diff.hpp"

namespace lodkit {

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
