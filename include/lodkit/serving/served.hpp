#pragma once

#include <span>

#include "../core/cube.hpp"
#include "../core/error.hpp"
#include "../core/handle.hpp"
#include "../wire/bytes.hpp"

namespace lodkit {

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

}  // namespace lodkit
