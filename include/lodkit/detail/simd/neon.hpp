#pragma once

#include "native.hpp"

// The NEON instructions behind vector.hpp. x86.hpp says what each function does.

namespace lodkit::detail::isa {

LODKIT_INLINE void divide(Float4& x, const Float4& by) { __asm__("fdiv %0.4s,%0.4s,%1.4s" : "+w"(x) : "w"(by)); }

LODKIT_INLINE void take_root(Float4& x) { __asm__("fsqrt %0.4s,%0.4s" : "+w"(x)); }

LODKIT_INLINE unsigned signs(const Int4& x) {
  Int4 sum = x;
  spread_signs(sum);
  __asm__("addv %s0,%0.4s" : "+w"(sum));
  return static_cast<unsigned>(sum[0]);
}

LODKIT_INLINE void store_bytes(std::uint8_t* bytes, const Int4& a, const Int4& b, const Int4& c, const Int4& d) {
  store_low_bytes(bytes, a, b, c, d);
}

// Never called: vector.hpp names these for sixteen lanes only.
void broadcast(auto& lanes, auto x);
unsigned less(const auto& a, const auto& b);
unsigned equal(const auto& a, const auto& b);
void blend(auto& x, unsigned mask, const auto& if_set);
void keep_lesser(auto& x, const auto& other);
void keep_greater(auto& x, const auto& other);

}  // namespace lodkit::detail::isa
