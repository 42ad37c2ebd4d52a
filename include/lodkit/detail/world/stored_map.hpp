#pragma once

#include <algorithm>
#include <span>

#include "../../core/result.hpp"
#include "../../world/map_files.hpp"
#include "../containers/linked_list.hpp"
#include "cycles.hpp"

// A map as the world keeps it. Its placements are reordered so that siblings are adjacent, and then called nodes.

namespace lodkit::detail {

struct NodeRef {
  std::uint32_t map = none, node = none;
};

/// Which side of its distance the eye was on.
enum class Side : std::uint8_t { undecided, outside, inside };

/// What a node can contribute to the picture, given its mesh, the cap and the limit.
enum class Presence : std::uint8_t { showable, waiting, failed, blank };

/// A sphere, with a radius in units of `view.detail`.
template <class S>
struct Spot {
  Point<S> at;
  float reach = 0;
};

struct Node {
  float child_reach;
  std::uint32_t declared_children;
  std::uint32_t index;  ///< In the caller's list.
  std::uint32_t family = none;
  std::uint32_t root_gate = none;  ///< A node has one while it is a root.
  WorldLevel level : 3;
  Priority priority : 2;
  Mesh mesh : 3;
  Presence presence : 2 = Presence::blank;
  Side root_side : 2 = Side::undecided;
  bool disabled : 1 = false, too_fine : 1 = false, pending : 1 = false;
};

/// What a parent hands down. Reached nodes are in the cut by distance; visited ones are in it given what is ready.
struct Flow {
  bool reached = false, visited = false;

  bool operator==(const Flow&) const = default;
};

/// The nodes of one map that name the same parent. It is attached or left as roots as a whole.
struct Group {
  std::uint32_t map, first, count;
  std::uint32_t parent_index;  ///< `none` if they name no parent.
  bool in_same_map;
  bool flow_is_stale = false;
  Flow flow{};
  NodeRef parent{};
  Group *previous = nullptr, *next = nullptr;  ///< Among the parent's groups.
};

/// Counts over a node's attached children.
struct Brood {
  std::uint32_t attached = 0;
  std::uint32_t uncovered = 0;  ///< Would leave a hole that their parent should fill.
  std::uint32_t holding = 0;    ///< Are showable, or have a descendant that is.
  std::uint32_t too_fine = 0;

  bool operator==(const Brood&) const = default;

  /// Counts wrap, so the order of a removal and an addition does not matter.
  void replace(const Brood& before, const Brood& after) {
    attached += after.attached - before.attached;
    uncovered += after.uncovered - before.uncovered;
    holding += after.holding - before.holding;
    too_fine += after.too_fine - before.too_fine;
  }
};

/// What a node gains with its first child.
struct Family {
  Group* groups = nullptr;      ///< Newest first.
  const Group* home = nullptr;  ///< The group of the node itself.
  Brood brood{};
  float spread = 0, longest_reach = 0;  ///< No child lies farther from the node, or has a longer distance.
  Flow flow{};                          ///< What it last handed down.
  std::uint64_t decided_on = 0;         ///< The last frame on which `side` was set; `last_side` is from before it.
  std::uint32_t gate = none;            ///< It has one while it is reached and able to give way.
  Side side = Side::undecided, last_side = Side::undecided;
  bool gate_is_stale = false;
};

/// Keeps an entity of type bool out of std::vector<bool>.
template <class Entity>
struct Kept {
  Entity entity;
};

/// A bit for each of 64 nodes, so that a whole family shows or hides in a few instructions.
template <class Entity>
struct Word {
  std::uint64_t to_show = 0, in_cut = 0;  ///< Where the update under way is heading.
  std::uint64_t shown = 0, wanted = 0;    ///< As of the last update.
  std::uint64_t showable = 0, loadable = 0, parents = 0;
  std::uint32_t place_in_visible = none, place_in_waiting = none;
  bool dirty = false;
  NodeRef first{};
  const Kept<Entity>* entities = nullptr;
  const Node* nodes = nullptr;
  std::uint64_t map_id = 0, first_serial = 0;
};

template <class S, class Entity>
struct StoredMap {
  static constexpr std::size_t max_size = INT32_MAX;

  MapHeader header;
  std::uint32_t calculated_content = 0;
  bool removed = false;
  Link<> link;  ///< Among the maps that name the same parent.

