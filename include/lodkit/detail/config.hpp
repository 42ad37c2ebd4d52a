#pragma once

#if defined(__GNUC__) || defined(__clang__)
#define LODKIT_INLINE [[gnu::always_inline]] inline
#define LODKIT_INLINE_LAMBDA __attribute__((always_inline))
#define LODKIT_OUTLINE [[gnu::noinline]] inline
#define LODKIT_COLD [[gnu::noinline, gnu::cold]] inline
#define LODKIT_FLATTEN [[gnu::flatten]] inline
#define LODKIT_UNROLL _Pragma("GCC unroll 16")
#else
#define LODKIT_INLINE __forceinline
#define LODKIT_INLINE_LAMBDA
#define LODKIT_OUTLINE __declspec(noinline) inline
#define LODKIT_COLD LODKIT_OUTLINE
#define LODKIT_FLATTEN inline
#define LODKIT_UNROLL
#endif

// Tests define LODKIT_SSE2_INTRINSICS, to run MSVC's path under other compilers.
#if defined(LODKIT_SSE2_INTRINSICS)
#elif defined(_MSC_VER) && defined(_M_X64) && !defined(_M_ARM64EC)
#define LODKIT_SSE2_INTRINSICS
#elif defined(__has_builtin) && (defined(__GNUC__) || defined(__clang__))
#if __has_builtin(__builtin_shufflevector)
#if defined(__x86_64__)
#define LODKIT_X86
#elif defined(__aarch64__) && defined(__AARCH64EL__)
#define LODKIT_NEON
#endif
#endif
#endif

#if defined(LODKIT_X86) || defined(LODKIT_NEON) || defined(LODKIT_SSE2_INTRINSICS)
#define LODKIT_LANES
#endif

#if defined(LODKIT_X86)
#define LODKIT_PIN(value) __asm__("" : "+x"(value))
#elif defined(LODKIT_NEON)
#define LODKIT_PIN(value) __asm__("" : "+w"(value))
#elif (defined(__GNUC__) || defined(__clang__)) && !defined(__wasm__)
#define LODKIT_PIN(value) __asm__("" : "+m"(value))
#else
#define LODKIT_PIN(value) static_cast<void>(value)
#endif
