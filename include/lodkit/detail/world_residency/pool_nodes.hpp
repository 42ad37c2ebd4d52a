#pragma once

#include "../hierarchy/node_pool.hpp"

namespace lodkit::detail {

/// As WorldNodes, for a hierarchy whose `Engine` keeps its nodes in a NodePool.
template <class Engine>
class PoolNodes {
 public:
  explicit PoolNodes(Engine& engine) : engine_(engine) {}

  [[nodiscard]] std::uint64_t& driver_mark() { return *engine_.pool.deltas.driver; }
  [[nodiscard]] std::uint64_t update_count() const { return pool().deltas.commit_count(); }
  [[nodiscard]] std::uint64_t revision() const { return engine_.revision(); }

  void for_each_touched(const auto& visit) const {
    pool().deltas.for_each_touched([&](const auto& block, std::uint64_t bits) {
      for (const unsigned bit : SetBits{bits}) visit(block.id_at(bit));
    });
  }

  void for_each_reached(const auto& visit) const {
    for (NodeRef ref{0, 0}; ref.node < pool().end(); ++ref.node) {
      if (pool().is_alive(ref.node) && is_reached(ref)) visit(id(ref));
    }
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
  [[nodiscard]] float distance(NodeRef ref) const { return engine_.distance(ref.node); }

  [[nodiscard]] bool is_shown(NodeRef ref) const { return pool().is_shown(ref.node); }
  [[nodiscard]] bool gives_way(NodeRef ref) const { return pool().has(ref.node, &QuadLinks::gives_way); }
  [[nodiscard]] bool is_reached(NodeRef ref) const {
    return pool().has(ref.node, &QuadLinks::in_cut) || gives_way(ref);
  }
  [[nodiscard]] bool has_ready_descendant(NodeRef ref) const {
    return pool().has(ref.node, &QuadLinks::has_showable_below);
  }
  [[nodiscard]] bool can_stand_in(NodeRef parent) const {
    return parent.map != none && is_loadable(presence(parent)) && !pool().has(parent.node, &QuadLinks::adds);
  }

  void set_mesh(NodeRef ref, Mesh state) {
    if (pool().is_alive(ref.node)) engine_.set_mesh(ref.node, state);
  }

 private:
  static NodeRef ref_to(Slot node) { return node == none ? NodeRef() : NodeRef{0, node}; }
  [[nodiscard]] const auto& pool() const { return engine_.pool; }

  Engine& engine_;
};

template <class Tree>
auto nodes_of(Tree& tree) {
  return PoolNodes(WorldAccess::engine(tree));
}

}  // namespace lodkit::detail
