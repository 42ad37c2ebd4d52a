#pragma once

#include "target.hpp"

namespace lodkit::detail::isa {

/// Whether this build has the AVX2 path, and this processor can run it.
inline bool has_avx2() {
#if defined(LODKIT_X86) && LODKIT_HAS_BUILTIN(__builtin_cpu_supports)
  return __builtin_cpu_supports("avx2");
#elif defined(LODKIT_X86) && defined(__AVX2__)
  return true;
#else
  return false;
#endif
}

}  // namespace lodkit::detail::isa
