#pragma once

#include "../detail/select/measure.hpp"
#include "view.hpp"

namespace lodkit {

/// What an effect's settings are written in.
enum class Unit : std::uint8_t {
  distance,    ///< From the eye to the centre, divided by both details.
  proportion,  ///< Of the screen's height, as in ScreenLod. Larger is nearer.
};

namespace detail {

constexpr Metric metric_of(Unit unit) { return unit == Unit::distance ? Metric() : Metric{Measure::on_screen}; }

/// A finite distance is at most first_huge_ratio.
template <class I>
LODKIT_INLINE auto value_of(Unit unit, const I& key) {
  using F = decltype(from_bits(key));
  const F ratio =
      from_bits(pick(key == infinitely_far, I(infinity_bits), bits(root(from_bits(lesser(key, I(first_huge_key)))))));
  return unit == Unit::distance ? ratio : F(1) / ratio;
}

}  // namespace detail

/// The number that policies and effects go by, in the view where the object is nearest. `object` is an Instance, or
/// a position. Infinitely far is an infinite distance or a proportion of 0; an invalid view also trips the assert hook.
template <Views T, class Object>
[[nodiscard]] LODKIT_INLINE float measure(Unit unit, const T& views, const Object& object) {
  return detail::value_of(unit, detail::key_of(detail::metric_of(unit), views, object));
}

}  // namespace lodkit
