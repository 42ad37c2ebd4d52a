#pragma once

#include <cstdint>

#include "bytes.hpp"

namespace lodkit {

/// A body that a Mirror has entered or left.
struct ReceivedBody {
  std::uint64_t body;
  bool entered;   ///< Or else left.
  Bytes payload;  ///< Points into the message.
};

}  // namespace lodkit
