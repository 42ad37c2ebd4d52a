#include "flyover/map_set.hpp"

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include <lodkit/world/map_files.hpp>

namespace flyover {

void MapSet::begin_map(const std::string& map_name, const std::string& parent_name) {
  maps.push_back({map_name, {lodkit::map_name_hash(map_name)}, entities.size()});
  if (!parent_name.empty()) maps.back().header.parent = lodkit::map_name_hash(parent_name);
}

Entity& MapSet::add(const Entity& entity, std::uint32_t archetype) {
  archetypes.push_back(archetype);
  ++maps.back().count;
  entities.push_back(entity);
  entities.back().entity = static_cast<std::uint32_t>(entities.size() - 1);
  return entities.back();
}

const Map& MapSet::map_of(std::size_t entity) const {
  return *std::partition_point(maps.begin(), maps.end(),
                               [&](const Map& map) { return map.first + map.count <= entity; });
}

lodkit::PlacementId MapSet::id_of(std::size_t entity) const {
  return {map_of(entity).header.id, entity - map_of(entity).first};
}

std::string MapSet::name_of(std::size_t entity) const {
  return map_of(entity).name + ":" + std::to_string(id_of(entity).index);
}

std::size_t MapSet::find(const std::string& entity_name) const {
  const std::size_t colon = entity_name.rfind(':');
  std::span<const Entity> among = entities;
  if (colon != std::string::npos) {
    const std::uint64_t id = lodkit::map_name_hash(entity_name.substr(0, colon));
    const auto map = std::find_if(maps.begin(), maps.end(), [&](const Map& each) { return each.header.id == id; });
    if (map == maps.end()) throw std::runtime_error("there is no such map: " + entity_name.substr(0, colon));
    among = entities_of(*map);
  }
  const std::string_view digits = std::string_view(entity_name).substr(colon + 1);
  std::size_t index = 0;
  const auto [end, fault] = std::from_chars(digits.data(), digits.data() + digits.size(), index);
  if (fault != std::errc() || end != digits.data() + digits.size() || index >= among.size())
    throw std::runtime_error("there is no such entity: " + entity_name);
  return among[index].entity;
}

std::vector<std::uint32_t> MapSet::parents() const {
  std::unordered_map<std::optional<std::uint64_t>, std::span<const Entity>> by_id;
  for (const Map& map : maps) by_id[map.header.id] = entities_of(map);
  std::vector<std::uint32_t> found;
  for (const Map& map : maps) {
    for (const Entity& entity : entities_of(map)) {
      const std::span<const Entity> list = entity.parent_in_same_map ? entities_of(map) : by_id[map.header.parent];
      const auto index = static_cast<std::size_t>(entity.parent_index);
      found.push_back(index < list.size() ? list[index].entity : no_parent);
    }
  }
  return found;
}

}  // namespace flyover
