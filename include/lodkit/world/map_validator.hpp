#pragma once

#include <span>

#include "../detail/containers/flat_map.hpp"
#include "../detail/simd/rows.hpp"
#include "../detail/world/cycles.hpp"
#include "map_fault.hpp"

namespace lodkit {

/// Checks a set of maps for their authors. Unlike World it refuses nothing, so that it can list every fault.
class MapValidator {
 public:
  explicit MapValidator(float default_distance = default_lod_dist, Allocator allocator = {})
      : default_distance_(default_distance),
        maps_(allocator),
        items_(allocator),
        by_id_(allocator),
        faults_(allocator) {}

  /// As World::add_map. Up to 2^31 - 1 placements in all; a map past that trips the assert hook and is left out.
  template <class Records, class Projection = Identity>
  void add_map(const MapHeader& header, const Records& records, const Projection& projection = {}) {
    if (!LODKIT_EXPECT(std::size(records) <= INT32_MAX - items_.size(), "too many placements to validate")) return;
    const bool duplicate = by_id_.find(header.id) != nullptr;
    if (!duplicate) by_id_[header.id] = static_cast<std::uint32_t>(maps_.size());
    maps_.push_back(
        {header, static_cast<std::uint32_t>(items_.size()), static_cast<std::uint32_t>(std::size(records)), duplicate});
    for (const auto& record : records) {
      const auto& placement = detail::project(projection, record);
      items_.push_back({.reach = own_distance(placement, default_distance_),
                        .child_reach = child_distance(placement, default_distance_),
                        .parent_index = placement.parent_index,
                        .declared = placement.num_children,
                        .level = placement.level,
                        .in_same_map = placement.parent_in_same_map,
                        .bad_enum = placement.level > WorldLevel::slod4 || placement.priority > Priority::optional_low,
                        .bad_position = !detail::is_finite(detail::point_of(placement.position)),
                        .no_distance = own_distance(placement, 0) == 0,
                        .sets_child_reach = detail::is_positive(placement.child_lod_dist)});
    }
  }

  /// Every fault, by map and then by index, in linear time. The list lasts until the next call of this.
  std::span<const MapFault> faults() {
    link();
    faults_.clear();
    for (const Map& map : maps_) {
      if (map.duplicate) faults_.push_back({MapFaultKind::duplicate_map, {map.header.id, MapFault::whole_map}});
      if (map.on_cycle) faults_.push_back({MapFaultKind::map_cycle, {map.header.id, MapFault::whole_map}});
      for (std::size_t index = 0; index < map.count; ++index) inspect(map, index);
    }
    return faults_;
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(maps_, items_, faults_) + by_id_.bytes(); }

 private:
  struct Map {
    MapHeader header;
    std::uint32_t first, count;
    bool duplicate, on_cycle = false;
  };

  struct Item {
    float reach, child_reach;
    std::int32_t parent_index;
    std::uint32_t declared;
    WorldLevel level;
    bool in_same_map, bad_enum, bad_position, no_distance, sets_child_reach;
    bool on_cycle = false;
    std::uint32_t parent = detail::none, attached = 0;
  };

  [[nodiscard]] std::uint32_t parent_of(const Map& map) const {
    const std::uint32_t* const found = map.header.parent ? by_id_.find(*map.header.parent) : nullptr;
    return found != nullptr ? *found : detail::none;
  }

  void link() {
    for (Item& item : items_) item.attached = 0;
    for (const Map& map : maps_) {
      const Map* const above = parent_of(map) == detail::none ? nullptr : &maps_[parent_of(map)];
      for (Item& item : std::span(items_).subspan(map.first, map.count)) {
        const Map* const target = item.in_same_map ? &map : above;
        const auto index = static_cast<std::uint32_t>(item.parent_index);
        item.parent = target != nullptr && index < target->count ? target->first + index : detail::none;
        if (item.parent != detail::none) ++items_[item.parent].attached;
      }
    }
    mark_cycles(maps_, [&](std::uint32_t i) { return parent_of(maps_[i]); });
    mark_cycles(items_, [&](std::uint32_t i) { return items_[i].parent; });
  }

  static void mark_cycles(auto& list, const auto& next) {
    detail::for_each_cycle(list.size(), list.allocator(), next, [&](std::uint32_t i) {
      for (; !list[i].on_cycle; i = next(i)) list[i].on_cycle = true;
    });
  }

  void inspect(const Map& map, std::size_t index) {
    const Item& item = items_[map.first + index];
    const auto note_if = [&](bool found, MapFaultKind kind) {
      if (found) faults_.push_back({kind, {map.header.id, index}, item.declared, item.attached});
    };
    note_if(item.bad_enum, MapFaultKind::bad_enum);
    note_if(item.bad_position, MapFaultKind::bad_position);
    note_if(item.no_distance, MapFaultKind::no_distance);
    note_if(item.on_cycle, MapFaultKind::cycle);
    note_if(item.attached < item.declared,
            item.attached == 0 ? MapFaultKind::no_children : MapFaultKind::too_few_children);
    note_if(item.attached > item.declared, MapFaultKind::too_many_children);
    note_if(item.attached == 0 && item.declared == 0 && item.sets_child_reach, MapFaultKind::unused_child_distance);
    if (item.parent == detail::none) {
      const bool map_is_there = item.in_same_map || parent_of(map) != detail::none;
      note_if(item.parent_index >= 0,
              map_is_there ? MapFaultKind::parent_out_of_range : MapFaultKind::parent_map_missing);
      note_if(item.attached > 0 && item.attached >= item.declared && item.child_reach >= item.reach,
              MapFaultKind::never_shown);
      return;
    }
    const Item& parent = items_[item.parent];
    note_if(coarseness(parent.level) < coarseness(item.level), MapFaultKind::parent_finer_than_child);
    note_if(item.reach < parent.child_reach, MapFaultKind::gap_inside_parent);
    note_if(parent.parent_index < 0 && item.reach > parent.reach, MapFaultKind::gap_beyond_root);
  }

  float default_distance_;
  detail::Array<Map> maps_;
  detail::Array<Item> items_;
  detail::FlatMap<std::uint64_t, std::uint32_t> by_id_;
  detail::Array<MapFault> faults_;
};

}  // namespace lodkit
