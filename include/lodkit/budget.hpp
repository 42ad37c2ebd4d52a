#pragma once

#include <algorithm>
#include <cmath>

#include "budget/price_list.hpp"
#include "budget/ranking.hpp"
#include "tracker.hpp"

namespace lodkit {

/// A Tracker whose levels never cost more than a limit in all. When the limit binds, the objects that are largest on
/// screen keep the level that they want and the smallest get their cheapest; nothing is ever hidden to save cost.
///
/// While everything fits, an update costs what the tracker's does. Otherwise one in which anything moved also takes
/// a few passes, with no sorting, over the objects that want more than their cheapest level.
/// Handles, policy ids and limits are as in Tracker.
template <class V, class Entity>
class Budget {
  using Scalar = detail::Scalar<V>;
  using Slot = detail::Slot;
  using Grant = detail::Grant;

 public:
  using Change = typename Tracker<V, Entity>::Change;

  /// It starts with no limit.
  Budget() : Budget(Allocator()) {}
  explicit Budget(Allocator allocator)
      : tracker_(allocator),
        prices_(allocator),
        objects_(allocator),
        ranking_(allocator, 0.05f),
        touched_(allocator),
        changes_(allocator) {}

  /// Infinity means none. A negative or NaN limit is refused.
  Result<> set_limit(double limit) {
    if (const auto valid = detail::check_not_negative(detail::narrowed(limit), "limit"); !valid) return valid;
    fill_up_ = fill_up_ || limit != limit_;
    limit_ = limit;
    return {};
  }

  /// One cost for each level, in any unit. They need not fall with coarseness.
  template <detail::Numbers Costs = std::initializer_list<double>>
  Result<PolicyId> add_policy(const Policy& policy, const Costs& costs) {
    if (const auto valid = detail::PriceList::check_costs(policy, costs); !valid) return valid.error();
    const PolicyId id = tracker_.add_policy(policy);
    if (id == PolicyId()) return Error{ErrorCode::out_of_range, "the number of policies"};
    if (id.index == prices_.size()) prices_.emplace_back(prices_.get_allocator().source);
    prices_[id.index].assign(policy, costs);
    for (const auto cost : costs) whole_costs_ = whole_costs_ && std::floor(cost) == static_cast<double>(cost);
    return id;
  }

  bool remove_policy(PolicyId id) { return tracker_.remove_policy(id); }

  /// An object's size on screen is its proportion; one with no radius counts as having a radius of 1.
  template <class Object = Instance<V>>
  Handle add(Entity entity, PolicyId policy, const Object& object) {
    const Handle handle = tracker_.add(std::move(entity), policy, object);
    if (!contains(handle)) return handle;
    if (handle.index == objects_.capacity()) objects_.grow(detail::next_capacity(objects_.capacity()));
    objects_[handle.index] = {.handle = handle, .prices = policy.index, .touched = objects_[handle.index].touched};
    return handle;
  }

  bool remove(Handle handle) {
    return edit(handle, [&](Record& object) { object.wanted = object.level = no_level; }) && tracker_.remove(handle);
  }

  template <Vector Center = V>
  bool move(Handle handle, const Center& center) {
    if (!tracker_.move(handle, center)) return false;
    if (const std::uint32_t place = objects_[handle.index].place; place != detail::none) ranking_.move(place, center);
    return true;
  }

  template <class Center = V>
  bool set_instance(Handle handle, const Instance<Center>& instance) {
    return tracker_.set_instance(handle, instance) && edit(handle, [](Record& /*object*/) {});
  }

  bool set_policy(Handle handle, PolicyId policy) {
    return tracker_.set_policy(handle, policy) && edit(handle, [&](Record& object) {
             object.prices = policy.index;
             object.wanted = no_level;
           });
  }

  /// Multiplies its size on screen, for ranking only. One that is not above 0 ranks last.
  bool set_importance(Handle handle, float importance) {
    return edit(handle, [&](Record& object) { object.importance = importance; });
  }

  /// An exempt object always has the level that it wants, and its cost still counts.
  bool set_exempt(Handle handle, bool exempt) {
    return edit(handle, [&](Record& object) { object.exempt = exempt; });
  }

