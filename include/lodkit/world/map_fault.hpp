#pragma once

#include <cstdio>
#include <string>

#include "placement.hpp"

namespace lodkit {

enum class MapFaultKind : std::uint8_t {
  duplicate_map,
  map_cycle,
  bad_enum,
  bad_position,
  no_distance,
  parent_map_missing,
  parent_out_of_range,
  cycle,
  parent_finer_than_child,
  no_children,
  too_few_children,
  too_many_children,
  gap_inside_parent,
  gap_beyond_root,
  never_shown,
  unused_child_distance,
  no_parent_map_named,
  outside_extents,
  same_entities,
};

/// The mistake, and what the player would see.
[[nodiscard]] constexpr const char* describe(MapFaultKind kind) {
  switch (kind) {
    case MapFaultKind::duplicate_map: return "has the id of another map, so only one of the two can be loaded";
    case MapFaultKind::map_cycle: return "is its own ancestor, so one map of that loop is refused and never appears";
    case MapFaultKind::bad_enum: return "has a level or priority that does not exist, so its whole map is refused";
    case MapFaultKind::bad_position: return "has a position that is not finite, so it is never in range";
    case MapFaultKind::no_distance:
      return "has no positive distance, so it gets the default and may pop in late or linger";
    case MapFaultKind::parent_map_missing:
      return "names a parent in a map that is not there, so it vanishes at its own distance with nothing in its place";
    case MapFaultKind::parent_out_of_range:
      return "names a parent past the end of that map, so it vanishes at its own distance with nothing in its place";
    case MapFaultKind::cycle: return "is its own ancestor, so its whole map is refused and never appears";
    case MapFaultKind::parent_finer_than_child:
      return "is coarser than its parent, so the picture gets worse as the player comes closer";
    case MapFaultKind::no_children: return "has none of the children that it declares, so it stays coarse up close";
    case MapFaultKind::too_few_children:
      return "has only some of the children that it declares, so it stays coarse up close and they never appear";
    case MapFaultKind::too_many_children:
      return "has more children than it declares, so it can give way before all are loaded and leave a hole";
    case MapFaultKind::gap_inside_parent:
      return "has a distance short of its parent's child distance, so an engine that culls by it shows a gap between "
             "them";
    case MapFaultKind::gap_beyond_root:
      return "has a distance beyond that of its parent, a root, so it vanishes with that parent while still in range";
    case MapFaultKind::never_shown:
      return "is a root whose child distance reaches its own, so it is never seen and its children pop in from nothing";
    case MapFaultKind::unused_child_distance:
      return "has a child distance but no children, so that distance does nothing";
    case MapFaultKind::no_parent_map_named:
      return "has a parent index, but its map names no parent, so it vanishes at its own distance with nothing in its "
             "place";
    case MapFaultKind::outside_extents:
      return "lies outside the streaming extents of its map, so it is not loaded when the player is there";
    case MapFaultKind::same_entities:
      return "places the same entities as another map, so they are drawn twice if both load";
  }
  return "is at fault";
}

/// Every kind, from what refuses a whole map down to the notes.
inline constexpr MapFaultKind map_faults_worst_first[]{MapFaultKind::duplicate_map,
                                                       MapFaultKind::map_cycle,
                                                       MapFaultKind::cycle,
                                                       MapFaultKind::bad_enum,
                                                       MapFaultKind::bad_position,
                                                       MapFaultKind::outside_extents,
                                                       MapFaultKind::too_few_children,
                                                       MapFaultKind::parent_out_of_range,
                                                       MapFaultKind::no_parent_map_named,
                                                       MapFaultKind::parent_finer_than_child,
                                                       MapFaultKind::too_many_children,
                                                       MapFaultKind::never_shown,
                                                       MapFaultKind::gap_beyond_root,
                                                       MapFaultKind::gap_inside_parent,
                                                       MapFaultKind::same_entities,
                                                       MapFaultKind::parent_map_missing,
                                                       MapFaultKind::no_children,
                                                       MapFaultKind::no_distance,
                                                       MapFaultKind::unused_child_distance};

/// Whether it is harmless, or may only mean that some maps or archetypes were not given, as when a mod relies on the
/// game's.
[[nodiscard]] constexpr bool is_note(MapFaultKind kind) {
  return kind == MapFaultKind::same_entities || kind == MapFaultKind::parent_map_missing ||
         kind == MapFaultKind::no_children || kind == MapFaultKind::no_distance ||
         kind == MapFaultKind::unused_child_distance;
}

namespace detail {

/// Such as "6 above the maximum x and 1000 below the minimum z".
inline std::string describe_overshoot(const Point<double>& overshoot) {
  std::string text;
  const auto add_axis = [&](char axis, double distance) {
    char words[48]{};
    if (distance < 0) std::snprintf(words, sizeof words, "%g below the minimum %c", -distance, axis);
    if (distance > 0) std::snprintf(words, sizeof words, "%g above the maximum %c", distance, axis);
    if (!text.empty() && words[0] != '\0') text += " and ";
    text += words;
  };
  add_axis('x', overshoot.x);
  add_axis('y', overshoot.y);
  add_axis('z', overshoot.z);
  return text;
}

}  // namespace detail

struct MapFault {
  static constexpr std::size_t whole_map = ~std::size_t{0};

  MapFaultKind kind{};
  PlacementId where{};  ///< Its index is `whole_map` for a fault of the map itself.
  std::uint32_t declared_children = 0;
  std::uint32_t attached_children = 0;
  std::uint64_t other_map = 0;  ///< For `parent_map_missing` and `same_entities`.
  std::uint32_t entities = 0;   ///< How many, for `same_entities`. It is 1 for `outside_extents`.
  /// For `outside_extents`: how far past the box the entity is on each axis. It is negative below the box.
  Point<double> overshoot{};

  /// Names the map by `map_name`, or else by its id.
  [[nodiscard]] std::string message(const std::string& map_name = {}) const {
    std::string text = map_name.empty() ? "map " + std::to_string(where.map) : map_name;
    if (where.index != whole_map) text.append(", entity ").append(std::to_string(where.index));
    return text.append(" ").append(predicate());
  }

  /// The message without its subject.
  [[nodiscard]] std::string predicate() const {
    std::string text = describe(kind);
    if (kind == MapFaultKind::outside_extents) return text + " (" + detail::describe_overshoot(overshoot) + ")";
    if (entities > 0) return text + " (" + std::to_string(entities) + " of them)";
    if (kind < MapFaultKind::no_children || kind > MapFaultKind::too_many_children) return text;
    return text + " (" + std::to_string(attached_children) + " for " + std::to_string(declared_children) + " declared)";
  }
};

}  // namespace lodkit
