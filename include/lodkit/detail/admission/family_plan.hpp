#pragma once

#include <algorithm>
#include <tuple>

#include "../budget/budget_step.hpp"
#include "cover_table.hpp"
#include "tenant_table.hpp"

namespace lodkit::detail {

/// What others ask of the memory that a hierarchy shares.
struct Rivals {
  double needed_bytes = 0;  ///< For all that they want.
  Bids all;                 ///< Summed up, as is the next.
  Bids unpinned;            ///< Those of them that are not a hierarchy's.

  bool operator==(const Rivals&) const = default;
};

/// Decides which tenants are admitted when their covers do not all fit. It goes down the hierarchy best first, so a
/// parent is decided before its children. Those are admitted together or not at all, since the world shows none of them
/// until all are ready. What does not fit is passed over. Detail leaves room for the rivals that are ahead of it.
class FamilyPlan {
 public:
  FamilyPlan(const TenantTable& tenants, const CoverTable& covers, Allocator allocator)
      : tenants_(tenants), covers_(covers), seats_(allocator), paid_(allocator), bill_(allocator), queue_(allocator) {}

  Bids bids;  ///< What it admitted, or would have but for meshes that rivals still keep.

  /// In one pass over the tenants. `nodes` is a WorldNodes.
  void run(const auto& nodes, const AssetCache& cache, const Rivals& rivals) {
    seats_.assign(tenants_.end(), {});
    if (paid_.size() < cache.table().ids.end()) paid_.resize(cache.table().ids.end());
    bids.clear();
    spent_ = 0;
    room_ = covers_.room(cache);
    take_seats(nodes);
    while (!queue_.empty()) {
      std::pop_heap(queue_.begin(), queue_.end(), comes_later);
      const Party party = queue_.back();
      queue_.pop_back();
      const bool fits = try_to_pay(party, cache, rivals);
      // The children of a stand-in that does not fit may still do, unless an ancestor is left to cover them.
      if (!fits && party.tier != Tier::cover) continue;
      for (Slot slot = party.first; slot != none; slot = seats_[slot].next) {
        const Tenant& tenant = tenants_[slot];
        seats_[slot].is_admitted = fits;
        const bool will_come = fits && !(tenant.has_model() && covers_.is_hopeless(cache, tenant.model.index));
        queue_children(nodes, slot, party.has_ready_ancestor, will_come);
      }
    }
    for (const Slot model : bill_) paid_[model] = 0;
    bill_.clear();
  }

  [[nodiscard]] bool admits(Slot slot) const { return seats_[slot].is_admitted; }
  [[nodiscard]] std::uint64_t room_left() const { return room_; }

 private:
  /// What is admitted counts as this much nearer, so that near equals do not keep evicting one another.
  static constexpr float favour = 1.25f;

  /// In the order in which they get room.
  enum class Tier : std::uint8_t {
    cover,       ///< No parent can stand in for it, so it comes alone.
    substitute,  ///< A family that stands in for its parent.
    detail,
    spare,  ///< It lingers.
  };

  struct Seat {
    Slot first_child = none;  ///< Of those that it can stand in for.
    Slot first_loner = none;  ///< Of the other tenants that have no nearer one above them.
    Slot next = none;
    bool is_admitted = false;
    bool refines = false;  ///< It adds detail to what a tenant above it draws, even if that cannot stand in for it.
  };

  /// Tenants that are decided together.
  struct Party {
    Tier tier;
    float order;  ///< The lowest goes first.
    bool is_new;
    Slot first;
    bool has_ready_ancestor;
  };

  static constexpr auto comes_later = [](const Party& a, const Party& b) {
    return std::tie(a.tier, a.order, a.is_new, a.first) > std::tie(b.tier, b.order, b.is_new, b.first);
  };

  /// Lists each tenant under the nearest that is above it, or else queues it.
  void take_seats(const auto& nodes) {
    NodeRef last_parent;  // Siblings mostly have adjacent slots.
    Slot* first = nullptr;
    for (Slot slot = 0; slot < tenants_.end(); ++slot) {
      if (!tenants_[slot].is_needed) continue;
      if (tenants_[slot].lingers) {
        queue(nodes, slot, Tier::spare, false);
        continue;
      }
      const NodeRef parent = nodes.parent(tenants_[slot].node);
      if (parent != last_parent) first = list_for_children_of(nodes, parent);
      last_parent = parent;
      if (first != nullptr) {
        seats_[slot].next = *first;
        *first = slot;
      } else {
        queue(nodes, slot, Tier::cover, false);
      }
    }
  }

