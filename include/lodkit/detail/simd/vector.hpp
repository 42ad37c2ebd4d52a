#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "target.hpp"

#ifdef LODKIT_X86
#include "avx512.hpp"
#else
#include "neon.hpp"
#endif

// The lane type on the vector extensions of GCC and Clang. lanes.hpp says what each function does.

namespace lodkit::detail {

template <int Width>
struct BitMask;

template <class T, int Width>
struct Lanes {
  using Native = isa::Native<T, Width>;
  using Whole = Lanes<std::int32_t, Width>;
  using Mask = std::conditional_t<Width == 16, BitMask<Width>, Whole>;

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
    if constexpr (Width == 4) {
      const Native first{each};
      v = __builtin_shufflevector(first, first, 0, 0, 0, 0);
    } else {
      isa::broadcast(v, each);
    }
  }

  LODKIT_INLINE friend Lanes operator+(const Lanes& a, const Lanes& b) { return a.v + b.v; }
  LODKIT_INLINE friend Lanes operator-(const Lanes& a, const Lanes& b) { return a.v - b.v; }
  LODKIT_INLINE friend Lanes operator*(const Lanes& a, const Lanes& b) { return a.v * b.v; }
  LODKIT_INLINE friend Lanes operator&(const Lanes& a, const Lanes& b) { return a.v & b.v; }
  LODKIT_INLINE friend Lanes operator|(const Lanes& a, const Lanes& b) { return a.v | b.v; }
  LODKIT_INLINE friend Lanes operator^(const Lanes& a, const Lanes& b) { return a.v ^ b.v; }
  LODKIT_INLINE friend Lanes operator>>(const Lanes& a, int shift) { return a.v >> shift; }
  LODKIT_INLINE friend Lanes operator<<(const Lanes& a, int shift) { return a.v << shift; }
  LODKIT_INLINE friend Lanes either(const Lanes& a, const Lanes& b) { return a.v | b.v; }
  LODKIT_INLINE friend Lanes operator!(const Lanes& mask) { return ~mask.v; }
  LODKIT_INLINE friend Mask operator<(const Lanes& a, const Lanes& b) {
    if constexpr (Width == 16) {
      return Mask(isa::less(a.v, b.v));
    } else {
      return typename Whole::Native(a.v < b.v);
    }
  }
  LODKIT_INLINE friend Mask operator==(const Lanes& a, const Lanes& b) {
    if constexpr (Width == 16) {
      return Mask(isa::equal(a.v, b.v));
    } else {
      return typename Whole::Native(a.v == b.v);
    }
  }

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
    if constexpr (Width == 4) {
      // SSE2 has no blend instruction.
      return Native(((mask & bits(if_set)) | ((!mask) & bits(if_clear))).v);
    } else if constexpr (Width == 8) {
      return mask.v < 0 ? if_set.v : if_clear.v;
    } else {
      Native result = if_clear.v;
      isa::blend(result, mask.set, if_set.v);
      return result;
    }
  }
  LODKIT_INLINE friend Lanes lesser(const Lanes& a, const Lanes& b) {
    if constexpr (Width == 16) {
      Native result = a.v;
      isa::keep_lesser(result, b.v);
      return result;
    } else {
      return b.v < a.v ? b.v : a.v;
    }
  }
  LODKIT_INLINE friend Lanes greater(const Lanes& a, const Lanes& b) {
    if constexpr (Width == 16) {
      Native result = a.v;
      isa::keep_greater(result, b.v);
      return result;
    } else {
      return a.v < b.v ? b.v : a.v;
    }
  }
  LODKIT_INLINE friend Lanes greater_top_byte(const Lanes& a, const Lanes& b) {
    if constexpr (Width == 16) {
      return Native(greater(unsigned_bits(a), unsigned_bits(b)).v);
    } else {
      using Bytes = isa::Native<std::uint8_t, 4 * Width>;
      return Native(Bytes(a.v) < Bytes(b.v) ? Bytes(b.v) : Bytes(a.v));
    }
  }
  LODKIT_INLINE friend Lanes magnitude(const Lanes& x) { return Native((bits(x) & INT32_MAX).v); }
  LODKIT_INLINE friend Whole bits(const Lanes& x) { return typename Whole::Native(x.v); }
  LODKIT_INLINE friend Lanes<std::uint32_t, Width> unsigned_bits(const Lanes& x) {
    return isa::Native<std::uint32_t, Width>(x.v);
  }
  LODKIT_INLINE friend Lanes<float, Width> from_bits(const Lanes& x) { return isa::Native<float, Width>(x.v); }
  LODKIT_INLINE friend Lanes<float, Width> to_float(const Lanes& x) {
    return __builtin_convertvector(typename Whole::Native(x.v), isa::Native<float, Width>);
  }
  LODKIT_INLINE friend void store_bytes(std::uint8_t* bytes, const Lanes (&lanes)[4]) {
    isa::store_bytes(bytes, lanes[0].v, lanes[1].v, lanes[2].v, lanes[3].v);
  }
  LODKIT_INLINE friend unsigned lane_bits(const Lanes& mask) { return isa::signs(mask.v); }
};

