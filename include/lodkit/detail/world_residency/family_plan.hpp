#pragma once

#include <algorithm>
#include <tuple>

#include "cover_table.hpp"
#include "tenant_table.hpp"

namespace lodkit::detail {

/// Decides which tenants are admitted when their covers do not all fit. It goes down the hierarchy best first, so a
/// parent is decided before its children. Those are admitted together or not at all, since the world shows none of them
/// until all are ready. What does not fit is passed over.
class FamilyPlan {
 public:
  explicit FamilyPlan(Allocator allocator) : seats_(allocator), paid_(allocator), bill_(allocator), queue_(allocator) {}

  /// In one pass over the tenants. `nodes` is a WorldNodes.
  void run(const auto& nodes, const TenantTable& tenants, const CoverTable& covers, const AssetCache& cache) {
    seats_.assign(tenants.end(), {});
    paid_.assign(cache.table().ids.end(), 0);
    room_ = covers.room(cache);
    take_seats(nodes, tenants);
    while (!queue_.empty()) {
      std::pop_heap(queue_.begin(), queue_.end(), comes_later);
      const Party party = queue_.back();
      queue_.pop_back();
      const bool fits = try_to_pay(party.first, tenants, covers, cache);
      // The children of a stand-in that does not fit may still do, unless an ancestor is left to cover them.
      if (!fits && party.tier != Tier::cover) continue;
      for (Slot slot = party.first; slot != none; slot = seats_[slot].next) {
        const Tenant& tenant = tenants[slot];
        seats_[slot].is_admitted = fits;
        const bool will_come = fits && !(tenant.has_model() && covers.is_hopeless(cache, tenant.model.index));
        queue_children(nodes, tenants, slot, party.has_ready_ancestor, will_come);
      }
    }
  }

  [[nodiscard]] bool admits(Slot slot) const { return seats_[slot].is_admitted; }
  [[nodiscard]] std::uint64_t room_left() const { return room_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_of(seats_, paid_, bill_, queue_); }

 private:
  /// What is admitted counts as this much nearer, so that near equals do not keep evicting one another.
  static constexpr float favour = 1.25f;

  /// In the order in which they get room.
  enum class Tier : std::uint8_t {
    cover,       ///< No parent can stand in for it, so it comes alone.
    substitute,  ///< A family that stands in for its parent.
    detail,
  };

  struct Seat {
    Slot first_child = none;  ///< Of those that it can stand in for.
    Slot first_loner = none;  ///< Of the other tenants that have no nearer one above them.
    Slot next = none;
    bool is_admitted = false;
  };

  /// Tenants that are decided together.
  struct Party {
    Tier tier;
    float distance;
    bool is_new;
    Slot first;
    bool has_ready_ancestor;
  };

  static constexpr auto comes_later = [](const Party& a, const Party& b) {
    return std::tie(a.tier, a.distance, a.is_new, a.first) > std::tie(b.tier, b.distance, b.is_new, b.first);
  };

  /// Lists each tenant under the nearest that is above it, or else queues it.
  void take_seats(const auto& nodes, const TenantTable& tenants) {
    NodeRef last_parent;  // Siblings mostly have adjacent slots.
    Slot* first = nullptr;
    for (Slot slot = 0; slot < tenants.end(); ++slot) {
      if (!tenants[slot].is_needed) continue;
      const NodeRef parent = nodes.parent(tenants[slot].node);
      if (parent != last_parent) first = list_for_children_of(nodes, tenants, parent);
      last_parent = parent;
      if (first != nullptr) {
        seats_[slot].next = *first;
        *first = slot;
      } else {
        queue(nodes, tenants, slot, Tier::cover, false);
      }
    }
  }

  /// Null if no tenant is above them.
  Slot* list_for_children_of(const auto& nodes, const TenantTable& tenants, NodeRef parent) {
    for (NodeRef ancestor = parent; ancestor.map != none; ancestor = nodes.parent(ancestor)) {
      const Slot above = tenants.find_needed(nodes.id(ancestor));
      if (above != none) return nodes.can_stand_in(parent) ? &seats_[above].first_child : &seats_[above].first_loner;
    }
    return nullptr;
  }

  void queue(const auto& nodes, const TenantTable& tenants, Slot first, Tier tier, bool has_ready_ancestor) {
    Party party{tier, largest_float, true, first, has_ready_ancestor};
    for (Slot slot = first; slot != none; slot = seats_[slot].next) {
      party.distance = lesser(party.distance, nodes.distance(tenants[slot].node));
      party.is_new = party.is_new && !tenants[slot].is_admitted;
    }
    if (!party.is_new) party.distance /= favour;
    queue_.push_back(party);
    std::push_heap(queue_.begin(), queue_.end(), comes_later);
  }

  void queue_children(const auto& nodes, const TenantTable& tenants, Slot slot, bool has_ready_ancestor,
                      bool will_come) {
    for (Slot loner = seats_[slot].first_loner; loner != none;) {
      const Slot next = seats_[loner].next;
      seats_[loner].next = none;
      queue(nodes, tenants, loner, Tier::cover, false);
      loner = next;
    }
    if (seats_[slot].first_child == none) return;
    const NodeRef parent = tenants[slot].node;
    const bool is_covered = has_ready_ancestor || (will_come && nodes.presence(parent) == Presence::showable);
    const bool stands_in = !is_covered && (!will_come || nodes.has_ready_descendant(parent));
    queue(nodes, tenants, seats_[slot].first_child, stands_in ? Tier::substitute : Tier::detail, is_covered);
  }

  /// A model is paid for once, however many tenants share it.
  bool try_to_pay(Slot first, const TenantTable& tenants, const CoverTable& covers, const AssetCache& cache) {
    bill_.clear();
    std::uint64_t total = 0;
    for (Slot slot = first; slot != none; slot = seats_[slot].next) {
      const Slot model = tenants[slot].model.index;
      if (!tenants[slot].has_model() || paid_[model] != 0) continue;
      paid_[model] = 1;
      bill_.push_back(model);
      total += covers.price(cache, model);
    }
    if (total <= room_) {
      room_ -= total;
      return true;
    }
    for (const Slot model : bill_) paid_[model] = 0;
    return false;
  }

  Array<Seat> seats_;         ///< By tenant.
  Array<std::uint8_t> paid_;  ///< By model.
  Array<Slot> bill_;
  Array<Party> queue_;
  std::uint64_t room_ = 0;
};

}  // namespace lodkit::detail
