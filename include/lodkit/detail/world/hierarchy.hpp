#pragma once

#include "distance_triggers.hpp"
#include "node_filter.hpp"

namespace lodkit::detail {

/// Who is attached to whom. It links maps as they come and go, and gives each node that has no parent a root trigger.
/// An edit leaves dirty nodes, which the next update carries down.
template <class S, class Entity>
class Hierarchy {
 public:
  using Map = StoredMap<S, Entity>;

  explicit Hierarchy(Allocator allocator)
      : maps(allocator),
        root_triggers(allocator),
        parent_triggers(allocator),
        deltas(allocator),
        filter(maps, deltas) {}

  MapTable<S, Entity> maps;
  DistanceTriggers<S> root_triggers;
  DistanceTriggers<S> parent_triggers;
  DeltaBuilder<Entity> deltas;
  LazyFilter<S, Entity> filter;

  /// Whether an update has work to do even if the views are as they were.
  [[nodiscard]] bool has_changes() const {
    return !maps.dirty_nodes.empty() || root_triggers.has_changes() || parent_triggers.has_changes();
  }

  /// Frees what the last delta referred to, and makes room so that a steady frame allocates nothing.
  void begin_update() {
    maps.begin_update();
    deltas.begin(maps.block_count());
    parent_triggers.reserve(maps.family_count());
    maps.dirty_nodes.reserve(maps.family_count(), maps.node_count());
  }

  void add_map(const MapHeader& header, Map&& filled) {
    const Slot slot = maps.insert(header, std::move(filled));
    Map& map = maps[slot];
    for (std::uint32_t index = 0; index < map.blocks.size(); ++index) {
      const std::uint64_t nodes = all_nodes >> (nodes_a_block - map.nodes_in_block(index * nodes_a_block));
      filter.current().apply(map.traits[index], nodes, map.blocks[index]);
    }

    const Slot parent_map = maps.tree().parent_of(slot);
    for (SiblingGroup& group : map.groups) {
      const NodeRef parent = maps.find_in(group.in_same_map ? slot : parent_map, group.parent_index);
      if (parent.map != none) {
        attach(group, parent);
      } else {
        add_root_triggers(group);
      }
    }
    for_each_group_below(slot, [&](SiblingGroup& group) {
      const NodeRef parent = maps.find_in(slot, group.parent_index);
      if (parent.map == none) return;
      attach(group, parent);
      filter.apply_to(group);
    });
    filter.apply_queued();
  }

  void remove_map(Slot slot) {
    Map& map = maps[slot];
    for (SiblingGroup& group : map.groups) {
      if (!group.is_attached()) {
        remove_root_triggers(group);
      } else if (group.parent.map != slot) {
        detach(group);
      }
    }
    for_each_group_below(slot, [&](SiblingGroup& group) {
      if (!group.is_attached()) return;
      group.forget_parent();  // The parent's list and counts go with its map.
      add_root_triggers(group);
    });
    for (const Family& family : map.families) {
      if (family.trigger != none) parent_triggers.remove(family.trigger);
    }
    for (NodeBlock<Entity>& block : map.blocks) {
      deltas.set_targets(block, all_nodes, 0, 0);
      if (block.parents != 0) deltas.touch(block, block.parents);
      block.first_group = nullptr;
    }
    maps.remove(slot);
  }

  void set_mesh(NodeRef ref, Mesh mesh) {
    maps.block(ref).lent &= ~node_bit(ref.node);
    filter.edit_node(ref, [&](Node& node) { node.mesh = mesh; });
  }

  /// For a parent. See Family::stays.
  void set_stays(NodeRef ref, bool stays) {
    if (std::exchange(maps.family(ref).stays, stays) != stays) maps.mark_dirty(ref);
  }

  void set_filter(const NodeFilter& next) {
    if (next == filter.current()) return;
    filter.set(next);
    root_triggers.for_each_owner([&](NodeRef root) {
      if (maps.node(root).root_side == Side::inside) maps.mark_dirty(root);
    });
  }

