#pragma once

#include <cstdint>

namespace lodkit::detail {

/// Spreads every bit of a key over the whole word: two rounds of xor-shift and multiply.
constexpr std::uint64_t scattered(std::uint64_t key) {
  key = (key ^ key >> 32) * 0xd6e8feb86659fd93;
  key = (key ^ key >> 32) * 0xd6e8feb86659fd93;
  return key ^ key >> 32;
}

}  // namespace lodkit::detail
