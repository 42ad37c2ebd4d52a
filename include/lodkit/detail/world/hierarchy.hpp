#pragma once

#include "../hierarchy/delta_builder.hpp"
#include "distance_triggers.hpp"
#include "map_table.hpp"

namespace lodkit::detail {

/// The hierarchy between updates: who is attached to whom, and what each node and its descendants can show. An edit
/// travels up through the ChildCounts at once, and leaves `dirty_nodes` for the next update to carry down.
///
/// A new filter is applied family by family, as walks come to them. The counts always agree with what the nodes say,
/// and those of a family that has the filter are right: any of its children that is not showable has it below too.
template <class S, class Entity>
class Hierarchy {
 public:
  using Map = StoredMap<S, Entity>;

  explicit Hierarchy(Allocator allocator)
      : maps(allocator),
        root_triggers(allocator),
        parent_triggers(allocator),
        deltas(allocator),
        dirty_nodes(allocator),
        turned_families(allocator),
        to_filter_(allocator) {}

  MapTable<S, Entity> maps;
  DistanceTriggers<S> root_triggers;
  DistanceTriggers<S> parent_triggers;
  DeltaBuilder<Entity> deltas;
  DirtyList<NodeRef> dirty_nodes;
  Array<Family*> turned_families;  ///< During an update: those whose children have yet to hear.

  // In the maps that have not been removed.
  [[nodiscard]] std::size_t node_count() const { return node_count_; }
  [[nodiscard]] std::size_t block_count() const { return block_count_; }
  [[nodiscard]] std::size_t family_count() const { return family_count_; }

  [[nodiscard]] const NodeFilter& filter() const { return filter_; }

  /// Whether an update has work to do even if the views are as they were.
  [[nodiscard]] bool has_changes() const {
    return !dirty_nodes.empty() || root_triggers.has_changes() || parent_triggers.has_changes();
  }

  /// Frees what the last delta referred to, and makes room so that a steady frame allocates nothing.
  void begin_update() {
    maps.free_removed();
    deltas.begin(block_count_);
    parent_triggers.reserve(family_count_);
    dirty_nodes.reserve(family_count_, node_count_);
    make_room(turned_families, family_count_, family_count_ + family_count_ / 4);
  }

  void add_map(const MapHeader& header, Map&& filled) {
    const Slot slot = maps.insert(header, std::move(filled));
    Map& map = maps[slot];
    node_count_ += map.nodes.size();
    block_count_ += map.blocks.size();
    for (std::uint32_t index = 0; index < map.blocks.size(); ++index) {
      const std::uint64_t nodes = all_nodes >> (nodes_a_block - map.nodes_in_block(index * nodes_a_block));
      filter_.apply(map.traits[index], nodes, map.blocks[index]);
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
      apply_filter(group);
    });
    filter_queued();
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
    node_count_ -= map.nodes.size();
    block_count_ -= map.blocks.size();
    family_count_ -= map.families.size();
    maps.remove(slot);
  }

  /// Applies `edit(node)`, which may change its mesh or whether it is disabled.
  void edit_node(NodeRef ref, const auto& edit) {
    edit_and_queue(ref, edit);
    filter_queued();
  }

  void set_mesh(NodeRef ref, Mesh mesh) {
    maps.block(ref).lent &= ~node_bit(ref.node);
    edit_node(ref, [&](Node& node) { node.mesh = mesh; });
  }

  /// For a parent. See Family::stays.
  void set_stays(NodeRef ref, bool stays) {
    if (std::exchange(maps.family(ref).stays, stays) != stays) mark_dirty(ref);
  }

  void set_filter(const NodeFilter& next) {
    if (next == filter_) return;
    filter_ = next;
    ++filter_version_;
    root_triggers.for_each_owner([&](NodeRef root) {
      if (maps.node(root).root_side == Side::inside) mark_dirty(root);
    });
  }

  [[nodiscard]] LODKIT_INLINE bool has_filter(NodeRef ref) const {
    const Node& node = maps.node(ref);
    return maps.presence(ref) == filter_.presence_of(node) && maps.is_too_fine(ref) == filter_.is_too_fine(node);
  }
  [[nodiscard]] LODKIT_INLINE bool has_filter(const Family& family) const {
    return family.filter_version == filter_version_;
  }

  /// For a node that a walk has come to.
  LODKIT_OUTLINE void apply_filter_at(NodeRef ref) {
    if (!has_filter(ref)) edit_and_queue(ref, [](Node& /*node*/) {});
    if (maps.node(ref).is_parent) to_filter_.push_back(ref);
    filter_queued();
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
    dirty_nodes.shrink_to_fit();
    deltas.shrink_to_fit();
    turned_families.discard();
    to_filter_.discard();
  }

  LODKIT_INLINE void mark_dirty(NodeRef ref) { dirty_nodes.mark(maps.node(ref), ref); }

