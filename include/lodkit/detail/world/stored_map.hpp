#pragma once

#include <algorithm>
#include <span>

#include "../../core/result.hpp"
#include "../../world/map_files.hpp"
#include "../../world/placement.hpp"
#include "../hierarchy/node_block.hpp"
#include "map_tree.hpp"

namespace lodkit::detail {

/// The sphere search reads whole vectors, and the widest has this many lanes.
inline constexpr std::size_t widest_sphere_read = 8;

/// A position and a LOD distance. `view.detail` multiplies the radius.
template <class S>
struct LodSphere {
  Point<S> center;
  float radius = 0;
};

/// Counts over a node's attached children.
struct ChildCounts {
  std::uint32_t attached = 0;
  std::uint32_t uncovered = 0;  ///< Would leave a hole that their parent should fill.
  std::uint32_t showable = 0;   ///< Are showable, or have a descendant that is.
  std::uint32_t too_fine = 0;

  bool operator==(const ChildCounts&) const = default;

  /// Counts wrap, so the order of a removal and an addition does not matter.
  void replace(const ChildCounts& before, const ChildCounts& after) {
    attached += after.attached - before.attached;
    uncovered += after.uncovered - before.uncovered;
    showable += after.showable - before.showable;
    too_fine += after.too_fine - before.too_fine;
  }
  void add(const ChildCounts& more) { replace({}, more); }
};

/// What only a parent needs. A node gains it with its first child.
struct Family {
  SiblingGroup* groups = nullptr;           ///< Its children, newest first.
  const SiblingGroup* own_group = nullptr;  ///< The group of the parent itself.
  ChildCounts children{};
  std::uint32_t declared_children = 0;
  float spread = 0;                  ///< No child lies farther from the parent.
  float largest_radius = 0;          ///< No child has a longer distance.
  Traversal traversal{};             ///< What it last handed down.
  std::uint64_t filter_version = 0;  ///< That its children last had applied.
  std::uint64_t decided_on = 0;      ///< The last frame on which `side` was set.
  Slot trigger = none;               ///< It has one while it is reached and able to give way.
  Side side = Side::undecided;
  Side last_side = Side::undecided;  ///< From before the frame `decided_on`.
  bool trigger_is_stale = false;     ///< The distances must be tested again.
  bool stays = false;                ///< A scene cannot afford to draw its children.

  [[nodiscard]] LODKIT_INLINE bool has_all_children() const {
    return children.attached > 0 && children.attached >= declared_children;
  }
};

/// What a block's nodes say, as a mask for each value, so that a filter takes all 64 at once.
struct NodeTraits {
  std::uint64_t by_priority[static_cast<std::size_t>(Priority::optional_low) + 1]{};
  std::uint64_t by_level[world_level_count]{};
  std::uint64_t disabled_or_empty = 0;
  std::uint64_t ready = 0;
  std::uint64_t failed = 0;

  LODKIT_INLINE void add(const Node& node, unsigned bit) {
    by_priority[static_cast<std::size_t>(node.priority)] |= node_bit(bit);
    by_level[static_cast<std::size_t>(node.level)] |= node_bit(bit);
    note_edit(node, bit);
  }

  LODKIT_INLINE void note_edit(const Node& node, unsigned bit) {
    set_bit(disabled_or_empty, bit, node.disabled || node.mesh == Mesh::empty);
    set_bit(ready, bit, node.mesh == Mesh::ready);
    set_bit(failed, bit, node.mesh == Mesh::failed);
  }
};

/// A map as the world keeps it. Only `families` ever changes size, so pointers into the other arrays last.
template <class S, class Entity>
struct StoredMap {
  static constexpr std::size_t max_size = INT32_MAX;

  std::uint32_t calculated_content = 0;
  bool removed = false;

  Array<LodSphere<S>> spheres;  ///< Beside `nodes`, with padding for `widest_sphere_read`.
  Array<Node> nodes;
  Array<Entity> entities;  ///< Beside `nodes`.
  Array<std::uint32_t> node_of_index;
  Array<NodeBlock<Entity>> blocks;
  Array<NodeTraits> traits;    ///< Beside `blocks`.
  Array<SiblingGroup> groups;  ///< In the order of their nodes.
  Array<Family> families;

  explicit StoredMap(Allocator allocator)
      : spheres(allocator),
        nodes(allocator),
        entities(allocator),
        node_of_index(allocator),
        blocks(allocator),
        traits(allocator),
        groups(allocator),
        families(allocator) {}

