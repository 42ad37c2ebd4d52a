// Feeds a Mirror a stream of messages, each with a one-byte length in front.

#include <cstdlib>

#include "support/wire_frames.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  lodkit::Mirror mirror({.max_bodies = 100});
  for (lodkit::Bytes rest = std::as_bytes(std::span(data, size)); !rest.empty();) {
    const lodkit::Bytes part = rest.subspan(1, std::min(static_cast<std::size_t>(rest[0]), rest.size() - 1));
    rest = rest.subspan(1 + part.size());
    testing::Buffer message(part.begin(), part.end());
    const std::uint64_t before = testing::fingerprint(mirror);
    if (!mirror.apply(message)) {
      testing::reseal(message);
      if (!mirror.apply(message) && testing::fingerprint(mirror) != before) std::abort();
    }
    if (mirror.bytes() > 20'000) return 0;  // Large bubbles are valid, but walking them would slow the search.
    std::size_t held = 0;
    mirror.for_each_cube([&](lodkit::Cube /*cube*/, lodkit::Level /*level*/) { ++held; });
    if (held != mirror.cube_count()) std::abort();
  }
  return 0;
}
