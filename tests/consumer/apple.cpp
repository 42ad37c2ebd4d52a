// Built as for an Intel Mac, with the compiler's record of the processor made impossible to link.

#include <lodkit/core/executor.hpp>

int main(int count, char** /*arguments*/) {
  const bool has_avx2 = count > 1;
  return lodkit::vector_path() == (has_avx2 ? lodkit::VectorPath::avx2 : lodkit::VectorPath::simd128) ? 0 : 1;
}
