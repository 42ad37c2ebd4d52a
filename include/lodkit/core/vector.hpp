#pragma once

#include <type_traits>

#include "../detail/numbers.hpp"

namespace lodkit {

/// How lodkit reads a vector. Members `x y z` or `X Y Z`, calls `x() y() z()` and `[0] [1] [2]` need nothing.
/// For any other type, specialise this with static functions `x`, `y` and `z` that return float or double.
template <class V>
struct vector_traits {};

namespace detail {

template <class V>
concept Expression = requires {
  typename V::PlainObject;
};

template <class V>
concept Borrowed = std::is_pointer_v<V> || std::is_array_v<V> || requires {
  typename V::element_type;
};

/// Two-component vectors can be indexed too, and [2] would read past their end.
template <class V, class S>
inline constexpr bool is_too_short =
    !Expression<V> && !(Borrowed<V> && !std::is_array_v<V>)&&std::is_trivially_copyable_v<V> &&
    sizeof(V) < 3 * sizeof(S);

template <int Axis>
LODKIT_INLINE constexpr auto nth(auto x, auto y, auto z) {
  const auto y_or_z = Axis == 1 ? y : z;
  return Axis == 0 ? x : y_or_z;
}

template <class S>
inline constexpr bool is_real = std::is_same_v<S, float> || std::is_same_v<S, double>;

/// Returns void for a type that cannot be read.
template <int Axis, class V>
LODKIT_INLINE constexpr auto component(const V& v) {
  using Traits = vector_traits<V>;
  if constexpr (requires { Traits::x(v) + Traits::y(v) + Traits::z(v); }) {
    return nth<Axis>(Traits::x(v), Traits::y(v), Traits::z(v));
  } else if constexpr (requires { v.x() + v.y() + v.z(); }) {
    return nth<Axis>(v.x(), v.y(), v.z());
  } else if constexpr (requires { v.x + v.y + v.z; }) {
    return nth<Axis>(v.x, v.y, v.z);
  } else if constexpr (requires { v.X + v.Y + v.Z; }) {
    return nth<Axis>(v.X, v.Y, v.Z);
  } else if constexpr (requires { v[0] + v[1] + v[2]; }) {
    if constexpr (!is_too_short<V, decltype(+v[0])>) return v[Axis];
  }
}

}  // namespace detail

template <class V>
using scalar_of = decltype(detail::component<0>(std::declval<const V&>()));

template <class V>
concept Vector = detail::is_real<scalar_of<V>>;

/// lodkit's own plain vector. It converts from any other.
template <class Scalar>
struct Point {
  Scalar x{}, y{}, z{};

  constexpr Point() = default;
  constexpr Point(Scalar new_x, Scalar new_y, Scalar new_z) : x(new_x), y(new_y), z(new_z) {}
  template <Vector V>
  LODKIT_INLINE constexpr Point(const V& v)
      : x(static_cast<Scalar>(detail::component<0>(v))),
        y(static_cast<Scalar>(detail::component<1>(v))),
        z(static_cast<Scalar>(detail::component<2>(v))) {}

  constexpr Point operator+(const Point& other) const { return {x + other.x, y + other.y, z + other.z}; }
  constexpr Point operator-(const Point& other) const { return {x - other.x, y - other.y, z - other.z}; }
  constexpr bool operator==(const Point&) const = default;
};

/// The float or double in which lodkit works for a `V`. A type that does not fit counts as float, so that it gets one
/// error line and no others follow.
template <class V>
using real_of = std::conditional_t<Vector<std::remove_cvref_t<V>>, scalar_of<V>, float>;

namespace detail {

template <class V>
void reject() {
  static_assert(Vector<V>, "lodkit cannot read this type as three floats or doubles: specialise lodkit::vector_traits");
}

template <class V>
LODKIT_INLINE constexpr Point<real_of<V>> point_of(const V& v) {
  if constexpr (Vector<V>) {
    // One by one even from a Point, or GCC copies it through the stack.
    return {component<0>(v), component<1>(v), component<2>(v)};
  } else {
    if (!std::is_constant_evaluated()) reject<V>();
    return {};
  }
}

template <class V>
struct OwnedVector : std::type_identity<V> {};
template <Expression V>
struct OwnedVector<V> : std::type_identity<typename V::PlainObject> {};
template <Borrowed V>
struct OwnedVector<V> : std::type_identity<Point<real_of<V>>> {};

template <class S>
LODKIT_INLINE constexpr bool is_finite(const Point<S>& p) {
  return is_finite(p.x) && is_finite(p.y) && is_finite(p.z);
}

/// For a member's default, as `V member{LODKIT_ZERO(V)}`. Eigen's vectors are not zero when value-initialised.
template <class V>
constexpr auto zero() {
  using S = real_of<V>;
  if constexpr (std::is_array_v<V>) {
    return S{};
  } else if constexpr (Vector<V> && !std::is_aggregate_v<V> && !Borrowed<V> && std::is_constructible_v<V, S, S, S>) {
    return V(S{}, S{}, S{});
  } else {
    return V{};
  }
}

// In a lambda, since GCC 12 crashes on a plain call when the class is made in a nested braced list.
#define LODKIT_ZERO(V) [] { return ::lodkit::detail::zero<V>(); }()

}  // namespace detail

/// The type in which to keep a `V`: itself, unless it only refers to its numbers, as an Eigen expression does.
template <class V>
using owned_vector = typename detail::OwnedVector<V>::type;

}  // namespace lodkit
