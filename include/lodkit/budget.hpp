#pragma once

#include <algorithm>
#include <limits>

#include "detail/budget/accounts.hpp"
#include "detail/tracker/tracker_access.hpp"

namespace lodkit {

struct BudgetOptions {
  double limit = std::numeric_limits<double>::infinity();  ///< In the unit of the policies' costs.
};

/// A Tracker whose levels never cost more than a limit in all. When the limit binds, the objects that are largest on
/// screen keep the level that they want and the smallest get their cheapest; nothing is ever hidden to save cost.
///
/// While everything fits, an update costs what the tracker's does. Otherwise one in which anything moved also takes
/// two passes, with no sorting, over the objects that want more than their cheapest level.
/// Handles, policy ids and limits are as in Tracker.
template <class V, class Entity>
class Budget {
  using Scalar = real_of<V>;
  using Account = detail::Account;

 public:
  using Change = LevelChange<Entity>;

  /// It starts with no limit.
  Budget() : Budget(Allocator()) {}
  explicit Budget(Allocator allocator) : tracker_(allocator), accounts_(allocator), changes_(allocator) {}

  static Result<Budget> make(const BudgetOptions& options, Allocator allocator = {}) {
    Budget budget(allocator);
    if (const auto valid = budget.set_limit(options.limit); !valid) return valid.error();
    return budget;
  }

  /// Infinity means none. A negative or NaN limit is refused.
  Result<> set_limit(double limit) {
    if (const auto valid = detail::check_not_negative(detail::narrowed(limit), "limit"); !valid) return valid;
    fill_up_ = fill_up_ || limit != limit_;
    limit_ = limit;
    return {};
  }

  /// One cost for each level, in any unit. They need not fall with coarseness.
  template <NumberList Costs = std::initializer_list<double>>
  Result<PolicyId> add_policy(const Policy& policy, const Costs& costs) {
    if (const auto valid = detail::PriceList::check_costs(policy, costs); !valid) return valid.error();
    const PolicyId id = tracker_.add_policy(policy);
    if (id == PolicyId()) return Error{ErrorCode::out_of_range, "the number of policies"};
    accounts_.set_prices(id, policy, costs);
    return id;
  }

  /// It takes one pass over all objects, and so does the next update.
  template <NumberList Costs = std::initializer_list<double>>
  Result<> replace_policy(PolicyId id, const Policy& policy, const Costs& costs) {
    if (const auto valid = detail::PriceList::check_costs(policy, costs); !valid) return valid;
    if (!tracker_.replace_policy(id, policy)) return Error{ErrorCode::stale, "id"};
    for (const auto& item : tracker_.levels()) {
      if (accounts_[item.handle.index].prices == id.index)
        edit(item.handle, [](Account& account) { account.wanted = no_level; });
    }
    accounts_.set_prices(id, policy, costs);
    fill_up_ = true;
    return {};
  }

  bool remove_policy(PolicyId id) { return tracker_.remove_policy(id); }

  /// An object's size on screen is its proportion; one with no radius counts as having a radius of 1.
  template <class Object = Instance<V>>
  Handle add(Entity entity, PolicyId policy, const Object& object) {
    const Handle handle = tracker_.add(std::move(entity), policy, object);
    if (contains(handle)) accounts_.open(handle, policy);
    return handle;
  }

  bool remove(Handle handle) {
    return edit(handle, [&](Account& account) { account.wanted = account.level = no_level; }) &&
           tracker_.remove(handle);
  }

  template <Vector Center = V>
  bool move(Handle handle, const Center& center) {
    if (!tracker_.move(handle, center)) return false;
    if (const std::uint32_t place = accounts_[handle.index].place; place != detail::none)
      accounts_.ranking.move(place, center);
    return true;
  }

  template <class Center = V>
  bool set_instance(Handle handle, const Instance<Center>& instance) {
    return tracker_.set_instance(handle, instance) && edit(handle, [](Account& /*account*/) {});
  }

  bool set_policy(Handle handle, PolicyId policy) {
    return tracker_.set_policy(handle, policy) && edit(handle, [&](Account& account) {
             account.prices = policy.index;
             account.wanted = no_level;
           });
  }

  /// Multiplies its size on screen, for ranking only. One that is not above 0 ranks last.
  bool set_importance(Handle handle, float importance) {
    return edit(handle, [&](Account& account) { account.importance = importance; });
  }

  /// An exempt object always has the level that it wants, and its cost still counts.
  bool set_exempt(Handle handle, bool exempt) {
    return edit(handle, [&](Account& account) { account.exempt = exempt; });
  }

