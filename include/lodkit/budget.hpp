#pragma once

#include "detail/budget/tracked_budget.hpp"
#include "tracker.hpp"

namespace lodkit {

struct BudgetOptions {
  double limit = endless;  ///< In the unit of the policies' costs.
};

/// A Tracker whose levels never cost more than a limit in all. When the limit binds, it lowers detail evenly, as the
/// quality slider would; nothing is ever hidden to save cost. An update costs in proportion to the objects that are
/// near a switch.
///
/// It has every call of a Tracker, which says what they do.
template <class V, class Entity>
class Budget : private Tracker<V, Entity> {
  using Base = Tracker<V, Entity>;

 public:
  using Base::max_objects;
  using Base::max_policies;
  using typename Base::Change;
  using typename Base::Item;

  /// It starts with no limit.
  Budget() : Budget(Allocator()) {}
  explicit Budget(Allocator allocator) : Base(allocator), accounts_(allocator) {}

  static Result<Budget> make(const BudgetOptions& options, Allocator allocator = {}) {
    Budget budget(allocator);
    if (const auto valid = budget.set_limit(options.limit); !valid) return valid.error();
    return budget;
  }

  /// It holds from the next update. Infinity means none. A negative or NaN limit is refused.
  Result<> set_limit(double limit) {
    if (const auto valid = detail::check_not_negative(limit, "limit"); !valid) return valid;
    must_solve_ = must_solve_ || limit != limit_;
    limit_ = limit;
    return {};
  }

  /// One cost for each level, in any unit, from 0 to 1e38. They need not fall with coarseness.
  template <NumberList Costs = detail::BracedNumbers>
  Result<PolicyId> add_policy(const Policy& policy, const Costs& costs) {
    if (const auto valid = detail::check_costs(policy, costs); !valid) return valid.error();
    const PolicyId id = Base::add_policy(policy);
    if (id == PolicyId()) return Error{ErrorCode::out_of_range, "the number of policies"};
    accounts_.set_costs(id, policy, costs);
    return id;
  }

  /// It takes one pass over all objects, and so does the next update.
  template <NumberList Costs = detail::BracedNumbers>
  Result<> replace_policy(PolicyId id, const Policy& policy, const Costs& costs) {
    if (const auto valid = detail::check_costs(policy, costs); !valid) return valid;
    if (!Base::replace_policy(id, policy)) return Error{ErrorCode::stale, "id"};
    for (detail::Slot slot = 0; slot < table().handles.end(); ++slot) {
      if (table().objects[slot].policy == id.index) accounts_.withdraw(table(), slot);
    }
    accounts_.set_costs(id, policy, costs);
    return {};
  }

  template <class Object = Instance<V>>
  Handle add(Entity value, PolicyId policy, const Object& object) {
    const Handle handle = Base::add(std::move(value), policy, object);
    if (contains(handle)) accounts_.open(handle.index);
    return handle;
  }

  bool remove(Handle handle) {
    if (!contains(handle)) return false;
    accounts_.withdraw(table(), handle.index);
    must_solve_ = true;
    return Base::remove(handle);
  }

  bool set_policy(Handle handle, PolicyId policy) {
    return table().policies.knows(policy) && edit(handle, [](detail::Account& /*account*/) {}) &&
           Base::set_policy(handle, policy);
  }

  void reserve(std::size_t count) {
    Base::reserve(count);
    if (count <= max_objects) accounts_.reserve(count);
  }

  void clear() {
    for (detail::Slot slot = table().handles.end(); slot-- > 0;) remove(table().handles.handle_at(slot));
  }

  void shrink_to_fit() {
    Base::shrink_to_fit();
    accounts_.shrink(table().handles.end());
  }

  using Base::force;  ///< A forced object is exempt.
  using Base::move;
  using Base::release;
  using Base::remove_policy;
  using Base::set_detail;
  using Base::set_instance;
  using Base::set_radius;
  using Base::shift_origin;

  /// Multiplies its detail in the order of steps, but it never gets a finer level than it wants. One that is not above
  /// 0 comes last.
  bool set_importance(Handle handle, float importance) {
    return edit(handle, [&](detail::Account& account) { account.importance = importance; });
  }

  /// Multiplies its cost, as for one that is drawn in several passes. It is from 0 to 65,536, and starts at 1.
  Result<> set_weight(Handle handle, float weight) {
    if (const auto valid = detail::check_weight(weight); !valid) return valid;
    if (!edit(handle, [&](detail::Account& account) { account.weight = weight; }))
      return Error{ErrorCode::stale, "handle"};
    return {};
  }

  /// An exempt object always has the level that it wants, and its cost still counts.
  bool set_exempt(Handle handle, bool exempt) {
    return edit(handle, [&](detail::Account& account) { account.exempt = exempt; });
  }

  /// The engine's own culling result, for the next update. An unseen object costs nothing, and has the level that it
  /// would have if it were seen.
  bool set_seen(Handle handle, bool seen) {
    if (contains(handle) && accounts_[handle.index].seen == seen) return true;
    return edit(handle, [&](detail::Account& account) { account.seen = seen; });
  }

  /// As Tracker::update. Afterwards `total()` is within the limit, unless `excess()` says otherwise.
  template <Views T>
  std::span<const Change> update(const T& views, const RunOptions& options = {}) & {
    const auto list = detail::span_for<real_of<V>>(views);
    counters_ = {};
    if (!detail::expect_valid(list)) return {};
    const bool any_change = table().set_views(list);
    table().changes.clear();
    if (!any_change && !must_solve_) return {};
    must_solve_ = false;
    counters_ = accounts_.run_frame(table(), limit_, options);
    excess_ = detail::greater(total() - limit_, 0.0);
    return table().changes.all();
  }

  /// The cost of the seen objects' levels, as of the last update.
  [[nodiscard]] double total() const { return accounts_.total(); }
  /// How far the cheapest levels and the exempt objects pass the limit.
  [[nodiscard]] double excess() const { return excess_; }
  [[nodiscard]] double limit() const { return limit_; }

  [[nodiscard]] Level level(Handle handle) const {
    return contains(handle) ? accounts_.level_at(handle.index) : no_level;
  }

  [[nodiscard]] auto levels() const& { return table().template items<Item>(accounts_); }
  void levels() const&& = delete;

  using Base::contains;
  using Base::entity;
  using Base::instance;
  using Base::size;

  /// Its `level` is the one that each object wants.
  [[nodiscard]] const Tracker<V, Entity>& tracker() const& { return *this; }
  void tracker() const&& = delete;

  [[nodiscard]] Result<> validate() const {
    return detail::first_error({Base::validate(), accounts_.validate(table())});
  }
  [[nodiscard]] Counters counters() const { return counters_.with_bytes(bytes_of(table(), accounts_)); }

 private:
  auto& table() { return detail::TrackerAccess::table(static_cast<Base&>(*this)); }
  [[nodiscard]] const auto& table() const { return detail::TrackerAccess::table(tracker()); }

  bool edit(Handle handle, const auto& change) {
    if (!contains(handle)) return false;
    accounts_.edit(table(), handle.index, change);
    return true;
  }

  detail::TrackedBudget<real_of<V>, Entity> accounts_;
  double limit_ = BudgetOptions().limit;
  double excess_ = 0;
  Counters counters_;
  bool must_solve_ = false;  ///< After a change that wakes no object.
};

}  // namespace lodkit
