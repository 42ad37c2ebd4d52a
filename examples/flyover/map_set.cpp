#include "flyover/map_set.hpp"

#include <algorithm>
#include <unordered_map>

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

lodkit::PlacementId MapSet::id_of(std::size_t entity) const {
  const auto map =
      std::partition_point(maps.begin(), maps.end(), [&](const Map& m) { return m.first + m.count <= entity; });
  return {map->header.id, entity - map->first};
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
