#pragma once

#include <bit>
#include <cstdint>

#include "isa.hpp"

// The lane type on the vector extensions of GCC and Clang.

namespace lodkit::detail {

template <class T, int Width>
struct Lanes {
  using Native = isa::Native<T, Width>;
  using Mask = Lanes<std::int32_t, Width>;

  Native v;

  Lanes() = default;
  // NOLINTBEGIN(modernize-use-equals-default,cert-oop54-cpp): GCC's own copy goes through the stack in halves.
  LODKIT_INLINE Lanes(const Lanes& other) : v(other.v) {}
  LODKIT_INLINE Lanes& operator=(const Lanes& other) {
    v = other.v;
    return *this;
  }
  // NOLINTEND(modernize-use-equals-default,cert-oop54-cpp)
  LODKIT_INLINE Lanes(const Native& native) : v(native) {}
  LODKIT_INLINE Lanes(T each) {
    const isa::Native<T, 4> first{each};
    if constexpr (Width == 4) {
      v = __builtin_shufflevector(first, first, 0, 0, 0, 0);
    } else {
      v = __builtin_shufflevector(first, first, 0, 0, 0, 0, 0, 0, 0, 0);
    }
  }

  LODKIT_INLINE friend Lanes operator+(const Lanes& a, const Lanes& b) { return a.v + b.v; }
  LODKIT_INLINE friend Lanes operator-(const Lanes& a, const Lanes& b) { return a.v - b.v; }
  LODKIT_INLINE friend Lanes operator*(const Lanes& a, const Lanes& b) { return a.v * b.v; }
  LODKIT_INLINE friend Lanes operator&(const Lanes& a, const Lanes& b) { return a.v & b.v; }
  LODKIT_INLINE friend Lanes operator|(const Lanes& a, const Lanes& b) { return a.v | b.v; }
  LODKIT_INLINE friend Lanes operator^(const Lanes& a, const Lanes& b) { return a.v ^ b.v; }
  LODKIT_INLINE friend Lanes operator>>(const Lanes& a, int shift) { return a.v >> shift; }
  LODKIT_INLINE friend Lanes either(const Lanes& a, const Lanes& b) { return a.v | b.v; }
  LODKIT_INLINE friend Lanes operator!(const Lanes& mask) { return ~mask.v; }
  LODKIT_INLINE friend Mask operator<(const Lanes& a, const Lanes& b) { return typename Mask::Native(a.v < b.v); }
  LODKIT_INLINE friend Mask operator==(const Lanes& a, const Lanes& b) { return typename Mask::Native(a.v == b.v); }

  LODKIT_INLINE friend Lanes operator/(const Lanes& a, const Lanes& b) {
    Native quotient = a.v;
    isa::divide(quotient, b.v);
    return quotient;
  }
  LODKIT_INLINE friend Lanes root(const Lanes& x) {
    Native result = x.v;
    isa::take_root(result);
    return result;
  }
  LODKIT_INLINE friend Lanes pinned(const Lanes& x) {
    Native result = x.v;
    isa::pin(result);
    return result;
  }

  LODKIT_INLINE friend Lanes pick(const Mask& mask, const Lanes& if_set, const Lanes& if_clear) {
    if constexpr (Width == 8) return mask.v < 0 ? if_set.v : if_clear.v;
    return Native(((mask & bits(if_set)) | ((!mask) & bits(if_clear))).v);
  }
  LODKIT_INLINE friend Lanes lesser(const Lanes& a, const Lanes& b) { return b.v < a.v ? b.v : a.v; }
  LODKIT_INLINE friend Lanes greater(const Lanes& a, const Lanes& b) { return a.v < b.v ? b.v : a.v; }
  LODKIT_INLINE friend Lanes greater_top_byte(const Lanes& a, const Lanes& b) {
    using Bytes = isa::Native<std::uint8_t, 4 * Width>;
    return Native(Bytes(a.v) < Bytes(b.v) ? Bytes(b.v) : Bytes(a.v));
  }
  LODKIT_INLINE friend Lanes magnitude(const Lanes& x) { return Native((bits(x) & INT32_MAX).v); }
  LODKIT_INLINE friend Mask bits(const Lanes& x) { return typename Mask::Native(x.v); }
  LODKIT_INLINE friend Lanes<std::uint32_t, Width> unsigned_bits(const Lanes& x) {
    return isa::Native<std::uint32_t, Width>(x.v);
  }
  LODKIT_INLINE friend Lanes<float, Width> from_bits(const Lanes& x) { return isa::Native<float, Width>(x.v); }
  LODKIT_INLINE friend Lanes<float, Width> to_float(const Lanes& x) {
    return __builtin_convertvector(typename Mask::Native(x.v), isa::Native<float, Width>);
  }
  LODKIT_INLINE friend void store_bytes(std::uint8_t* bytes, const Lanes (&lanes)[4]) {
    isa::store_bytes(bytes, lanes[0].v, lanes[1].v, lanes[2].v, lanes[3].v);
  }
  LODKIT_INLINE friend unsigned lane_bits(const Lanes& mask) { return isa::signs(mask.v); }
};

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

#ifdef LODKIT_X86

// For width 8 only.

template <int Width>
LODKIT_INLINE void look_up(Lanes<std::int32_t, Width>& index, const std::int32_t (&table)[8]) {
  isa::look_up(index.v, table);
}

template <int Width>
LODKIT_INLINE Lanes<float, 2 * Width> join(const Lanes<float, Width>& low, const Lanes<float, Width>& high) {
  isa::Float8 both;
  isa::join(both, low.v, high.v);
  return both;
}

#endif

template <int Width>
LODKIT_INLINE Lanes<float, Width> row_of(const auto& pair) {
  return isa::Float4(isa::Native<double, 2>{std::bit_cast<double>(pair.first), std::bit_cast<double>(pair.second)});
}

}  // namespace lodkit::detail
