#pragma once

#include "../../world/placement.hpp"
#include "../containers/array.hpp"
#include "../containers/flat_map.hpp"
#include "../containers/linked_list.hpp"

namespace lodkit::detail {

/// Calls `visit(i)` once for each loop among `count` items, with an item that lies on it. `parent_of(i)` is an item or
/// `none`. It takes linear time and no recursion.
void for_each_cycle(std::size_t count, Allocator allocator, const auto& parent_of, const auto& visit) {
  Array<std::uint32_t> walk_of(allocator);
  walk_of.assign(count, none);
  for (std::uint32_t start = 0; start < count; ++start) {
    std::uint32_t at = start;
    for (; at != none && walk_of[at] == none; at = parent_of(at)) walk_of[at] = start;
    if (at != none && walk_of[at] == start) visit(at);
  }
}

/// Finds maps by id, and links them to their parents. Maps may come in any order: children are listed under their
/// parent's id whether or not that parent is present. The owner numbers the maps, and keeps their contents.
class MapTree {
 public:
  explicit MapTree(Allocator allocator) : maps_(allocator), by_id_(allocator) {}

  [[nodiscard]] const MapHeader& header(Slot slot) const { return maps_[slot].header; }

  // Each of these gives `none` if there is no such map.
  [[nodiscard]] Slot find(std::optional<std::uint64_t> id) const { return entry(id).map; }
  [[nodiscard]] Slot parent_of(Slot slot) const { return find(header(slot).parent); }
  [[nodiscard]] Slot first_child(std::uint64_t id) const { return entry(id).first_child; }
  [[nodiscard]] Slot next_sibling(Slot slot) const { return maps_[slot].link.next; }

  /// `slot` is an erased one, or the next that has never been used. An id that is taken stays with its first map.
  void insert(Slot slot, const MapHeader& added) {
    if (slot == maps_.size()) maps_.emplace_back();
    maps_[slot] = {added, {}};
    if (added.parent) link_first(maps_, by_id_[*added.parent].first_child, slot);
    IdEntry& own = by_id_[added.id];
    if (own.map == none) own.map = slot;
  }

  void erase(Slot slot) {
    const MapHeader& erased = header(slot);
    if (erased.parent) {
      unlink_from(maps_, by_id_.find(*erased.parent)->first_child, slot);
      drop_if_unused(*erased.parent);
    }
    by_id_.find(erased.id)->map = none;
    drop_if_unused(erased.id);
  }

  /// Whether a new map would be its own ancestor, in a tree that has no cycle yet. It climbs from the new map's parent
  /// in step with a tour of its descendants. A cycle would pass through those, so the shorter walk bounds the time.
  [[nodiscard]] bool would_form_cycle(const MapHeader& added) const {
    std::optional<std::uint64_t> ancestor = added.parent;
    Slot descendant = first_child(added.id);
    while (ancestor != added.id) {
      const Slot above = find(ancestor);
      if (descendant == none || above == none) return false;
      ancestor = header(above).parent;
      descendant = next_descendant(descendant, added.id);
    }
    return true;
  }

  /// Whether the map can be found by its id and among its parent's children.
  [[nodiscard]] bool is_linked(Slot slot) const {
    const auto& [own, link] = maps_[slot];
    if (find(own.id) != slot) return false;
    if (!own.parent) return true;
    return slot == (link.previous == none ? first_child(*own.parent) : next_sibling(link.previous));
  }

 private:
  struct Map {
    MapHeader header;
    Link<> link;  ///< Among the maps that name the same parent.
  };

  struct IdEntry {
    Slot map = none;
    Slot first_child = none;
  };

  [[nodiscard]] IdEntry entry(std::optional<std::uint64_t> id) const {
    const IdEntry* const found = id ? by_id_.find(*id) : nullptr;
    return found != nullptr ? *found : IdEntry();
  }

  void drop_if_unused(std::uint64_t id) {
    const IdEntry found = entry(id);
    if (found.map == none && found.first_child == none) by_id_.erase(id);
  }

  /// The next in a depth-first tour of the maps below `top`.
  [[nodiscard]] Slot next_descendant(Slot slot, std::uint64_t top) const {
    if (const Slot child = first_child(header(slot).id); child != none) return child;
    while (next_sibling(slot) == none && header(slot).parent != top) slot = parent_of(slot);
    return next_sibling(slot);
  }

  Array<Map> maps_;
  FlatMap<std::uint64_t, IdEntry> by_id_;
};

}  // namespace lodkit::detail