  /// The engine's own culling result. An unseen object costs nothing. Set it before the update of the same frame.
  bool set_seen(Handle handle, bool seen) {
    return contains(handle) &&
           (objects_[handle.index].seen == seen || edit(handle, [&](Record& object) { object.seen = seen; }));
  }

  /// It takes one pass over all objects.
  template <Vector Origin = V>
  void shift_origin(const Origin& origin) {
    tracker_.shift_origin(origin);
    for (const auto& item : tracker_.levels()) edit(item.handle, [](Record& /*object*/) {});
  }

  /// As Tracker::update. Afterwards `total()` is within the limit, unless `excess()` says otherwise.
  template <Views T>
  std::span<const Change> update(const T& views, const RunOptions& options = {}) {
    changes_.clear();
    ranked_ = 0;
    if (!detail::expect_valid(detail::span_for<Scalar>(views))) return {};
    ranking_.reserve(size());
    detail::make_room(touched_, size(), objects_.capacity());
    for (const auto& change : tracker_.update(views, options)) touch(change.handle.index);
    if (tracker_.was_idle() && touched_.empty() && !fill_up_) return {};

    std::size_t newcomers = 0;
    for (const Slot slot : touched_) {
      Record& object = objects_[slot];
      if (!contains(object.handle)) continue;
      newcomers += object.level == no_level ? 1 : 0;
      rewrite(object, [&] { object.wanted = tracker_.level(object.handle); });
    }
    fill_up_ = fill_up_ || 10 * newcomers > size();
    share_out(detail::span_of(views), options);
    report();
    return changes_;
  }

  /// The cost of the seen objects' levels, as of the last update.
  [[nodiscard]] double total() const { return total_; }
  /// How far the cheapest levels and the exempt objects pass the limit.
  [[nodiscard]] double excess() const { return excess_; }
  [[nodiscard]] double limit() const { return limit_; }

  [[nodiscard]] Level level(Handle handle) const { return contains(handle) ? objects_[handle.index].level : no_level; }
  /// Its `level` is the one that each object wants.
  [[nodiscard]] const Tracker<V, Entity>& tracker() const { return tracker_; }
  [[nodiscard]] bool contains(Handle handle) const { return tracker_.contains(handle); }
  [[nodiscard]] std::size_t size() const { return tracker_.size(); }

  [[nodiscard]] Counters counters() const {
    Counters now = tracker_.counters();
    now.examined += ranked_;
    now.changes = changes_.size();
    now.bytes += objects_.bytes() + ranking_.bytes() + bytes_of(prices_, touched_, changes_);
    for (const detail::PriceList& list : prices_) now.bytes += bytes_of(list.entries);
    return now;
  }

 private:
  struct Record {
    Handle handle{};
    std::uint32_t prices = 0;
    std::uint32_t place = detail::none;  ///< In the ranking.
    float importance = 1;
    Level wanted = no_level, level = no_level;
    Level part = no_level;     ///< Its level while its grant is a part.
    Level charged = no_level;  ///< The level for which it is counted as shown.
    bool exempt = false, seen = true, touched = false;
  };

  void touch(Slot slot) {
    if (!std::exchange(objects_[slot].touched, true)) touched_.push_back(slot);
  }

  bool edit(Handle handle, const auto& change) {
    if (!contains(handle)) return false;
    Record& object = objects_[handle.index];
    rewrite(object, [&] { change(object); });
    touch(handle.index);
    return true;
  }

  /// Takes an object out of the counts and the ranking, changes it, and puts it back with the grant that it had.
  void rewrite(Record& object, const auto& change) {
    // While the limit binds, what had its cheapest level has to earn more.
    Grant grant = binds_ && is_drawn(object.charged) && !object.exempt ? Grant::least : Grant::all;
    if (object.place != detail::none) {
      grant = ranking_.grant(object.place) == Grant::all ? Grant::all : Grant::least;
      objects_[ranking_.remove(object.place)].place = object.place;
      object.place = detail::none;
    }
    count(object, ~0U);
    charge(object, no_level);
    change();
    count(object, 1);
    if (object.seen && !object.exempt && is_drawn(object.wanted) && prices_[object.prices].extra(object.wanted) > 0) {
      auto probe = *tracker_.instance(object.handle);
      probe = {probe.center, probe.radius == 0 ? 1 : probe.radius, probe.detail * object.importance};
      object.place = ranking_.add(object.handle.index, probe, prices_[object.prices].extra(object.wanted), grant);
    }
    charge(object, due_level(object));
  }

