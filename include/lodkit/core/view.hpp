#pragma once

#include <cmath>
#include <span>

#include "assert.hpp"
#include "vector.hpp"

namespace lodkit {

/// Made by `degrees` or `radians`, so that the unit is never in doubt.
class Angle {
 public:
  static constexpr double half_turn = 3.14159265358979323846;

  constexpr Angle() = default;
  [[nodiscard]] constexpr double in_radians() const { return radians_; }

 private:
  friend constexpr Angle radians(double value);
  double radians_ = 0;
};

[[nodiscard]] constexpr Angle radians(double value) {
  Angle angle;
  angle.radians_ = value;
  return angle;
}

[[nodiscard]] constexpr Angle degrees(double value) { return radians(value / 180 * Angle::half_turn); }

/// A projection. The default one is not valid.
class Lens {
 public:
  /// Valid between 0 and 180 degrees, exclusive.
  [[nodiscard]] static Lens perspective(Angle vertical_fov) {
    const double fov = vertical_fov.in_radians();
    if (!detail::is_finite_positive(fov) || fov >= Angle::half_turn) return {};
    // In double and rounded once, because float tan differs between platforms.
    const float half_height = detail::narrowed(std::tan(fov / 2));
    return {half_height, static_cast<float>(1.0 / half_height), false};
  }

  /// Valid for a finite positive height, in world units.
  [[nodiscard]] static constexpr Lens orthographic(double height) {
    return {detail::is_finite_positive(height) ? detail::narrowed(height / 2) : 0, 1, true};
  }

  constexpr Lens() = default;
  [[nodiscard]] constexpr bool is_valid() const { return half_height_ > 0; }
  [[nodiscard]] constexpr bool is_orthographic() const { return orthographic_; }
  /// Half of the screen's height in world units; for a perspective lens, at a distance of 1.
  [[nodiscard]] constexpr float half_height() const { return half_height_; }
  /// 1 / `half_height` for a perspective lens, and 1 for an orthographic one.
  [[nodiscard]] constexpr float zoom() const { return zoom_; }

  friend constexpr bool operator==(const Lens&, const Lens&) = default;

 private:
  constexpr Lens(float half, float inverse, bool flat) : half_height_(half), zoom_(inverse), orthographic_(flat) {}

  float half_height_ = 0, zoom_ = 1;
  bool orthographic_ = false;
};

/// Where a camera is and how much it magnifies. It has no direction: turning never changes a level.
template <class V>
struct View {
  using Scalar = real_of<V>;

  V eye{LODKIT_ZERO(V)};
  Lens lens{};
  float detail = 1;  ///< The quality slider. It multiplies every distance, so larger keeps more detail.

  [[nodiscard]] constexpr bool is_valid() const {
    return lodkit::detail::is_finite(lodkit::detail::point_of(eye)) && lodkit::detail::is_finite_positive(detail) &&
           lens.is_valid();
  }
};

template <class V>
[[nodiscard]] View<owned_vector<V>> perspective(const V& eye, Angle vertical_fov) {
  return {eye, Lens::perspective(vertical_fov)};
}

/// `height` is that of the view, in world units.
template <class V>
[[nodiscard]] View<owned_vector<V>> orthographic(const V& eye, double height) {
  return {eye, Lens::orthographic(height)};
}

/// One object in world space.
template <class V>
struct Instance {
  using Scalar = real_of<V>;

  V center{LODKIT_ZERO(V)};
  Scalar radius = 0;  ///< Of the bounding sphere. 0 means "no bound yet"; a negative one counts by its size.
  float detail = 1;   ///< Multiplies every distance for this object.
};

template <class V>
Instance(V, real_of<V> = 0, float = 1) -> Instance<owned_vector<V>>;

namespace detail {

template <class T>
inline constexpr bool is_view = false;
template <class V>
inline constexpr bool is_view<View<V>> = true;

template <class T>
inline constexpr bool is_instance = false;
template <class V>
inline constexpr bool is_instance<Instance<V>> = true;

template <class List>
using Element = std::remove_cvref_t<decltype(*std::begin(std::declval<List&>()))>;

/// The entry of a braced list that mixes integers and reals, none of which then counts as narrowing.
struct AnyNumber {
  double value;

  template <class T, class = std::enable_if_t<std::is_convertible_v<T, double>>>
  constexpr AnyNumber(T given) : value(static_cast<double>(given)) {}
  constexpr operator double() const { return value; }
};

using BracedNumbers = std::initializer_list<AnyNumber>;

}  // namespace detail

/// Any list of integers or reals, such as an array, a vector or a braced list.
template <class List>
concept NumberList = detail::Number<detail::Element<const List>> || std::is_same_v<List, detail::BracedNumbers>;

/// One View, or a span, array or vector of them. An object's level comes from the view in which it is nearest.
template <class T>
concept Views = detail::is_view<T> || detail::is_view<detail::Element<const T>>;

namespace detail {

template <Views T>
LODKIT_INLINE constexpr auto span_of(const T& views) {
  if constexpr (is_view<T>) {
    return std::span<const T>(&views, 1);
  } else {
    return std::span<const Element<const T>>(views);
  }
}

/// The same for a class that keeps its positions as `S`.
template <class S, Views T>
LODKIT_INLINE constexpr auto span_for(const T& views) {
  static_assert(sizeof(typename decltype(span_of(views))::value_type::Scalar) <= sizeof(S),
                "this object holds float vectors, so it needs views of float vectors");
  return span_of(views);
}

/// Trips the assert hook, naming the field at fault.
template <class V>
LODKIT_COLD void report_invalid(View<V> view) {
  if (!is_finite(point_of(view.eye))) {  // NOLINT(bugprone-branch-clone): the messages differ.
    LODKIT_ASSERT(false, "view.eye is not finite");
  } else if (!is_finite_positive(view.detail)) {
    LODKIT_ASSERT(false, "view.detail must be finite and above 0");
  } else if (view.lens.is_orthographic()) {
    LODKIT_ASSERT(false, "view.lens needs a height that is finite and above 0");
  } else {
    LODKIT_ASSERT(false, "view.lens needs a field of view (fov) between 0 and 180 degrees");
  }
}

/// Trips the assert hook unless every view is valid.
template <class V>
LODKIT_INLINE bool expect_valid(std::span<const View<V>> views) {
  for (const View<V>& view : views) {
    if (view.is_valid()) continue;
    report_invalid(view);
    return false;
  }
  return true;
}

/// A bare position is an Instance with no bound.
template <class T>
LODKIT_INLINE constexpr auto instance_of(const T& object) {
  if constexpr (is_instance<T>) {
    return Instance<Point<typename T::Scalar>>{point_of(object.center), object.radius, object.detail};
  } else {
    return Instance<Point<real_of<T>>>{point_of(object)};
  }
}

/// Of a position or an Instance.
template <class Object>
using ScalarIn = typename decltype(instance_of(std::declval<Object>()))::Scalar;

}  // namespace detail
}  // namespace lodkit
