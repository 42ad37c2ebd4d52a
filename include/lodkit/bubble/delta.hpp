#pragma once

#include "gains.hpp"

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

  [[nodiscard]] LODKIT_INLINE CubeRange removed() const { return lost_.range(detail::outside, 0, detail::outside); }
  /// Those of them that had this level.
  [[nodiscard]] LODKIT_INLINE CubeRange removed(std::size_t level) const { return changed(level, no_level); }
  [[nodiscard]] LODKIT_INLINE CubeRange added(std::size_t level) const { return changed(no_level, level); }

  /// `no_level` at either end means not held. A level that the bubble does not have gives an empty range.
  [[nodiscard]] LODKIT_INLINE CubeRange changed(std::size_t from, std::size_t to) const {
    const std::size_t fine = detail::lesser(from, to), coarse = detail::greater(from, to);
    const bool exists = fine != coarse && fine < detail::outside && (coarse < detail::outside || coarse == no_level);
    return (!exists     ? detail::PlacedGains()
            : to < from ? gained_
                        : lost_)
        .range(detail::lesser(coarse, detail::outside), fine, fine + 1);
  }

  /// Calls `visit(from, to, cubes)` for each list that is not empty: removals and downgrades first.
  void for_each_list(const auto& visit) const {
    if (gained_.gains == nullptr && lost_.gains == nullptr) return;
    for (const bool gains : {false, true}) {
      for (Level fine = 0; fine < detail::outside; ++fine) {
        for (Level next = fine + 1; next <= detail::outside; ++next) {
          const Level coarse = next == detail::outside ? no_level : next, from = gains ? coarse : fine,
                      to = gains ? fine : coarse;
          if (const CubeRange cubes = changed(from, to); !cubes.empty()) visit(from, to, cubes);
        }
      }
    }
  }

  [[nodiscard]] bool empty() const {
    bool any = false;
    for_each_list([&](Level /*from*/, Level /*to*/, const CubeRange& /*cubes*/) { any = true; });
    return !any;
  }

 private:
  detail::PlacedGains gained_, lost_;
};

}  // namespace lodkit
