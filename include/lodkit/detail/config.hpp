#pragma once

// Hints to the optimiser. simd/target.hpp chooses the instruction set.
//
//   LODKIT_INLINE   always inlined, so compiled for its caller's instruction set. A lambda takes LODKIT_INLINE_LAMBDA.
//   LODKIT_OUTLINE  never inlined, which keeps its caller's loop small
//   LODKIT_COLD     never inlined, and seldom called
//   LODKIT_FLATTEN  inlines everything that it calls
//   LODKIT_UNROLL   unrolls the short loop that follows

#if defined(__GNUC__) || defined(__clang__)
#define LODKIT_INLINE [[gnu::always_inline]] inline
#define LODKIT_INLINE_LAMBDA __attribute__((always_inline))
#define LODKIT_OUTLINE [[gnu::noinline]] inline
#define LODKIT_COLD [[gnu::noinline, gnu::cold]] inline
#define LODKIT_FLATTEN [[gnu::flatten]] inline
#define LODKIT_UNROLL _Pragma("GCC unroll 16")
#elif defined(_MSC_VER)
#define LODKIT_INLINE __forceinline
#define LODKIT_INLINE_LAMBDA
#define LODKIT_OUTLINE __declspec(noinline) inline
#define LODKIT_COLD LODKIT_OUTLINE
#define LODKIT_FLATTEN inline
#define LODKIT_UNROLL
#else
#define LODKIT_INLINE inline
#define LODKIT_INLINE_LAMBDA
#define LODKIT_OUTLINE inline
#define LODKIT_COLD inline
#define LODKIT_FLATTEN inline
#define LODKIT_UNROLL
#endif

// For a member that returns a view of its argument, which GCC would take for a view of a temporary object.
#if __has_cpp_attribute(gnu::no_dangling)
#define LODKIT_NOT_DANGLING [[gnu::no_dangling]]
#else
#define LODKIT_NOT_DANGLING
#endif
