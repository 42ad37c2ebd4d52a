#pragma once

#include <span>

#include "../cube.hpp"
#include "../detail/ranges.hpp"

namespace lodkit {
namespace detail {

/// Cubes from `z` to `last_z`, as offsets from a centre.
struct CubeRun {
  std::int16_t x, y, z, last_z;
};

/// A box as offsets from a centre, cut down to what a bubble can reach and a cube more.
constexpr CubeBox relative_to(Cube center, const CubeBox& box) {
  const auto offset = [](std::int32_t to, std::int32_t from) {
    return static_cast<std::int32_t>(clamped<std::int64_t>(std::int64_t{to} - from, -129, 129));
  };
  return {{offset(box.low.x, center.x), offset(box.low.y, center.y), offset(box.low.z, center.z)},
          {offset(box.high.x, center.x), offset(box.high.y, center.y), offset(box.high.z, center.z)}};
}

/// The part of a run inside a box of offsets. It is empty if `z > last_z`.
LODKIT_INLINE constexpr CubeRun clipped(CubeRun run, const CubeBox& box) {
  const bool in_column = run.x >= box.low.x && run.x <= box.high.x && run.y >= box.low.y && run.y <= box.high.y;
  return {run.x, run.y, static_cast<std::int16_t>(greater<int>(run.z, box.low.z)),
          static_cast<std::int16_t>(in_column ? lesser<int>(run.last_z, box.high.z) : INT16_MIN)};
}

/// Runs round a centre. One more run than these is always readable.
struct CubeList {
  std::span<const CubeRun> runs;
  std::size_t count = 0;  ///< Of cubes, after clipping.
  Cube center;
  bool clips = false;
  CubeBox clip;
};

template <class V>
struct CubeCursor {
  const CubeRun* next = nullptr;
  std::size_t left = 0;
  Cube center;
  int x = 0, y = 0, z = 0, last_z = 0;
  bool clips = false;
  CubeBox clip;

  CubeCursor() = default;
  LODKIT_INLINE explicit CubeCursor(const CubeList& list)
      : next(list.runs.data()), left(list.count), center(list.center), clips(list.clips), clip(list.clip) {
    if (left > 0) enter();
  }

  [[nodiscard]] LODKIT_INLINE V get() const { return Cube{center.x + x, center.y + y, center.z + z}.as<V>(); }

  LODKIT_INLINE void advance() {
    --left;
    z == last_z ? enter() : static_cast<void>(++z);
  }

  LODKIT_INLINE void enter() {
    take(*next++);
    if (!clips || left == 0) [[likely]]
      return;
    for (take(clipped(next[-1], clip)); z > last_z;) take(clipped(*next++, clip));
  }

  LODKIT_INLINE void take(const CubeRun& run) {
    x = run.x;
    y = run.y;
    z = run.z;
    last_z = run.last_z;
  }

  LODKIT_INLINE bool operator==(const CubeCursor& other) const { return left == other.left; }
};

}  // namespace detail

/// A sized forward range of Cube, made on the fly from a bubble's shared tables or an observer's own list.
class CubeRange : public detail::CursorRange<detail::CubeCursor<Cube>> {
 public:
  CubeRange() = default;
  LODKIT_INLINE explicit CubeRange(const detail::CubeList& list)
      : CursorRange(detail::CubeCursor<Cube>(list), {}, list.count), list_(list) {}

  /// The same cubes as the caller's own integer vector.
  template <class V>
  [[nodiscard]] detail::CursorRange<detail::CubeCursor<V>> as() const {
    return {detail::CubeCursor<V>(list_), {}, size()};
  }

 private:
  detail::CubeList list_;
};

}  // namespace lodkit
