#pragma once

#include "cover_table.hpp"
#include "tenant_table.hpp"

namespace lodkit::detail {

// The order in which waiting tenants load. A rank is below 2^31, and the highest goes first:
//
//     bit 30         no parent can stand in for it
//     bits 24 to 29  its coarseness, in a tree
//     bits 0 to 23   its nearness, plus 1 for each level that it lies above the tenant that lent it the rank

/// A tenant lends its rank to this many ancestors, which bounds the cost in a hierarchy of any depth.
inline constexpr std::uint32_t most_levels_ranked = 64;

inline std::uint32_t rank_of_load(std::uint32_t depth, float distance, bool has_stand_in) {
  constexpr std::uint32_t deepest = 63;
  // Floats that are not negative have the order of their bits. The top 24 of those leave room for what is lent.
  const auto nearness = static_cast<std::uint32_t>(bits(largest_float) - bits(distance)) >> 7;
  return (has_stand_in ? 0 : 1U << 30) | (deepest - lesser(depth, deepest)) << 24 | nearness;
}

/// Ranks a tenant, and its waiting ancestors just ahead of it.
void rank_with_ancestors(const auto& nodes, TenantTable& tenants, Tenant& tenant) {
  NodeRef ancestor = nodes.parent(tenant.node);
  const std::uint32_t own =
      rank_of_load(nodes.depth(tenant.node), nodes.distance(tenant.node), nodes.can_stand_in(ancestor));
  if (tenant.rank >= own) return;
  tenant.rank = own;
  for (std::uint32_t level = 1; level <= most_levels_ranked && ancestor.map != none; ++level) {
    if (nodes.presence(ancestor) == Presence::showable) return;
    const Slot slot = tenants.find(nodes.id(ancestor));
    if (slot != none && tenants[slot].is_waiting()) {
      if (tenants[slot].rank >= own + level) return;
      tenants[slot].rank = own + level;
    }
    ancestor = nodes.parent(ancestor);
  }
}

/// Gives each cover that has not come the highest rank of the tenants that wait for it. `nodes` is a WorldNodes.
void rank_loads(const auto& nodes, TenantTable& tenants, const DirtyList<>& waiting, CoverTable& covers) {
  const auto for_each_without_mesh = [&](const auto& visit) {
    waiting.for_each([&](Slot slot) {
      Tenant& tenant = tenants[slot];
      if (tenant.is_waiting() && !tenant.lingers && !covers.has_mesh(tenant.model.index)) visit(tenant);
    });
  };
  waiting.for_each([&](Slot slot) { tenants[slot].rank = 0; });
  for_each_without_mesh([&](Tenant& tenant) { rank_with_ancestors(nodes, tenants, tenant); });
  for_each_without_mesh([&](const Tenant& tenant) { covers.raise_rank(tenant.model.index, tenant.rank); });
}

}  // namespace lodkit::detail
