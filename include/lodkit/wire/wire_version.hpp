#pragma once

#include <cstdint>

namespace lodkit {

/// The first byte of every message that an Encoder writes. A Mirror reads every version up to it.
inline constexpr std::uint8_t wire_version = 2;

}  // namespace lodkit
