#pragma once

#include <optional>
#include <stdexcept>

#include "flyover/map_set.hpp"

// What a file holds, whichever form it has.

namespace flyover {

struct EntityRecord {
  Entity placement;
  std::uint32_t archetype = 0;  ///< The hash of its name.
  std::uint32_t flags = 0;
};

struct MapRecord {
  std::uint32_t parent = 0;   ///< The hash of its name, or 0.
  std::string parent_name{};  ///< Only XML has it.
  std::uint32_t content_flags = 0;
  std::optional<Extents> streaming_extents{};
  std::vector<EntityRecord> entities{};
};

struct ArchetypeRecord {
  std::uint32_t name = 0;  ///< Its hash.
  float lod_dist = 0;
  float radius = 0;
};

/// A map, or archetypes.
struct FileRecord {
  std::optional<MapRecord> map{};
  std::vector<ArchetypeRecord> archetypes{};
};

/// Runs `read`, and puts `place()` in front of whatever it throws.
auto at_place(const auto& place, const auto& read) {
  try {
    return read();
  } catch (const std::runtime_error& fault) {
    throw std::runtime_error(place() + ": " + fault.what());
  }
}

}  // namespace flyover
