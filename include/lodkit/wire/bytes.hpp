#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace lodkit {

/// A message, or a payload within one.
using Bytes = std::span<const std::byte>;

/// The first byte of every message that an Encoder writes. A Mirror reads every version up to it.
inline constexpr std::uint8_t wire_version = 2;

}  // namespace lodkit
