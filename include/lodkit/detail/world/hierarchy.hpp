#pragma once

#include "../containers/reset_on_move.hpp"
#include "map_table.hpp"
#include "distance_triggers.hpp"
#include "delta_builder.hpp"

namespace lodkit::detail {

/// The hierarchy between updates: who is attached to whom, and what each node and its descendants can show.
/// It leaves the nodes that the next update must look at in `pending`.
template <class S, class Entity>
class Links {
 public:
  using Map = StoredMap<S, Entity>;

  explicit Links(Allocator allocator)
      : maps(allocator), roots(allocator), families(allocator), ledger(allocator), pending(allocator) {}

  Atlas<S, Entity> maps;
  Gates<S> roots, families;
  Ledger<Entity> ledger;
  Array<NodeRef> pending;

  [[nodiscard]] std::size_t size() const { return *node_count_; }

  /// Frees what the last delta referred to, and makes room so that a steady frame allocates nothing.
  void begin_update() {
    maps.free_removed();
    ledger.begin(*word_count_);
    families.reserve(*family_count_);
    make_room(pending, *family_count_, *node_count_);
  }

  void add(Map&& filled) {
    const std::uint32_t slot = maps.next_slot();
    maps.insert(std::move(filled));
    Map& map = maps[slot];
    *node_count_ += map.nodes.size();
    *word_count_ += map.words.size();
    for (std::uint32_t node = 0; node < map.nodes.size(); ++node) derive_presence(map, node);

    const std::uint32_t parent_map = maps.find(map.header.parent);
    for (Group& group : map.groups) {
      if (!attach(group, group.in_same_map ? slot : parent_map)) make_roots(group);
    }
    for_each_group_below(map, [&](Group& group) { attach(group, slot); });
  }

  void remove(std::uint32_t slot) {
    Map& map = maps[slot];
    for (Group& group : map.groups) {
      if (group.parent.map != none && group.parent.map != slot) detach(group);
      if (group.parent.map == none) end_roots(group);
    }
    for_each_group_below(map, [&](Group& group) {
      if (std::exchange(group.parent, {}).map != none) make_roots(group);
    });
    for (const Family& family : map.families) {
      if (family.gate != none) families.close(family.gate);
    }
    for (Word<Entity>& word : map.words) ledger.aim(word, ~std::uint64_t{0}, 0, 0);
    *node_count_ -= map.nodes.size();
    *word_count_ -= map.words.size();
    *family_count_ -= map.families.size();
    maps.remove(slot);
  }

  /// Applies `edit(node)`, which may change its mesh or whether it is disabled.
  void restate(NodeRef ref, const auto& edit) {
    change(ref, [&] {
      edit(maps[ref.map].nodes[ref.node]);
      derive_presence(maps[ref.map], ref.node);
      ledger.touch(maps[ref.map].words[ref.node / 64]);
    });
  }

  void set_filters(Priority new_cap, int new_finest) {
    if (new_cap == cap_ && new_finest == finest_) return;
    const Priority old_cap = std::exchange(cap_, new_cap);
    finest_ = new_finest;
    for (std::uint32_t slot = 0; slot < maps.end(); ++slot) {
      if (maps[slot].removed) continue;
      for (std::uint32_t i = 0; i < maps[slot].nodes.size(); ++i) {
        const Node& node = maps[slot].nodes[i];
        const bool same_cap = (node.priority > old_cap) == (node.priority > cap_);
        if (!same_cap || node.too_fine != (coarseness(node.level) < finest_)) restate({slot, i}, [](Node& /*node*/) {});
      }
    }
  }
  [[nodiscard]] Priority cap() const { return cap_; }
  [[nodiscard]] int finest() const { return finest_; }

  /// Subtracting rounds, so spreads are measured again and every gate is asked again.
  void shift_origin(const Point<S>& origin) {
    for (std::uint32_t slot = 0; slot < maps.end(); ++slot) {
      for (Spot<S>& spot : maps[slot].spots) spot.at = spot.at - origin;
    }
    for (std::uint32_t slot = 0; slot < maps.end(); ++slot) {
      for (Group& group : maps[slot].groups) {
        if (!maps[slot].removed && group.parent.map != none) measure_spread(group);
      }
    }
    for (Gates<S>* gates : {&roots, &families}) gates->disturb_if([](NodeRef /*owner*/) { return true; });
  }

  LODKIT_INLINE void mark_pending(NodeRef ref) {
    Node& node = maps[ref.map].nodes[ref.node];
    if (node.pending) return;
    node.pending = true;
    pending.push_back(ref);
  }

  [[nodiscard]] static bool is_complete(const Node& node, const Brood& brood) {
    return brood.attached > 0 && brood.attached >= node.declared_children;
  }

  [[nodiscard]] std::size_t bytes() const {
    return maps.bytes() + roots.bytes() + families.bytes() + ledger.bytes() + bytes_of(pending);
  }

 private:
  Family& family_of(NodeRef ref) { return maps[ref.map].families[maps[ref.map].nodes[ref.node].family]; }

