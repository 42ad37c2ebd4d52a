#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "../config.hpp"
#include "target.hpp"

// Instructions on one number that C++ cannot ask for. x86.hpp and neon.hpp add those on vectors.

// The assembly constraint for a floating-point register that is both read and written.
#if defined(LODKIT_GNU_DIALECT) && !defined(LODKIT_PORTABLE_FORMS)
#if defined(LODKIT_CPU_X86_64)
#define LODKIT_FLOAT_REGISTER "+x"
#elif defined(LODKIT_CPU_ARM64)
#define LODKIT_FLOAT_REGISTER "+w"
#endif
#endif

// LODKIT_PIN(variable) hides a value's origin from the optimiser, so that it cannot fuse or reorder the arithmetic on
// either side. It is a macro because assembly on an AVX register must stand in a function that is compiled for AVX.
#if defined(LODKIT_FLOAT_REGISTER)
#define LODKIT_PIN(variable) __asm__("" : LODKIT_FLOAT_REGISTER(variable))
#elif defined(LODKIT_ARITHMETIC_AS_WRITTEN)
#define LODKIT_PIN(variable) static_cast<void>(variable)
#else
#define LODKIT_PIN(variable) ::lodkit::detail::isa::pin_in_memory(variable)
#endif

namespace lodkit::detail::isa {

/// The compiler cannot know where a volatile pointer points, so it must store the value and load it again.
template <class T>
LODKIT_INLINE void pin_in_memory(T& x) {
  const T stored = x;
  const T* const volatile address = &stored;
  x = *address;
}

LODKIT_INLINE void pin(float& x) { LODKIT_PIN(x); }
LODKIT_INLINE void pin(double& x) { LODKIT_PIN(x); }

/// A true division, which -ffast-math would replace by a product with the reciprocal.
LODKIT_INLINE double quotient(double dividend, double divisor) {
#ifdef LODKIT_FLOAT_REGISTER
  // Both at once, so that no reciprocal can be shared or hoisted.
  __asm__("" : LODKIT_FLOAT_REGISTER(dividend), LODKIT_FLOAT_REGISTER(divisor));
#else
  pin(dividend);
  pin(divisor);
#endif
  return dividend / divisor;
}

/// Replaces `x` with its square root. std::sqrt gives the same, but adds a branch to set errno.
LODKIT_INLINE void take_root(float& x) {
#if defined(LODKIT_X86) && LODKIT_HAS_BUILTIN(__builtin_ia32_sqrtss)
  using Register = float __attribute__((vector_size(16)));
  x = __builtin_ia32_sqrtss(Register{x})[0];
#elif defined(LODKIT_NEON)
  __asm__("fsqrt %s0,%s0" : "+w"(x));
#elif LODKIT_HAS_BUILTIN(__builtin_elementwise_sqrt)
  x = __builtin_elementwise_sqrt(x);
#else
  x = std::sqrt(x);
#endif
}
LODKIT_INLINE void take_root(double& x) { x = std::sqrt(x); }

// Never called: where there are no lanes, every kernel runs at width 1.
#ifndef LODKIT_LANES
void load_bytes(auto& lanes, const std::uint8_t* bytes);
#endif

/// Asks for the cache line that lies `offset` bytes past `base`. The address need not be valid.
LODKIT_INLINE void prefetch([[maybe_unused]] const void* base, [[maybe_unused]] std::size_t offset = 0) {
#if defined(LODKIT_GNU_DIALECT) && LODKIT_HAS_BUILTIN(__builtin_prefetch)
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic past an array would be undefined
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(base) + offset));
  __asm__ volatile("");  // Or GCC drops each call to a function that only prefetches.
#endif
}

}  // namespace lodkit::detail::isa

namespace lodkit::detail {

inline constexpr std::size_t cache_line = 64;  ///< In bytes.

LODKIT_INLINE void prefetch_bytes(const void* start, std::size_t size) {
  LODKIT_UNROLL
  for (std::size_t offset = 0; offset < size; offset += cache_line) isa::prefetch(start, offset);
}

}  // namespace lodkit::detail
