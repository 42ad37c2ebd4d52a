#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "../core/cube.hpp"
#include "../core/handle.hpp"
#include "../core/result.hpp"
#include "../wire/bytes.hpp"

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

/// A payload that was too large for a message. A cube's is asked for again on each tick. A body is not entered.
struct Refusal {
  Error error;
  std::optional<Cube> cube{};
  std::optional<BodyId> body{};
};

/// One client's tick. The lists last until the next client is served.
struct Served {
  std::span<const Bytes> messages{};  ///< Send them all, in order.
  bool fresh_start = false;           ///< The client drops everything first.
  WorldId lost_from{};                ///< The world of `lost`, which is the client's unless it has just left that.
  std::span<const CubeChange> lost{};
  std::span<const CubeChange> gained{};
  std::span<const CubeChange> changes{};  ///< Those two, with the changes of level and the edits.
  std::span<const Refusal> refused{};
};

/// A cube of a StreamServer's world, and the finest level that is needed or ready.
struct CubeJob {
  WorldId world;
  Cube cube;
  Level level = 0;

  friend constexpr bool operator==(const CubeJob&, const CubeJob&) = default;
};

/// What a StreamServer asks of the game. The lists last until its next update.
struct ServerWork {
  std::span<const CubeJob> release{};   ///< Ready, and no longer needed.
  std::span<const CubeJob> generate{};  ///< End each with `set_ready` or `set_failed`.
  std::span<const CubeJob> cancel{};    ///< Started, and no longer needed. Each keeps its slot until it is ended.
};

}  // namespace lodkit
