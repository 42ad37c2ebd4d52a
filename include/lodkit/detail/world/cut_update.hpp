#pragma once

#include "distance_rules.hpp"
#include "hierarchy.hpp"

namespace lodkit::detail {

/// One update: from the gates that woke and the nodes that changed, down through the hierarchy for as far as anything
/// differs. It keeps its own stack, so depth is no limit.
template <class S, class Entity>
struct Cut {
  Links<S, Entity>& links;
  const Judge<S>& judge;
  const RunOptions& options;
  std::uint64_t frame;
  Counters& counters;

  void run() {
    links.roots.run(judge.eyes(), options, counters, [&](NodeRef ref) {
      Map& map = links.maps[ref.map];
      Node& node = map.nodes[ref.node];
      const Verdict<S> verdict = judge.root_verdict(map.spots[ref.node], node.root_side);
      links.roots.arm(node.root_gate, verdict);
      if (node.root_side == verdict.side) return;
      node.root_side = verdict.side;
      settle(ref);
    });
    settle_pending();
    links.families.run(judge.eyes(), options, counters, [&](NodeRef ref) {
      Map& map = links.maps[ref.map];
      map.families[map.nodes[ref.node].family].gate_is_stale = true;
      settle(ref);
      settle_pending();
    });
  }

 private:
  using Map = StoredMap<S, Entity>;

  void settle_pending() {
    while (!links.pending.empty()) {
      const NodeRef ref = links.pending.back();
      links.pending.pop_back();
      links.maps[ref.map].nodes[ref.node].pending = false;
      if (!links.maps[ref.map].removed) settle(ref);
    }
  }

  /// Decides one node from what its parent hands down, and what it hands down in turn.
  void settle(NodeRef ref) {
    Map& map = links.maps[ref.map];
    const Node& node = map.nodes[ref.node];
    const bool in_range = node.root_side == Side::inside;
    const Flow in = node.root_gate != none ? Flow{in_range, in_range} : map.group_of(ref.node).flow;
    Flow out;
    if (node.family != none) {
      Family& family = map.families[node.family];
      out.reached = gives_way(ref, family, in.reached);
      out.visited = in.visited && hands_over(node.presence, family.brood, out.reached);
      const bool differs = std::exchange(family.flow, out) != out;
      for (Group* group = family.groups; group != nullptr && (differs || group->flow_is_stale); group = group->next)
        hand_down(*group, out);
    }
    Word<Entity>& word = map.words[ref.node / 64];
    links.ledger.aim(word, std::uint64_t{1} << ref.node % 64, word.showable & all_if(in.visited && !out.visited),
                     all_if(in.reached && !out.reached));
  }

  static std::uint64_t all_if(bool condition) { return condition ? ~std::uint64_t{0} : 0; }

  /// Whether the picture comes from the children, given whether the distances say that it should.
  static bool hands_over(Presence presence, const Brood& brood, bool gives_way) {
    if (presence == Presence::showable) return gives_way && brood.uncovered == 0;
    return presence == Presence::blank ? gives_way : brood.holding > 0;
  }

  bool gives_way(NodeRef ref, Family& family, bool reached) {
    const Map& map = links.maps[ref.map];
    const Node& node = map.nodes[ref.node];
    const bool able = reached && links.is_complete(node, family.brood) && family.brood.too_fine == 0;
    if (able ? family.gate != none && !family.gate_is_stale : family.gate == none) return family.side == Side::inside;

    // A family may be settled twice in one update, and hysteresis must see the last update's side both times.
    if (std::exchange(family.decided_on, frame) != frame) family.last_side = family.side;
    family.gate_is_stale = false;
    if (!able) {
      links.families.close(std::exchange(family.gate, none));
      family.side = Side::undecided;
      return false;
    }
    const auto spots_of = [&](const Group& group) {
      return std::span<const Spot<S>>(&links.maps[group.map].spots[group.first], group.count);
    };
    const Verdict<S> verdict = judge.family_verdict({map.spots[ref.node].at, node.child_reach}, family, spots_of,
                                                    family.last_side, options.widest_path, counters.examined);
    if (family.gate == none) family.gate = links.families.open(ref);
    links.families.arm(family.gate, verdict);
    family.side = verdict.side;
    return verdict.side == Side::inside;
  }

  /// Leaves follow a word at a time, and parents wait their turn.
  void hand_down(Group& group, Flow flow) {
    group.flow = flow;
    group.flow_is_stale = false;
    const std::uint32_t end = group.first + group.count;
    for (std::uint32_t base = group.first / 64 * 64; base < end; base += 64) {
      Word<Entity>& word = links.maps[group.map].words[base / 64];
      const std::uint64_t members = (~std::uint64_t{0} << (greater(group.first, base) - base)) &
                                    (~std::uint64_t{0} >> (base + 64 - lesser(end, base + 64)));
      links.ledger.aim(word, members & ~word.parents, word.showable & all_if(flow.visited), all_if(flow.reached));
      for (const unsigned bit : SetBits{members & word.parents}) links.mark_pending({group.map, base + bit});
    }
  }
};

}  // namespace lodkit::detail