  /// The engine's own culling result. An unseen object costs nothing. Set it before the update of the same frame.
  bool set_seen(Handle handle, bool seen) {
    return contains(handle) &&
           (accounts_[handle.index].seen == seen || edit(handle, [&](Account& account) { account.seen = seen; }));
  }

  /// It takes one pass over all objects.
  template <Vector Origin = V>
  void shift_origin(const Origin& origin) {
    tracker_.shift_origin(origin);
    for (const auto& item : tracker_.levels()) edit(item.handle, [](Account& /*account*/) {});
  }

  /// As Tracker::update. Afterwards `total()` is within the limit, unless `excess()` says otherwise.
  template <Views T>
  std::span<const Change> update(const T& views, const RunOptions& options = {}) & {
    changes_.clear();
    ranked_ = 0;
    if (!detail::expect_valid(detail::span_for<Scalar>(views))) return {};
    accounts_.reserve(size());
    for (const Change& change : tracker_.update(views, options)) accounts_.touch(change.handle.index);
    if (detail::TrackerAccess::was_idle(tracker_) && accounts_.touched.empty() && !fill_up_) return {};

    const bool many_are_new = 10 * take_in_wants() > size();
    const bool fill_up = std::exchange(fill_up_, false) || many_are_new;
    excess_ = detail::greater(accounts_.share_out(detail::span_of(views), limit_, fill_up, options) - limit_, 0.0);
    ranked_ = accounts_.binds() ? accounts_.ranking.size() : 0;
    report();
    return changes_;
  }

  /// The cost of the seen objects' levels, as of the last update.
  [[nodiscard]] double total() const { return total_; }
  /// How far the cheapest levels and the exempt objects pass the limit.
  [[nodiscard]] double excess() const { return excess_; }
  [[nodiscard]] double limit() const { return limit_; }

  [[nodiscard]] Level level(Handle handle) const { return contains(handle) ? accounts_[handle.index].level : no_level; }
  [[nodiscard]] std::optional<Entity> entity(Handle handle) const { return tracker_.entity(handle); }
  [[nodiscard]] std::optional<Instance<Point<Scalar>>> instance(Handle handle) const {
    return tracker_.instance(handle);
  }
  /// Its `level` is the one that each object wants.
  [[nodiscard]] const Tracker<V, Entity>& tracker() const { return tracker_; }
  [[nodiscard]] bool contains(Handle handle) const { return tracker_.contains(handle); }
  [[nodiscard]] std::size_t size() const { return tracker_.size(); }

  [[nodiscard]] Counters counters() const {
    const Counters inner = tracker_.counters();
    return {inner.examined + ranked_, inner.decided, changes_.size(),
            inner.bytes + accounts_.bytes() + bytes_of(changes_)};
  }

 private:
  void rewrite(Account& account, const auto& change) {
    accounts_.rewrite(
        account, [&](Handle handle) { return *instance(handle); }, change);
  }

  bool edit(Handle handle, const auto& change) {
    if (!contains(handle)) return false;
    rewrite(accounts_[handle.index], change);
    accounts_.touch(handle.index);
    return true;
  }

  /// Returns how many objects are new.
  std::size_t take_in_wants() {
    std::size_t newcomers = 0;
    for (const detail::Slot slot : accounts_.touched) {
      if (!contains(accounts_[slot].handle)) continue;
      newcomers += accounts_[slot].level == no_level ? 1U : 0U;
      rewrite(accounts_[slot], [&](Account& account) { account.wanted = tracker_.level(account.handle); });
    }
    return newcomers;
  }

  void report() {
    std::sort(accounts_.touched.begin(), accounts_.touched.end());
    detail::make_room(changes_, accounts_.touched.size(), size());
    for (const detail::Slot slot : accounts_.touched) {
      Account& account = accounts_[slot];
      account.touched = false;
      if (!contains(account.handle)) continue;
      const Level from = accounts_.settle(account);
      if (from != account.level) changes_.push_back({*entity(account.handle), account.handle, from, account.level});
    }
    accounts_.touched.clear();
    total_ = accounts_.add_up().shown;
  }

  Tracker<V, Entity> tracker_;
  detail::Accounts<Scalar> accounts_;
  detail::Array<Change> changes_;
  double limit_ = detail::infinity, total_ = 0, excess_ = 0;
  std::size_t ranked_ = 0;
  bool fill_up_ = false;  ///< After a new limit or new prices: spend all that there is.
};

}  // namespace lodkit
