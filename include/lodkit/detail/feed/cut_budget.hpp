#pragma once

#include <algorithm>
#include <tuple>

#include "../hierarchy/node.hpp"
#include "../scene/budget_hysteresis.hpp"
#include "../scene/shared_limits.hpp"
#include "model_uses.hpp"

namespace lodkit::detail {

/// Lowers a hierarchy's detail to fit a scene's cost limit. A *family* is the children of a node that gives way and has
/// a mesh. It is *open* if they may be drawn, and while it is closed the parent stays. Families open in the order of
/// the detail at which they would give way, which is also the order of the scene's own steps.
///
/// An update orders every family, but prices only those that open or close, or that wait for meshes to do so.
class CutBudget {
 public:
  CutBudget(ModelUses& uses, Allocator allocator)
      : uses_(&uses),
        families_(allocator),
        places_(allocator),
        open_(allocator),
        closed_(allocator),
        stack_(allocator),
        priced_(allocator),
        last_priced_(allocator) {}

  /// Call it between the hierarchy's `decide` and `commit`. `is_in_step` is false if it has had other updates.
  void run(auto& nodes, bool is_in_step, const auto& scene, const auto& item_of, FeedReport& report) {
    const bool was_on = std::exchange(is_on_, scene.has_cost_limit());
    report.cost_to_come = 0;
    report.worst_open = 0;
    report.best_closed = infinity;
    if (is_on_) find_families(nodes, is_in_step && was_on);
    is_binding_ = is_on_ && scene.limits.is_cost_short;
    if (is_binding_) {
      const auto price = [&](Family& family) { return price_of(family, nodes, scene, item_of); };
      order_families(nodes);
      share_out(scene.limits, report, price);
    }
    for (Family& family : is_binding_ || has_closed_ ? std::span<Family>(families_) : std::span<Family>()) {
      family.is_open = family.is_open || !is_binding_;
      if (is_current(family, nodes)) nodes.set_stays(family.node, !family.is_open);
    }
    has_closed_ = report.best_closed != infinity;
    for (const ModelId model : last_priced_) uses_->drop(model);
    last_priced_.swap(priced_);
    priced_.clear();
    hysteresis_.end_update();
  }

  /// Call it after the hierarchy's `commit`.
  void note_shown(const auto& nodes, FeedReport& report) {
    report.cost_still_to_come = 0;
    for (Family& family : is_binding_ ? std::span<Family>(families_) : std::span<Family>()) {
      find_whether_drawn(family, nodes);
      if (family.is_priced) report.cost_still_to_come += cost_to_come(family, family.price);
    }
  }

  /// The hierarchy's own flags are for the caller to take back.
  void clear() {
    for (const ModelId model : last_priced_) uses_->drop(model);
    *this = CutBudget(*uses_, families_.allocator());
  }

  [[nodiscard]] Result<> validate() const {
    if (places_.size() != families_.size()) return Error{ErrorCode::broken_invariant, "the number of families"};
    for (Slot place = 0; is_binding_ && place < families_.size(); ++place) {
      const Slot above = families_[place].above;
      if (above != none && above >= place) return Error{ErrorCode::broken_invariant, "the order of families", place};
    }
    return {};
  }

 private:
  /// A family opens only if it leaves this share of the limit free, so that a small change does not close it again.
  static constexpr double headroom = 0.03;
  static constexpr auto favour = static_cast<float>(held_step_favour);

  /// A family that closes within this many updates of being drawn has failed to fit.
  static constexpr std::uint32_t trial_updates = 4;

  /// Opening a family also brings its children's own steps, which can take the room that it needed. One that has failed
  /// so is not tried again while nothing has changed.
  struct Trial {
    double room = 0;
    float order = 0;
    std::uint32_t age = trial_updates;  ///< How many updates it has been drawn for.
    bool has_failed = false;

    [[nodiscard]] bool would_fail(double room_now, double spare, float order_now) const {
      constexpr float tolerance = 0.02f;
      return has_failed && magnitude(room_now - room) <= spare && magnitude(order_now - order) <= tolerance * order;
    }
  };

  struct Family {
    NodeRef node;  ///< The parent.
    std::uint64_t serial;
    std::uint32_t depth = 0;
    Slot above = none;  ///< The nearest family above it.
    float order = 0;    ///< No lower than that of the one above.
    double price = 0;   ///< What opening it adds.
    Trial trial{};
    bool is_priced = false;
    bool is_open = true;
    bool is_drawn = false;  ///< Whether it, or its descendants, stood for the parent in the last update.
  };

