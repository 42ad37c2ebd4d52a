#pragma once

#include <emmintrin.h>

#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "isa.hpp"

// The lane type for MSVC, which has no vector extensions. It offers what vector.hpp does, at width 4.

namespace lodkit::detail {
namespace isa {

template <class T, int Width>
struct Native {
  T lane[Width];
};

LODKIT_INLINE void load_bytes(__m128i& lanes, const std::uint8_t* bytes) {
  std::int32_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  lanes = _mm_unpacklo_epi16(_mm_unpacklo_epi8(_mm_cvtsi32_si128(word), _mm_setzero_si128()), _mm_setzero_si128());
}

}  // namespace isa

template <class T, int Width>
struct Lanes {
  static_assert(sizeof(T) == 4 && Width == 4);
  static constexpr bool is_float = std::is_same_v<T, float>;
  using Mask = Lanes<std::int32_t, 4>;

  __m128i v;

  Lanes() = default;
  LODKIT_INLINE Lanes(__m128i native) : v(native) {}
  LODKIT_INLINE Lanes(__m128 native) : v(_mm_castps_si128(native)) {}
  LODKIT_INLINE Lanes(const isa::Native<T, 4>& values)
      : v(_mm_loadu_si128(reinterpret_cast<const __m128i*>(values.lane))) {}
  LODKIT_INLINE Lanes(T each) : v(_mm_set1_epi32(std::bit_cast<std::int32_t>(each))) {}

  [[nodiscard]] LODKIT_INLINE __m128 floats() const { return _mm_castsi128_ps(v); }

  LODKIT_INLINE friend Lanes operator+(const Lanes& a, const Lanes& b) {
    return is_float ? Lanes(_mm_add_ps(a.floats(), b.floats())) : Lanes(_mm_add_epi32(a.v, b.v));
  }
  LODKIT_INLINE friend Lanes operator-(const Lanes& a, const Lanes& b) {
    return is_float ? Lanes(_mm_sub_ps(a.floats(), b.floats())) : Lanes(_mm_sub_epi32(a.v, b.v));
  }
  LODKIT_INLINE friend Lanes operator*(const Lanes& a, const Lanes& b) {
    return is_float ? Lanes(_mm_mul_ps(a.floats(), b.floats())) : Lanes(whole_product(a.v, b.v));
  }
  LODKIT_INLINE friend Lanes operator/(const Lanes& a, const Lanes& b) { return _mm_div_ps(a.floats(), b.floats()); }
  LODKIT_INLINE friend Lanes operator&(const Lanes& a, const Lanes& b) { return _mm_and_si128(a.v, b.v); }
  LODKIT_INLINE friend Lanes operator|(const Lanes& a, const Lanes& b) { return _mm_or_si128(a.v, b.v); }
  LODKIT_INLINE friend Lanes operator^(const Lanes& a, const Lanes& b) { return _mm_xor_si128(a.v, b.v); }
  LODKIT_INLINE friend Lanes operator>>(const Lanes& a, int shift) {
    return std::is_signed_v<T> ? _mm_srai_epi32(a.v, shift) : _mm_srli_epi32(a.v, shift);
  }
  LODKIT_INLINE friend Lanes operator<<(const Lanes& a, int shift) { return _mm_slli_epi32(a.v, shift); }
  LODKIT_INLINE friend Lanes either(const Lanes& a, const Lanes& b) { return a | b; }
  LODKIT_INLINE friend Lanes operator!(const Lanes& mask) { return _mm_xor_si128(mask.v, _mm_set1_epi32(-1)); }
  LODKIT_INLINE friend Mask operator<(const Lanes& a, const Lanes& b) {
    // SSE2 compares only signed integers. Flipping the top bit gives unsigned ones the same order.
    const __m128i bias = _mm_set1_epi32(std::is_signed_v<T> ? 0 : INT32_MIN);
    return is_float ? Mask(_mm_cmplt_ps(a.floats(), b.floats()))
                    : Mask(_mm_cmplt_epi32(_mm_xor_si128(a.v, bias), _mm_xor_si128(b.v, bias)));
  }
  LODKIT_INLINE friend Mask operator==(const Lanes& a, const Lanes& b) {
    return is_float ? Mask(_mm_cmpeq_ps(a.floats(), b.floats())) : Mask(_mm_cmpeq_epi32(a.v, b.v));
  }