  /// Null if no tenant is above them.
  Slot* list_for_children_of(const auto& nodes, NodeRef parent) {
    for (NodeRef ancestor = parent; ancestor.map != none; ancestor = nodes.parent(ancestor)) {
      const Slot above = tenants_.find_wanted(nodes.id(ancestor));
      if (above != none) return nodes.can_stand_in(parent) ? &seats_[above].first_child : &seats_[above].first_loner;
    }
    return nullptr;
  }

  void queue(const auto& nodes, Slot first, Tier tier, bool has_ready_ancestor) {
    Party party{tier, largest_float, true, first, has_ready_ancestor};
    bool is_free = true;
    for (Slot slot = first; slot != none; slot = seats_[slot].next) {
      const Tenant& tenant = tenants_[slot];
      party.is_new = party.is_new && !tenant.is_admitted;
      if (!tenant.has_model()) continue;
      const float distance = nodes.distance(tenant.node);
      party.order = lesser(party.order, tenant.radius > 0 ? 1 + distance / tenant.radius : distance);
      is_free = false;
    }
    if (is_free) party.order = 0;
    if (!party.is_new) party.order /= favour;
    queue_.push_back(party);
    std::push_heap(queue_.begin(), queue_.end(), comes_later);
  }

  void queue_children(const auto& nodes, Slot slot, bool has_ready_ancestor, bool will_come) {
    for (Slot loner = seats_[slot].first_loner; loner != none;) {
      const Slot next = seats_[loner].next;
      seats_[loner].next = none;
      seats_[loner].refines = seats_[slot].refines || (will_come && tenants_[slot].has_model());
      queue(nodes, loner, Tier::cover, false);
      loner = next;
    }
    if (seats_[slot].first_child == none) return;
    const NodeRef parent = tenants_[slot].node;
    // Will the spot be drawn without these children? If not, must they be drawn in place of their parent?
    const bool is_covered = has_ready_ancestor || (will_come && nodes.presence(parent) == Presence::showable);
    const bool stands_in = !is_covered && (!will_come || nodes.has_ready_descendant(parent));
    for (Slot child = seats_[slot].first_child; child != none; child = seats_[child].next)
      seats_[child].refines = seats_[slot].refines || !stands_in;
    queue(nodes, seats_[slot].first_child, stands_in ? Tier::substitute : Tier::detail, is_covered);
  }

  /// A model is paid for once, however many tenants share it.
  bool try_to_pay(const Party& party, const AssetCache& cache, const Rivals& rivals) {
    const std::size_t first_item = bill_.size();
    std::uint64_t total = 0;
    for (Slot slot = party.first; slot != none; slot = seats_[slot].next) {
      const Slot model = tenants_[slot].model.index;
      if (!tenants_[slot].has_model() || paid_[model] != 0) continue;
      paid_[model] = 1;
      bill_.push_back(model);
      total += covers_.price(cache, model);
    }
    const double reserved = is_cover(party) || total == 0 ? 0 : rivals.unpinned.ahead_of(party.order);
    if (bid(party, total, cache.memory_limit(), rivals) && total <= room_ &&
        reserved <= static_cast<double>(room_ - total)) {
      room_ -= total;
      spent_ += total;
      return true;
    }
    for (const Slot model : std::span(bill_).subspan(first_item)) paid_[model] = 0;
    bill_.truncate(first_item);
    return false;
  }

  /// Whether it goes ahead of every rival.
  [[nodiscard]] bool is_cover(const Party& party) const {
    return party.tier != Tier::spare && !seats_[party.first].refines;
  }

  /// Returns whether a party would fit, were every rival to keep to its share.
  bool bid(const Party& party, std::uint64_t price, std::uint64_t limit, const Rivals& rivals) {
    const auto amount = static_cast<double>(price);
    const auto left = static_cast<double>(limit - spent_) - amount;
    if (party.tier == Tier::spare) return left >= rivals.all.total();
    if (left < (is_cover(party) || price == 0 ? 0 : rivals.all.ahead_of(party.order))) return false;
    if (is_cover(party)) {
      bids.add_floor(amount);
    } else {
      bids.add(party.order, amount);
    }
    return true;
  }

  const TenantTable& tenants_;
  const CoverTable& covers_;
  Array<Seat> seats_;         ///< By tenant.
  Array<std::uint8_t> paid_;  ///< By model.
  Array<Slot> bill_;          ///< The models that are paid for.
  Array<Party> queue_;
  std::uint64_t room_ = 0;
  std::uint64_t spent_ = 0;
};

}  // namespace lodkit::detail
