#pragma once

#include "measure.hpp"

// From the caller's own objects to lanes. Numbers are read in rows of four, in the order in which they usually lie in
// memory, so that the compiler can merge each row into one load. Any other layout is slower, and just as right.

namespace lodkit::detail {

/// Calls a projection, which may be a pointer to a member.
template <class Projection, class Item>
LODKIT_INLINE constexpr decltype(auto) project(const Projection& projection, const Item& item) {
  if constexpr (std::is_member_function_pointer_v<Projection>) {
    return (item.*projection)();
  } else if constexpr (std::is_member_object_pointer_v<Projection>) {
    return (item.*projection);
  } else {
    return projection(item);
  }
}

struct Identity {
  template <class T>
  LODKIT_INLINE constexpr const T& operator()(const T& item) const {
    return item;
  }
};

template <class Iterator, class Projection>
using Projected = std::remove_cvref_t<decltype(project(std::declval<const Projection&>(), *std::declval<Iterator>()))>;

/// Asks for the memory that lies a few blocks on. Items wider than a cache line are left to the processor.
template <std::size_t Count, class Iterator>
LODKIT_INLINE void prefetch_block(Iterator first) {
  constexpr std::size_t line = 64, ahead = 4096;
  if constexpr (std::contiguous_iterator<Iterator> && sizeof(*first) <= line) {
    LODKIT_UNROLL
    for (std::size_t at = 0; at < Count * sizeof(*first); at += line) isa::prefetch(std::to_address(first), ahead + at);
  }
}

#ifdef LODKIT_LANES

/// Takes two lanes from `a` and then two from `b`, within each group of four.
template <int A0, int A1, int B0, int B1, int Width>
LODKIT_INLINE Lanes<float, Width> mix(const Lanes<float, Width>& a, const Lanes<float, Width>& b) {
  if constexpr (Width == 4) {
    return __builtin_shufflevector(a.v, b.v, A0, A1, B0 + 4, B1 + 4);
  } else {
    return __builtin_shufflevector(a.v, b.v, A0, A1, B0 + 8, B1 + 8, A0 + 4, A1 + 4, B0 + 12, B1 + 12);
  }
}

template <int First, int Width>
LODKIT_INLINE Lanes<float, Width> every_other(const Lanes<float, Width>& a, const Lanes<float, Width>& b) {
  const Lanes<float, Width> mixed = mix<First, First + 2, First, First + 2>(a, b);
  if constexpr (Width == 8) return __builtin_shufflevector(mixed.v, mixed.v, 0, 1, 4, 5, 2, 3, 6, 7);
  return mixed;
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
      const F d = row<12>();
      const F xy_ab = mix<0, 1, 0, 1>(a, b), zr_ab = mix<2, 3, 2, 3>(a, b);
      const F xy_cd = mix<0, 1, 0, 1>(c, d), zr_cd = mix<2, 3, 2, 3>(c, d);
      return {mix<0, 2, 0, 2>(xy_ab, xy_cd), mix<1, 3, 1, 3>(xy_ab, xy_cd), mix<0, 2, 0, 2>(zr_ab, zr_cd),
              mix<1, 3, 1, 3>(zr_ab, zr_cd), details(std::make_index_sequence<Width>())};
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
    return isa::Native<Scalar, 4>{number<At>(), number<At + 1>(), number<At + 2>(), number<At + 3>()};
  }

  template <int At>
  LODKIT_INLINE Lanes<Wide, 4> origin() const {
    return isa::Native<Wide, 4>{field_of<At % Fields>(eye_), field_of<(At + 1) % Fields>(eye_),
                                field_of<(At + 2) % Fields>(eye_), field_of<(At + 3) % Fields>(eye_)};
  }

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

  LODKIT_INLINE static Floats<Width> join(const Floats<4>& low, const Floats<4>& high) {
    return __builtin_shufflevector(low.v, high.v, 0, 1, 2, 3, 4, 5, 6, 7);
  }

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

  template <std::size_t... Lane>
  LODKIT_INLINE Floats<Width> details(std::index_sequence<Lane...> /*lanes*/) const {
    return isa::Native<float, Width>{objects_[Lane].detail...};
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
  return Gather < Width, is_instance<Given> ? 4 : 3, Object, Eye > (objects, eye).sighting();
}

#else

// Never called: without lanes, every kernel runs at width 1.
template <int Width>
void gather();
template <int First>
void every_other();

#endif

template <class F>
struct Pairs {
  F first, second;
};

/// Reads `Width` structs of two floats.
template <int Width, class Pair>
LODKIT_INLINE Pairs<Floats<Width>> load_pairs(const Pair* pairs) {
  static_assert(sizeof(Pair) == 2 * sizeof(float));
  const auto a = load<Floats<Width>>(pairs), b = load<Floats<Width>>(pairs + Width / 2);
  return {every_other<0>(a, b), every_other<1>(a, b)};
}

/// Reads `Width` coordinates, subtracts the eye's in their own precision, and rounds.
template <int Width, class S>
LODKIT_INLINE Floats<Width> load_offsets(const S* values, S eye) {
  if constexpr (std::is_same_v<S, float>) {
    return load<Floats<Width>>(values) - eye;
  } else {
    float offsets[Width];
    for (int lane = 0; lane < Width; ++lane) offsets[lane] = static_cast<float>(values[lane] - eye);
    return load<Floats<Width>>(offsets);
  }
}

}  // namespace lodkit::detail
