#pragma once

#include <span>

#include "../core/cube.hpp"
#include "../detail/bubble/cube_cursor.hpp"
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

}  // namespace lodkit
