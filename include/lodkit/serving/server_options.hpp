#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "../core/cube.hpp"

namespace lodkit {

struct ServerOptions {
  double bytes_a_tick = 16'000;  ///< For each client, until `set_budget`.
  /// From 128 bytes to 2^31. A message needs 99 of them for itself, and each payload must fit in the rest.
  std::size_t max_message_size = std::size_t{1} << 20;
  std::size_t max_jobs = 128;       ///< Cubes that are being generated at once, over all worlds.
  std::uint32_t grace_updates = 0;  ///< How long a cube or a job that nobody needs is kept.
  bool generates = true;            ///< False if every cube is always ready. There are then no jobs and no releases.
  std::size_t max_outbox = std::size_t{16} << 20;  ///< Bytes of the game's records that may wait for one client.
};

struct RecordOptions {
  /// The cube of the client's present world that the record is about. It is dropped unless the client holds that cube
  /// when its turn comes, and has not lost it or had a fresh start meanwhile.
  std::optional<Cube> cube{};
  /// It takes the place of a waiting record of this key.
  std::optional<std::uint64_t> key{};
};

}  // namespace lodkit