  LODKIT_INLINE friend Lanes root(const Lanes& x) { return _mm_sqrt_ps(x.floats()); }
  LODKIT_INLINE friend Lanes pinned(const Lanes& x) {
    __m128i result = x.v;
    LODKIT_PIN(result);
    return result;
  }

  LODKIT_INLINE friend Lanes pick(const Mask& mask, const Lanes& if_set, const Lanes& if_clear) {
    return _mm_or_si128(_mm_and_si128(mask.v, if_set.v), _mm_andnot_si128(mask.v, if_clear.v));
  }
  LODKIT_INLINE friend Lanes lesser(const Lanes& a, const Lanes& b) { return pick(b < a, b, a); }
  LODKIT_INLINE friend Lanes greater(const Lanes& a, const Lanes& b) { return pick(a < b, b, a); }
  LODKIT_INLINE friend Lanes greater_top_byte(const Lanes& a, const Lanes& b) { return _mm_max_epu8(a.v, b.v); }
  LODKIT_INLINE friend Lanes magnitude(const Lanes& x) { return _mm_and_si128(x.v, _mm_set1_epi32(INT32_MAX)); }
  LODKIT_INLINE friend Mask bits(const Lanes& x) { return x.v; }
  LODKIT_INLINE friend Lanes<std::uint32_t, 4> unsigned_bits(const Lanes& x) { return x.v; }
  LODKIT_INLINE friend Lanes<float, 4> from_bits(const Lanes& x) { return x.v; }
  LODKIT_INLINE friend Lanes<float, 4> to_float(const Lanes& x) { return _mm_cvtepi32_ps(x.v); }
  LODKIT_INLINE friend void store_bytes(std::uint8_t* bytes, const Lanes (&lanes)[4]) {
    const __m128i packed =
        _mm_packus_epi16(_mm_packs_epi32(lanes[0].v, lanes[1].v), _mm_packs_epi32(lanes[2].v, lanes[3].v));
    std::memcpy(bytes, &packed, sizeof packed);
  }
  LODKIT_INLINE friend unsigned lane_bits(const Lanes& mask) {
    return static_cast<unsigned>(_mm_movemask_ps(mask.floats()));
  }

 private:
  /// SSE2 multiplies only the even lanes.
  LODKIT_INLINE static __m128i whole_product(__m128i a, __m128i b) {
    const __m128i even = _mm_mul_epu32(a, b);
    const __m128i odd = _mm_mul_epu32(_mm_srli_epi64(a, 32), _mm_srli_epi64(b, 32));
    return _mm_unpacklo_epi32(_mm_shuffle_epi32(even, 0b1000), _mm_shuffle_epi32(odd, 0b1000));
  }
};

template <int First, int Second, int Third, int Fourth, int Width>
LODKIT_INLINE Lanes<float, Width> mix(const Lanes<float, Width>& a, const Lanes<float, Width>& b) {
  constexpr int order = _MM_SHUFFLE(Fourth, Third, Second, First);
  return _mm_shuffle_ps(a.floats(), b.floats(), order);
}

template <int First, int Width>
LODKIT_INLINE Lanes<float, Width> every_other(const Lanes<float, Width>& a, const Lanes<float, Width>& b) {
  return mix<First, First + 2, First, First + 2>(a, b);
}

// Never called: it is for sixteen lanes.
template <int First>
void every_third();

template <int Width, class S>
LODKIT_INLINE Lanes<float, 4> rounded_difference(const S (&a)[4], const double (&b)[4]) {
  const __m128 low = _mm_cvtpd_ps(_mm_sub_pd(_mm_setr_pd(a[0], a[1]), _mm_setr_pd(b[0], b[1])));
  const __m128 high = _mm_cvtpd_ps(_mm_sub_pd(_mm_setr_pd(a[2], a[3]), _mm_setr_pd(b[2], b[3])));
  return _mm_movelh_ps(low, high);
}

template <int Width>
LODKIT_INLINE Lanes<float, Width> row_of(const auto& pair) {
  return _mm_set_epi64x(static_cast<std::int64_t>(pair.second), static_cast<std::int64_t>(pair.first));
}

}  // namespace lodkit::detail
