#pragma once

#include <algorithm>
#include <tuple>

#include "../budget/budget_step.hpp"
#include "base_mesh_table.hpp"
#include "candidate_table.hpp"

namespace lodkit::detail {

/// What others ask of the memory that a hierarchy shares.
struct OtherDemand {
  double needed_bytes = 0;   ///< For all that they want.
  DemandHistogram all;       ///< Summed up, as is the next.
  DemandHistogram unpinned;  ///< Those of them that are not a hierarchy's.

  bool operator==(const OtherDemand&) const = default;
};

/// Decides which candidates are admitted when their base meshes do not all fit. It goes down the hierarchy best first,
/// so a parent is decided before its children. Those are admitted together or not at all, since the world shows none of
/// them until all are ready. What does not fit is passed over. Detail leaves room for the others that are ahead of it.
class FamilyPlan {
 public:
  FamilyPlan(const CandidateTable& candidates, const BaseMeshTable& bases, Allocator allocator)
      : candidates_(candidates),
        bases_(bases),
        tree_(allocator),
        paid_(allocator),
        bill_(allocator),
        queue_(allocator) {}

  DemandHistogram demand;  ///< What it admitted, or would have but for meshes that others still keep.

  /// In one pass over the candidates. `nodes` is a WorldNodes.
  void run(const auto& nodes, const AssetCache& cache, const OtherDemand& others) {
    tree_.assign(candidates_.end(), {});
    if (paid_.size() < cache.table().ids.end()) paid_.resize(cache.table().ids.end());
    demand.clear();
    spent_ = 0;
    room_ = bases_.room(cache);
    link_to_ancestors(nodes);
    while (!queue_.empty()) {
      std::pop_heap(queue_.begin(), queue_.end(), comes_later);
      const Group group = queue_.back();
      queue_.pop_back();
      const bool fits = try_to_pay(group, cache, others);
      // The children of a stand-in that does not fit may still do, unless an ancestor is left to stand in for them.
      if (!fits && group.tier != Tier::essential) continue;
      for (Slot slot = group.first; slot != none; slot = tree_[slot].next) {
        const LoadCandidate& candidate = candidates_[slot];
        tree_[slot].is_admitted = fits;
        const bool will_come = fits && !(candidate.has_model() && bases_.is_hopeless(cache, candidate.model));
        queue_children(nodes, slot, group.has_ready_ancestor, will_come);
      }
    }
    for (const ModelId model : bill_) paid_[model.index] = 0;
    bill_.clear();
  }

  [[nodiscard]] bool admits(Slot slot) const { return tree_[slot].is_admitted; }
  [[nodiscard]] std::uint64_t room_left() const { return room_; }

 private:
  /// What is admitted counts as this much nearer, so that near equals do not keep evicting one another.
  static constexpr float favour = 1.25f;

  /// In the order in which they get room.
  enum class Tier : std::uint8_t {
    essential,   ///< No parent can stand in for it, so it comes alone.
    substitute,  ///< A family that stands in for its parent.
    detail,
    spare,  ///< It lingers.
  };

  struct PlanNode {
    Slot first_child = none;   ///< Of those that it can stand in for.
    Slot first_single = none;  ///< Of the others below it, which are decided one by one.
    Slot next = none;
    bool is_admitted = false;
    bool refines = false;  ///< It adds detail to what a candidate above it draws, even if that cannot stand in for it.
  };

  /// Candidates that are decided together.
  struct Group {
    Tier tier;
    float order;  ///< The lowest goes first.
    bool is_new;
    Slot first;
    bool has_ready_ancestor;
  };

  static constexpr auto comes_later = [](const Group& a, const Group& b) {
    return std::tie(a.tier, a.order, a.is_new, a.first) > std::tie(b.tier, b.order, b.is_new, b.first);
  };

  /// Lists each candidate under the nearest that is above it, or else queues it.
  void link_to_ancestors(const auto& nodes) {
    NodeRef last_parent;  // Siblings mostly have adjacent slots.
    Slot* first = nullptr;
    for (Slot slot = 0; slot < candidates_.end(); ++slot) {
      if (!candidates_[slot].is_needed) continue;
      if (candidates_[slot].lingers) {
        queue(nodes, slot, Tier::spare, false);
        continue;
      }
      const NodeRef parent = nodes.parent(candidates_[slot].node);
      if (parent != last_parent) first = list_for_children_of(nodes, parent);
      last_parent = parent;
      if (first != nullptr) {
        tree_[slot].next = *first;
        *first = slot;
      } else {
        queue(nodes, slot, Tier::essential, false);
      }
    }
  }

