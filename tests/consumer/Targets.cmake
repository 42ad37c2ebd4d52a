# Preprocesses target.hpp with the macros that other compilers predefine.
cmake_minimum_required(VERSION 3.21)

# `expected` lists what it must choose, in alphabetical order. The further arguments are the predefined macros.
function(expect target expected)
  list(TRANSFORM ARGN PREPEND -D)
  execute_process(COMMAND ${COMPILER} -std=c++20 -w -undef -E -dM ${ARGN} -x c++ ${HEADERS}/detail/simd/target.hpp
                  OUTPUT_VARIABLE definitions COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "LODKIT_(ARITHMETIC_AS_WRITTEN|CPU_X86_64|NEON|SSE2_INTRINSICS|X86)" chosen "${definitions}")
  list(TRANSFORM chosen REPLACE "LODKIT_" "")
  list(SORT chosen)
  if(NOT "${chosen}" STREQUAL "${expected}")
    message(SEND_ERROR "${target} gets [${chosen}], and should get [${expected}]")
  endif()
endfunction()

expect("GCC on x86-64" "CPU_X86_64;X86" __GNUC__=12 __x86_64__)
expect("Apple Clang on ARM" "NEON" __GNUC__=4 __clang__ __aarch64__ __AARCH64EL__)
expect("clang-cl on x64" "CPU_X86_64;SSE2_INTRINSICS" __clang__ _MSC_VER=1940 __x86_64__ _M_X64)
expect("clang-cl on ARM64EC" "" __clang__ _MSC_VER=1940 __x86_64__ _M_X64 _M_ARM64EC __arm64ec__)
expect("MinGW's Clang on ARM64EC" "" __GNUC__=4 __clang__ __x86_64__ __arm64ec__)
expect("MSVC on ARM64EC" "ARITHMETIC_AS_WRITTEN" _MSC_VER=1940 _M_X64 _M_ARM64EC)
expect("MSVC 2022" "ARITHMETIC_AS_WRITTEN;CPU_X86_64;SSE2_INTRINSICS" _MSC_VER=1940 _M_X64)
expect("MSVC 2022 with /fp:contract" "CPU_X86_64;SSE2_INTRINSICS" _MSC_VER=1940 _M_X64 _M_FP_CONTRACT)
expect("MSVC 2019" "CPU_X86_64;SSE2_INTRINSICS" _MSC_VER=1929 _M_X64)
expect("WebAssembly" "ARITHMETIC_AS_WRITTEN" __GNUC__=4 __clang__ __wasm__)
expect("WebAssembly with relaxed SIMD" "" __GNUC__=4 __clang__ __wasm__ __wasm_relaxed_simd__)
