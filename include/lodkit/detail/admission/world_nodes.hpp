#pragma once

#include "../../frustum.hpp"
#include "../../world/world.hpp"

namespace lodkit::detail {

/// What admission and a feed read and write of a World. It sees edits at once, and distances as of the world's last
/// update.
template <class V, class Entity>
class WorldNodes {
 public:
  explicit WorldNodes(World<V, Entity>& world) : world_(world), hierarchy_(WorldAccess::hierarchy(world)) {}

  mutable std::size_t distances_measured = 0;  ///< For the counters.

  /// The DeltaBuilder, which every hierarchy has: its counts of updates, what changed, and what waits.
  [[nodiscard]] auto& deltas() const { return hierarchy_.deltas; }

  /// An update's two steps, between which meshes may become ready. A world does not cull.
  template <class Given>
  void decide(std::span<const View<Given>> views, std::span<const Frustum> /*frusta*/, const RunOptions& options) {
    world_.decide(views, options);
  }
  WorldDelta<Entity> commit(const RunOptions& options) { return world_.commit(options); }

  /// Changes whenever a view or the hierarchy has.
  [[nodiscard]] std::uint64_t revision() const { return WorldAccess::frame(world_); }

  /// Calls `visit(NodeRef)` for each parent that the last update, or an edit since, may have changed.
  void for_each_touched_parent(const auto& visit) const {
    deltas().for_each_touched([&](const NodeBlock<Entity>& block, std::uint64_t bits) {
      if (block.first_group != nullptr) block.for_each_node(bits & block.parents, visit);
    });
  }

  /// In one pass over the world.
  void for_each_reached(const auto& visit) const {
    for_each_node([&](NodeRef ref) {
      if (is_reached(ref)) visit(ref);
    });
  }

  void for_each_child(NodeRef parent, const auto& visit) const {
    for (const SiblingGroup* group = maps().family(parent).groups; group != nullptr; group = group->link.next) {
      for (NodeRef child{group->map, group->first}; child.node < group->end(); ++child.node) visit(child);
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
    ++distances_measured;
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

  [[nodiscard]] bool is_waiting(NodeRef ref) const { return maps().block(ref).is_waiting(ref.node); }
  /// Whether it is unwanted, and not yet released.
  static bool lingers(NodeRef /*ref*/) { return false; }
  /// Whether its children are drawn with it, and not in its place.
  static bool adds(NodeRef /*ref*/) { return false; }
  /// For the rank of a load. In a world, only nearness counts.
  static std::uint32_t depth(NodeRef /*ref*/) { return 0; }
  /// Whether ready descendants are shown for a node that is not ready.
  static bool descendants_stand_in() { return true; }
  /// Whether a node would give way to children that the caller has yet to add.
  static bool awaits_children() { return false; }

  /// For a parent that gives way: the share of the detail, up to 1, at which it would begin to.
  [[nodiscard]] float detail_to_refine(NodeRef parent) const {
    const auto reach = static_cast<float>(maps().node(parent).child_distance);
    const float away = distance(parent);
    return away < reach ? away / reach : 1;
  }

  /// See Family::stays.
  [[nodiscard]] bool stays(NodeRef parent) const { return maps().family(parent).stays; }
  void set_stays(NodeRef ref, bool stays) {
    if (!maps()[ref.map].removed && maps().node(ref).is_parent) hierarchy_.set_stays(ref, stays);
  }

  /// Its map has not been removed.
  void set_mesh(NodeRef ref, Mesh state) {
    if (mesh(ref) != state) hierarchy_.set_mesh(ref, state);
    hierarchy_.maps.block(ref).lent |= node_bit(ref.node);
  }

  /// In a world, a parent goes on standing in for such a child.
  static void set_keeps_failing(NodeRef /*ref*/, bool /*fails*/) {}

  /// Undoes all that a driver has set, in one pass over the world.
  void take_back() {
    for_each_node([&](NodeRef ref) {
      if (maps()[ref.map].removed) return;
      if ((maps().block(ref).lent & node_bit(ref.node)) != 0) hierarchy_.set_mesh(ref, Mesh::missing);
      set_stays(ref, false);
    });
    deltas().driver = 0;
  }

 private:
  void for_each_node(const auto& visit) const {
    for (Slot map = 0; map < maps().end(); ++map) {
      for (NodeRef ref{map, 0}; ref.node < maps()[map].nodes.size(); ++ref.node) visit(ref);
    }
  }

  [[nodiscard]] const auto& maps() const { return hierarchy_.maps; }

  World<V, Entity>& world_;
  Hierarchy<real_of<V>, Entity>& hierarchy_;
};

template <class V, class Entity>
WorldNodes<V, Entity> nodes_of(World<V, Entity>& world) {
  return WorldNodes<V, Entity>(world);
}

}  // namespace lodkit::detail
