#pragma once

#include "../simd/rows.hpp"
#include "measure.hpp"

// From the caller's own objects to lanes. Numbers are read in rows of four, in the order in which they usually lie in
// memory, so that the compiler can merge each row into one load. Any other layout is slower, and just as right.

namespace lodkit::detail {

#ifdef LODKIT_LANES

/// From values, since GCC fills a vector lane by lane, on every use, if it is initialised from calls.
template <class T>
LODKIT_INLINE Lanes<T, 4> four(T a, T b, T c, T d) {
  const isa::Native<T, 4> values{a, b, c, d};
  return values;
}

/// Reads `Width` objects as `Fields` numbers each: x, y, z and perhaps the radius.
template <int Width, int Fields, class Object, class Eye>
class Gather {
 public:
  LODKIT_INLINE Gather(const Object (&objects)[Width], const Point<Eye>& eye) : objects_(objects), eye_{eye} {}

  LODKIT_INLINE Sighting<Floats<Width>> sighting() const {
    using F = Floats<Width>;
    const F a = row<0>(), b = row<4>(), c = row<8>();
    if constexpr (Fields == 3) {
      const F xy = mix<2, 3, 1, 2>(b, c), yz = mix<1, 2, 0, 1>(a, b);
      return {mix<0, 3, 0, 2>(a, xy), mix<0, 2, 1, 3>(yz, xy), mix<1, 3, 0, 3>(yz, c), 0, 1};
    } else {
      const auto [x, y, z, radius] = transposed(a, b, c, row<12>());
      return {x, y, z, radius, details<0, Width>()};
    }
  }

 private:
  using Scalar = typename Object::Scalar;
  using Wide = std::common_type_t<Scalar, Eye>;

  template <int Field, class S>
  LODKIT_INLINE static S field_of(const Instance<Point<S>>& object) {
    if constexpr (Field == 3) return object.radius;
    return nth<Field>(object.center.x, object.center.y, object.center.z);
  }

  template <int At>
  LODKIT_INLINE Scalar number() const {
    return field_of<At % Fields>(objects_[At / Fields]);
  }

  template <int At>
  LODKIT_INLINE Lanes<Scalar, 4> numbers() const {
    return four(number<At>(), number<At + 1>(), number<At + 2>(), number<At + 3>());
  }

  template <int At>
  LODKIT_INLINE Lanes<Wide, 4> origin() const {
    return four(field_of<At % Fields>(eye_), field_of<(At + 1) % Fields>(eye_), field_of<(At + 2) % Fields>(eye_),
                field_of<(At + 3) % Fields>(eye_));
  }

#ifdef LODKIT_SSE2_INTRINSICS
  template <int At>
  LODKIT_INLINE Lanes<float, 4> offsets() const {
    if constexpr (std::is_same_v<Wide, float>) {
      return numbers<At>() - origin<At>();
    } else {
      return four(offset<At>(), offset<At + 1>(), offset<At + 2>(), offset<At + 3>());
    }
  }

  template <int At>
  LODKIT_INLINE float offset() const {
    return static_cast<float>(number<At>() - field_of<At % Fields>(eye_));
  }
#else
  template <int At>
  LODKIT_INLINE Lanes<float, 4> offsets() const {
    if constexpr (Width == 4 && std::is_same_v<Wide, double>) {
      return __builtin_shufflevector(offset_pair<At>(), offset_pair<At + 2>(), 0, 1, 2, 3);
    } else {
      const auto wide = __builtin_convertvector(numbers<At>().v, isa::Native<Wide, 4>);
      return __builtin_convertvector(wide - origin<At>().v, isa::Float4);
    }
  }

  template <int At>
  LODKIT_INLINE isa::Native<float, 2> offset_pair() const {
    const isa::Native<double, 2> pair{number<At>(), number<At + 1>()};
    const isa::Native<double, 2> eye{field_of<At % Fields>(eye_), field_of<(At + 1) % Fields>(eye_)};
    return __builtin_convertvector(pair - eye, isa::Native<float, 2>);
  }
#endif

  /// Four numbers of the first four objects, less the eye; then the same of the next four.
  template <int At>
  LODKIT_INLINE Floats<Width> row() const {
    if constexpr (Width == 4) {
      return offsets<At>();
    } else if constexpr (std::is_same_v<Wide, float>) {
      return join(numbers<At>(), numbers<At + 4 * Fields>()) - join(origin<At>(), origin<At>());
    } else {
      return join(offsets<At>(), offsets<At + 4 * Fields>());
    }
  }

  template <int At, int Count>
  LODKIT_INLINE Floats<Count> details() const {
    if constexpr (Count == 4) {
      return four(objects_[At].detail, objects_[At + 1].detail, objects_[At + 2].detail, objects_[At + 3].detail);
    } else {
      return join(details<0, 4>(), details<4, 4>());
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
  return Gather<Width, fields, Object, Eye>(objects, eye).sighting();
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
