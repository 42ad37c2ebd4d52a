#pragma once

#include "../../bubble/cube_range.hpp"
#include "cube_diff.hpp"

namespace lodkit::detail {

/// A difference, placed in the world.
struct PlacedDiff {
  const CubeDiff* diff = nullptr;
  Cube center{};
  Clip clip{};  ///< Set if it reaches past the bounds.

  [[nodiscard]] LODKIT_INLINE CubeRange range(std::size_t from, std::size_t first_to, std::size_t end_to) const {
    return {diff == nullptr ? std::span<const Offset>() : diff->list(from, first_to, end_to), center, clip};
  }
};

}  // namespace lodkit::detail
