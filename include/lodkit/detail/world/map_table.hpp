#pragma once

#include "../containers/flat_map.hpp"
#include "../containers/reset_on_move.hpp"
#include "stored_map.hpp"

namespace lodkit::detail {

/// The world's maps by id, and which name which as their parent, whether or not that parent is loaded.
template <class S, class Entity>
class Atlas {
 public:
  using Map = StoredMap<S, Entity>;

  explicit Atlas(Allocator allocator)
      : maps_(allocator), free_(allocator), leaving_(allocator), left_(allocator), by_id_(allocator) {}

  LODKIT_INLINE Map& operator[](std::uint32_t slot) { return maps_[slot]; }
  LODKIT_INLINE const Map& operator[](std::uint32_t slot) const { return maps_[slot]; }

  [[nodiscard]] Allocator allocator() const { return maps_.allocator(); }
  [[nodiscard]] std::uint32_t end() const { return static_cast<std::uint32_t>(maps_.size()); }
  /// The slot that `insert` will use.
  [[nodiscard]] std::uint32_t next_slot() const { return free_.empty() ? end() : free_.back(); }

  [[nodiscard]] std::uint32_t find(std::optional<std::uint64_t> id) const { return entry(id).map; }
  [[nodiscard]] std::uint32_t first_child(std::uint64_t id) const { return entry(id).first_child; }

  [[nodiscard]] NodeRef find(PlacementId id) const {
    const std::uint32_t slot = find(id.map);
    if (slot == none || id.index >= maps_[slot].nodes.size()) return {};
    return {slot, maps_[slot].node_of_index[id.index]};
  }

  /// Climbs from the new map's parent in step with a tour of its descendants. A loop would have to pass through those,
  /// so the shorter of the two bounds the time.
  [[nodiscard]] bool would_loop(const MapHeader& header) const {
    std::optional<std::uint64_t> above = header.parent;
    for (std::uint32_t below = first_child(header.id); above != header.id; below = next_in_tour(below, header.id)) {
      if (below == none || find(above) == none) return false;
      above = maps_[find(above)].header.parent;
    }
    return true;
  }

  void insert(Map&& map) {
    const std::uint32_t slot = next_slot();
    *map_bytes_ += map.bytes();
    if (free_.empty()) {
      maps_.push_back(std::move(map));
    } else {
      maps_[slot] = std::move(map);
      free_.pop_back();
    }
    const MapHeader& header = maps_[slot].header;
    if (header.parent) link_first(maps_, by_id_[*header.parent].first_child, slot);
    by_id_[header.id].map = slot;
  }

  /// The id is free at once. The storage lasts through the next update, whose delta refers to it.
  void remove(std::uint32_t slot) {
    Map& map = maps_[slot];
    map.removed = true;
    if (map.header.parent)
      edit(*map.header.parent, [&](Entry& parent) { unlink_from(maps_, parent.first_child, slot); });
    edit(map.header.id, [](Entry& own) { own.map = none; });
    leaving_.push_back(slot);
    make_room(left_, leaving_.size(), maps_.size());
    make_room(free_, free_.size() + left_.size() + leaving_.size(), maps_.size());
  }

  /// Call at the start of each update.
  void free_removed() {
    for (const std::uint32_t slot : left_) {
      *map_bytes_ -= maps_[slot].bytes();
      maps_[slot] = Map(allocator());
      free_.push_back(slot);
    }
    left_.assign(leaving_.begin(), leaving_.end());
    leaving_.clear();
  }

  Family& add_family(NodeRef ref) {
    Map& map = maps_[ref.map];
    *map_bytes_ -= bytes_of(map.families);
    map.families.push_back({.home = &map.group_of(ref.node)});
    *map_bytes_ += bytes_of(map.families);
    map.nodes[ref.node].family = static_cast<std::uint32_t>(map.families.size() - 1);
    map.words[ref.node / 64].parents |= std::uint64_t{1} << ref.node % 64;
    return map.families.back();
  }

  [[nodiscard]] std::size_t bytes() const {
    return bytes_of(maps_, free_, leaving_, left_) + by_id_.bytes() + *map_bytes_;
  }

 private:
  struct Entry {
    std::uint32_t map = none, first_child = none;
  };

  [[nodiscard]] Entry entry(std::optional<std::uint64_t> id) const {
    const Entry* const found = id ? by_id_.find(*id) : nullptr;
    return found != nullptr ? *found : Entry();
  }

  void edit(std::uint64_t id, const auto& change) {
    Entry& found = *by_id_.find(id);
    change(found);
    if (found.map == none && found.first_child == none) by_id_.erase(id);
  }

  [[nodiscard]] std::uint32_t next_in_tour(std::uint32_t slot, std::uint64_t top) const {
    if (const std::uint32_t child = first_child(maps_[slot].header.id); child != none) return child;
    while (maps_[slot].link.next == none && maps_[slot].header.parent != top) slot = find(maps_[slot].header.parent);
    return maps_[slot].link.next;
  }

  Array<Map> maps_;
  Array<std::uint32_t> free_, leaving_, left_;
  FlatMap<std::uint64_t, Entry> by_id_;
  ResetOnMove<> map_bytes_;
};

}  // namespace lodkit::detail
