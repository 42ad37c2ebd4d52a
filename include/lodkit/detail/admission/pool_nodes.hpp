#pragma once

#include "../../frustum.hpp"
#include "../hierarchy/node_pool.hpp"

namespace lodkit::detail {

/// As WorldNodes, for a hierarchy whose `Engine` keeps its nodes in a NodePool.
template <class Engine>
class PoolNodes {
 public:
  explicit PoolNodes(Engine& engine) : engine_(engine) {}

  mutable std::size_t distances_measured = 0;

  [[nodiscard]] auto& deltas() const { return engine_.pool.deltas; }

  /// The scene culls, so nodes that are out of view are listed too, and are there at once when the camera turns.
  template <class V>
  void decide(std::span<const View<V>> views, std::span<const Frustum> frusta, const RunOptions& /*options*/) {
    engine_.decide(views, frusta, /*lists_unseen=*/true);
  }
  auto commit(const RunOptions& /*options*/) { return engine_.commit(); }

  [[nodiscard]] std::uint64_t revision() const { return engine_.revision(); }

  void for_each_touched_parent(const auto& visit) const {
    deltas().for_each_touched([&](const auto& block, std::uint64_t bits) {
      block.for_each_node(bits, [&](NodeRef ref) {
        if (pool().has(ref.node, &QuadLinks::has_children)) visit(ref);
      });
    });
  }

  void for_each_reached(const auto& visit) const {
    for (NodeRef ref{0, 0}; ref.node < pool().end(); ++ref.node) {
      if (pool().is_alive(ref.node) && is_reached(ref)) visit(ref);
    }
  }

  void for_each_child(NodeRef parent, const auto& visit) const {
    pool().for_each_child(parent.node, [&](Slot child) { visit(ref_to(child)); });
  }

  [[nodiscard]] NodeRef find(PlacementId id) const { return ref_to(engine_.find(id)); }
  [[nodiscard]] bool is_stored(NodeRef ref, std::uint64_t expected_serial) const {
    return ref.node < pool().end() && serial(ref) == expected_serial;
  }

  [[nodiscard]] PlacementId id(NodeRef ref) const { return pool().id(ref.node); }
  [[nodiscard]] std::uint64_t serial(NodeRef ref) const { return pool().serial(ref.node); }
  [[nodiscard]] const auto& entity(NodeRef ref) const { return pool().entity(ref.node); }
  [[nodiscard]] Mesh mesh(NodeRef ref) const { return pool().mesh(ref.node); }
  [[nodiscard]] Presence presence(NodeRef ref) const { return presence_of(mesh(ref)); }
  [[nodiscard]] NodeRef parent(NodeRef ref) const { return ref_to(pool().parent(ref.node)); }
  [[nodiscard]] float distance(NodeRef ref) const {
    ++distances_measured;
    return engine_.distance(ref.node);
  }

  [[nodiscard]] bool is_shown(NodeRef ref) const { return pool().is_shown(ref.node); }
  [[nodiscard]] bool gives_way(NodeRef ref) const { return pool().has(ref.node, &QuadLinks::gives_way); }
  [[nodiscard]] bool is_reached(NodeRef ref) const {
    return pool().has(ref.node, &QuadLinks::in_cut) || gives_way(ref);
  }
  [[nodiscard]] bool has_ready_descendant(NodeRef ref) const {
    return pool().has(ref.node, &QuadLinks::has_showable_below);
  }
  [[nodiscard]] bool can_stand_in(NodeRef parent) const {
    return parent.map != none && is_loadable(presence(parent)) && !adds(parent);
  }
  [[nodiscard]] bool is_waiting(NodeRef ref) const { return masks(ref).is_waiting(ref.node); }
  [[nodiscard]] bool lingers(NodeRef ref) const { return (masks(ref).lingering & node_bit(ref.node)) != 0; }
  [[nodiscard]] bool adds(NodeRef ref) const { return pool().has(ref.node, &QuadLinks::adds); }
  [[nodiscard]] std::uint32_t depth(NodeRef ref) const { return pool().quad_of(ref.node).depth; }
  static bool descendants_stand_in() { return Engine::descendants_stand_in; }
  [[nodiscard]] bool awaits_children() const { return engine_.awaits_children(); }
  [[nodiscard]] float detail_to_refine(NodeRef parent) const {
    ++distances_measured;
    return engine_.detail_to_refine(parent.node);
  }

  [[nodiscard]] bool stays(NodeRef parent) const { return pool().has(parent.node, &QuadLinks::stays); }
  void set_stays(NodeRef ref, bool stays) {
    if (pool().is_alive(ref.node)) engine_.set_stays(ref.node, stays);
  }

  void set_mesh(NodeRef ref, Mesh state) {
    if (!pool().is_alive(ref.node)) return;
    if (mesh(ref) != state) engine_.set_mesh(ref.node, state);
    masks(ref).lent |= node_bit(ref.node);
  }

  void set_keeps_failing(NodeRef ref, bool fails) { engine_.set_keeps_failing(ref.node, fails); }

  void take_back() {
    for (NodeRef ref{0, 0}; ref.node < pool().end(); ++ref.node) {
      if (!pool().is_alive(ref.node)) continue;
      if ((masks(ref).lent & node_bit(ref.node)) != 0) engine_.set_mesh(ref.node, Mesh::missing);
      set_stays(ref, false);
      set_keeps_failing(ref, false);
    }
    deltas().driver = 0;
  }

 private:
  static NodeRef ref_to(Slot node) { return node == none ? NodeRef() : NodeRef{0, node}; }
  [[nodiscard]] auto& masks(NodeRef ref) const { return engine_.pool.masks_of(ref.node); }
  [[nodiscard]] const auto& pool() const { return engine_.pool; }

  Engine& engine_;
};

template <class Tree>
auto nodes_of(Tree& tree) {
  return PoolNodes(WorldAccess::engine(tree));
}

}  // namespace lodkit::detail