  Array<Spot<S>> spots;  ///< With a vector's worth of padding.
  Array<Node> nodes;
  Array<Kept<Entity>> entities;
  Array<std::uint32_t> node_of_index;
  Array<Word<Entity>> words;
  Array<Group> groups;
  Array<Family> families;

  explicit StoredMap(Allocator allocator)
      : spots(allocator),
        nodes(allocator),
        entities(allocator),
        node_of_index(allocator),
        words(allocator),
        groups(allocator),
        families(allocator) {}

  /// Checks the placements that `read(i)` gives, and lays them out as the world's map number `slot`.
  Result<> fill(std::size_t count, const auto& read, std::uint32_t slot, std::uint64_t first_serial, float fallback,
                Mesh initial_mesh) {
    if (count > max_size) return Error{ErrorCode::too_many_entries, "placements"};
    Array<std::uint64_t> order(nodes.get_allocator());
    if (const auto valid = sort_by_parent(count, read, order); !valid) return valid;

    spots.reserve(count + 8);
    nodes.reserve(count);
    entities.reserve(count);
    node_of_index.resize(count);
    for (const std::uint64_t key : order) {
      const auto index = static_cast<std::uint32_t>(key), parent_key = static_cast<std::uint32_t>(key >> 32);
      const auto node = node_of_index[index] = static_cast<std::uint32_t>(nodes.size());
      if (node == 0 || parent_key != order[node - 1] >> 32) {
        groups.push_back(
            {slot, node, 0, parent_key == none ? none : parent_key & ~in_parent_map, parent_key < in_parent_map});
      }
      ++groups.back().count;
      const auto& placement = read(index);
      spots.push_back({point_of(placement.position), own_distance(placement, fallback)});
      nodes.push_back(Node{.child_reach = child_distance(placement, fallback),
                           .declared_children = placement.num_children,
                           .index = index,
                           .level = placement.level,
                           .priority = placement.priority,
                           .mesh = placement.empty ? Mesh::empty : initial_mesh});
      entities.push_back({placement.entity});
      calculated_content |= content_of(placement.level);
    }
    spots.resize(count + 8);
    groups.shrink_to_fit();

    words.reserve((count + 63) / 64);
    for (std::uint32_t first = 0; first < count; first += 64) {
      words.push_back({.first = {slot, first},
                       .entities = &entities[first],
                       .nodes = &nodes[first],
                       .map_id = header.id,
                       .first_serial = first_serial + first});
    }
    return {};
  }

  [[nodiscard]] const Group& group_of(std::uint32_t node) const {
    if (nodes[node].family != none) return *families[nodes[node].family].home;
    return *std::partition_point(groups.begin(), groups.end(),
                                 [&](const Group& g) { return g.first + g.count <= node; });
  }

  [[nodiscard]] std::size_t bytes() const {
    return bytes_of(spots, nodes, entities, node_of_index, words, groups, families);
  }

 private:
  static constexpr std::uint32_t in_parent_map = 1U << 31;

  /// Each key is a link, then an index. A link is a parent's index, with `in_parent_map` added or not, or `none`.
  static Result<> sort_by_parent(std::size_t count, const auto& read, Array<std::uint64_t>& keys) {
    keys.reserve(count);
    for (std::size_t index = 0; index < count; ++index) {
      const auto& placement = read(index);
      if (placement.level > WorldLevel::slod4) return Error{ErrorCode::out_of_range, "placements", index, "level"};
      if (placement.priority > Priority::optional_low)
        return Error{ErrorCode::out_of_range, "placements", index, "priority"};
      const auto parent = static_cast<std::uint32_t>(placement.parent_index);
      const bool linked = placement.parent_index >= 0 && (!placement.parent_in_same_map || parent < count);
      const std::uint64_t parent_key = !linked ? none : placement.parent_in_same_map ? parent : parent | in_parent_map;
      keys.push_back(parent_key << 32 | index);
    }
    Result<> result;
    const auto parent_of = [&](std::uint32_t index) {
      const auto parent_key = static_cast<std::uint32_t>(keys[index] >> 32);
      return parent_key < in_parent_map ? parent_key : none;
    };
    for_each_cycle(count, keys.allocator(), parent_of, [&](std::uint32_t index) {
      if (result) result = Error{ErrorCode::own_ancestor, "placements", index};
    });
    std::sort(keys.begin(), keys.end());
    return result;
  }
};

}  // namespace lodkit::detail
