#pragma once

#include <initializer_list>
#include <span>

#include "core/result.hpp"
#include "core/view.hpp"
#include "detail/select/measure.hpp"

namespace lodkit {

/// A point p is inside when `x * p.x + y * p.y + z * p.z + w >= 0`. The normal may have any length.
struct Plane {
  double x = 0, y = 0, z = 0, w = 0;

  friend constexpr bool operator==(const Plane&, const Plane&) = default;
};

/// The range of clip-space depth: Direct3D's, Vulkan's and Metal's, or OpenGL's. Either may be reversed.
enum class Depth : std::uint8_t { zero_to_one, minus_one_to_one };

/// Up to 8 planes. It culls a sphere only if that lies wholly outside one of them. The default one has none.
class Frustum {
 public:
  static constexpr std::size_t max_planes = 8;

  /// `matrix` is projection times view, as `matrix[column][row]`. Its far plane may be infinite.
  template <class Matrix>
  static Result<Frustum> from_matrix(const Matrix& matrix, Depth depth) {
    Plane rows[4];
    for (int row = 0; row < 4; ++row) {
      const auto entry = [&](int column) { return static_cast<double>(entry_of(matrix, column, row)); };
      rows[row] = {entry(0), entry(1), entry(2), entry(3)};
      if (!is_finite(rows[row])) return Error{ErrorCode::not_finite, "matrix"};
    }
    const auto [x, y, z, w] = rows;
    if (is_singular(x, y, z, w)) return Error{ErrorCode::degenerate, "matrix"};
    Frustum frustum;
    const Plane least_depth = depth == Depth::zero_to_one ? z : sum(w, 1, z);
    for (const Plane& plane : {sum(w, 1, x), sum(w, -1, x), sum(w, 1, y), sum(w, -1, y), least_depth, sum(w, -1, z)}) {
      const bool is_at_infinity = !frustum.add(plane);
      if (is_at_infinity && !(plane.w > 0)) return Error{ErrorCode::degenerate, "matrix"};
    }
    return frustum;
  }

  /// `planes` is any list of Plane.
  template <class Planes = std::initializer_list<Plane>>
  static Result<Frustum> from_planes(const Planes& planes) {
    Frustum frustum;
    for (const Plane& plane : planes) {
      const std::size_t at = frustum.count_;
      if (at == max_planes) return Error{ErrorCode::too_many_planes, "planes", at};
      if (!is_finite(plane)) return Error{ErrorCode::not_finite, "planes", at};
      if (!frustum.add(plane)) return Error{ErrorCode::degenerate, "planes", at};
    }
    return frustum;
  }

  /// With normals of length 1.
  [[nodiscard]] std::span<const Plane> planes() const& { return {planes_, count_}; }
  void planes() const&& = delete;

  /// `object` is a position or an Instance. One whose centre is not finite, or whose radius is NaN, is always culled.
  template <class Object>
  [[nodiscard]] bool culls(const Object& object) const {
    using detail::pinned;
    const auto sphere = detail::instance_of(object);
    const Point<double> at = sphere.center;
    if (!detail::is_finite(at) || detail::is_nan(sphere.radius)) return true;
    if (!detail::is_finite(sphere.radius)) return false;
    for (const Plane& plane : planes()) {
      const double along = pinned(pinned(pinned(plane.x * at.x) + pinned(plane.y * at.y)) + pinned(plane.z * at.z));
      if (pinned(along + plane.w) < -detail::magnitude(double{sphere.radius})) return true;
    }
    return false;
  }

  friend constexpr bool operator==(const Frustum&, const Frustum&) = default;

 private:
  static bool is_finite(const Plane& plane) {
    return detail::is_finite(Point<double>{plane.x, plane.y, plane.z}) && detail::is_finite(plane.w);
  }

  /// Standard arrays want an unsigned index, and most maths libraries a signed one.
  static auto entry_of(const auto& matrix, int column, int row) {
    if constexpr (requires { matrix.size(); }) {
      return matrix[static_cast<std::size_t>(column)][static_cast<std::size_t>(row)];
    } else {
      return matrix[column][row];
    }
  }

  /// `sign` is 1 or -1, so its products are exact.
  static Plane sum(const Plane& a, double sign, const Plane& b) {
    return {a.x + sign * b.x, a.y + sign * b.y, a.z + sign * b.z, a.w + sign * b.w};
  }

  /// By the 2 x 2 minors of the first two rows and of the last two.
  static bool is_singular(const Plane& a, const Plane& b, const Plane& c, const Plane& d) {
    using Field = double Plane::*;
    const auto term = [&](Field i, Field j, Field k, Field l) {
      using detail::pinned;
      return pinned((pinned(a.*i * b.*j) - pinned(a.*j * b.*i)) * (pinned(c.*k * d.*l) - pinned(c.*l * d.*k)));
    };
    constexpr Field x = &Plane::x, y = &Plane::y, z = &Plane::z, w = &Plane::w;
    return term(x, y, z, w) + term(x, z, w, y) + term(x, w, y, z) + term(y, z, x, w) + term(y, w, z, x) +
               term(z, w, x, y) ==
           0;
  }

  /// False if it has no direction.
  bool add(const Plane& plane) {
    using detail::greater, detail::magnitude, detail::isa::quotient;
    const double longest = greater(greater(magnitude(plane.x), magnitude(plane.y)), magnitude(plane.z));
    if (longest == 0) return false;
    // In two steps, so that no square overflows.
    const auto divided = [](const Plane& whole, double by) {
      return Plane{quotient(whole.x, by), quotient(whole.y, by), quotient(whole.z, by), quotient(whole.w, by)};
    };
    const Plane scaled = divided(plane, longest);
    if (!detail::is_finite(scaled.w)) return false;
    planes_[count_] = divided(scaled, detail::length(Point<double>{scaled.x, scaled.y, scaled.z}));
    ++count_;
    return true;
  }

  Plane planes_[max_planes];
  std::size_t count_ = 0;
};

}  // namespace lodkit
