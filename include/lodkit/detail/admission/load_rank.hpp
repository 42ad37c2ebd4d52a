#pragma once

#include "base_mesh_table.hpp"
#include "candidate_table.hpp"

namespace lodkit::detail {

// The order in which waiting candidates load. A rank is below 2^31, and the highest goes first:
//
//     bit 30         no parent can stand in for it
//     bits 24 to 29  its coarseness, in a tree
//     bits 0 to 23   its nearness, plus 1 for each level that it lies above the candidate that lent it the rank

/// A candidate lends its rank to this many ancestors, which bounds the cost in a hierarchy of any depth.
inline constexpr std::uint32_t most_levels_ranked = 64;

inline std::uint32_t rank_of_load(std::uint32_t depth, float distance, bool has_stand_in) {
  constexpr std::uint32_t deepest = 63;
  // Floats that are not negative have the order of their bits. The top 24 of those leave room for what is lent.
  const auto nearness = static_cast<std::uint32_t>(bits(largest_float) - bits(distance)) >> 7;
  return (has_stand_in ? 0 : 1U << 30) | (deepest - lesser(depth, deepest)) << 24 | nearness;
}

/// Ranks a candidate, and its waiting ancestors just ahead of it.
void rank_with_ancestors(const auto& nodes, CandidateTable& candidates, LoadCandidate& candidate) {
  NodeRef ancestor = nodes.parent(candidate.node);
  const std::uint32_t own =
      rank_of_load(nodes.depth(candidate.node), nodes.distance(candidate.node), nodes.can_stand_in(ancestor));
  if (candidate.rank >= own) return;
  candidate.rank = own;
  for (std::uint32_t level = 1; level <= most_levels_ranked && ancestor.map != none; ++level) {
    if (nodes.presence(ancestor) == Presence::showable) return;
    const Slot slot = candidates.find(nodes.id(ancestor));
    if (slot != none && candidates[slot].is_waiting()) {
      if (candidates[slot].rank >= own + level) return;
      candidates[slot].rank = own + level;
    }
    ancestor = nodes.parent(ancestor);
  }
}

/// Gives each base mesh that has not come the highest rank of the candidates that wait for it. `nodes` is a WorldNodes.
void rank_loads(const auto& nodes, CandidateTable& candidates, const DirtyList<>& waiting, BaseMeshTable& bases) {
  const auto for_each_without_mesh = [&](const auto& visit) {
    waiting.for_each([&](Slot slot) {
      LoadCandidate& candidate = candidates[slot];
      if (candidate.is_waiting() && !candidate.lingers && !bases.has_mesh(candidate.model)) visit(candidate);
    });
  };
  waiting.for_each([&](Slot slot) { candidates[slot].rank = 0; });
  for_each_without_mesh([&](LoadCandidate& candidate) { rank_with_ancestors(nodes, candidates, candidate); });
  for_each_without_mesh([&](const LoadCandidate& candidate) { bases.raise_rank(candidate.model, candidate.rank); });
}

}  // namespace lodkit::detail
