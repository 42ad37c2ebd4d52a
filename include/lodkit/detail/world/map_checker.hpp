#pragma once

#include <span>

#include "../../world/map_fault.hpp"
#include "../simd/rows.hpp"
#include "map_tree.hpp"

namespace lodkit::detail {

/// Keeps what the checks need of some maps, however faulty, and lists their faults.
class MapChecker {
 public:
  explicit MapChecker(Allocator allocator)
      : maps_(allocator),
        items_(allocator),
        overshoots_(allocator),
        tree_(allocator),
        faults_(allocator),
        spots_(allocator) {}

  /// False if it was left out.
  bool add_map(const MapHeader& header, const auto& records, const auto& projection, float default_distance) {
    if (!LODKIT_EXPECT(std::size(records) <= INT32_MAX - items_.size(), "too many placements to validate"))
      return false;
    const bool duplicate = tree_.find(header.id) != none;
    tree_.insert(static_cast<Slot>(maps_.size()), header);
    maps_.push_back({.first = static_cast<std::uint32_t>(items_.size()),
                     .count = static_cast<std::uint32_t>(std::size(records)),
                     .duplicate = duplicate});
    Array<std::uint64_t> spots(maps_.allocator());
    spots.reserve(std::size(records));
    for (const auto& record : records) {
      const auto& placement = project(projection, record);
      spots.push_back(spot_of(point_of(placement.position), placement.level));
      items_.push_back({.distance = own_distance(placement, default_distance),
                        .child_distance = child_distance(placement, default_distance),
                        .parent_index = placement.parent_index,
                        .declared = placement.num_children,
                        .level = placement.level,
                        .in_same_map = placement.parent_in_same_map,
                        .bad_enum = placement.level > WorldLevel::slod4 || placement.priority > Priority::optional_low,
                        .bad_position = !is_finite(point_of(placement.position)),
                        .no_distance = own_distance(placement, 0) == 0,
                        .sets_child_distance = is_positive(placement.child_lod_dist)});
    }
    number_stacks(spots);
    // In a loop of their own, the cache misses of several spots overlap.
    Counts shared_with(maps_.allocator());
    for (const std::uint64_t spot : spots) add_spot(spot, shared_with);
    return true;
  }

  /// For the newest map.
  void check_extents(const Point<double>& low, const Point<double>& high, const auto& records, const auto& projection) {
    std::uint32_t index = maps_.back().first;
    for (const auto& record : records) {
      Item& item = items_[index++];
      const Point<double> at = project(projection, record).position;
      const Point<double> overshoot{past(at.x, low.x, high.x), past(at.y, low.y, high.y), past(at.z, low.z, high.z)};
      if (item.bad_position || overshoot == Point<double>()) continue;
      item.overshoot = static_cast<std::uint32_t>(overshoots_.size());
      overshoots_.push_back(overshoot);
    }
  }

  std::span<const MapFault> find_faults() {
    link();
    faults_.clear();
    for (Slot slot = 0; slot < maps_.size(); ++slot) {
      const Map& map = maps_[slot];
      const PlacementId whole_map{tree_.header(slot).id, MapFault::whole_map};
      if (map.duplicate) faults_.push_back({MapFaultKind::duplicate_map, whole_map});
      if (map.on_cycle) faults_.push_back({MapFaultKind::map_cycle, whole_map});
      if (reports_overlap(slot)) {
        faults_.push_back({.kind = MapFaultKind::same_entities,
                           .where = whole_map,
                           .other_map = tree_.header(map.nearest_copy).id,
                           .entities = map.shared_count});
      }
      for (std::size_t index = 0; index < map.count; ++index) inspect(slot, index);
    }
    return faults_;
  }

 private:
  using Counts = FlatMap<std::uint64_t, std::uint32_t>;

  /// A map is compared with only this many earlier maps at each spot, which keeps the time linear.
  static constexpr std::uint64_t most_maps_a_spot = 16;

  struct Map {
    std::uint32_t first;  ///< In `items_`.
    std::uint32_t count;
    bool duplicate;
    bool on_cycle = false;
    Slot nearest_copy = none;  ///< Of the maps that it overlaps, the one with which it shares the most spots.
    std::uint32_t shared_count = 0;
  };

  /// What the checks need of a placement.
  struct Item {
    float distance;
    float child_distance;
    std::int32_t parent_index;
    std::uint32_t declared;  ///< Children.
    WorldLevel level;
    bool in_same_map;
    bool bad_enum;
    bool bad_position;
    bool no_distance;
    bool sets_child_distance;
    bool on_cycle = false;
    std::uint32_t parent = none;     ///< In `items_`.
    std::uint32_t attached = 0;      ///< Children.
    std::uint32_t overshoot = none;  ///< In `overshoots_`.
  };

  /// Negative below `low`, positive above `high`, and 0 between them. Infinite if either is NaN, as nothing lies
  /// between.
  static double past(double value, double low, double high) {
    if (is_nan(low) || is_nan(high)) return infinity;
    if (value < low) return value - low;
    return value > high ? value - high : 0;
  }

  /// The hash of a position and a level.
  static std::uint64_t spot_of(const Point<double>& at, WorldLevel level) {
    auto spot = static_cast<std::uint64_t>(coarseness(level));
    for (const double part : {at.x, at.y, at.z}) {
      const bool is_zero = part >= 0 && part <= 0;  // 0 and -0 are one place, but differ in their bits.
      spot = scattered(spot + (is_zero ? 0 : static_cast<std::uint64_t>(bits(part))));
    }
    return spot;
  }

