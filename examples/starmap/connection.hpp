#pragma once

#include <deque>
#include <map>
#include <string>
#include <utility>  // Boost 1.74 uses std::exchange without including this.

#include <boost/asio/ip/tcp.hpp>

#include "starmap/settings.hpp"

namespace starmap {

struct File {
  std::string type, content;
};

/// What all connections share. It outlives them.
struct Site {
  Settings settings;
  Hub hub{settings.hub};
  std::map<std::string, File> files{};                   ///< By path. Nothing else is ever served.
  std::deque<boost::asio::ip::tcp::socket*> requests{};  ///< The sockets of unfinished requests, oldest first.
  double busy_seconds = 0;                               ///< Spent in ticks.
  std::uint64_t ticks = 0;
};

/// Answers one HTTP request, which may turn the socket into a client's websocket.
void serve(boost::asio::ip::tcp::socket socket, Site& site);

}  // namespace starmap
