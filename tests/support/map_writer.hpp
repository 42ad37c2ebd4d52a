#pragma once

#include <cstring>
#include <sstream>

#include <zlib.h>

#include "flyover/file_record.hpp"

// Writes maps and archetypes in both of the forms that flyover reads.

namespace testing {

/// A binary file's inflated bytes.
class MetaWriter {
 public:
  explicit MetaWriter(const flyover::FileRecord& file) {
    constexpr std::size_t record_size = 128;
    constexpr std::size_t records_per_block = 128;
    const std::size_t count = file.map ? file.map->entities.size() : file.archetypes.size();
    std::string root(record_size, 0);
    std::string pointers;
    blocks_.resize(2);
    for (std::size_t index = 0; index < count; ++index) {
      const std::uint32_t type = file.map ? type_of(file.map->entities[index]) : archetype_type;
      if (index % records_per_block == 0 || blocks_.back().type != type) blocks_.push_back({type, {}});
      put(pointers, pointers.size(), std::uint64_t{blocks_.size() | blocks_.back().bytes.size() << 12});
      std::string record(record_size, 0);
      if (file.map) {
        put_entity(record, file.map->entities[index]);
      } else {
        put(record, 8, file.archetypes[index].lod_dist);
        put(record, 80, file.archetypes[index].radius);
        put(record, 88, file.archetypes[index].name);
      }
      blocks_.back().bytes += record;
    }
    const std::size_t list = file.map ? 96 : 24;
    put(root, list, std::uint64_t{2});
    put(root, list + 8, static_cast<std::uint16_t>(count));
    if (file.map) {
      const auto [low, high] = file.map->streaming_extents.value_or(flyover::Extents{glm::vec3(-1e6), glm::vec3(1e6)});
      put(root, 12, file.map->parent);
      put(root, 20, file.map->content_flags);
      put(root, 32, low);
      put(root, 48, high);
    }
    blocks_[0] = {file.map ? 3545841574U : 3649811809U, root};
    blocks_[1] = {7, pointers};
  }

  [[nodiscard]] std::string bytes() const {
    constexpr std::uint64_t first_address = 0x50000000;
    constexpr std::size_t table = 112;
    std::string all(table + 16 * blocks_.size(), 0);
    put(all, 28, std::int32_t{1});
    put(all, 48, first_address + table);
    put(all, 76, static_cast<std::uint16_t>(blocks_.size()));
    for (std::size_t index = 0; index < blocks_.size(); ++index) {
      put(all, table + 16 * index, blocks_[index].type);
      put(all, table + 16 * index + 4, static_cast<std::uint32_t>(blocks_[index].bytes.size()));
      put(all, table + 16 * index + 8, first_address + all.size());
      all += blocks_[index].bytes;
    }
    return all;
  }

 private:
  struct Block {
    std::uint32_t type;
    std::string bytes;
  };

  static constexpr std::uint32_t entity_type = 3461354627;
  static constexpr std::uint32_t interior_type = 164374718;
  static constexpr std::uint32_t archetype_type = 2195127427;

  static std::uint32_t type_of(const flyover::EntityRecord& entity) {
    return entity.is_interior ? interior_type : entity_type;
  }

  static void put(std::string& bytes, std::size_t offset, const auto& value) {
    bytes.resize(std::max(bytes.size(), offset + sizeof value));
    std::memcpy(&bytes[offset], &value, sizeof value);
  }

  static void put_entity(std::string& record, const flyover::EntityRecord& entity) {
    put(record, 8, entity.archetype);
    put(record, 12, entity.flags);
    put(record, 32, entity.placement.position);
    put(record, 72, entity.placement.parent_index);
    put(record, 76, entity.placement.lod_dist);
    put(record, 80, entity.placement.child_lod_dist);
    put(record, 84, static_cast<std::int32_t>(entity.placement.level));
    put(record, 88, entity.placement.num_children);
    put(record, 92, static_cast<std::int32_t>(entity.placement.priority));
  }

  std::vector<Block> blocks_;
};

inline std::string as_resource(const std::string& inflated) {
  // zlib's own format is a raw stream between a header of 2 bytes and a checksum of 4.
  uLongf size = compressBound(inflated.size());
  std::string packed(size, 0);
  compress2(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(inflated.data()),
            inflated.size(), Z_BEST_SPEED);
  return "RSC7" + std::string(12, 0) + packed.substr(2, size - 6);
}

inline std::string as_binary(const flyover::FileRecord& file) { return as_resource(MetaWriter(file).bytes()); }

inline std::string as_xml(const flyover::FileRecord& file) {
  std::ostringstream xml;
  xml.precision(9);
  const auto value = [&](const char* tag, auto number) { xml << '<' << tag << " value=\"" << number << "\"/>"; };
  const auto text = [&](const char* tag, const char* words) {
    xml << '<' << tag << '>' << words << "</" << tag << '>';
  };
  const auto vector = [&](const char* tag, glm::vec3 at) {
    xml << '<' << tag << " x=\"" << at.x << "\" y=\"" << at.y << "\" z=\"" << at.z << "\"/>";
  };
  const auto hash = [&](const char* tag, std::uint32_t number) {
    char name[16];
    std::snprintf(name, sizeof name, "hash_%08X", number);
    text(tag, name);
  };
  if (!file.map) {
    xml << "<CMapTypes><archetypes>";
    for (const flyover::ArchetypeRecord& archetype : file.archetypes) {
      xml << "<Item>";
      value("lodDist", archetype.lod_dist);
      value("bsRadius", archetype.radius);
      hash("name", archetype.name);
      xml << "</Item>\n";
    }
    return xml.str() + "</archetypes></CMapTypes>";
  }
  constexpr const char* priorities[]{"REQUIRED", "OPTIONAL_HIGH", "OPTIONAL_MEDIUM", "OPTIONAL_LOW"};
  xml << "<CMapData>";
  if (file.map->parent != 0) hash("parent", file.map->parent);
  value("contentFlags", file.map->content_flags);
  if (const auto& box = file.map->streaming_extents) {
    vector("streamingExtentsMin", box->low);
    vector("streamingExtentsMax", box->high);
  }
  xml << "<entities>";
  for (const auto& [placement, archetype, flags, is_interior] : file.map->entities) {
    xml << "<Item type=\"" << (is_interior ? "CMloInstanceDef" : "CEntityDef") << "\">";
    hash("archetypeName", archetype);
    value("flags", flags);
    vector("position", placement.position);
    value("parentIndex", placement.parent_index);
    value("lodDist", placement.lod_dist);
    value("childLodDist", placement.child_lod_dist);
    text("lodLevel", lodkit::name_of(placement.level));
    value("numChildren", placement.num_children);
    text("priorityLevel", priorities[static_cast<std::size_t>(placement.priority)]);
    xml << "</Item>\n";
  }
  return xml.str() + "</entities></CMapData>";
}

/// One of a set's maps, as its file would hold it.
inline flyover::FileRecord record_of(const flyover::MapSet& maps, const flyover::Map& map) {
  constexpr std::uint32_t parent_is_in_parent_map = 8;
  flyover::MapRecord record{static_cast<std::uint32_t>(map.header.parent.value_or(0))};
  for (const flyover::Entity& entity : maps.entities_of(map))
    record.entities.push_back(
        {entity, maps.archetypes[entity.entity], entity.parent_in_same_map ? 0 : parent_is_in_parent_map});
  return {record};
}

}  // namespace testing