  /// Tells apart the entities that share a spot within one map, so that each matches only one of another map.
  static void number_stacks(Array<std::uint64_t>& spots) {
    Counts stacked(spots.allocator());
    for (std::uint64_t& spot : spots) {
      const std::uint32_t place_in_stack = stacked[spot]++;
      spot = scattered(spot + place_in_stack);
    }
  }

  /// For an entity of the newest map. `shared_with` counts its spots, by the earlier map that has them.
  void add_spot(std::uint64_t spot, Counts& shared_with) {
    const auto newest = static_cast<Slot>(maps_.size() - 1);
    for (std::uint64_t key = spot; key != spot + most_maps_a_spot; ++key) {
      const Slot* const earlier = spots_.find(key);
      if (earlier == nullptr) {
        spots_[key] = newest;
        return;
      }
      const std::uint32_t shared_count = ++shared_with[*earlier];
      note_overlap(newest, *earlier, shared_count);
      note_overlap(*earlier, newest, shared_count);
    }
  }

  /// Two maps overlap if they share more than half of the smaller one's entities.
  void note_overlap(Slot slot, Slot other, std::uint32_t shared_count) {
    Map& map = maps_[slot];
    const bool overlaps = shared_count > map.count / 2 || shared_count > maps_[other].count / 2;
    if (!overlaps || shared_count <= map.shared_count) return;
    map.nearest_copy = other;
    map.shared_count = shared_count;
  }

  /// Of two maps that are each other's nearest copy, only the later one reports it.
  [[nodiscard]] bool reports_overlap(Slot slot) const {
    const Slot nearest_copy = maps_[slot].nearest_copy;
    return nearest_copy != none && (nearest_copy < slot || maps_[nearest_copy].nearest_copy != slot);
  }

  /// Finds each item's parent, counts the children and marks the cycles.
  void link() {
    for (Item& item : items_) item.attached = 0;
    for (Slot slot = 0; slot < maps_.size(); ++slot) {
      const Slot parent_map = tree_.parent_of(slot);
      for (Item& item : std::span(items_).subspan(maps_[slot].first, maps_[slot].count)) {
        item.parent = find_item(item.in_same_map ? slot : parent_map, item.parent_index);
        if (item.parent != none) ++items_[item.parent].attached;
      }
    }
    mark_cycles(maps_, [&](Slot slot) { return tree_.parent_of(slot); });
    mark_cycles(items_, [&](std::uint32_t i) { return items_[i].parent; });
  }

  [[nodiscard]] std::uint32_t find_item(Slot map, std::int32_t index) const {
    if (map == none || index < 0) return none;
    const auto offset = static_cast<std::uint32_t>(index);
    return offset < maps_[map].count ? maps_[map].first + offset : none;
  }

  static void mark_cycles(auto& list, const auto& parent_of) {
    for_each_cycle(list.size(), list.allocator(), parent_of, [&](std::uint32_t i) {
      for (; !list[i].on_cycle; i = parent_of(i)) list[i].on_cycle = true;
    });
  }

  void inspect(Slot map, std::size_t index) {
    const Item& item = items_[maps_[map].first + index];
    const auto note_if = [&](bool found, MapFaultKind kind) {
      const std::uint64_t other = kind == MapFaultKind::parent_map_missing ? tree_.header(map).parent.value_or(0) : 0;
      if (found) faults_.push_back({kind, {tree_.header(map).id, index}, item.declared, item.attached, other});
    };
    note_if(item.bad_enum, MapFaultKind::bad_enum);
    note_if(item.bad_position, MapFaultKind::bad_position);
    if (item.overshoot != none) {
      faults_.push_back({.kind = MapFaultKind::outside_extents,
                         .where = {tree_.header(map).id, index},
                         .entities = 1,
                         .overshoot = overshoots_[item.overshoot]});
    }
    note_if(item.no_distance, MapFaultKind::no_distance);
    note_if(item.on_cycle, MapFaultKind::cycle);
    note_if(item.attached < item.declared,
            item.attached == 0 ? MapFaultKind::no_children : MapFaultKind::too_few_children);
    note_if(item.attached > item.declared, MapFaultKind::too_many_children);
    note_if(item.attached == 0 && item.declared == 0 && item.sets_child_distance, MapFaultKind::unused_child_distance);
    if (item.parent == none) {
      const bool map_is_there = item.in_same_map || tree_.parent_of(map) != none;
      const bool names_map = tree_.header(map).parent.has_value();
      note_if(item.parent_index >= 0 && map_is_there, MapFaultKind::parent_out_of_range);
      note_if(item.parent_index >= 0 && !map_is_there,
              names_map ? MapFaultKind::parent_map_missing : MapFaultKind::no_parent_map_named);
      if (item.no_distance || item.parent_index >= 0) return;  // What follows would be a guess.
      note_if(item.attached > 0 && item.attached >= item.declared && item.child_distance >= item.distance,
              MapFaultKind::never_shown);
      return;
    }
    const Item& parent = items_[item.parent];
    note_if(coarseness(parent.level) < coarseness(item.level), MapFaultKind::parent_finer_than_child);
    if (item.no_distance || parent.no_distance) return;
    note_if(item.distance < parent.child_distance, MapFaultKind::gap_inside_parent);
    note_if(parent.parent_index < 0 && item.distance > parent.distance, MapFaultKind::gap_beyond_root);
  }

  Array<Map> maps_;
  Array<Item> items_;
  Array<Point<double>> overshoots_;  ///< The overshoot of each item that is outside its streaming box.
  MapTree tree_;
  Array<MapFault> faults_;
  FlatMap<std::uint64_t, Slot> spots_;  ///< The nth map to have an entity at a spot is at that spot's hash plus n.
};

}  // namespace lodkit::detail
