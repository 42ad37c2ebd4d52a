#pragma once

#include "../detail/bubble/gains.hpp"

namespace lodkit {
namespace detail {

/// A table of gains, placed in the world.
struct PlacedGains {
  const Gains* gains = nullptr;
  Cube center{};
  Clip clip{};  ///< Set if the table reaches past the bounds.

  [[nodiscard]] LODKIT_INLINE CubeRange range(std::size_t from, std::size_t first_to, std::size_t end_to) const {
    return {gains == nullptr ? std::span<const Offset>() : gains->list(from, first_to, end_to), center, clip};
  }
};

}  // namespace detail

/// What one change did to the cubes that an observer holds. Each cube is in at most one list. Additions and upgrades
/// need data; removals and downgrades need none. Its ranges last until that observer's next change.
class BubbleDelta {
 public:
  BubbleDelta() = default;
  BubbleDelta(const detail::PlacedGains& gained, const detail::PlacedGains& lost) : gained_(gained), lost_(lost) {}

  [[nodiscard]] LODKIT_INLINE CubeRange removed() const { return lost_.range(detail::not_held, 0, detail::not_held); }
  /// Those of them that had this level.
  [[nodiscard]] LODKIT_INLINE CubeRange removed(std::size_t level) const { return changed(level, no_level); }
  [[nodiscard]] LODKIT_INLINE CubeRange added(std::size_t level) const { return changed(no_level, level); }

  /// `no_level` at either end means not held. A level that the bubble does not have gives an empty range.
  [[nodiscard]] LODKIT_INLINE CubeRange changed(std::size_t from, std::size_t to) const {
    const std::size_t fine = detail::lesser(from, to), coarse = detail::greater(from, to);
    const bool exists = fine != coarse && fine < detail::not_held && (coarse < detail::not_held || coarse == no_level);
    return (!exists     ? detail::PlacedGains()
            : to < from ? gained_
                        : lost_)
        .range(detail::lesser(coarse, detail::not_held), fine, fine + 1);
  }

  /// Calls `visit(from, to, cubes)` for each list that is not empty: removals, then downgrades, then the rest.
  void for_each_list(const auto& visit) const {
    if (is_stay()) return;
    for (const bool gains : {false, true}) {
      for (Level next = detail::not_held; next > 0; --next) {
        for (Level fine = 0; fine < next; ++fine) {
          const Level coarse = next == detail::not_held ? no_level : next, from = gains ? coarse : fine,
                      to = gains ? fine : coarse;
          if (const CubeRange cubes = changed(from, to); !cubes.empty()) visit(from, to, cubes);
        }
      }
    }
  }

  /// Whether the observer kept its centre and its bubble. It is quicker than `empty`, which is also true of a move
  /// beyond the bounds.
  [[nodiscard]] bool is_stay() const { return gained_.gains == nullptr && lost_.gains == nullptr; }

  [[nodiscard]] bool empty() const {
    bool any = false;
    for_each_list([&](Level /*from*/, Level /*to*/, const CubeRange& /*cubes*/) { any = true; });
    return !any;
  }

 private:
  detail::PlacedGains gained_, lost_;
};

}  // namespace lodkit
