#pragma once

#include <span>

#include "../../core/view.hpp"
#include "../simd/lanes.hpp"
#include "key.hpp"

// From views and an object to a Key. `select` runs these formulas on one number, and `select_all` on lanes of them.

namespace lodkit::detail {

enum class Measure : std::uint8_t { to_center, to_surface, on_screen };

template <Measure How>
using KnownMeasure = std::integral_constant<Measure, How>;

/// Calls `visit(how)`, where `how` is `measure` as a constant, so that each measure gets its own code. A caller that
/// can rule some out says so, and they are not compiled.
template <bool MayBeDistance = true, bool MayBeScreen = true>
LODKIT_INLINE decltype(auto) with_measure([[maybe_unused]] Measure measure, const auto& visit) {
  if constexpr (!MayBeDistance) {
    return visit(KnownMeasure<Measure::on_screen>());
  } else {
    if (measure == Measure::to_center) return visit(KnownMeasure<Measure::to_center>());
    if constexpr (MayBeScreen) {
      if (measure == Measure::on_screen) return visit(KnownMeasure<Measure::on_screen>());
    }
    return visit(KnownMeasure<Measure::to_surface>());
  }
}

/// How a policy measures.
struct Metric {
  Measure measure = Measure::to_center;
  float reference = 0;  ///< The lens half height at which a range table holds as written, or 0 for any.

  bool operator==(const Metric&) const = default;
};

/// One view, as one metric sees it.
struct ViewScale {
  float scale;  ///< Multiplies every distance in the table.
  bool flat;    ///< Size on an orthographic screen, for which the half height stands in for the distance.
  float half_height;

  template <class V>
  LODKIT_INLINE ViewScale(const Metric& metric, const View<V>& view)
      : scale(view.detail),
        flat(view.lens.is_orthographic() && metric.measure == Measure::on_screen),
        half_height(view.lens.half_height()) {
    if (metric.measure == Measure::on_screen) {
      scale = pinned(view.lens.zoom() * view.detail);
    } else if (metric.reference > 0 && !view.lens.is_orthographic()) {
      scale = pinned(pinned(metric.reference / half_height) * view.detail);
    }
  }
};

/// Objects as seen from an eye.
template <class F>
struct Sighting {
  F x, y, z, radius, detail;
};

template <class F>
LODKIT_INLINE F squared(const F& x) {
  return pinned(x * x);
}

template <class F>
LODKIT_INLINE F squared_length(const F& x, const F& y, const F& z) {
  return pinned(pinned(squared(x) + squared(y)) + squared(z));
}

template <class S>
LODKIT_INLINE S length(const Point<S>& p) {
  return root(squared_length(p.x, p.y, p.z));
}

/// Notices numbers that float may have spoilt, by keeping the worst bits that a calculation met. A result in float is
/// trusted unless one was negative, huge or NaN.
template <class Bits>
struct RangeCheck {
  Bits worst;

  LODKIT_INLINE void note(const Bits& value_bits) { worst = greater_top_byte(worst, value_bits); }

