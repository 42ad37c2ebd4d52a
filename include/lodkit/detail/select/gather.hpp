#pragma once

#include "../simd/rows.hpp"
#include "measure.hpp"

// From the caller's own objects to lanes. Numbers are read in rows of four, in the order in which they usually lie in
// memory, so that the compiler can merge each row into one load. Any other layout is slower, and just as right.

namespace lodkit::detail {

#ifdef LODKIT_LANES

/// Reads `Width` objects as `Fields` numbers each: x, y, z and perhaps the radius. `At` counts those numbers through
/// the objects, so that four objects make these rows:
///
///     At           0             4             8             12
///     3 fields     x0 y0 z0 x1   y1 z1 x2 y2   z2 x3 y3 z3
///     4 fields     x0 y0 z0 r0   x1 y1 z1 r1   x2 y2 z2 r2   x3 y3 z3 r3
template <int Width, int Fields, class Object, class Eye>
class Gather {
 public:
  LODKIT_INLINE Gather(const Object (&objects)[Width], const Point<Eye>& eye) : objects_(objects), eye_{eye} {}

  LODKIT_INLINE Sighting<Floats<Width>> sighting() const {
    using F = Floats<Width>;
    const F a = row<0>();
    const F b = row<4>();
    const F c = row<8>();
    if constexpr (Fields == 3) {
      const F xy = mix<2, 3, 1, 2>(b, c);  // x2 y2 x3 y3
      const F yz = mix<1, 2, 0, 1>(a, b);  // y0 z0 y1 z1
      return {mix<0, 3, 0, 2>(a, xy), mix<0, 2, 1, 3>(yz, xy), mix<1, 3, 0, 3>(yz, c), 0, 1};
    } else {
      const auto [x, y, z, radius] = transposed(a, b, c, row<12>());
      return {x, y, z, radius, details<0, Width>()};
    }
  }

  /// For bare positions in float that lie end to end, so that each third of the numbers can be one load.
  template <int... Lane>
  LODKIT_INLINE Sighting<Floats<Width>> packed_sighting(std::integer_sequence<int, Lane...> lanes) const {
    using F = Floats<Width>;
    const F a = lanes_of(number<Lane>()...);
    const F b = lanes_of(number<Width + Lane>()...);
    const F c = lanes_of(number<2 * Width + Lane>()...);
    return {every_third<0>(a, b, c, lanes) - origin<0>(), every_third<1>(a, b, c, lanes) - origin<1>(),
            every_third<2>(a, b, c, lanes) - origin<2>(), 0, 1};
  }

 private:
  using Scalar = typename Object::Scalar;
  using Wide = std::common_type_t<Scalar, Eye>;

  template <int Field, class S>
  LODKIT_INLINE static S field_of(const Instance<Point<S>>& object) {
    if constexpr (Field == 3) {
      return object.radius;
    } else {
      return nth<Field>(object.center.x, object.center.y, object.center.z);
    }
  }

  template <int At>
  LODKIT_INLINE Scalar number() const {
    return field_of<At % Fields>(objects_[At / Fields]);
  }

  /// What is subtracted from `number<At>()`: a coordinate of the eye, or 0 from a radius.
  template <int At>
  LODKIT_INLINE Wide origin() const {
    return field_of<At % Fields>(eye_);
  }

  template <int At>
  LODKIT_INLINE Lanes<float, 4> numbers() const {
    return lanes_of(number<At>(), number<At + 1>(), number<At + 2>(), number<At + 3>());
  }

  template <int At>
  LODKIT_INLINE Lanes<float, 4> origins() const {
    return lanes_of(origin<At>(), origin<At + 1>(), origin<At + 2>(), origin<At + 3>());
  }

  /// Four numbers less the eye. The subtraction is in double if either side is.
  template <int At>
  LODKIT_INLINE Lanes<float, 4> offsets() const {
    if constexpr (std::is_same_v<Wide, float>) {
      return numbers<At>() - origins<At>();
    } else {
      const Scalar given[]{number<At>(), number<At + 1>(), number<At + 2>(), number<At + 3>()};
      const double eye[]{origin<At>(), origin<At + 1>(), origin<At + 2>(), origin<At + 3>()};
      return rounded_difference<Width>(given, eye);
    }
  }

  /// Four numbers of the first four objects, less the eye; then the same of each next four.
  template <int At, int Count = Width>
  LODKIT_INLINE Floats<Count> row() const {
    if constexpr (Count == 4) {
      return offsets<At>();
    } else if constexpr (Count == 16) {
      return join(row<At, Count / 2>(), row<At + 8 * Fields, Count / 2>());
    } else if constexpr (std::is_same_v<Wide, float>) {
      return join(numbers<At>(), numbers<At + 4 * Fields>()) - join(origins<At>(), origins<At>());
    } else {
      return join(offsets<At>(), offsets<At + 4 * Fields>());
    }
  }

  template <int At, int Count>
  LODKIT_INLINE Floats<Count> details() const {
    if constexpr (Count == 4) {
      return lanes_of(objects_[At].detail, objects_[At + 1].detail, objects_[At + 2].detail, objects_[At + 3].detail);
    } else {
      return join(details<At, Count / 2>(), details<At + Count / 2, Count / 2>());
    }
  }

  const Object (&objects_)[Width];
  Instance<Point<Wide>> eye_;
};

template <int Width, class Iterator, class Projection, class Eye, std::size_t... Lane>
LODKIT_INLINE Sighting<Floats<Width>> gather(Iterator items, const Projection& projection, const Point<Eye>& eye,
                                             std::index_sequence<Lane...> /*lanes*/) {
  using Given = Projected<Iterator, Projection>;
  using Object = decltype(instance_of(std::declval<Given>()));
  const Object objects[]{instance_of(project(projection, items[Lane]))...};
  constexpr int fields = is_instance<Given> ? 4 : 3;
  const Gather<Width, fields, Object, Eye> rows(objects, eye);
  constexpr bool is_packed = fields == 3 && std::is_same_v<std::common_type_t<typename Object::Scalar, Eye>, float> &&
                             sizeof(decltype(items[0])) == 3 * sizeof(float);
  if constexpr (Width == 16 && is_packed) {
    return rows.packed_sighting(std::make_integer_sequence<int, Width>());
  } else {
    return rows.sighting();
  }
}

/// `Width` items from `items` on, as seen from `eye`.
template <int Width, class Iterator, class Projection, class Eye>
LODKIT_INLINE Sighting<Floats<Width>> gather(Iterator items, const Projection& projection, const Point<Eye>& eye) {
  return gather<Width>(items, projection, eye, std::make_index_sequence<Width>());
}

#else

// Never called: without lanes, every kernel runs at width 1.
template <int Width>
void gather();

#endif

}  // namespace lodkit::detail
