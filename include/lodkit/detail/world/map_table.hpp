#pragma once

#include "../containers/dirty_list.hpp"
#include "../containers/free_list.hpp"
#include "map_tree.hpp"
#include "stored_map.hpp"

namespace lodkit::detail {

/// Stores the world's maps, and finds the parts of a node.
template <class S, class Entity>
class MapTable {
 public:
  using Map = StoredMap<S, Entity>;

  explicit MapTable(Allocator allocator)
      : dirty_nodes(allocator),
        maps_(allocator),
        tree_(allocator),
        slots_(allocator),
        just_removed_(allocator),
        in_last_delta_(allocator) {}

  DirtyList<NodeRef> dirty_nodes;  ///< The next update decides them again.

  LODKIT_INLINE void mark_dirty(NodeRef ref) { dirty_nodes.mark(node(ref), ref); }

  LODKIT_INLINE Map& operator[](Slot slot) { return maps_[slot]; }
  LODKIT_INLINE const Map& operator[](Slot slot) const { return maps_[slot]; }

  LODKIT_INLINE Node& node(NodeRef ref) { return maps_[ref.map].nodes[ref.node]; }
  [[nodiscard]] LODKIT_INLINE const Node& node(NodeRef ref) const { return maps_[ref.map].nodes[ref.node]; }
  /// The node must have one.
  LODKIT_INLINE Family& family(NodeRef ref) { return maps_[ref.map].families[node(ref).family]; }
  [[nodiscard]] LODKIT_INLINE const Family& family(NodeRef ref) const {
    return maps_[ref.map].families[node(ref).family];
  }
  LODKIT_INLINE NodeBlock<Entity>& block(NodeRef ref) { return maps_[ref.map].blocks[ref.node / nodes_a_block]; }
  [[nodiscard]] LODKIT_INLINE const NodeBlock<Entity>& block(NodeRef ref) const {
    return maps_[ref.map].blocks[ref.node / nodes_a_block];
  }
  [[nodiscard]] LODKIT_INLINE const LodSphere<S>& sphere(NodeRef ref) const { return maps_[ref.map].spheres[ref.node]; }
  [[nodiscard]] LODKIT_INLINE std::span<const LodSphere<S>> spheres(const SiblingGroup& group) const {
    return {&maps_[group.map].spheres[group.first], group.count};
  }
  [[nodiscard]] LODKIT_INLINE const SiblingGroup& group(NodeRef ref) const { return maps_[ref.map].group_of(ref.node); }

  // As of the filter that was last applied to the node.
  [[nodiscard]] LODKIT_INLINE Presence presence(NodeRef ref) const {
    return block(ref).presence_at(ref.node % nodes_a_block);
  }
  [[nodiscard]] LODKIT_INLINE bool is_too_fine(NodeRef ref) const {
    return (block(ref).too_fine & node_bit(ref.node)) != 0;
  }

  // In the maps that have not been removed.
  [[nodiscard]] std::size_t node_count() const { return node_count_; }
  [[nodiscard]] std::size_t block_count() const { return block_count_; }
  [[nodiscard]] std::size_t family_count() const { return family_count_; }

  [[nodiscard]] Allocator allocator() const { return maps_.allocator(); }
  [[nodiscard]] const MapTree& tree() const { return tree_; }
  /// A slot below this holds a map, a removed one or an empty one.
  [[nodiscard]] Slot end() const { return slots_.end(); }
  [[nodiscard]] bool is_present(Slot slot) const { return tree_.find(tree_.header(slot).id) == slot; }

  /// The slot that `insert` will use.
  [[nodiscard]] Slot next_slot() const { return slots_.next(); }

  /// An unknown id gives a reference with no map.
  [[nodiscard]] NodeRef find(PlacementId id) const { return find_in(tree_.find(id.map), id.index); }
  [[nodiscard]] NodeRef find_in(Slot slot, std::size_t index) const {
    if (slot == none || index >= maps_[slot].nodes.size()) return {};
    return {slot, maps_[slot].node_of_index[index]};
  }

  Slot insert(const MapHeader& header, Map&& map) {
    const Slot slot = slots_.acquire();
    node_count_ += map.nodes.size();
    block_count_ += map.blocks.size();
    if (slot == maps_.size()) {
      maps_.push_back(std::move(map));
    } else {
      maps_[slot] = std::move(map);
    }
    tree_.insert(slot, header);
    return slot;
  }

  /// The id is free at once. The storage lasts through the next update, whose delta refers to it.
  void remove(Slot slot) {
    maps_[slot].removed = true;
    node_count_ -= maps_[slot].nodes.size();
    block_count_ -= maps_[slot].blocks.size();
    family_count_ -= maps_[slot].families.size();
    tree_.erase(slot);
    just_removed_.push_back(slot);

    // Make room now, so that updates allocate nothing.
    make_room(in_last_delta_, just_removed_.size(), maps_.size());
    const std::size_t free_slots = slots_.end() - slots_.in_use();
    slots_.reserve(free_slots + in_last_delta_.size() + just_removed_.size());
  }

  /// Frees the maps that the last delta referred to.
  void begin_update() {
    for (const Slot slot : in_last_delta_) {
      maps_[slot] = Map(allocator());
      slots_.release(slot);
    }
    in_last_delta_.assign(just_removed_);
    just_removed_.clear();
  }

  void add_family(NodeRef ref) {
    Array<Family>& families = maps_[ref.map].families;
    make_room(families, families.size() + 1, families.size() + families.size() / 8 + least_spare_families);
    families.push_back({.own_group = &group(ref), .declared_children = node(ref).declared_children});
    node(ref).family = static_cast<std::uint32_t>(families.size() - 1);
    node(ref).is_parent = true;
    block(ref).parents |= node_bit(ref.node);
    ++family_count_;
  }

 private:
  static constexpr std::size_t least_spare_families = 4;

  Array<Map> maps_;
  MapTree tree_;
  FreeList slots_;
  Array<Slot> just_removed_;   ///< Since the last update.
  Array<Slot> in_last_delta_;  ///< Removed before the last update, and freed by the next.
  std::size_t node_count_ = 0;
  std::size_t block_count_ = 0;
  std::size_t family_count_ = 0;
};

}  // namespace lodkit::detail
