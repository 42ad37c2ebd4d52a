#pragma once

#include "../../wire/bytes.hpp"
#include "../numbers.hpp"

namespace lodkit::detail {

/// For slicing-by-8: table k gives the CRC of a byte that k zero bytes follow.
struct CrcTables {
  static constexpr std::uint32_t polynomial = 0xedb88320;  ///< That of IEEE 802.3, reflected.

  std::uint32_t entries[8][256]{};

  constexpr CrcTables() {
    for (std::uint32_t byte = 0; byte < 256; ++byte) {
      std::uint32_t crc = byte;
      for (auto& table : entries) {
        for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc % 2 * polynomial);
        table[byte] = crc;
      }
    }
  }
};

/// CRC-32 as in zlib and PNG, eight bytes at a time.
inline std::uint32_t crc32(Bytes bytes) {
  static constexpr CrcTables tables;
  std::uint32_t crc = ~0U;
  for (; bytes.size() >= 8; bytes = bytes.subspan(8)) {
    std::uint32_t next = 0;
    LODKIT_UNROLL
    for (std::size_t i = 0; i < 8; ++i) {
      next ^= tables.entries[7 - i][(static_cast<std::uint32_t>(bytes[i]) ^ (i < 4 ? crc >> 8 * i : 0)) & 255];
    }
    crc = next;
  }
  for (const std::byte byte : bytes) crc = crc >> 8 ^ tables.entries[0][(crc ^ static_cast<std::uint32_t>(byte)) & 255];
  return ~crc;
}

}  // namespace lodkit::detail