  /// A bit for each lane that is not trusted.
  [[nodiscard]] LODKIT_INLINE unsigned lanes() const {
    constexpr Key top_byte = 0x7f000000;  // All of `worst` that is exact.
    constexpr Key last_trusted = (first_huge_key & top_byte) - 1;
    if constexpr (Number<Bits>) {
      return lane_bits(static_cast<std::uint32_t>(worst) > last_trusted);
    } else {
      return lane_bits(worst < 0) | lane_bits(last_trusted < worst);
    }
  }
};

template <class F>
struct Measured {
  F squared_ratio;
  RangeCheck<decltype(bits(std::declval<F>()))> range_check;
};

/// The ratio is distance over `detail * view scale`, and on screen over the radius too, which makes it 1 / proportion.
/// `Bounded` is false for bare positions, which have no radius or detail to check.
template <bool Bounded = true, class F>
LODKIT_INLINE Measured<F> measure_ratio(Measure how, const ViewScale& view_scale, const Sighting<F>& seen) {
  const F squared_distance = squared_length(seen.x, seen.y, seen.z);
  F squared_gap = squared_distance;
  F scale = seen.detail * F(view_scale.scale);
  if (how == Measure::on_screen) scale = pinned(scale) * seen.radius;
  if (how == Measure::on_screen && view_scale.flat) squared_gap = squared(F(view_scale.half_height));
  if (how == Measure::to_surface) squared_gap = squared(greater(root(squared_distance) - magnitude(seen.radius), F(0)));

  const F ratio = squared_gap / squared(scale);
  Measured<F> result{ratio, {bits(ratio)}};
  // The ratio shows most faults. These are the ones that it can miss.
  if (Bounded) result.range_check.note(bits(seen.detail));
  if (Bounded && how != Measure::on_screen) result.range_check.note(bits(magnitude(seen.radius)));
  if (how == Measure::to_surface || (how == Measure::on_screen && view_scale.flat)) {
    result.range_check.note(bits(squared_distance));
  } else if (how == Measure::on_screen) {
    result.squared_ratio = pick(squared_distance < squared(seen.radius), F(0), ratio);
  }
  return result;
}

template <class F, class V, class S>
LODKIT_INLINE Sighting<F> sight(const View<V>& view, const Instance<Point<S>>& object) {
  using Wide = std::common_type_t<F, real_of<V>, S>;
  const Point<F> offset = Point<Wide>(object.center) - Point<Wide>(point_of(view.eye));
  return {offset.x, offset.y, offset.z, static_cast<F>(object.radius), object.detail};
}

/// The ratio itself, in double, for any object at all. Infinity means infinitely far.
template <class V, class S>
double careful_ratio(const Metric& metric, const View<V>& view, const Instance<Point<S>>& object) {
  if (!is_finite(object.center) || is_nan(object.radius) || !is_positive(object.detail)) return infinity;
  if (metric.measure == Measure::on_screen && object.radius == 0) return 0;
  if (!is_finite(object.detail) || (metric.measure != Measure::to_center && !is_finite(object.radius))) return 0;
  const double ratio =
      root(measure_ratio(metric.measure, ViewScale(metric, view), sight<double>(view, object)).squared_ratio);
  return is_finite(ratio) ? ratio : largest_float;
}

/// `key_of` for when the range check has failed. `List` is one view or a span.
template <class List, class S>
LODKIT_COLD Key careful_key_of(Metric metric, List views, Point<S> center, S radius, float detail) {
  const Instance<Point<S>> object{center, radius, detail};
  Key nearest = infinitely_far;
  if (!expect_valid(span_of(views))) return nearest;
  for (const auto& view : span_of(views)) {
    const auto [ratio, range_check] =
        measure_ratio(metric.measure, ViewScale(metric, view), sight<float>(view, object));
    nearest = lesser(nearest, range_check.lanes() == 0 ? bits(ratio) : key_of(careful_ratio(metric, view, object)));
  }
  return nearest;
}

/// The key of a position or an Instance, in the view where it is nearest. An invalid view trips the assert hook.
template <Views T, class Object>
LODKIT_INLINE Key key_of(const Metric& metric, const T& views, const Object& given) {
  const auto object = instance_of(given);
  Key nearest = infinitely_far;
  RangeCheck<Key> range_check{0};
  for (const auto& view : span_of(views)) {
    const auto measured =
        measure_ratio<is_instance<Object>>(metric.measure, ViewScale(metric, view), sight<float>(view, object));
    nearest = lesser(nearest, bits(measured.squared_ratio));
    range_check.note(measured.range_check.worst);
    // Is the detail or the lens bad? Less 1, a lens of 0 reads as negative. A bad eye shows in the ratio.
    range_check.note(greater_top_byte(bits(view.detail), bits(view.lens.half_height()) - 1));
  }
  if (range_check.lanes() == 0) [[likely]]
    return nearest;
  // By value, so that the caller's loop can keep its view in registers.
  if constexpr (is_view<T>) {
    return careful_key_of(metric, views, object.center, object.radius, object.detail);
  } else {
    return careful_key_of(metric, span_of(views), object.center, object.radius, object.detail);
  }
}

}  // namespace lodkit::detail
