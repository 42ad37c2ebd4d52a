#pragma once

#include "target.hpp"

namespace lodkit::detail::isa {

/// Whether this build has the AVX2 path, and this processor can run it.
inline bool has_avx2() {
#if defined(LODKIT_X86) && LODKIT_HAS_BUILTIN(__builtin_cpu_supports)
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi");
#elif defined(LODKIT_X86) && defined(__AVX2__)
  return true;
#else
  return false;
#endif
}

/// The same for AVX-512. The builtin also asks XGETBV whether the operating system saves the registers.
inline bool has_avx512() {
#if defined(LODKIT_X86) && LODKIT_HAS_BUILTIN(__builtin_cpu_supports)
  return has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
         __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
#elif defined(LODKIT_X86) && defined(__AVX512VL__) && defined(__AVX512DQ__) && defined(__AVX512BW__)
  return true;
#else
  return false;
#endif
}

}  // namespace lodkit::detail::isa
