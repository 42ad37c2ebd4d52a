#pragma once

#include "offset.hpp"

namespace lodkit::detail {

/// Walks one unclipped stretch at a time, so that the usual cube costs a single comparison.
template <class V>
struct CubeCursor {
  const Offset* at = nullptr;
  const Offset* stretch_end = nullptr;
  const Offset* end = nullptr;
  Cube center;
  Clip clip;

  [[nodiscard]] LODKIT_INLINE V get() const { return unpacked(*at, center).template as<V>(); }

  LODKIT_INLINE void advance() {
    ++at;
    if (at == stretch_end) [[unlikely]]
      find_stretch();
  }

  LODKIT_INLINE void find_stretch() {
    stretch_end = end;
    if (!clip.is_set()) return;
    while (at != end && !clip.contains(*at)) ++at;
    stretch_end = at;
    while (stretch_end != end && clip.contains(*stretch_end)) ++stretch_end;
  }

  LODKIT_INLINE bool operator==(const CubeCursor& other) const {
    return other.at == other.stretch_end ? at == stretch_end : at == other.at;
  }
};

}  // namespace lodkit::detail
