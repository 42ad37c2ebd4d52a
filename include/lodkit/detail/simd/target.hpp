#pragma once

// Chooses the vector code for this compiler and processor. At most one of the first three is defined.
//
//   LODKIT_X86              vector.hpp on x86.hpp: SSE2, and AVX2 or AVX-512 where the processor has it
//   LODKIT_NEON             vector.hpp on neon.hpp
//   LODKIT_SSE2_INTRINSICS  sse2.hpp, for MSVC and clang-cl
//   LODKIT_LANES            any of those. Without it, every kernel runs on plain numbers.
//
// Tests define LODKIT_SSE2_INTRINSICS to run MSVC's path under other compilers, and LODKIT_PORTABLE_FORMS to run the
// code that stands in for each missing builtin.

#if defined(__has_builtin) && !defined(LODKIT_PORTABLE_FORMS)
#define LODKIT_HAS_BUILTIN(name) __has_builtin(name)
#else
#define LODKIT_HAS_BUILTIN(name) 0
#endif

// ARM64EC defines the macros of x86-64, but runs ARM instructions.
#if (defined(__x86_64__) || defined(_M_X64)) && !defined(_M_ARM64EC) && !defined(__arm64ec__)
#define LODKIT_CPU_X86_64
#elif defined(__aarch64__) && defined(__AARCH64EL__)
#define LODKIT_CPU_ARM64
#endif

// GCC's dialect has inline assembly and vector types. clang-cl speaks it without defining __GNUC__.
#if defined(__GNUC__) || defined(__clang__)
#define LODKIT_GNU_DIALECT
#endif

#if defined(LODKIT_CPU_X86_64) && defined(_MSC_VER) && !defined(LODKIT_SSE2_INTRINSICS)
#define LODKIT_SSE2_INTRINSICS
#endif

// vector.hpp is built on these two builtins. Its portable form is the path on plain numbers.
#if defined(LODKIT_GNU_DIALECT) && defined(__has_builtin) && !defined(LODKIT_SSE2_INTRINSICS)
#if __has_builtin(__builtin_shufflevector) && __has_builtin(__builtin_convertvector)
#if defined(LODKIT_CPU_X86_64)
#define LODKIT_X86
#elif defined(LODKIT_CPU_ARM64)
#define LODKIT_NEON
#endif
#endif
#endif

#if defined(LODKIT_X86) || defined(LODKIT_NEON) || defined(LODKIT_SSE2_INTRINSICS)
#define LODKIT_LANES
#endif

// Where the build cannot fuse a multiply with an add, or reorder arithmetic. WebAssembly fuses only in relaxed SIMD.
// MSVC's /fp:precise stopped fusing in Visual Studio 2022, which is version 1930.
#if defined(__wasm__) && !defined(__wasm_relaxed_simd__) && !defined(__FAST_MATH__)
#define LODKIT_ARITHMETIC_AS_WRITTEN
#elif defined(_MSC_VER) && !defined(__clang__) && !defined(_M_FP_CONTRACT) && !defined(_M_FP_FAST)
#if _MSC_VER >= 1930
#define LODKIT_ARITHMETIC_AS_WRITTEN
#endif
#endif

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
