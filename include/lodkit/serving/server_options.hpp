#pragma once

#include <cstddef>
#include <cstdint>

namespace lodkit {

struct ServerOptions {
  double bytes_a_tick = 16'000;  ///< For each client, until `set_budget`.
  /// From 128 bytes to 2^31. A payload, a patch or a record may have 99 bytes fewer.
  std::size_t max_message_size = std::size_t{1} << 20;
  std::size_t max_jobs = 128;       ///< Cubes that are being generated at once, over all worlds.
  std::uint32_t grace_updates = 0;  ///< How long a cube that nobody needs is kept.
  bool generates = true;            ///< False if every cube is always ready. There are then no jobs and no releases.
  std::size_t max_outbox = std::size_t{16} << 20;  ///< Bytes of the game's records that may wait for one client.
};

}  // namespace lodkit
