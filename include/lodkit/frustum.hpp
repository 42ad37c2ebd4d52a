#pragma once

#include <initializer_list>
#include <span>

#include "core/result.hpp"
#include "core/view.hpp"
#include "detail/select/measure.hpp"

namespace lodkit::detail {

template <class M>
concept IndexedMatrix = requires(const M& matrix) {
  static_cast<double>(matrix[0][0]);
};

template <class M>
concept CalledMatrix = requires(const M& matrix) {
  static_cast<double>(matrix(0, 0));
};

/// A flat array is neither, since nothing says whether rows or columns come first in it.
template <class M>
concept ReadableMatrix = IndexedMatrix<M> || CalledMatrix<M>;

template <class M>
concept OpenSceneGraphMatrix = requires(M matrix) {
  matrix.preMult(matrix);
};

template <class M>
concept DirectXMatrix = requires(M matrix) {
  matrix._41;
};

/// Of the matrix that acts on column vectors. Constant indices suit signed and unsigned parameters alike.
template <int Row, int Column, ReadableMatrix M>
double matrix_entry(const M& matrix) {
  if constexpr (IndexedMatrix<M>) {
    return static_cast<double>(matrix[Column][Row]);
  } else if constexpr (OpenSceneGraphMatrix<M> || DirectXMatrix<M>) {
    // These act on row vectors, so each is the transpose of the usual matrix.
    return static_cast<double>(matrix(Column, Row));
  } else {
    return static_cast<double>(matrix(Row, Column));
  }
}

/// Eigen's matrices and transforms tell their size. Any other is trusted.
template <class M>
bool is_four_by_four(const M& matrix) {
  if constexpr (requires { matrix.matrix().cols(); }) {
    return matrix.matrix().rows() == 4 && matrix.matrix().cols() == 4;
  } else {
    return true;
  }
}

}  // namespace lodkit::detail

namespace lodkit {

/// A point p is inside when `x * p.x + y * p.y + z * p.z + w >= 0`. The normal may have any length.
struct Plane {
  double x = 0, y = 0, z = 0, w = 0;

  friend constexpr bool operator==(const Plane&, const Plane&) = default;
};

/// The range of clip-space depth: Direct3D's, Vulkan's and Metal's, or OpenGL's. Either may be reversed.
enum class Depth : std::uint8_t { zero_to_one, minus_one_to_one };

/// Up to 16 planes. It culls a sphere only if that lies wholly outside one of them. The default one has none.
class Frustum {
 public:
  static constexpr std::size_t max_planes = 16;

  /// `matrix` takes the world to clip space. It is read as `matrix[column][row]`, or else as `matrix(row, column)`.
  /// OpenSceneGraph's and DirectXMath's are taken as they are. Its far plane may be infinite.
  template <detail::ReadableMatrix Matrix>
  static Result<Frustum> from_matrix(const Matrix& matrix, Depth depth) {
    Plane rows[4];
    if (const Result<> read = read_rows(matrix, "matrix", rows); !read) return read.error();
    return from_rows(rows, "matrix", depth);
  }

  /// Multiplies them in double, since a product in float loses the far plane when the eye is far from the origin.
  template <detail::ReadableMatrix ProjectionMatrix, detail::ReadableMatrix ViewMatrix>
  static Result<Frustum> from_matrices(const ProjectionMatrix& projection, const ViewMatrix& view, Depth depth) {
    Plane rows[4];
    Plane view_rows[4];
    if (const Result<> read = read_rows(projection, "projection", rows); !read) return read.error();
    if (const Result<> read = read_rows(view, "view", view_rows); !read) return read.error();
    for (Plane& row : rows) {
      row = sum(mix(row.x, view_rows[0], row.y, view_rows[1]), 1, mix(row.z, view_rows[2], row.w, view_rows[3]));
      if (!is_finite(row)) return Error{ErrorCode::not_finite, "projection times view"};
    }
    return from_rows(rows, "projection times view", depth);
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

  /// This volume and all that can cast a shadow into it. `to_light` points at the sun, and may have any length.
  /// A cascade loses its near plane, whichever way its depth runs. More than 7 planes may give too many, and are
  /// refused.
  [[nodiscard]] Result<Frustum> swept_toward(const Point<double>& to_light) const {
    // Above the rounding in a float matrix, so that a cascade's sides stay as they are.
    constexpr double parallel = 1e-6;
    if (!detail::is_finite(to_light)) return Error{ErrorCode::not_finite, "to_light"};
    Plane light{to_light.x, to_light.y, to_light.z, 0};
    if (!normalise(light)) return Error{ErrorCode::degenerate, "to_light"};
    const auto facing = [&](const Plane& plane) { return along(plane, {light.x, light.y, light.z}); };

    Frustum swept;
    for (const Plane& plane : planes()) {
      if (facing(plane) >= -parallel) swept.append(plane);
    }
    // Each plane that goes meets each that faces the light in a line. The plane along the light through it is a side.
    for (const Plane& gone : planes()) {
      for (const Plane& kept : planes()) {
        if (facing(gone) >= -parallel || facing(kept) <= parallel) continue;
        Plane side = mix(facing(kept), gone, -facing(gone), kept);
        if (!normalise(side)) continue;
        if (swept.count_ == max_planes) return Error{ErrorCode::too_many_planes, "swept planes", max_planes};
        swept.append(side);
      }
    }
    return swept;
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
      if (pinned(along(plane, at) + plane.w) < -detail::magnitude(double{sphere.radius})) return true;
    }
    return false;
  }

