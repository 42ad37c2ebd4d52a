#pragma once

#include "../core/cube.hpp"
#include "bytes.hpp"

namespace lodkit {

/// A change to a cube that a Mirror has applied.
struct ReceivedCube : CubeChange {
  bool is_patch = false;  ///< The payload changes the data that is held, and does not replace it.
  Bytes payload;          ///< Points into the message.
};

}  // namespace lodkit
