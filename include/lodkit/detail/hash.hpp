#pragma once

#include <cstdint>

namespace lodkit::detail {

/// Spreads every bit of a key over the whole word: two rounds of xor-shift and multiply.
constexpr std::uint64_t scattered(std::uint64_t key) {
  key = (key ^ key >> 32) * 0xd6e8feb86659fd93;
  key = (key ^ key >> 32) * 0xd6e8feb86659fd93;
  return key ^ key >> 32;
}

/// A number that is never 0, for `owner` to leave on `marked` and know it again. It is only ever compared.
inline std::uint64_t next_mark(const void* owner, const void* marked, std::uint64_t last_mark) {
  return scattered(scattered(reinterpret_cast<std::uintptr_t>(owner) + last_mark) +
                   reinterpret_cast<std::uintptr_t>(marked)) |
         1;
}

}  // namespace lodkit::detail
