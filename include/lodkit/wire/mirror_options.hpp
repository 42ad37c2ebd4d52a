#pragma once

#include <cstddef>

namespace lodkit {

struct MirrorOptions {
  std::size_t max_message_size = std::size_t{64} << 20;  ///< In bytes.
  std::size_t max_bodies = std::size_t{1} << 20;
  std::size_t max_records = std::size_t{1} << 16;  ///< Patches and the game's own records, in one message.
};

}  // namespace lodkit
