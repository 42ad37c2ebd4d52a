#pragma once

#include <malloc.h>

#include <cstddef>

namespace testing {

/// In bytes, as glibc counts them.
inline std::size_t heap_in_use() {
  const struct mallinfo2 info = mallinfo2();
  return info.uordblks + info.hblkhd;
}

}  // namespace testing