/// Within each group of four, takes lanes `First` and `Second` of `a`, and then `Third` and `Fourth` of `b`.
template <int First, int Second, int Third, int Fourth, int Width>
LODKIT_INLINE Lanes<float, Width> mix(const Lanes<float, Width>& a, const Lanes<float, Width>& b) {
  if constexpr (Width == 4) {
    return __builtin_shufflevector(a.v, b.v, First, Second, Third + 4, Fourth + 4);
  } else if constexpr (Width == 8) {
    return __builtin_shufflevector(a.v, b.v, First, Second, Third + 8, Fourth + 8,  //
                                   First + 4, Second + 4, Third + 12, Fourth + 12);
  } else {
    return __builtin_shufflevector(a.v, b.v, First, Second, Third + 16, Fourth + 16,  //
                                   First + 4, Second + 4, Third + 20, Fourth + 20,    //
                                   First + 8, Second + 8, Third + 24, Fourth + 24,    //
                                   First + 12, Second + 12, Third + 28, Fourth + 28);
  }
}

/// Lanes `First`, `First + 2` and so on, of `a` and then of `b`.
template <int First, int Width>
LODKIT_INLINE Lanes<float, Width> every_other(const Lanes<float, Width>& a, const Lanes<float, Width>& b) {
  static_assert(Width <= 8);
  const Lanes<float, Width> mixed = mix<First, First + 2, First, First + 2>(a, b);
  if constexpr (Width == 4) {
    return mixed;
  } else {
    return __builtin_shufflevector(mixed.v, mixed.v, 0, 1, 4, 5, 2, 3, 6, 7);
  }
}

/// Subtracts in double, and rounds to float. `Width` is that of the calling kernel, which sets the registers' size.
template <int Width, class S>
LODKIT_INLINE Lanes<float, 4> rounded_difference(const S (&a)[4], const double (&b)[4]) {
  if constexpr (Width == 4) {
    using Doubles = isa::Native<double, 2>;
    using Rounded = isa::Native<float, 2>;
    const Rounded low = __builtin_convertvector(Doubles{a[0], a[1]} - Doubles{b[0], b[1]}, Rounded);
    const Rounded high = __builtin_convertvector(Doubles{a[2], a[3]} - Doubles{b[2], b[3]}, Rounded);
    return __builtin_shufflevector(low, high, 0, 1, 2, 3);
  } else {
    using Doubles = isa::Native<double, 4>;
    const isa::Native<S, 4> given{a[0], a[1], a[2], a[3]};
    const Doubles difference = __builtin_convertvector(given, Doubles) - Doubles{b[0], b[1], b[2], b[3]};
    return __builtin_convertvector(difference, isa::Float4);
  }
}

#ifdef LODKIT_X86

/// Replaces each index with `table[index % 8]`. For eight or sixteen lanes.
template <int Width>
LODKIT_INLINE void look_up(Lanes<std::int32_t, Width>& index, const std::int32_t (&table)[8]) {
  isa::look_up(index.v, table);
}

/// Moves the lanes whose bits are set to the front, in order. For eight or sixteen lanes.
template <int Width>
LODKIT_INLINE void compress(Lanes<std::int32_t, Width>& lanes, unsigned kept) {
  isa::compress(lanes.v, kept);
}

/// The lanes of `low`, and then those of `high`.
template <int Width>
LODKIT_INLINE Lanes<float, 2 * Width> join(const Lanes<float, Width>& low, const Lanes<float, Width>& high) {
  isa::Native<float, 2 * Width> both;
  isa::join(both, low.v, high.v);
  return both;
}

#endif

/// Lanes `First`, `First + 3` and so on, of `a`, `b` and then `c`. It takes two permutes. `Lane` counts the lanes.
template <int First, int Width, int... Lane>
LODKIT_INLINE Lanes<float, Width> every_third(const Lanes<float, Width>& a, const Lanes<float, Width>& b,
                                              const Lanes<float, Width>& c,
                                              std::integer_sequence<int, Lane...> /*lanes*/) {
  const isa::Native<float, Width> front = __builtin_shufflevector(a.v, b.v, ((First + 3 * Lane) % (2 * Width))...);
  return __builtin_shufflevector(front, c.v, (First + 3 * Lane < 2 * Width ? Lane : First + 3 * Lane - Width)...);
}

/// The bits of a WordPair as four lanes.
template <int Width>
LODKIT_INLINE Lanes<float, Width> row_of(const auto& pair) {
  return isa::Float4(isa::Native<double, 2>{std::bit_cast<double>(pair.first), std::bit_cast<double>(pair.second)});
}

}  // namespace lodkit::detail