  /// Counts wrap, so ~0 takes one away.
  void count(const Record& object, std::uint32_t by) {
    if (!object.seen || !is_drawn(object.wanted)) return;
    auto& entry = prices_[object.prices].entries[object.wanted];
    (object.exempt ? entry.exempt : entry.wanting) += by;
  }

  void charge(Record& object, Level level) {
    auto& entries = prices_[object.prices].entries;
    if (is_drawn(object.charged)) --entries[object.charged].shown;
    object.charged = object.seen ? level : no_level;
    if (is_drawn(object.charged)) ++entries[object.charged].shown;
  }

  [[nodiscard]] Level due_level(const Record& object) const {
    if (object.place == detail::none || ranking_.grant(object.place) == Grant::all) return object.wanted;
    return ranking_.grant(object.place) == Grant::part ? object.part
                                                       : prices_[object.prices].entries[object.wanted].cheapest;
  }

  struct Totals {
    double least = 0, wanted = 0, shown = 0;
  };

  [[nodiscard]] Totals add_up() const {
    using detail::pinned;
    Totals sum;
    for (const detail::PriceList& list : prices_) {
      for (const auto& entry : list.entries) {
        sum.least += pinned(entry.wanting * list.entries[entry.cheapest].cost) + pinned(entry.exempt * entry.cost);
        sum.wanted += pinned((entry.wanting + entry.exempt) * entry.cost);
        sum.shown += pinned(entry.shown * entry.cost);
      }
    }
    return sum;
  }

  void share_out(const auto& views, const RunOptions& options) {
    const Totals now = add_up();
    const auto granted = [&](Slot slot) { touch(slot); };
    // Sums of other numbers round, and the engine may add them up in another order.
    const double ceiling = whole_costs_ && limit_ < 0x1p52 ? limit_ : limit_ * (1 - 1e-9);
    const bool bound = std::exchange(binds_, now.wanted > ceiling);
    excess_ = detail::greater(now.least - limit_, 0.0);
    if (binds_) {
      // Detail that was taken away comes back only once the total has sagged, or the margin would flicker.
      const double aim = fill_up_                     ? ceiling
                         : now.shown < 0.98 * ceiling ? 0.99 * ceiling
                                                      : detail::lesser(now.shown * (1 + 1e-12), ceiling);
      ranking_.share_out(views, detail::pinned(aim) - now.least, 0.01 * ceiling, options, granted,
                         [&](Slot slot, double room) {
                           Record& object = objects_[slot];
                           object.part = prices_[object.prices].best_within(object.wanted, room);
                           return prices_[object.prices].extra(object.part);
                         });
      ranked_ = ranking_.size();
    } else if (bound) {
      ranking_.grant_all(granted);
    }
    fill_up_ = false;
  }

  void report() {
    std::sort(touched_.begin(), touched_.end());
    detail::make_room(changes_, touched_.size(), size());
    for (const Slot slot : touched_) {
      Record& object = objects_[slot];
      object.touched = false;
      if (!contains(object.handle)) continue;
      const Level from = std::exchange(object.level, due_level(object));
      charge(object, object.level);
      if (from != object.level)
        changes_.push_back({*tracker_.entity(object.handle), object.handle, from, object.level});
    }
    touched_.clear();
    total_ = add_up().shown;
  }

  Tracker<V, Entity> tracker_;
  detail::Array<detail::PriceList> prices_;
  detail::Paged<Record> objects_;  ///< By handle index.
  detail::Ranking<Scalar> ranking_;
  detail::Array<Slot> touched_;
  detail::Array<Change> changes_;
  double limit_ = detail::infinity, total_ = 0, excess_ = 0;
  std::size_t ranked_ = 0;
  bool whole_costs_ = true, binds_ = false;
  bool fill_up_ = false;  ///< A new limit or many new objects: spend all that there is.
};

}  // namespace lodkit
