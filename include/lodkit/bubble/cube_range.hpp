#pragma once

#include <span>

#include "../core/cube.hpp"
#include "../detail/containers/cursor_range.hpp"

namespace lodkit {
namespace detail {

/// A cube within 128 of a centre, as three 10-bit fields that start at -128. Their order is by x, then y, then z.
using Offset = std::uint32_t;

LODKIT_INLINE constexpr Offset packed(int x, int y, int z) {
  return static_cast<Offset>((x + 128) * (1 << 20) + (y + 128) * (1 << 10) + (z + 128));
}

LODKIT_INLINE constexpr Cube unpacked(Offset offset, Cube center = {}) {
  // Unsigned, because 128 short of a centre may be past the 32-bit range although the cube is not.
  const auto on_axis = [](std::int32_t from, Offset field) {
    return static_cast<std::int32_t>(static_cast<Offset>(from) - 128 + field);
  };
  return {on_axis(center.x, offset >> 20), on_axis(center.y, offset >> 10 & 1023), on_axis(center.z, offset & 1023)};
}

LODKIT_INLINE constexpr int squared_length(Offset offset) {
  const auto [x, y, z] = unpacked(offset);
  return x * x + y * y + z * z;
}

/// A box as offsets from a centre, cut down to what a bubble can reach and a cube more.
constexpr CubeBox relative_to(Cube center, const CubeBox& box) {
  const auto offset = [](std::int32_t to, std::int32_t from) {
    return static_cast<std::int32_t>(clamped<std::int64_t>(std::int64_t{to} - from, -129, 129));
  };
  return {{offset(box.low.x, center.x), offset(box.low.y, center.y), offset(box.low.z, center.z)},
          {offset(box.high.x, center.x), offset(box.high.y, center.y), offset(box.high.z, center.z)}};
}

/// A box of offsets that tests all three fields at once, through the spare bit above each.
class Clip {
 public:
  Clip() = default;
  constexpr Clip(Cube center, const CubeBox& bounds) {
    const auto [low, high] = relative_to(center, bounds);
    low_ = packed(greater(low.x, -128), greater(low.y, -128), greater(low.z, -128));
    high_ = guards + packed(high.x, high.y, high.z);
  }

  [[nodiscard]] LODKIT_INLINE constexpr bool is_set() const { return high_ != 0; }
  [[nodiscard]] LODKIT_INLINE constexpr bool contains(Offset offset) const {
    return (((offset | guards) - low_) & (high_ - offset) & guards) == guards;
  }

 private:
  static constexpr Offset guards = 1 << 29 | 1 << 19 | 1 << 9;
  Offset low_ = 0, high_ = 0;
};

/// Walks one unclipped stretch at a time, so that the usual cube costs a single comparison.
template <class V>
struct CubeCursor {
  const Offset *at = nullptr, *stretch_end = nullptr, *end = nullptr;
  Cube center;
  Clip clip;

  [[nodiscard]] LODKIT_INLINE V get() const { return unpacked(*at, center).template as<V>(); }

  LODKIT_INLINE void advance() {
    if (++at == stretch_end) [[unlikely]]
      find_stretch();
  }

  LODKIT_INLINE void find_stretch() {
    stretch_end = end;
    if (!clip.is_set()) return;
    while (at != end && !clip.contains(*at)) ++at;
    for (stretch_end = at; stretch_end != end && clip.contains(*stretch_end);) ++stretch_end;
  }

  LODKIT_INLINE bool operator==(const CubeCursor& other) const {
    return other.at == other.stretch_end ? at == stretch_end : at == other.at;
  }
};

}  // namespace detail

/// A sized forward range of Cube, made on the fly from a bubble's shared tables or an observer's own list.
class CubeRange : public detail::CursorRange<detail::CubeCursor<Cube>> {
 public:
  CubeRange() = default;
  LODKIT_INLINE CubeRange(std::span<const detail::Offset> offsets, Cube center, detail::Clip clip)
      : CursorRange(make<Cube>({offsets.data(), nullptr, offsets.data() + offsets.size(), center, clip},
                               clip.is_set() ? count_within(offsets, clip) : offsets.size())) {}

  /// The same cubes as the caller's own integer vector.
  template <class V>
  [[nodiscard]] detail::CursorRange<detail::CubeCursor<V>> as() const {
    return make<V>({first().at, nullptr, first().end, first().center, first().clip}, size());
  }

 private:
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
