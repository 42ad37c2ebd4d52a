#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/cube.hpp"
#include "bytes.hpp"

namespace lodkit {

struct MirrorOptions {
  std::size_t max_message_size = std::size_t{64} << 20;  ///< In bytes.
  std::size_t max_bodies = std::size_t{1} << 20;
  std::size_t max_records = std::size_t{1} << 16;  ///< Patches and the game's own records, in one message.
};

/// A change to a cube that a Mirror has applied.
struct ReceivedCube : CubeChange {
  bool is_patch = false;  ///< The payload changes the data that is held, and does not replace it.
  Bytes payload;          ///< Points into the message.
};

/// A body that a Mirror has entered or left.
struct ReceivedBody {
  std::uint64_t body;
  bool entered;   ///< Or else left.
  Bytes payload;  ///< Points into the message.
};

}  // namespace lodkit