  static bool is_family(NodeRef node, const auto& nodes) {
    return nodes.gives_way(node) && is_loadable(nodes.presence(node));
  }

  static bool is_current(const Family& family, const auto& nodes) {
    return nodes.is_stored(family.node, family.serial);
  }

  void find_families(auto& nodes, bool is_in_step) {
    const auto note = [&](NodeRef node) {
      if (!is_family(node, nodes) || places_.find(nodes.serial(node)) != nullptr) return;
      places_[nodes.serial(node)] = none;
      Family& family = families_.emplace_back(Family{node, nodes.serial(node)});
      for (NodeRef above = nodes.parent(node); above.map != none; above = nodes.parent(above)) ++family.depth;
      family.is_open = !is_binding_;
    };
    if (!is_in_step) nodes.for_each_reached(note);
    nodes.for_each_touched_parent(note);
    if (families_.size() > 2 * kept_count_) forget_past_families(nodes);
  }

  void forget_past_families(auto& nodes) {
    families_.erase_if([&](const Family& family) {
      const bool is_stored = is_current(family, nodes);
      if (is_stored && is_family(family.node, nodes)) return false;
      if (is_stored) nodes.set_stays(family.node, false);
      places_.erase(family.serial);
      return true;
    });
    kept_count_ = families_.size();
  }

  /// Puts parents first, and lists each family as open or closed.
  void order_families(auto& nodes) {
    forget_past_families(nodes);
    open_.clear();
    closed_.clear();
    std::sort(families_.begin(), families_.end(), [](const Family& a, const Family& b) {
      return std::tie(a.depth, a.serial) < std::tie(b.depth, b.serial);
    });
    for (Slot place = 0; place < families_.size(); ++place) {
      Family& family = families_[place];
      family.above = place_above(place, nodes);
      *places_.find(family.serial) = place;
      family.is_priced = false;
      family.is_open = family.is_open && is_below_open(family);
      const float detail = nodes.detail_to_refine(family.node);
      family.order = pinned(pinned(detail * detail) * (family.is_open ? favour : 1));
      if (family.above != none) family.order = greater(family.order, families_[family.above].order);
      find_whether_drawn(family, nodes);
      if (family.is_drawn && family.trial.age < trial_updates) ++family.trial.age;
      (family.is_open ? open_ : closed_).push_back(place);
    }
  }

  /// A world's map can be linked to a parent after its families were found. One whose depth is then out of date has
  /// none above it, until it is found again.
  Slot place_above(Slot place, const auto& nodes) const {
    for (NodeRef node = nodes.parent(families_[place].node); node.map != none; node = nodes.parent(node)) {
      const Slot* const above = places_.find(nodes.serial(node));
      if (above != nullptr) return *above < place && families_[*above].node == node ? *above : none;
    }
    return none;
  }

  [[nodiscard]] bool is_below_open(const Family& family) const {
    return family.above == none || families_[family.above].is_open;
  }

  void find_whether_drawn(Family& family, const auto& nodes) const {
    const bool gives_way = nodes.adds(family.node) ? !nodes.stays(family.node) : !nodes.is_shown(family.node);
    family.is_drawn = gives_way && (family.above == none || families_[family.above].is_drawn);
  }

  static double cost_to_come(const Family& family, double price) {
    if (family.is_open == family.is_drawn) return 0;
    return family.is_open ? price : -price;
  }

  /// What the scene and its other feeds leave to this one.
  struct Remainder {
    const SharedLimits& limits;
    const FeedReport& own;
    double room = limits.cost_aim;
    float worst_open = 0;
    float best_closed = infinity;

    /// What is free once all that is ahead of an order has been served.
    [[nodiscard]] double room_at(float order) const { return room - own.cost_to_come - limits.cost.ahead_of(order); }
  };

  void share_out(const SharedLimits& limits, FeedReport& report, const auto& price) {
    for (Family& family : families_) {
      if (family.is_open != family.is_drawn) report.cost_to_come += cost_to_come(family, price(family));
    }
    Remainder rest{limits, report};
    for (const FeedReport* other : limits.feeds()) {
      if (other == &report) continue;
      rest.room -= other->cost_to_come;
      rest.worst_open = greater(rest.worst_open, other->worst_open);
      rest.best_closed = lesser(rest.best_closed, other->best_closed);
    }
    close_worst(rest, report, price);
    open_best(rest, report, price);
  }

