#pragma once

#include "../../world/world.hpp"

namespace lodkit::detail {

/// What admission reads and writes of a World. It sees edits at once, and distances as of the world's last update.
template <class V, class Entity>
class WorldNodes {
 public:
  explicit WorldNodes(World<V, Entity>& world) : world_(world) {}

  [[nodiscard]] std::uint64_t& driver_mark() { return *WorldAccess::hierarchy(world_).deltas.driver; }

  /// How many updates the world has had.
  [[nodiscard]] std::uint64_t update_count() const { return hierarchy().deltas.commit_count(); }
  /// Changes whenever a view or the hierarchy has.
  [[nodiscard]] std::uint64_t revision() const { return WorldAccess::frame(world_); }

  /// Calls `visit(id)` for each node that the last update, or an edit since, may have changed.
  void for_each_touched(const auto& visit) const {
    hierarchy().deltas.for_each_touched([&](const NodeBlock<Entity>& block, std::uint64_t bits) {
      for (const unsigned bit : SetBits{bits}) visit(block.id_at(bit));
    });
  }

  /// Calls `visit(id)` for each node that is reached, in one pass over the world.
  void for_each_reached(const auto& visit) const {
    for (Slot map = 0; map < maps().end(); ++map) {
      for (NodeRef ref{map, 0}; ref.node < maps()[map].nodes.size(); ++ref.node) {
        if (is_reached(ref)) visit(id(ref));
      }
    }
  }

  /// An unknown id gives a reference with no map.
  [[nodiscard]] NodeRef find(PlacementId id) const { return maps().find(id); }
  /// Whether the reference is still to that node, whose map may have been removed. Other calls need that it is.
  [[nodiscard]] bool is_stored(NodeRef ref, std::uint64_t expected_serial) const {
    return ref.map < maps().end() && ref.node < maps()[ref.map].nodes.size() && serial(ref) == expected_serial;
  }

  [[nodiscard]] PlacementId id(NodeRef ref) const { return maps().block(ref).id_at(ref.node % nodes_a_block); }
  [[nodiscard]] std::uint64_t serial(NodeRef ref) const {
    return maps().block(ref).first_serial + ref.node % nodes_a_block;
  }
  [[nodiscard]] const Entity& entity(NodeRef ref) const { return maps()[ref.map].entities[ref.node]; }
  [[nodiscard]] Mesh mesh(NodeRef ref) const { return maps().node(ref).mesh; }
  [[nodiscard]] Presence presence(NodeRef ref) const { return maps().presence(ref); }
  /// A root's has no map.
  [[nodiscard]] NodeRef parent(NodeRef ref) const { return maps().group(ref).parent; }
  /// From the nearest eye, after detail.
  [[nodiscard]] float distance(NodeRef ref) const {
    return WorldAccess::rules(world_).reading(maps().sphere(ref).center);
  }

  [[nodiscard]] bool is_shown(NodeRef ref) const { return (maps().block(ref).shown & node_bit(ref.node)) != 0; }
  /// By the distances alone.
  [[nodiscard]] bool gives_way(NodeRef ref) const {
    return !maps()[ref.map].removed && maps().node(ref).is_parent && maps().family(ref).traversal.reached;
  }
  /// In the cut by distance, or above it.
  [[nodiscard]] bool is_reached(NodeRef ref) const {
    return (maps().block(ref).in_cut & node_bit(ref.node)) != 0 || gives_way(ref);
  }
  [[nodiscard]] bool has_ready_descendant(NodeRef ref) const {
    return maps().node(ref).is_parent && maps().family(ref).children.showable > 0;
  }
  /// Whether the world would show this parent until its children are ready.
  [[nodiscard]] bool can_stand_in(NodeRef parent) const { return parent.map != none && is_loadable(presence(parent)); }

  /// Its map has not been removed.
  void set_mesh(NodeRef ref, Mesh state) {
    if (mesh(ref) != state) world_.set_mesh(id(ref), state);
  }

 private:
  [[nodiscard]] const auto& hierarchy() const { return WorldAccess::hierarchy(world_); }
  [[nodiscard]] const auto& maps() const { return hierarchy().maps; }

  World<V, Entity>& world_;
};

template <class V, class Entity>
WorldNodes<V, Entity> nodes_of(World<V, Entity>& world) {
  return WorldNodes<V, Entity>(world);
}

}  // namespace lodkit::detail
