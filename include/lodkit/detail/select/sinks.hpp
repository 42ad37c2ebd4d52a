#pragma once

#include "../../core/unit.hpp"
#include "lane_table.hpp"

// What bulk calls do with the keys that a KeyKernel finds.

namespace lodkit::detail {

/// Selecting an object twice gives the same level, even with hysteresis.
struct LevelSink {
  const BandTable& table;
  LaneTable lane_table;
  std::span<Level> levels;

  LODKIT_INLINE void write(std::size_t index, Key key) const { levels[index] = table.level_at(key, levels[index]); }

  template <int Width>
  LODKIT_INLINE void write_blocks(std::size_t first, std::span<const Key> keys) const {
    if (!lane_table.is_complete()) return write_each(first, keys);
    lane_table.write_levels<Width>(keys, &levels[first]);
  }

  LODKIT_OUTLINE void write_each(std::size_t first, std::span<const Key> keys) const {
    for (std::size_t i = 0; i < keys.size(); ++i) write(first + i, keys[i]);
  }
};

struct ValueSink {
  Unit unit;
  std::span<float> values;

  LODKIT_INLINE void write(std::size_t index, Key key) const { values[index] = value_of(unit, key); }

  template <int Width>
  LODKIT_INLINE void write_blocks(std::size_t first, std::span<const Key> keys) const {
    float* const out = &values[first];
    for (std::size_t i = 0; i < keys.size(); i += Width) store(out + i, value_of(unit, load<Ints<Width>>(&keys[i])));
  }
};

}  // namespace lodkit::detail
