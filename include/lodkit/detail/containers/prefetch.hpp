#pragma once

#include "../simd/isa.hpp"
#include "array.hpp"

namespace lodkit::detail {

LODKIT_INLINE void prefetch_bytes(const void* start, std::size_t size) {
  LODKIT_UNROLL
  for (std::size_t offset = 0; offset < size; offset += cache_line) isa::prefetch(start, offset);
}

}  // namespace lodkit::detail
