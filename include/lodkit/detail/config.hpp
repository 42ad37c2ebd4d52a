#pragma once

#if defined(__GNUC__) || defined(__clang__)
#define LODKIT_INLINE [[gnu::always_inline]] inline
#define LODKIT_OUTLINE [[gnu::noinline]] inline
#define LODKIT_FLATTEN [[gnu::flatten]] inline
#define LODKIT_UNROLL _Pragma("GCC unroll 16")
#else
#define LODKIT_INLINE __forceinline
#define LODKIT_OUTLINE __declspec(noinline) inline
#define LODKIT_FLATTEN inline
#define LODKIT_UNROLL
#endif

#if defined(__has_builtin) && (defined(__GNUC__) || defined(__clang__))
#if __has_builtin(__builtin_shufflevector)
#if defined(__x86_64__) && !defined(_MSC_VER)
#define LODKIT_X86
#elif defined(__aarch64__) && defined(__AARCH64EL__)
#define LODKIT_NEON
#endif
#endif
#endif

#if defined(LODKIT_X86) || defined(LODKIT_NEON)
#define LODKIT_LANES
#endif
