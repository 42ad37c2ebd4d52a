#pragma once

#include "../../bubble/bubble_settings.hpp"
#include "../bubble/window.hpp"
#include "bytes.hpp"

// The parts of a message that both sides must agree on. Version 1 is frozen: tests/golden pins its bytes.

namespace lodkit {

inline constexpr std::uint8_t wire_version = 1;

namespace detail::wire {

inline constexpr std::size_t length_at = 2, header_size = 14, checksum_size = 4;

// Flags.
inline constexpr unsigned fresh_start = 1, has_bubble = 2, has_center = 4, known_flags = 7;

// The tags of records.
inline constexpr unsigned remove = 1, set_level = 2, edit = 3, leave = 4, enter = 5, with_payloads = 128;

inline void write_cube(ByteWriter& out, Cube cube) {
  for (const std::int32_t value : {cube.x, cube.y, cube.z}) out.fixed(static_cast<std::uint32_t>(value), 4);
}

inline Cube read_cube(ByteReader& in) {
  Cube cube;
  for (std::int32_t* value : {&cube.x, &cube.y, &cube.z}) *value = static_cast<std::int32_t>(in.fixed(4));
  return cube;
}

inline void write_bubble(ByteWriter& out, const BubbleSettings& bubble) {
  const BubbleOptions& options = bubble.options;
  out.byte(bubble.level_count);
  for (const int radius : std::span(bubble.radii, bubble.level_count)) out.byte(static_cast<std::uint8_t>(radius));
  out.byte(static_cast<std::uint8_t>(options.shape));
  out.byte(static_cast<std::uint8_t>(options.up));
  out.byte(static_cast<std::uint8_t>(options.half_height));
  out.byte(options.nearest_first ? 1 : 0);
  out.fixed(std::bit_cast<std::uint64_t>(options.cube_size), 8);
  out.fixed(std::bit_cast<std::uint64_t>(options.margin), 8);
  write_cube(out, options.bounds.low);
  write_cube(out, options.bounds.high);
}

inline Result<BubbleSettings> read_bubble(ByteReader& in) {
  int radii[BubbleSettings::max_levels + 1]{};
  const std::span used(radii, lesser<std::size_t>(in.byte(), std::size(radii)));
  for (int& radius : used) radius = in.byte();
  BubbleOptions options;
  options.shape = static_cast<Shape>(in.byte());
  options.up = static_cast<Axis>(in.byte());
  const int half_height = in.byte();
  options.half_height = half_height == 255 ? -1 : half_height;
  options.nearest_first = in.byte() != 0;
  options.cube_size = std::bit_cast<double>(in.fixed(8));
  options.margin = std::bit_cast<double>(in.fixed(8));
  options.bounds.low = read_cube(in);
  options.bounds.high = read_cube(in);
  return BubbleSettings::make(used, options);
}

/// Where a client stands, which decides how its cubes are numbered.
struct Stance {
  BubbleSettings bubble{};
  std::optional<Cube> center{};

  [[nodiscard]] Window window() const { return center ? Window(*center, bubble.extent()) : Window(); }
};

}  // namespace detail::wire
}  // namespace lodkit
