#include <iostream>

#include <CLI/CLI.hpp>

#include "starmap/server.hpp"

int main(int argc, char** argv) try {
  starmap::Settings settings;
  CLI::App app("Streams a generated galaxy to browsers, on loopback.", "starmap");
  app.option_defaults()->always_capture_default();
  app.add_option("--port", settings.port, "0 picks a free one");
  app.add_option("--max-clients", settings.max_clients)->check(CLI::Range(1, 60'000));
  app.add_option("--max-radius", settings.hub.max_radius, "In cubes")->check(CLI::Range(4, 64));
  app.add_option("--max-cubes", settings.hub.max_cubes, "In all bubbles together")->check(CLI::Range(1e3, 1e9));
  app.add_option("--budget", settings.hub.bytes_a_tick, "Bytes a tick for each client")
      ->check(CLI::Range(100, 10'000'000));
  app.add_option("--stall-seconds", settings.stall_seconds, "When to drop a silent client")
      ->check(CLI::Range(0.1, 3600.0));
  CLI11_PARSE(app, argc, argv);
  starmap::run_server(settings, WEB_DIR);
} catch (const std::exception& fault) {
  std::cerr << "starmap: " << fault.what() << '\n';
  return 1;
}