  friend constexpr bool operator==(const Frustum&, const Frustum&) = default;

 private:
  static bool is_finite(const Plane& plane) {
    return detail::is_finite(Point<double>{plane.x, plane.y, plane.z}) && detail::is_finite(plane.w);
  }

  template <int Row>
  static Plane row_of(const auto& matrix) {
    using detail::matrix_entry;
    return {matrix_entry<Row, 0>(matrix), matrix_entry<Row, 1>(matrix), matrix_entry<Row, 2>(matrix),
            matrix_entry<Row, 3>(matrix)};
  }

  static Result<> read_rows(const auto& matrix, const char* name, Plane (&rows)[4]) {
    if (!detail::is_four_by_four(matrix)) return Error{ErrorCode::degenerate, name};
    rows[0] = row_of<0>(matrix);
    rows[1] = row_of<1>(matrix);
    rows[2] = row_of<2>(matrix);
    rows[3] = row_of<3>(matrix);
    for (const Plane& row : rows) {
      if (!is_finite(row)) return Error{ErrorCode::not_finite, name};
    }
    if (is_singular(rows[0], rows[1], rows[2], rows[3])) return Error{ErrorCode::degenerate, name};
    return {};
  }

  static Result<Frustum> from_rows(const Plane (&rows)[4], const char* name, Depth depth) {
    const auto& [x, y, z, w] = rows;
    Frustum frustum;
    const Plane least_depth = depth == Depth::zero_to_one ? z : sum(w, 1, z);
    for (const Plane& plane : {sum(w, 1, x), sum(w, -1, x), sum(w, 1, y), sum(w, -1, y), least_depth, sum(w, -1, z)}) {
      const bool is_at_infinity = !frustum.add(plane);
      if (is_at_infinity && !(plane.w > 0)) return Error{ErrorCode::degenerate, name};
    }
    return frustum;
  }

  /// The dot product with the plane's normal.
  static double along(const Plane& plane, const Point<double>& at) {
    using detail::pinned;
    return pinned(pinned(pinned(plane.x * at.x) + pinned(plane.y * at.y)) + pinned(plane.z * at.z));
  }

  static Plane mix(double share_of_a, const Plane& a, double share_of_b, const Plane& b) {
    using detail::pinned;
    const auto part = [&](double of_a, double of_b) {
      return pinned(pinned(share_of_a * of_a) + pinned(share_of_b * of_b));
    };
    return {part(a.x, b.x), part(a.y, b.y), part(a.z, b.z), part(a.w, b.w)};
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
  static bool normalise(Plane& plane) {
    using detail::greater, detail::magnitude, detail::isa::quotient;
    const double longest = greater(greater(magnitude(plane.x), magnitude(plane.y)), magnitude(plane.z));
    if (longest == 0) return false;
    // In two steps, so that no square overflows.
    const auto divided = [](const Plane& whole, double by) {
      return Plane{quotient(whole.x, by), quotient(whole.y, by), quotient(whole.z, by), quotient(whole.w, by)};
    };
    const Plane scaled = divided(plane, longest);
    if (!detail::is_finite(scaled.w)) return false;
    plane = divided(scaled, detail::length(Point<double>{scaled.x, scaled.y, scaled.z}));
    return true;
  }

  /// False if it has no direction.
  bool add(Plane plane) {
    if (!normalise(plane)) return false;
    append(plane);
    return true;
  }

  void append(const Plane& unit) {
    planes_[count_] = unit;
    ++count_;
  }

  Plane planes_[max_planes];
  std::size_t count_ = 0;
};

}  // namespace lodkit