  /// Null if no candidate is above them.
  Slot* list_for_children_of(const auto& nodes, NodeRef parent) {
    for (NodeRef ancestor = parent; ancestor.map != none; ancestor = nodes.parent(ancestor)) {
      const Slot above = candidates_.find_wanted(nodes.id(ancestor));
      if (above != none) return nodes.can_stand_in(parent) ? &tree_[above].first_child : &tree_[above].first_single;
    }
    return nullptr;
  }

  void queue(const auto& nodes, Slot first, Tier tier, bool has_ready_ancestor) {
    Group group{tier, largest_float, true, first, has_ready_ancestor};
    bool is_free = true;
    for (Slot slot = first; slot != none; slot = tree_[slot].next) {
      const LoadCandidate& candidate = candidates_[slot];
      group.is_new = group.is_new && !candidate.is_admitted;
      if (!candidate.has_model()) continue;
      const float distance = nodes.distance(candidate.node);
      group.order = lesser(group.order, candidate.radius > 0 ? 1 + distance / candidate.radius : distance);
      is_free = false;
    }
    if (is_free) group.order = 0;
    if (!group.is_new) group.order /= favour;
    queue_.push_back(group);
    std::push_heap(queue_.begin(), queue_.end(), comes_later);
  }

  void queue_children(const auto& nodes, Slot slot, bool has_ready_ancestor, bool will_come) {
    for (Slot single = tree_[slot].first_single; single != none;) {
      const Slot next = tree_[single].next;
      tree_[single].next = none;
      tree_[single].refines = tree_[slot].refines || (will_come && candidates_[slot].has_model());
      queue(nodes, single, Tier::essential, false);
      single = next;
    }
    if (tree_[slot].first_child == none) return;
    const NodeRef parent = candidates_[slot].node;
    // Will the spot be drawn without these children? If not, must they be drawn in place of their parent?
    const bool has_stand_in = has_ready_ancestor || (will_come && nodes.presence(parent) == Presence::showable);
    const bool stands_in = !has_stand_in && (!will_come || nodes.has_ready_descendant(parent));
    for (Slot child = tree_[slot].first_child; child != none; child = tree_[child].next)
      tree_[child].refines = tree_[slot].refines || !stands_in;
    queue(nodes, tree_[slot].first_child, stands_in ? Tier::substitute : Tier::detail, has_stand_in);
  }

  /// A model is paid for once, however many candidates share it.
  bool try_to_pay(const Group& group, const AssetCache& cache, const OtherDemand& others) {
    const std::size_t first_item = bill_.size();
    std::uint64_t total = 0;
    for (Slot slot = group.first; slot != none; slot = tree_[slot].next) {
      const ModelId model = candidates_[slot].model;
      if (!candidates_[slot].has_model() || paid_[model.index] != 0) continue;
      paid_[model.index] = 1;
      bill_.push_back(model);
      total += bases_.price(cache, model);
    }
    const double reserved = is_essential(group) || total == 0 ? 0 : others.unpinned.ahead_of(group.order);
    if (fits_share(group, total, cache.memory_limit(), others) && total <= room_ &&
        reserved <= static_cast<double>(room_ - total)) {
      room_ -= total;
      spent_ += total;
      return true;
    }
    for (const ModelId model : std::span(bill_).subspan(first_item)) paid_[model.index] = 0;
    bill_.truncate(first_item);
    return false;
  }

  /// Whether it goes ahead of every other user.
  [[nodiscard]] bool is_essential(const Group& group) const {
    return group.tier != Tier::spare && !tree_[group.first].refines;
  }

  /// Returns whether a group would fit, were every other user to keep to its share. If so, it joins `demand`.
  bool fits_share(const Group& group, std::uint64_t price, std::uint64_t limit, const OtherDemand& others) {
    const auto amount = static_cast<double>(price);
    const auto left = static_cast<double>(limit - spent_) - amount;
    if (group.tier == Tier::spare) return left >= others.all.total();
    if (left < (is_essential(group) || price == 0 ? 0 : others.all.ahead_of(group.order))) return false;
    if (is_essential(group)) {
      demand.add_floor(amount);
    } else {
      demand.add(group.order, amount);
    }
    return true;
  }

  const CandidateTable& candidates_;
  const BaseMeshTable& bases_;
  Array<PlanNode> tree_;      ///< By candidate.
  Array<std::uint8_t> paid_;  ///< By model.
  Array<ModelId> bill_;       ///< The models that are paid for.
  Array<Group> queue_;
  std::uint64_t room_ = 0;
  std::uint64_t spent_ = 0;
};

}  // namespace lodkit::detail
