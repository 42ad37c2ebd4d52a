#pragma once

#include "target.hpp"

// Which of the wider paths this build has, and this processor can run.

namespace lodkit::detail::isa {

#if !defined(LODKIT_X86)

inline bool has_avx2() { return false; }
inline bool has_avx512() { return false; }

#elif LODKIT_HAS_BUILTIN(__builtin_cpu_supports) && !defined(__APPLE__)

inline bool has_avx2() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi"); }

/// The builtin also asks XGETBV whether the operating system saves the registers.
inline bool has_avx512() {
  return has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
         __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
}

#else

// On macOS the builtin needs the symbol `__cpu_model`, which not every linker is given. So this asks the processor.

struct CpuidLeaf {
  unsigned eax, ebx, ecx, edx;
};

inline CpuidLeaf read_cpuid(unsigned number) {
  CpuidLeaf leaf{};
  __asm__("cpuid" : "=a"(leaf.eax), "=b"(leaf.ebx), "=c"(leaf.ecx), "=d"(leaf.edx) : "a"(number), "c"(0));
  return leaf;
}

inline bool ask_for_avx2() {
  constexpr unsigned extended_features = 7;
  constexpr unsigned osxsave_and_avx = 1U << 27 | 1U << 28;
  constexpr unsigned saves_xmm_and_ymm = 1U << 1 | 1U << 2;
  constexpr unsigned bmi_and_avx2 = 1U << 3 | 1U << 5;
  if (read_cpuid(0).eax < extended_features || (read_cpuid(1).ecx & osxsave_and_avx) != osxsave_and_avx) return false;
  unsigned saved = 0;
  __asm__ volatile("xgetbv" : "=a"(saved) : "c"(0) : "edx");  // It is illegal without OSXSAVE, so it must not move.
  if ((saved & saves_xmm_and_ymm) != saves_xmm_and_ymm) return false;
  return (read_cpuid(extended_features).ebx & bmi_and_avx2) == bmi_and_avx2;
}

/// CPUID takes microseconds in a virtual machine, so it is asked once.
inline bool has_avx2() {
  static const bool answer = ask_for_avx2();
  return answer;
}

/// Before 12.2, macOS corrupts AVX-512's mask registers when it delivers a signal.
inline bool has_avx512() { return false; }

#endif

}  // namespace lodkit::detail::isa
