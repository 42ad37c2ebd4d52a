#pragma once

#include <cstddef>
#include <cstring>
#include <span>

#include "../../wire/bytes.hpp"
#include "../numbers.hpp"

namespace lodkit::detail {

/// Set on each byte of a varint (LEB128) but the last.
inline constexpr std::uint64_t varint_continues = 128;

/// Writes little-endian numbers. Past the end of the buffer it only counts.
struct ByteWriter {
  std::span<std::byte> buffer;
  std::size_t size = 0;

  LODKIT_INLINE void byte(std::uint64_t value) {
    if (size < buffer.size()) buffer[size] = static_cast<std::byte>(value);
    ++size;
  }

  LODKIT_INLINE void fixed(std::uint64_t value, int width) {
    for (int i = 0; i < width; ++i) byte(value >> 8 * i);
  }

  /// Seven bits a byte, lowest first, with the top bit set on all but the last.
  LODKIT_INLINE void varint(std::uint64_t value) {
    for (; value >= varint_continues; value >>= 7) byte(value | varint_continues);
    byte(value);
  }

  LODKIT_INLINE void payload(Bytes bytes) {
    varint(bytes.size());
    if (!bytes.empty() && size + bytes.size() <= buffer.size()) std::memcpy(&buffer[size], bytes.data(), bytes.size());
    size += bytes.size();
  }

  void patch(std::size_t at, std::uint64_t value, int width) const { ByteWriter{buffer, at}.fixed(value, width); }
};

/// The reverse. Past the end, or on a number that is too long, it fails and gives zeros from then on.
struct ByteReader {
  Bytes bytes;
  std::size_t at = 0;
  bool failed = false;

  [[nodiscard]] bool is_done() const { return at == bytes.size(); }

  LODKIT_INLINE std::uint8_t byte() { return at < bytes.size() ? static_cast<std::uint8_t>(bytes[at++]) : fail(); }

  std::uint64_t fixed(int width) {
    std::uint64_t value = 0;
    for (int i = 0; i < width; ++i) value |= std::uint64_t{byte()} << 8 * i;
    return value;
  }

  LODKIT_INLINE std::uint64_t varint() {
    std::uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      const std::uint64_t next = byte();
      if (shift == 63 && next > 1) return fail();
      value |= (next & ~varint_continues) << shift;
      if (next < varint_continues) return value;
    }
  }

  LODKIT_INLINE Bytes payload() {
    const std::uint64_t size = varint();
    if (size > bytes.size() - at) return bytes.first(fail());
    at += static_cast<std::size_t>(size);
    return bytes.subspan(at - static_cast<std::size_t>(size), static_cast<std::size_t>(size));
  }

  std::uint8_t fail() {
    at = bytes.size();
    failed = true;
    return 0;
  }
};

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