  /// What a node adds to its parent's counts.
  [[nodiscard]] ChildCounts contribution_of(NodeRef ref) const {
    const bool is_parent = maps.node(ref).is_parent;
    const ChildCounts children = is_parent ? maps.family(ref).children : ChildCounts();
    const bool children_cover = is_parent && maps.family(ref).has_all_children() && children.uncovered == 0;
    const Presence presence = maps.presence(ref);
    const bool too_fine = maps.is_too_fine(ref);
    return {.attached = 1,
            .uncovered = !is_covered(presence, children_cover) || too_fine ? 1U : 0U,
            .showable = presence == Presence::showable || children.showable > 0 ? 1U : 0U,
            .too_fine = too_fine ? 1U : 0U};
  }

  [[nodiscard]] ChildCounts contribution_of(const SiblingGroup& group) const {
    ChildCounts total;
    for (std::uint32_t base = group.first_base(); base < group.end(); base += nodes_a_block) {
      const NodeBlock<Entity>& block = maps.block({group.map, base});
      const std::uint64_t members = block.members_of(group);
      total.add(contribution_of_leaves(block, members & ~block.parents));
      for (const unsigned bit : SetBits{members & block.parents})
        total.add(contribution_of(NodeRef{group.map, base + bit}));
    }
    return total;
  }

 private:
  void edit_and_queue(NodeRef ref, const auto& edit) {
    const ChildCounts before = contribution_of(ref);
    Node& node = maps.node(ref);
    edit(node);
    NodeTraits& traits = maps[ref.map].traits[ref.node / nodes_a_block];
    traits.note_edit(node, ref.node % nodes_a_block);
    filter_.apply(traits, node_bit(ref.node), maps.block(ref));
    deltas.touch(maps.block(ref), node_bit(ref.node));
    propagate_up(ref, before);
    if (node.is_parent && maps.presence(ref) != Presence::showable) to_filter_.push_back(ref);
  }

  void filter_queued() {
    while (!to_filter_.empty()) {
      Family& family = maps.family(to_filter_.back());
      to_filter_.pop_back();
      if (has_filter(family)) continue;
      family.filter_version = filter_version_;
      for (SiblingGroup* group = family.groups; group != nullptr; group = group->link.next) apply_filter(*group);
    }
  }

  /// The group is attached. Its parent hears of all its leaves at once.
  void apply_filter(SiblingGroup& group) {
    Map& map = maps[group.map];
    const bool is_walked = group.traversal != Traversal();
    ChildCounts change;
    for (std::uint32_t base = group.first_base(); base < group.end(); base += nodes_a_block) {
      NodeBlock<Entity>& block = map.blocks[base / nodes_a_block];
      const std::uint64_t members = block.members_of(group);
      for (const unsigned bit : SetBits{members & block.parents}) {
        if (!has_filter(NodeRef{group.map, base + bit})) edit_and_queue({group.map, base + bit}, [](Node& /*node*/) {});
      }
      for (const unsigned bit : SetBits{members & block.parents & ~block.showable})
        to_filter_.push_back({group.map, base + bit});
      for (const unsigned bit : SetBits{is_walked ? members & block.parents : 0}) mark_dirty({group.map, base + bit});

      const ChildCounts before = contribution_of_leaves(block, members & ~block.parents);
      const std::uint64_t leaves = filter_.apply(map.traits[base / nodes_a_block], members & ~block.parents, block);
      change.replace(before, contribution_of_leaves(block, members & ~block.parents));
      if (leaves == 0 || (!is_walked && (block.in_cut & leaves) == 0 && (block.to_show & leaves) == 0)) continue;
      deltas.set_targets(block, leaves, block.showable & all_nodes_if(group.traversal.visited), block.in_cut);
      deltas.touch(block, leaves);
    }
    if (change == ChildCounts()) return;
    const ChildCounts before = contribution_of(group.parent);
    maps.family(group.parent).children.add(change);
    propagate_up(group.parent, before);
  }

  LODKIT_INLINE static ChildCounts contribution_of_leaves(const NodeBlock<Entity>& block, std::uint64_t leaves) {
    const auto count = [leaves](std::uint64_t mask) { return static_cast<std::uint32_t>(count_bits(mask & leaves)); };
    return {.attached = count(all_nodes),
            .uncovered = count((block.loadable & ~block.showable) | block.too_fine),
            .showable = count(block.showable),
            .too_fine = count(block.too_fine)};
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
    if (!maps.node(parent).is_parent) {
      maps.add_family(parent);
      maps.family(parent).filter_version = filter_version_;
      ++family_count_;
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

  std::size_t node_count_ = 0;
  std::size_t block_count_ = 0;
  std::size_t family_count_ = 0;
  NodeFilter filter_;
  std::uint64_t filter_version_ = 0;
  Array<NodeRef> to_filter_;
};

}  // namespace lodkit::detail
