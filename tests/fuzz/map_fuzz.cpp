// The binary map reader must give a record or throw, whatever it is given.

#include "flyover/binary_file.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  // Few changes to a deflated file leave it whole, so the second step is also given the bytes as they are.
  for (const auto read : {flyover::read_resource, flyover::read_inflated}) {
    try {
      read({data, size});
    } catch (const std::runtime_error&) {
      continue;
    }
  }
  return 0;
}
