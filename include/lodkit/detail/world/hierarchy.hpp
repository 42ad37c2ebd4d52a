#pragma once

#include "../hierarchy/delta_builder.hpp"
#include "distance_triggers.hpp"
#include "map_table.hpp"

namespace lodkit::detail {

/// The hierarchy between updates: who is attached to whom, and what each node and its descendants can show. An edit
/// travels up through the ChildCounts at once, and leaves `dirty_nodes` for the next update to carry down.
template <class S, class Entity>
class Hierarchy {
 public:
  using Map = StoredMap<S, Entity>;

  explicit Hierarchy(Allocator allocator)
      : maps(allocator),
        root_triggers(allocator),
        parent_triggers(allocator),
        deltas(allocator),
        dirty_nodes(allocator) {}

  MapTable<S, Entity> maps;
  DistanceTriggers<S> root_triggers;
  DistanceTriggers<S> parent_triggers;
  DeltaBuilder<Entity> deltas;
  DirtyList<NodeRef> dirty_nodes;

  // In the maps that have not been removed.
  [[nodiscard]] std::size_t node_count() const { return *node_count_; }
  [[nodiscard]] std::size_t block_count() const { return *block_count_; }
  [[nodiscard]] std::size_t family_count() const { return *family_count_; }

  [[nodiscard]] const NodeFilter& filter() const { return filter_; }

  /// Whether an update has work to do even if the views are as they were.
  [[nodiscard]] bool has_changes() const {
    return !dirty_nodes.empty() || root_triggers.has_changes() || parent_triggers.has_changes();
  }

  /// Frees what the last delta referred to, and makes room so that a steady frame allocates nothing.
  void begin_update() {
    maps.free_removed();
    deltas.begin(*block_count_);
    parent_triggers.reserve(*family_count_);
    dirty_nodes.reserve(*family_count_, *node_count_);
  }

  void add_map(const MapHeader& header, Map&& filled) {
    const Slot slot = maps.insert(header, std::move(filled));
    Map& map = maps[slot];
    *node_count_ += map.nodes.size();
    *block_count_ += map.blocks.size();
    for (std::uint32_t node = 0; node < map.nodes.size(); ++node) refresh_presence(map, node);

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
      if (parent.map != none) attach(group, parent);
    });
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
    *node_count_ -= map.nodes.size();
    *block_count_ -= map.blocks.size();
    *family_count_ -= map.families.size();
    maps.remove(slot);
  }

  /// Applies `edit(node)`, which may change its mesh or whether it is disabled.
  void edit_node(NodeRef ref, const auto& edit) {
    const ChildCounts before = contribution_of(ref);
    edit(maps.node(ref));
    refresh_presence(maps[ref.map], ref.node);
    deltas.touch(maps.block(ref), node_bit(ref.node));
    propagate_up(ref, before);
  }

  void set_filter(const NodeFilter& next) {
    if (next == filter_) return;
    const NodeFilter old = filter_;
    filter_ = next;
    for (Slot slot = 0; slot < maps.end(); ++slot) {
      if (maps[slot].removed) continue;
      for (std::uint32_t i = 0; i < maps[slot].nodes.size(); ++i) {
        const Node& node = maps[slot].nodes[i];
        const bool affected = old.is_capped(node) != next.is_capped(node) || node.too_fine != next.is_too_fine(node);
        if (affected) edit_node({slot, i}, [](Node& /*node*/) {});
      }
    }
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

  LODKIT_INLINE void mark_dirty(NodeRef ref) { dirty_nodes.mark(maps.node(ref), ref); }

  /// What a node adds to its parent's counts.
  [[nodiscard]] ChildCounts contribution_of(NodeRef ref) const {
    const Node& node = maps.node(ref);
    const ChildCounts children = node.family == none ? ChildCounts() : maps.family(ref).children;
    const bool children_cover = has_all_children(node, children) && children.uncovered == 0;
    const bool covered = is_covered(node.presence, children_cover);
    const bool showable = node.presence == Presence::showable || children.showable > 0;
    return {.attached = 1,
            .uncovered = !covered || node.too_fine ? 1U : 0U,
            .showable = showable ? 1U : 0U,
            .too_fine = node.too_fine ? 1U : 0U};
  }

  [[nodiscard]] ChildCounts contribution_of(const SiblingGroup& group) const {
    ChildCounts total;
    for (std::uint32_t node = group.first; node < group.end(); ++node)
      total.add(contribution_of(NodeRef{group.map, node}));
    return total;
  }

  [[nodiscard]] std::size_t bytes() const {
    return bytes_of(maps, root_triggers, parent_triggers, deltas, dirty_nodes);
  }

 private:
  void refresh_presence(Map& map, std::uint32_t at) const {
    Node& node = map.nodes[at];
    node.too_fine = filter_.is_too_fine(node);
    node.presence = filter_.presence_of(node);
    NodeBlock<Entity>& block = map.blocks[at / nodes_a_block];
    const std::uint64_t bit = node_bit(at);
    block.showable = (block.showable & ~bit) | (node.presence == Presence::showable ? bit : 0);
    block.loadable = (block.loadable & ~bit) | (is_loadable(node.presence) ? bit : 0);
  }

  /// Carries a change to a node up its ancestors for as long as it has any effect. `before` was its contribution.
  void propagate_up(NodeRef ref, ChildCounts before) {
    for (;;) {
      mark_dirty(ref);
      const ChildCounts after = contribution_of(ref);
      if (after == before) return;
      const NodeRef parent = maps.group(ref).parent;
      if (parent.map == none) return;
      const ChildCounts parent_before = contribution_of(parent);
      maps.family(parent).children.replace(before, after);
      ref = parent;
      before = parent_before;
    }
  }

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
    if (maps.node(parent).family == none) {
      maps.add_family(parent);
      ++*family_count_;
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

    const ChildCounts before = contribution_of(parent);
    family.children.add(contribution_of(group));
    propagate_up(parent, before);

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

    const ChildCounts before = contribution_of(parent);
    family.children.subtract(contribution_of(group));
    propagate_up(parent, before);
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

  ResetOnMove<> node_count_;
  ResetOnMove<> block_count_;
  ResetOnMove<> family_count_;
  NodeFilter filter_;
};

}  // namespace lodkit::detail
