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

constexpr Unit unit_of(const Metric& metric) {
  return metric.measure == Measure::on_screen ? Unit::proportion : Unit::distance;
}

/// The distance or proportion that a key stands for. A finite distance is at most first_huge_ratio.
template <class Keys>
LODKIT_INLINE auto value_of(Unit unit, const Keys& key) {
  using F = decltype(from_bits(key));
  const F finite_ratio = root(from_bits(lesser(key, Keys(first_huge_key))));
  const F ratio = from_bits(pick(key == infinitely_far, Keys(infinity_bits), bits(finite_ratio)));
  return unit == Unit::distance ? ratio : F(1) / ratio;
}

/// Trips the assert hook if a proportion is asked of a bare position, which would always fill the screen.
template <class Object>
LODKIT_INLINE void expect_bound_for([[maybe_unused]] Unit unit) {
  if constexpr (!is_instance<Object>) {
    LODKIT_ASSERT(unit == Unit::distance, "a screen proportion needs the object's radius: pass a lodkit::Instance");
  }
}

}  // namespace detail

/// The number that policies and effects go by, in the view where the object is nearest. `object` is an Instance, or
/// for a distance a position. Infinitely far is an infinite distance or a proportion of 0; an invalid view also trips
/// the assert hook.
template <Views T, class Object>
[[nodiscard]] LODKIT_INLINE float measure(Unit unit, const T& views, const Object& object) {
  detail::expect_bound_for<Object>(unit);
  return detail::value_of(unit, detail::key_of(detail::metric_of(unit), views, object));
}

}  // namespace lodkit
