#pragma once

#include "../bubble/geometry.hpp"
#include "../bubble/held_cubes.hpp"
#include "byte_stream.hpp"

// The parts of a message that both sides must agree on. Each version is frozen: tests/golden pins its bytes.

namespace lodkit::detail::wire {

inline constexpr std::size_t length_at = 2;
inline constexpr std::size_t header_size = 14;
inline constexpr std::size_t checksum_size = 4;

// Flags.
inline constexpr unsigned fresh_start = 1;
inline constexpr unsigned has_bubble = 2;
inline constexpr unsigned has_center = 4;
inline constexpr unsigned known_flags = 7;

// The tags of records.
inline constexpr unsigned remove = 1;
inline constexpr unsigned set_level = 2;
inline constexpr unsigned edit = 3;  ///< In version 1 only.
inline constexpr unsigned leave = 4;
inline constexpr unsigned enter = 5;
inline constexpr unsigned lower = 6;  ///< This and the next three are from version 2.
inline constexpr unsigned remove_all = 7;
inline constexpr unsigned patch = 8;
inline constexpr unsigned own_record = 9;
inline constexpr unsigned with_payloads = 128;

/// The most that a message takes apart from its records: the header, a bubble, a centre and the checksum.
inline constexpr std::size_t most_frame_size = header_size + 45 + BubbleSettings::max_levels + 12 + checksum_size;
/// The most that a cube, a patch, a body or a record takes apart from its payload.
inline constexpr std::size_t most_item_size = 16;

/// A `half_height` of -1, as a byte.
inline constexpr int no_half_height = 255;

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
  options.half_height = half_height == no_half_height ? -1 : half_height;
  options.nearest_first = in.byte() != 0;
  options.cube_size = std::bit_cast<double>(in.fixed(8));
  options.margin = std::bit_cast<double>(in.fixed(8));
  options.bounds.low = read_cube(in);
  options.bounds.high = read_cube(in);
  // A message may carry options that do not suit the shape, which `BubbleSettings::make` refuses.
  return BubbleAccess::make_within_limits<BubbleSettings>(used, options);
}

/// Where a client stands, which decides how its cubes are numbered.
struct Viewpoint {
  BubbleSettings bubble{};
  std::optional<Cube> center{};

  [[nodiscard]] ScrollingGrid window() const {
    return center ? ScrollingGrid(*center, extent_of(bubble)) : ScrollingGrid();
  }

  [[nodiscard]] LevelMap levels() const { return center ? LevelMap(bubble, *center) : LevelMap(); }

  /// The finest levels at which cubes from an earlier viewpoint may be kept. Those of another size may not be.
  [[nodiscard]] LevelMap levels_for_cubes_of(const Viewpoint& before) const {
    return bubble.options.cube_size == before.bubble.options.cube_size ? levels() : LevelMap();
  }
};

}  // namespace lodkit::detail::wire
