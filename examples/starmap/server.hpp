#pragma once

#include <filesystem>

#include "starmap/settings.hpp"

namespace starmap {

/// Serves the page in `web_folder` and the galaxy on loopback, prints the address, and returns on SIGINT or SIGTERM.
void run_server(const Settings& settings, const std::filesystem::path& web_folder);

}  // namespace starmap