  /// Subtracting rounds, so spreads are measured again and every trigger fires.
  void shift_origin(const Point<S>& origin) {
    for (Slot slot = 0; slot < maps.end(); ++slot) {
      for (LodSphere<S>& sphere : maps[slot].spheres) sphere.center = sphere.center - origin;
    }
    for (Slot slot = 0; slot < maps.end(); ++slot) {
      if (maps[slot].removed) continue;
      for (const SiblingGroup& group : maps[slot].groups) {
        if (group.is_attached()) grow_family_bounds(group);
      }
    }
    for (DistanceTriggers<S>* triggers : {&root_triggers, &parent_triggers})
      triggers->disturb_if([](NodeRef /*owner*/) { return true; });
  }

  void shrink_to_fit() {
    root_triggers.shrink_to_fit([&](NodeRef owner, Slot slot) { maps.node(owner).root_trigger = slot; });
    parent_triggers.shrink_to_fit([&](NodeRef owner, Slot slot) { maps.family(owner).trigger = slot; });
    maps.dirty_nodes.shrink_to_fit();
    deltas.shrink_to_fit();
    filter.shrink_to_fit();
  }

 private:
  /// Calls `visit(group)` for each group of another map that looks for its parent in this one.
  void for_each_group_below(Slot slot, const auto& visit) {
    const MapTree& tree = maps.tree();
    for (Slot child = tree.first_child(tree.header(slot).id); child != none; child = tree.next_sibling(child)) {
      for (SiblingGroup& group : maps[child].groups) {
        if (!group.in_same_map) visit(group);
      }
    }
  }

  void attach(SiblingGroup& group, NodeRef parent) {
    if (!maps.node(parent).is_parent) {
      maps.add_family(parent);
      filter.mark_applied(maps.family(parent));
    }
    remove_root_triggers(group);
    Family& family = maps.family(parent);
    if (family.groups == nullptr) {
      family.spread = 0;
      family.largest_radius = 0;
    }
    link_first(ByPointer(), family.groups, &group);
    // More children cannot make a parent stop giving way.
    if (family.side != Side::inside) family.trigger_is_stale = true;

    recount_children(maps, parent, {}, contribution_of(maps, group));

    group.parent = parent;
    group.parent_group = family.own_group;
    group.traversal_is_stale = true;
    grow_family_bounds(group);
  }

  void detach(SiblingGroup& group) {
    const NodeRef parent = group.parent;
    group.forget_parent();
    Family& family = maps.family(parent);
    unlink_from(ByPointer(), family.groups, &group);
    family.trigger_is_stale = true;
    recount_children(maps, parent, contribution_of(maps, group), {});
  }

  /// Makes the parent's `spread` and `largest_radius` cover this group too.
  void grow_family_bounds(const SiblingGroup& group) {
    const Point<S> middle = maps.sphere(group.parent).center;
    Family& family = maps.family(group.parent);
    float squared_spread = 0;
    float largest_radius = family.largest_radius;
    for (const LodSphere<S>& sphere : maps.spheres(group)) {
      if (!is_finite(sphere.center)) continue;
      const Point<float> offset = sphere.center - middle;
      squared_spread = greater(squared_spread, squared_length(offset.x, offset.y, offset.z));
      largest_radius = greater(largest_radius, sphere.radius);
    }
    family.spread = is_finite(middle) ? greater(family.spread, root(squared_spread)) : largest_float;
    family.largest_radius = largest_radius;
  }

  void add_root_triggers(const SiblingGroup& group) {
    root_triggers.reserve(root_triggers.size() + group.count);
    for (std::uint32_t at = group.first; at < group.end(); ++at) {
      Node& node = maps[group.map].nodes[at];
      node.root_side = Side::undecided;
      node.root_trigger = root_triggers.add({group.map, at});
      root_triggers.disturb(node.root_trigger);
    }
  }

  void remove_root_triggers(const SiblingGroup& group) {
    for (Node& node : std::span(maps[group.map].nodes).subspan(group.first, group.count)) {
      if (node.root_trigger == none) continue;
      root_triggers.remove(node.root_trigger);
      node.root_trigger = none;
    }
  }
};

}  // namespace lodkit::detail
