#pragma once

#include "../containers/array.hpp"
#include "geometry.hpp"

namespace lodkit::detail {

/// Every shape is symmetric along z, so a level is a height map: the column at (x, y) holds the z from -height
/// to height. An empty column has the height -1.
class Columns {
 public:
  Columns(const BubbleSettings& from, Allocator allocator)
      : settings(from), reach_(extent_of(from)), heights_(allocator) {
    heights_.reserve(from.level_count * static_cast<std::size_t>((2 * reach_.x + 1) * (2 * reach_.y + 1)));
    for (std::size_t level = 0; level < from.level_count; ++level) {
      for (int x = -reach_.x; x <= reach_.x; ++x) {
        for (int y = -reach_.y, height = -1; y <= reach_.y; ++y) {
          while (reaches(from, level, x, y, height + 1)) ++height;
          while (height >= 0 && !reaches(from, level, x, y, height)) --height;
          heights_.push_back(static_cast<std::int16_t>(height));
        }
      }
    }
  }

  BubbleSettings settings;

  /// The columns at one x, of one level.
  struct Row {
    const std::int16_t* heights = nullptr;
    int first_y = 0;
    unsigned count = 0;

    LODKIT_INLINE int operator[](int y) const {
      const auto index = static_cast<unsigned>(y - first_y);
      return index < count ? heights[index] : -1;
    }
  };

  /// A level that the bubble lacks, such as the one before level 0, has no columns. `shift` is where the centre lies.
  [[nodiscard]] Row row(std::size_t level, int x, Cube shift = {}) const {
    const int width = 2 * reach_.y + 1, from_first = x - shift.x + reach_.x;
    if (level >= settings.level_count || from_first < 0 || from_first > 2 * reach_.x) return {};
    const auto rows_before = level * static_cast<std::size_t>(2 * reach_.x + 1) + static_cast<std::size_t>(from_first);
    return {&heights_[rows_before * static_cast<std::size_t>(width)], shift.y - reach_.y, static_cast<unsigned>(width)};
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(heights_); }

 private:
  Cube reach_;
  Array<std::int16_t> heights_;
};

}  // namespace lodkit::detail
