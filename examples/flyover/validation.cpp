#include "flyover/validation.hpp"

#include <algorithm>
#include <iomanip>
#include <map>
#include <set>
#include <sstream>

#include <lodkit/world/map_files.hpp>
#include <lodkit/world/map_validator.hpp>

#include "flyover/text.hpp"

namespace flyover {
namespace {

using lodkit::MapFaultKind;

std::string entities_in_maps(const std::vector<Finding>& findings) {
  std::set<const Map*> maps;
  for (const Finding& finding : findings) maps.insert(finding.map);
  return counted(findings.size(), "entity", "entities") + " in " + counted(maps.size(), "map", "maps");
}

/// A binary map has only the hash of its parent's name. That is usually the start of its own, perhaps with "_lod".
std::string parent_name_of(const Map& map) {
  if (!map.parent_name.empty() && !lower_case(map.parent_name).starts_with("hash_")) return map.parent_name;
  for (std::size_t end = map.name.size(); end != std::string::npos && end > 0; end = map.name.rfind('_', end - 1)) {
    for (const char* const suffix : {"", "_lod", "_slod"}) {
      std::string guess = map.name.substr(0, end) + suffix;
      if (lodkit::map_name_hash(guess) == map.header.parent) return guess;
    }
  }
  std::ostringstream hash;
  hash << "hash_" << std::uppercase << std::hex << std::setfill('0') << std::setw(8) << map.header.parent.value_or(0);
  return hash.str();
}

void note_absent_parents(const MapSet& map_set, const std::vector<Finding>& orphans, std::vector<std::string>& notes) {
  struct Absent {
    std::string name;
    std::size_t maps = 0;
    std::size_t entities = 0;
  };
  std::set<std::uint64_t> shipped;
  for (const Map& map : map_set.maps) shipped.insert(map.header.id);
  std::map<std::uint64_t, Absent> absent;
  for (const Map& map : map_set.maps) {
    if (!map.header.parent || shipped.contains(*map.header.parent)) continue;
    Absent& parent = absent[*map.header.parent];
    if (parent.name.empty() || parent.name.starts_with("hash_")) parent.name = parent_name_of(map);
    ++parent.maps;
  }
  for (const Finding& orphan : orphans) ++absent[orphan.fault.other_map].entities;
  for (const auto& [id, parent] : absent) {
    const std::string use = parent.entities > 0 ? "for " + counted(parent.entities, "entity", "entities")
                                                : "but no entity has its parent there";
    notes.push_back("The parent map " + parent.name + " is not here. It is named by " +
                    counted(parent.maps, "map", "maps") + ", " + use + ".");
  }
}

std::string note_on_distances(const MapSet& map_set, const std::vector<Finding>& findings) {
  std::set<std::uint32_t> archetypes;
  for (const auto& [fault, map] : findings) archetypes.insert(map_set.archetypes[map->first + fault.where.index]);
  return "For " + entities_in_maps(findings) +
         ", the distance is that of an archetype which is not here or has none (" + std::to_string(archetypes.size()) +
         " in all), so 100 is assumed. Add their .ytyp files as further paths.";
}

}  // namespace

Findings validate(const MapSet& map_set) {
  lodkit::MapValidator validator;
  std::map<std::uint64_t, const Map*> maps;
  for (const Map& map : map_set.maps) {
    maps.emplace(map.header.id, &map);
    if (const auto& box = map.streaming_extents) {
      validator.add_map(lodkit::StreamedMap<glm::vec3>{map.header, box->low, box->high}, map_set.entities_of(map));
    } else {
      validator.add_map(map.header, map_set.entities_of(map));
    }
  }
  std::map<MapFaultKind, std::vector<Finding>> by_kind;
  for (const lodkit::MapFault& fault : validator.faults())
    by_kind[fault.kind].push_back({fault, maps[fault.where.map]});

  Findings findings{{}, map_set.notes};
  for (const MapFaultKind kind : lodkit::map_faults_worst_first) {
    if (!lodkit::is_note(kind))
      findings.faults.insert(findings.faults.end(), by_kind[kind].begin(), by_kind[kind].end());
  }
  std::vector<std::string>& notes = findings.notes;
  for (const auto& [fault, map] : by_kind[MapFaultKind::same_entities]) {
    notes.push_back(map->name + " and " + maps[fault.other_map]->name + " place the same " +
                    counted(fault.entities, "entity", "entities") + ". Only one of the two should load.");
  }
  note_absent_parents(map_set, by_kind[MapFaultKind::parent_map_missing], notes);
  if (const auto& list = by_kind[MapFaultKind::no_children]; !list.empty())
    notes.push_back("For " + entities_in_maps(list) +
                    ", none of the declared children is here. Add their maps as further paths.");
  if (const auto& list = by_kind[MapFaultKind::no_distance]; !list.empty())
    notes.push_back(note_on_distances(map_set, list));
  if (const auto& list = by_kind[MapFaultKind::unused_child_distance]; !list.empty())
    notes.push_back("For " + entities_in_maps(list) + ", a child distance does nothing, since there are no children.");
  return findings;
}

}  // namespace flyover
