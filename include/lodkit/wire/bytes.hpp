#pragma once

#include <cstddef>
#include <span>

namespace lodkit {

/// A message, or a payload within one.
using Bytes = std::span<const std::byte>;

}  // namespace lodkit
