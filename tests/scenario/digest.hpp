#pragma once

#include <bit>
#include <cstdint>

#include <lodkit/core/cube.hpp>

namespace testing {

/// An FNV-1a hash of whole values, in order.
class Digest {
 public:
  void add(const auto&... values) { (take(values), ...); }
  [[nodiscard]] std::uint64_t value() const { return state_; }

 private:
  void take(std::integral auto value) {
    state_ = (state_ ^ static_cast<std::uint64_t>(value)) * 0x100000001b3;
    state_ ^= state_ >> 32;
  }
  void take(float value) { take(std::bit_cast<std::uint32_t>(value)); }
  void take(lodkit::Cube cube) { add(cube.x, cube.y, cube.z); }

  std::uint64_t state_ = 0xcbf29ce484222325;
};

}  // namespace testing
