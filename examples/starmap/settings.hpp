#pragma once

#include <chrono>
#include <cstdint>

#include "starmap/hub.hpp"

namespace starmap {

struct Settings {
  std::uint16_t port = 8750;  ///< 0 picks a free one.
  std::size_t max_clients = 256;
  double stall_seconds = 10;  ///< A client that sends no command, or does not read, for this long is dropped.
  HubSettings hub;

  static constexpr std::size_t max_message_bytes = 256;
  /// A client's allowance, which also refills at this rate. Asking for another radius or a restart takes ten.
  static constexpr double messages_a_second = 100;
  static constexpr std::chrono::milliseconds tick{50};
};

}  // namespace starmap
