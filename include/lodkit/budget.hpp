#pragma once

#include "detail/budget/budget_engine.hpp"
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
  explicit Budget(Allocator allocator) : Base(allocator), engine_(allocator) {}

  static Result<Budget> make(const BudgetOptions& options, Allocator allocator = {}) {
    Budget budget(allocator);
    if (const auto valid = budget.set_limit(options.limit); !valid) return valid.error();
    return budget;
  }

  /// It holds from the next update. Infinity means none. A negative or NaN limit is refused.
  Result<> set_limit(double limit) {
    if (const auto valid = detail::check_not_negative(limit, "limit"); !valid) return valid;
    engine_.set_options({limit});
    return {};
  }

  /// One cost for each level, in any unit, from 0 to 1e38. They need not fall with coarseness.
  template <NumberList Costs = detail::BracedNumbers>
  Result<PolicyId> add_policy(const Policy& policy, const Costs& costs) {
    if (const auto valid = detail::check_costs(policy, costs); !valid) return valid.error();
    const PolicyId id = Base::add_policy(policy);
    if (id == PolicyId()) return Error{ErrorCode::out_of_range, "the number of policies"};
    engine_->set_costs(id, policy, costs);
    return id;
  }

  /// It takes one pass over all objects, and so does the next update.
  template <NumberList Costs = detail::BracedNumbers>
  Result<> replace_policy(PolicyId id, const Policy& policy, const Costs& costs) {
    if (const auto valid = detail::check_costs(policy, costs); !valid) return valid;
    if (!Base::replace_policy(id, policy)) return Error{ErrorCode::stale, "id"};
    engine_->replace_costs(tracked(), id, policy, costs);
    return {};
  }

  template <class Object = Instance<V>>
  Handle add(Entity value, PolicyId policy, const Object& object) {
    const Handle handle = Base::add(std::move(value), policy, object);
    if (contains(handle)) engine_->add(handle.index);
    return handle;
  }

  bool remove(Handle handle) {
    if (!contains(handle)) return false;
    engine_->withdraw(tracked(), handle.index);
    engine_->must_solve = true;
    return Base::remove(handle);
  }

  bool set_policy(Handle handle, PolicyId policy) {
    return tracked().policies.knows(policy) && edit(handle, [](detail::Account& /*account*/) {}) &&
           Base::set_policy(handle, policy);
  }

  void reserve(std::size_t count) {
    Base::reserve(count);
    if (count <= max_objects) engine_->reserve(count);
  }

  void clear() {
    for (detail::Slot slot = tracked().handles.end(); slot-- > 0;) remove(tracked().handles.handle_at(slot));
  }

  void shrink_to_fit() {
    Base::shrink_to_fit();
    engine_->shrink(tracked().handles.end());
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
    const auto* const engine = engine_.find();
    if (engine != nullptr && contains(handle) && (*engine)[handle.index].seen == seen) return true;
    return edit(handle, [&](detail::Account& account) { account.seen = seen; });
  }

  /// As Tracker::update. Afterwards `total()` is within the limit, unless `excess()` says otherwise.
  template <Views T>
  std::span<const Change> update(const T& views, const RunOptions& options = {}) & {
    const auto list = detail::span_for<real_of<V>>(views);
    engine_->counters = {};
    if (!detail::expect_valid(list)) return {};
    engine_->counters = engine_->update(tracked(), list, options);
    return tracked().changes.all();
  }

  /// The cost of the seen objects' levels, as of the last update.
  [[nodiscard]] double total() const { return engine_->total; }
  /// How far the cheapest levels and the exempt objects pass the limit.
  [[nodiscard]] double excess() const { return engine_->excess; }
  [[nodiscard]] double limit() const { return engine_->limit; }

  [[nodiscard]] Level level(Handle handle) const {
    return contains(handle) ? engine_->level_at(handle.index) : no_level;
  }

  [[nodiscard]] auto levels() const& { return tracked().template items<Item>(*engine_); }
  void levels() const&& = delete;

  using Base::contains;
  using Base::entity;
  using Base::instance;
  using Base::size;

  /// Its `level` is the one that each object wants.
  [[nodiscard]] const Tracker<V, Entity>& tracker() const& { return *this; }
  void tracker() const&& = delete;

  [[nodiscard]] Result<> validate() const {
    return detail::first_error({Base::validate(), engine_->validate(tracked())});
  }
  [[nodiscard]] Counters counters() const {
    return engine_->counters.with_bytes(Base::counters().bytes + engine_.bytes());
  }

 private:
  auto& tracked() { return detail::TrackerAccess::engine(static_cast<Base&>(*this)); }
  [[nodiscard]] const auto& tracked() const { return detail::TrackerAccess::engine(tracker()); }

  bool edit(Handle handle, const auto& change) {
    if (!contains(handle)) return false;
    engine_->edit(tracked(), handle.index, change);
    return true;
  }

  detail::Owned<detail::BudgetEngine<real_of<V>, Entity>, BudgetOptions> engine_;
};

}  // namespace lodkit
