#pragma once

#include <cstdint>

namespace lodkit {

/// The bits of a map's content flags that have an established meaning. Tools disagree about 2, 4 and 9, and real maps
/// contradict 4 both ways, so nothing should be selected by them.
struct Content {
  static constexpr std::uint32_t hd = 1U << 0;  ///< HD or ORPHANHD.
  static constexpr std::uint32_t lod = 1U << 1;
  static constexpr std::uint32_t slod2_or_coarser = 1U << 2;
  static constexpr std::uint32_t interiors = 1U << 3;
  static constexpr std::uint32_t slod1_or_coarser = 1U << 4;
  static constexpr std::uint32_t occluders = 1U << 5;
  static constexpr std::uint32_t physics_dictionaries = 1U << 6;
  static constexpr std::uint32_t lod_lights = 1U << 7;
  static constexpr std::uint32_t distant_lod_lights = 1U << 8;
  static constexpr std::uint32_t grass = 1U << 10;
};

}  // namespace lodkit