  void derive_presence(Map& map, std::uint32_t at) const {
    Node& node = map.nodes[at];
    node.too_fine = coarseness(node.level) < finest_;
    node.presence = node.too_fine || node.disabled || node.priority > cap_ || node.mesh == Mesh::empty ? Presence::blank
                    : node.mesh == Mesh::ready  ? Presence::showable
                    : node.mesh == Mesh::failed ? Presence::failed
                                                : Presence::waiting;
    Word<Entity>& word = map.words[at / 64];
    const std::uint64_t bit = std::uint64_t{1} << at % 64;
    word.showable = (word.showable & ~bit) | (node.presence == Presence::showable ? bit : 0);
    word.loadable = (word.loadable & ~bit) | (node.presence <= Presence::waiting ? bit : 0);
  }

  /// What a node adds to its parent's counts.
  [[nodiscard]] Brood share_of(NodeRef ref) const {
    const Node& node = maps[ref.map].nodes[ref.node];
    const Brood brood = node.family == none ? Brood() : maps[ref.map].families[node.family].brood;
    const bool covered = node.presence != Presence::waiting || (is_complete(node, brood) && brood.uncovered == 0);
    const bool holding = node.presence == Presence::showable || brood.holding > 0;
    return {1, !covered || node.too_fine ? 1U : 0U, holding ? 1U : 0U, node.too_fine ? 1U : 0U};
  }

  /// Runs `edit` on a node, and carries its effect up the ancestors for as long as it has any.
  void change(NodeRef ref, const auto& edit) {
    Brood before = share_of(ref);
    edit();
    for (;;) {
      mark_pending(ref);
      const Brood after = share_of(ref);
      if (after == before) return;
      ref = maps[ref.map].group_of(ref.node).parent;
      if (ref.map == none) return;
      const Brood parent_before = share_of(ref);
      family_of(ref).brood.replace(std::exchange(before, parent_before), after);
    }
  }

  void for_each_group_below(const Map& map, const auto& visit) {
    for (std::uint32_t child = maps.first_child(map.header.id); child != none; child = maps[child].link.next) {
      for (Group& group : maps[child].groups) {
        if (!group.in_same_map) visit(group);
      }
    }
  }

  /// False if that map is absent or has no such entity.
  bool attach(Group& group, std::uint32_t parent_map) {
    if (parent_map == none || group.parent_index >= maps[parent_map].nodes.size()) return false;
    const NodeRef parent{parent_map, maps[parent_map].node_of_index[group.parent_index]};
    if (maps[parent_map].nodes[parent.node].family == none) {
      maps.add_family(parent);
      ++*family_count_;
    }
    end_roots(group);
    Family& family = family_of(parent);
    if (family.groups == nullptr) family.spread = family.longest_reach = 0;
    group.previous = nullptr;
    group.next = std::exchange(family.groups, &group);
    if (group.next != nullptr) group.next->previous = &group;
    recount(group, parent, /*joining=*/true);
    group.parent = parent;
    group.flow_is_stale = true;
    measure_spread(group);
    return true;
  }

  void detach(Group& group) {
    const NodeRef parent = std::exchange(group.parent, {});
    (group.previous != nullptr ? group.previous->next : family_of(parent).groups) = group.next;
    if (group.next != nullptr) group.next->previous = group.previous;
    recount(group, parent, /*joining=*/false);
  }

  void recount(const Group& group, NodeRef parent, bool joining) {
    Brood total;
    for (std::uint32_t node = group.first; node < group.first + group.count; ++node)
      total.replace({}, share_of({group.map, node}));
    // More children cannot make a parent stop giving way.
    if (!joining || family_of(parent).side != Side::inside) family_of(parent).gate_is_stale = true;
    change(parent, [&] { family_of(parent).brood.replace(joining ? Brood() : total, joining ? total : Brood()); });
  }

  void measure_spread(const Group& group) {
    const Point<S> middle = maps[group.parent.map].spots[group.parent.node].at;
    Family& family = family_of(group.parent);
    float squared_spread = 0, longest_reach = family.longest_reach;
    for (const Spot<S>& spot : std::span(maps[group.map].spots).subspan(group.first, group.count)) {
      if (!is_finite(spot.at)) continue;
      const Point<float> offset = spot.at - middle;
      squared_spread = greater(squared_spread, squared_length(offset.x, offset.y, offset.z));
      longest_reach = greater(longest_reach, spot.reach);
    }
    family.spread = is_finite(middle) ? greater(family.spread, root(squared_spread)) : largest_float;
    family.longest_reach = longest_reach;
  }

  void make_roots(const Group& group) {
    roots.reserve(roots.size() + group.count);
    for (std::uint32_t at = group.first; at < group.first + group.count; ++at) {
      Node& node = maps[group.map].nodes[at];
      node.root_side = Side::undecided;
      roots.disturb(node.root_gate = roots.open({group.map, at}));
    }
  }

  void end_roots(const Group& group) {
    for (Node& node : std::span(maps[group.map].nodes).subspan(group.first, group.count)) {
      if (node.root_gate != none) roots.close(std::exchange(node.root_gate, none));
    }
  }

  ResetOnMove<> node_count_, word_count_, family_count_;
  Priority cap_ = Priority::optional_low;
  int finest_ = 0;
};

}  // namespace lodkit::detail