  /// Checks the placements that `read(i)` gives, and lays them out for the world's map number `slot`. The nodes
  /// get serial numbers from `first_serial` on.
  Result<> fill(std::size_t count, const auto& read, Slot slot, std::uint64_t map_id, std::uint64_t first_serial,
                const WorldOptions& options) {
    if (count > max_size) return Error{ErrorCode::too_many_entries, "placements"};
    Array<std::uint64_t> order(nodes.allocator());
    if (const auto valid = sort_by_parent(count, read, order); !valid) return valid;

    spheres.reserve(count + widest_sphere_read);
    nodes.reserve(count);
    entities.reserve(count);
    node_of_index.resize(count);
    for (std::uint32_t node = 0; node < count; ++node) {
      const auto index = static_cast<std::uint32_t>(order[node]);
      const std::uint32_t parent_code = parent_code_in(order[node]);
      if (node == 0 || parent_code != parent_code_in(order[node - 1])) start_group(slot, node, parent_code);
      ++groups.back().count;
      node_of_index[index] = node;
      append(read(index), index, options);
    }
    spheres.resize(count + widest_sphere_read);
    groups.shrink_to_fit();
    make_blocks(slot, map_id, first_serial);
    return {};
  }

  [[nodiscard]] unsigned nodes_in_block(std::uint32_t first) const {
    return static_cast<unsigned>(lesser<std::size_t>(nodes.size() - first, nodes_a_block));
  }

  [[nodiscard]] const SiblingGroup& group_of(std::uint32_t node) const {
    if (nodes[node].is_parent) return *families[nodes[node].family].own_group;
    const auto lies_before = [&](const SiblingGroup& group) { return group.end() <= node; };
    return *std::partition_point(groups.begin(), groups.end(), lies_before);
  }

 private:
  // A sort key has a parent code in its high half and the placement's index in its low half. A parent code is the
  // parent's index, plus `in_parent_map` if it lies there, or else `none`.
  static constexpr std::uint32_t in_parent_map = 1U << 31;

  static std::uint32_t parent_code_in(std::uint64_t key) { return static_cast<std::uint32_t>(key >> 32); }

  static std::uint32_t parent_code_of(const auto& placement, std::size_t count) {
    if (placement.parent_index < 0) return none;
    const auto parent = static_cast<std::uint32_t>(placement.parent_index);
    if (!placement.parent_in_same_map) return parent | in_parent_map;
    return parent < count ? parent : none;
  }

  static Result<> sort_by_parent(std::size_t count, const auto& read, Array<std::uint64_t>& keys) {
    keys.reserve(count);
    for (std::size_t index = 0; index < count; ++index) {
      const auto& placement = read(index);
      if (placement.level > WorldLevel::slod4) return Error{ErrorCode::out_of_range, "placements", index, "level"};
      if (placement.priority > Priority::optional_low)
        return Error{ErrorCode::out_of_range, "placements", index, "priority"};
      keys.push_back(std::uint64_t{parent_code_of(placement, count)} << 32 | index);
    }
    Result<> result;
    const auto parent_of = [&](std::uint32_t index) {
      const std::uint32_t code = parent_code_in(keys[index]);
      return code < in_parent_map ? code : none;
    };
    for_each_cycle(count, keys.allocator(), parent_of, [&](std::uint32_t index) {
      if (result) result = Error{ErrorCode::own_ancestor, "placements", index};
    });
    if (!std::is_sorted(keys.begin(), keys.end())) std::sort(keys.begin(), keys.end());
    return result;
  }

  void make_blocks(Slot slot, std::uint64_t map_id, std::uint64_t first_serial) {
    for (SiblingGroup& group : groups) group.map_id = map_id;
    blocks.reserve((nodes.size() + nodes_a_block - 1) / nodes_a_block);
    traits.reserve(blocks.capacity());
    for (std::uint32_t first = 0; first < nodes.size(); first += nodes_a_block) {
      blocks.push_back({.first = {slot, first},
                        .entities = entities.data() + first,
                        .nodes = &nodes[first],
                        .first_group = &group_of(first),
                        .map_id = map_id,
                        .first_serial = first_serial + first});
      NodeTraits own;
      for (unsigned bit = 0; bit < nodes_in_block(first); ++bit) own.add(nodes[first + bit], bit);
      traits.push_back(own);
    }
  }

  void start_group(Slot slot, std::uint32_t first, std::uint32_t parent_code) {
    groups.push_back({.map = slot,
                      .first = first,
                      .count = 0,
                      .parent_index = parent_code == none ? none : parent_code & ~in_parent_map,
                      .in_same_map = parent_code < in_parent_map});
  }

  LODKIT_INLINE void append(const auto& placement, std::uint32_t index, const WorldOptions& options) {
    spheres.push_back({point_of(placement.position), own_distance(placement, options.default_lod_dist)});
    nodes.push_back(Node{.child_distance = child_distance(placement, options.default_lod_dist),
                         .declared_children = placement.num_children,
                         .index = index,
                         .level = placement.level,
                         .priority = placement.priority,
                         .mesh = placement.empty ? Mesh::empty : options.initial_mesh});
    entities.push_back(placement.entity);
    calculated_content |= content_of(placement.level);
  }
};

}  // namespace lodkit::detail