  [[nodiscard]] bool comes_before(Slot a, Slot b) const {
    return std::tie(families_[a].order, a) < std::tie(families_[b].order, b);
  }

  /// Closes those that do not fit, and those that a closed one has overtaken.
  void close_worst(const Remainder& rest, FeedReport& report, const auto& price) {
    const auto worst_on_top = [&](Slot a, Slot b) { return comes_before(a, b); };
    float best_closed = rest.best_closed;
    for (const Slot place : closed_) best_closed = lesser(best_closed, families_[place].order);
    std::make_heap(open_.begin(), open_.end(), worst_on_top);
    for (; !open_.empty(); open_.pop_back()) {
      Family& family = families_[open_[0]];
      // Another feed whose families are much worse closes those first.
      const bool is_too_costly = rest.room_at(family.order) < 0 && family.order >= pinned(rest.worst_open * favour);
      if (!is_too_costly && family.order <= best_closed) break;
      if (is_too_costly) hysteresis_.note_taken_back(bits(family.order));
      family.trial.has_failed = family.trial.age < trial_updates;
      family.is_open = false;
      family.order /= favour;
      report.cost_to_come -= price(family);
      closed_.push_back(open_[0]);
      std::pop_heap(open_.begin(), open_.end(), worst_on_top);
    }
    report.worst_open = open_.empty() ? 0 : families_[open_[0]].order;
  }

  /// It stops at the first that does not fit, so that detail stays even.
  void open_best(const Remainder& rest, FeedReport& report, const auto& price) {
    const auto best_on_top = [&](Slot a, Slot b) { return comes_before(b, a); };
    const double spare = pinned(headroom * rest.limits.cost_aim);
    std::make_heap(closed_.begin(), closed_.end(), best_on_top);
    for (; !closed_.empty(); closed_.pop_back()) {
      Family& family = families_[closed_[0]];
      std::pop_heap(closed_.begin(), closed_.end(), best_on_top);
      const double room = rest.room_at(family.order);
      // Is its parent drawn, and does no other feed have a much better family waiting?
      const bool is_in_turn = is_below_open(family) && pinned(family.order * favour) <= rest.best_closed;
      const bool fits = is_in_turn && !family.trial.would_fail(room, spare, family.order) &&
                        price(family) <= greater(room - spare, 0.0);
      if (fits) hysteresis_.note_room();
      if (!fits || bits(family.order) >= hysteresis_.ceiling()) {
        report.best_closed = family.order;
        return;
      }
      hysteresis_.note_given(bits(family.order));
      family.trial = {room, family.order, 0};
      family.is_open = true;
      report.cost_to_come += family.price;
      report.worst_open = greater(report.worst_open, pinned(family.order * favour));
    }
    hysteresis_.note_room();
  }

  /// An empty child counts as its own children. The models stay in use until the next update, as a family at the limit
  /// is priced on each.
  double price_of(Family& family, const auto& nodes, const auto& scene, const auto& item_of) {
    if (std::exchange(family.is_priced, true)) return family.price;
    const auto cost_of = [&](NodeRef node) {
      const auto item = item_of(nodes.entity(node));
      if (!scene.cache.knows(item.model)) return 0.0;
      uses_->add(item.model);
      priced_.push_back(item.model);
      return scene.least_cost(item);
    };
    family.price = nodes.adds(family.node) ? 0 : -cost_of(family.node);
    stack_.assign(1, family.node);
    while (!stack_.empty()) {
      const NodeRef parent = stack_.back();
      stack_.pop_back();
      nodes.for_each_child(parent, [&](NodeRef child) {
        if (!is_loadable(nodes.presence(child))) {
          if (nodes.gives_way(child)) stack_.push_back(child);
        } else if (nodes.is_reached(child)) {
          family.price += cost_of(child);
        }
      });
    }
    return family.price;
  }

  ModelUses* uses_;
  Array<Family> families_;
  FlatMap<std::uint64_t, Slot, NumberHash> places_;  ///< By serial.
  Array<Slot> open_;
  Array<Slot> closed_;
  Array<NodeRef> stack_;
  Array<ModelId> priced_;
  Array<ModelId> last_priced_;
  BudgetHysteresis hysteresis_;
  std::size_t kept_count_ = 0;  ///< Of families, when the past ones were last forgotten.
  bool is_on_ = false;
  bool is_binding_ = false;
  bool has_closed_ = false;
};

}  // namespace lodkit::detail
