#pragma once

#include <optional>
#include <stdexcept>
#include <tuple>

#include "flyover/map_set.hpp"

// What a file holds, whichever form it has.

namespace flyover {

struct EntityRecord {
  Entity placement;
  std::uint32_t archetype = 0;  ///< The hash of its name.
  std::uint32_t flags = 0;
  bool is_interior = false;

  [[nodiscard]] auto stored_fields() const {
    return std::tie(placement.position, placement.lod_dist, placement.child_lod_dist, placement.parent_index,
                    placement.num_children, placement.level, placement.priority, archetype, flags, is_interior);
  }
  bool operator==(const EntityRecord& other) const { return stored_fields() == other.stored_fields(); }
};

struct MapRecord {
  std::uint32_t parent = 0;   ///< The hash of its name, or 0.
  std::string parent_name{};  ///< Only XML has it.
  std::uint32_t content_flags = 0;
  std::optional<Extents> streaming_extents{};
  std::vector<EntityRecord> entities{};

  /// Whether they could be one map's two forms. XML may leave out the extents.
  [[nodiscard]] bool agrees_with(const MapRecord& other) const {
    if (streaming_extents && other.streaming_extents && streaming_extents != other.streaming_extents) return false;
    return parent == other.parent && content_flags == other.content_flags && entities == other.entities;
  }
};

struct ArchetypeRecord {
  std::uint32_t name = 0;  ///< Its hash.
  float lod_dist = 0;
  float radius = 0;

  bool operator==(const ArchetypeRecord&) const = default;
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
