#pragma once

#include <vector>

#include <lodkit/wire.hpp>

namespace testing {

using Buffer = std::vector<std::byte>;

/// Gives an altered message the length and checksum that let it reach the decoder.
inline void reseal(Buffer& message) {
  if (message.size() < lodkit::detail::wire::header_size + 4) return;
  const lodkit::detail::ByteWriter out{message};
  out.patch(lodkit::detail::wire::length_at, message.size(), 4);
  out.patch(message.size() - 4, lodkit::detail::crc32(std::span(message).first(message.size() - 4)), 4);
}

/// Changes whenever what the mirror holds does.
inline std::uint64_t fingerprint(const lodkit::Mirror& mirror) {
  std::uint64_t hash = mirror.cube_count() * 31 + mirror.body_count() + mirror.bubble().level_count;
  mirror.for_each_cube(
      [&](lodkit::Cube cube, lodkit::Level level) { hash = hash * 33 + std::hash<lodkit::Cube>()(cube) + level; });
  return hash + std::hash<lodkit::Cube>()(mirror.center().value_or(lodkit::Cube{1, 2, 3}));
}

}  // namespace testing
