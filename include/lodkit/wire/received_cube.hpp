#pragma once

#include "../core/cube.hpp"
#include "bytes.hpp"

namespace lodkit {

/// A change to a cube that a Mirror has applied.
struct ReceivedCube : CubeChange {
  Bytes payload;  ///< Points into the message.
};

}  // namespace lodkit
