#pragma once

#include <cstdint>

namespace lodkit {

/// The first byte of every message.
inline constexpr std::uint8_t wire_version = 1;

}  // namespace lodkit
