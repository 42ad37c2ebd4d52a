#pragma once

#include <algorithm>
#include <span>

#include "../../core/result.hpp"
#include "../../world/map_files.hpp"
#include "../../world/placement.hpp"
#include "map_tree.hpp"
#include "node_filter.hpp"

namespace lodkit::detail {

/// The sphere search reads whole vectors, and the widest has this many lanes.
inline constexpr std::size_t widest_sphere_read = 8;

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

  /// Checks the placements that `read(i)` gives, and lays them out for the world's map number `slot`.
  Result<> fill(std::size_t count, const auto& read, Slot slot, const WorldOptions& options) {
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
    return {};
  }

  /// Call it after `fill`. The nodes get serial numbers from `first_serial` on.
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
