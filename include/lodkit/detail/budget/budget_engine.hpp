#pragma once

#include "../containers/dirty_list.hpp"
#include "../tracker/tracker_engine.hpp"
#include "budget_solver.hpp"
#include "cost_totals.hpp"
#include "window_alarms.hpp"

namespace lodkit::detail {

/// What a budget keeps for one object.
struct Account {
  float importance = 1;
  float weight = 1;
  Key key = 0;              ///< On this frame, while it is listed.
  Level wanted = no_level;  ///< As it is counted in the totals, or `no_level` if it is not.
  Level granted = no_level;
  Level reported = no_level;
  bool seen : 1 = true;
  bool exempt : 1 = false;
  bool competes : 1 = false;   ///< Whether it has steps.
  bool woken : 1 = false;      ///< By the watch, on this frame.
  bool contested : 1 = false;  ///< The solver saw a step of it, and left its level alone.
  bool dirty : 1 = false;      ///< Whether it is listed.
};

/// Joins a tracker's objects to a BudgetSolver, at a cost that follows how many are near the solver's window.
///
/// Those are *listed*, and measured on every frame. The others are *parked*. The gap between a parked object's steps
/// and the window is split in two: its band is narrowed so that it wakes if it moves across its part, and its alarm
/// rings if the window moves across the rest.
///
///     held step --------- band -------->|<- alarm -[ window ]- alarm ->|<-------- band --------- next step
template <class S, class Entity>
class BudgetEngine {
 public:
  using Tracked = TrackerEngine<S, Entity>;

  explicit BudgetEngine(Allocator allocator)
      : ladders_(allocator),
        accounts_(allocator),
        alarms_(allocator),
        listed_(allocator),
        changed_(allocator),
        solver_(allocator) {}

  double limit = endless;
  bool must_solve = false;  ///< After a change that wakes no object.
  // As of the last update.
  double total = 0;
  double excess = 0;
  Counters counters;

  void set_options(const auto& options) {
    must_solve = must_solve || options.limit != limit;
    limit = options.limit;
  }

  [[nodiscard]] LODKIT_INLINE const Account& operator[](Slot slot) const { return accounts_[slot]; }

  [[nodiscard]] Level level_at(Slot slot) const { return accounts_[slot].reported; }

  template <NumberList Costs>
  void set_costs(PolicyId id, const Policy& policy, const Costs& costs) {
    if (id.index == ladders_.size()) ladders_.emplace_back(ladders_.allocator());
    ladders_[id.index].assign(policy, costs);
    totals_.note(ladders_[id.index]);
  }

  template <NumberList Costs>
  void replace_costs(const Tracked& tracker, PolicyId id, const Policy& policy, const Costs& costs) {
    for (Slot slot = 0; slot < tracker.handles.end(); ++slot) {
      if (tracker.objects[slot].policy == id.index) withdraw(tracker, slot);
    }
    set_costs(id, policy, costs);
  }

  void reserve(std::size_t count) {
    accounts_.grow(in_whole_words(count));
    alarms_.grow(in_whole_words(count));
  }

  /// No slot from `end` on is in use.
  void shrink(Slot end) {
    const auto count = static_cast<Slot>(in_whole_words(end));
    listed_.shrink_to(count);
    accounts_.shrink(count);
    alarms_.shrink(count);
    changed_.discard();
    solver_.free_steps();
  }

  /// For a new object. Its slot may still be listed.
  void add(Slot slot) {
    accounts_.make_room_for(slot);
    alarms_.grow(accounts_.capacity());
    accounts_[slot] = {.dirty = accounts_[slot].dirty};
  }

  /// Takes an object out of the totals until it next wakes. Call it before its policy changes, or it is removed.
  void withdraw(const Tracked& tracker, Slot slot) {
    Account& account = accounts_[slot];
    if (account.wanted == no_level) return;
    totals_.subtract(charge_of(account, ladder_of(tracker, slot)));
    unseen_count_ -= account.seen ? 0 : 1;
    account.wanted = no_level;
    account.competes = false;
  }

  /// Calls `change(Account&)`, which takes effect at the next update.
  void edit(Tracked& tracker, Slot slot, const auto& change) {
    withdraw(tracker, slot);
    change(accounts_[slot]);
    totals_.note_weight(accounts_[slot].weight);
    tracker.watch.disturb(slot);
  }

  /// A whole frame, in valid views. Leaves the changes of granted levels in `tracker.changes`.
  template <class V>
  Counters update(Tracked& tracker, std::span<const View<V>> views, const RunOptions& options) {
    const bool any_change = tracker.set_views(views);
    tracker.changes.clear();
    if (!any_change && !must_solve) return {};
    must_solve = false;
    const std::size_t woken = tracker.find(options);
    if (woken + listed_.size() < most_prefetched) {
      tracker.watch.for_each_woken([&](Slot slot) { prefetch(slot); });
      listed_.for_each([&](Slot slot) { prefetch(tracker, slot); });
    }
    tracker.decide_woken(woken, options);
    const std::size_t count = tracker.handles.end();
    listed_.reserve(count, count + count / 16);
    solver_.reserve(count);
    tracker.watch.for_each_woken([&](Slot slot) { count_woken(tracker, slot); });
    solve(tracker, options.widest_path);
    const std::size_t listed = listed_.size();
    report(tracker);
    park_all(tracker);
    return {.examined = tracker.watch.end_frame(options) + listed,
            .decided = greater(woken, listed),
            .changes = tracker.changes.all().size()};
  }

  /// Counts every object again, and checks that none which the window needs is parked.
  [[nodiscard]] Result<> validate(const Tracked& tracker) const {
    CostTotals recounted;
    for (Slot slot = 0; slot < tracker.handles.end(); ++slot) {
      if (!tracker.objects[slot].is_alive()) continue;
      const Account& account = accounts_[slot];
      recounted.add(charge_of(account, ladder_of(tracker, slot)));
      if (account.wanted != tracker.objects[slot].level)
        return Error{ErrorCode::broken_invariant, "a wanted level", slot};
      if (!account.competes || account.dirty) continue;
      Array<BudgetStep> needed(ladders_.allocator());
      ladder_of(tracker, slot).list_steps(claimant_of(slot, tracker.key_at(slot)), scanned_window_, needed);
      if (!needed.empty()) return Error{ErrorCode::broken_invariant, "the parking of objects", slot};
    }
    if (recounted.held() != totals_.held()) return Error{ErrorCode::broken_invariant, "the total cost"};
    return {};
  }

 private:
  static constexpr std::size_t most_prefetched = 8192;  ///< Objects. More would not stay in the cache.
  /// The alarm's part of a gap is 1 in this many. The window drifts more slowly than objects do.
  static constexpr Key alarm_share = 8;
  /// Nearer to the window than this, there is no room for an alarm in whole grains.
  static constexpr Key least_gap = window_grain * 3 / 2;
  /// Takes a band's ends well clear of the rounding in keys.
  static constexpr double band_margin = 1e-5;

  [[nodiscard]] LODKIT_INLINE const CostLadder& ladder_of(const Tracked& tracker, Slot slot) const {
    return ladders_[tracker.objects[slot].policy];
  }

  LODKIT_INLINE static Charge charge_of(const Account& account, const CostLadder& ladder) {
    if (!account.seen || !is_drawn(account.wanted)) return {};
    const Level cheapest = account.competes ? ladder.cheapest(account.wanted) : account.wanted;
    return {ladder.cost(cheapest) * account.weight, ladder.cost(account.granted) * account.weight,
            ladder.cost(account.wanted) * account.weight};
  }

  [[nodiscard]] LODKIT_INLINE Claimant claimant_of(Slot slot, Key key) const {
    const Account& account = accounts_[slot];
    return {slot,
            account.wanted,
            account.granted,
            account.seen,
            account.weight,
            squared_ratio_of(key),
            order_factor_of(account.importance)};
  }

  LODKIT_INLINE void prefetch(Slot slot) const {
    isa::prefetch(&accounts_[slot]);
    alarms_.prefetch(slot);
  }

  LODKIT_INLINE void prefetch(const Tracked& tracker, Slot slot) const {
    isa::prefetch(&accounts_[slot]);
    isa::prefetch(&tracker.objects[slot]);
    isa::prefetch(&tracker.watch.center(slot));
  }

  /// Counts a woken object as it now is, and lists it.
  LODKIT_INLINE void count_woken(const Tracked& tracker, Slot slot) {
    const auto& object = tracker.objects[slot];
    if (!object.is_alive()) return;
    Account& account = accounts_[slot];
    const CostLadder& ladder = ladders_[object.policy];
    // Has it a cheaper level, and may the budget move it there?
    const bool competes = is_drawn(object.level) && ladder.cheapest(object.level) != object.level && !account.exempt &&
                          account.weight > 0 && !tracker.has_level(object, object.forced);
    if (object.level != account.wanted || competes != account.competes) {
      withdraw(tracker, slot);
      account.wanted = object.level;
      account.competes = competes;
      account.granted = competes ? ladder.kept(object.level, account.reported) : object.level;
      totals_.add(charge_of(account, ladder));
      unseen_count_ += account.seen ? 0 : 1;
    }
    if (competes) note_if_unseen(account, ladder);
    account.woken = true;
    listed_.mark(account, slot);
  }

  LODKIT_INLINE void note_if_unseen(const Account& account, const CostLadder& ladder) {
    if (account.seen) return;
    const double held_cost = ladder.cost(account.granted) - ladder.cost(ladder.cheapest(account.wanted));
    largest_unseen_step_ = greater(largest_unseen_step_, held_cost * account.weight);
  }

  void solve(const Tracked& tracker, VectorPath path) {
    const BudgetTotals totals = totals_.within(limit);
    if (unseen_count_ == 0) largest_unseen_step_ = 0;
    if (unseen_count_ == 0 && totals.wanted <= totals.limit) {
      // The solver would take every step, so it need not see them.
      listed_.for_each([&](Slot slot) {
        if (accounts_[slot].competes) grant(tracker, slot, accounts_[slot].wanted);
      });
    }
    measured_ = 0;
    const bool any_change = solve_once(tracker, totals, path);
    // Steps that have just been taken now count as held, which may leave an unseen one no room at its turn.
    if (any_change && unseen_count_ > 0) solve_once(tracker, totals, path);
    total = totals_.held();
    excess = greater(total - limit, 0.0);
  }

  /// Returns whether any level changed.
  bool solve_once(const Tracked& tracker, BudgetTotals totals, VectorPath path) {
    totals.held = totals_.held();
    totals.largest_unseen_step = largest_unseen_step_;
    const auto list = [&](const BudgetWindow& window, Array<BudgetStep>& steps) {
      if (!scanned_window_.contains(window)) list_ringing(tracker, window, path);
      list_steps(tracker, window, steps);
    };
    bool any_change = false;
    solver_.solve(totals, list, [&](Slot slot, Level level) {
      grant(tracker, slot, level);
      note_if_unseen(accounts_[slot], ladder_of(tracker, slot));
      any_change = true;
    });
    return any_change;
  }

  LODKIT_FLATTEN void list_steps(const Tracked& tracker, const BudgetWindow& window, Array<BudgetStep>& steps) {
    if (window.low == 0) largest_unseen_step_ = 0;  // All that count are listed, so it is found afresh.
    std::size_t place = 0;
    listed_.for_each([&](Slot slot) {
      Account& account = accounts_[slot];
      ++place;
      if (!account.competes) return;
      if (place > measured_) account.key = tracker.key_at(slot);
      const CostLadder& ladder = ladder_of(tracker, slot);
      note_if_unseen(account, ladder);
      const std::size_t before = steps.size();
      ladder.list_steps(claimant_of(slot, account.key), window, steps);
      account.contested = steps.size() > before;
    });
    measured_ = place;
  }

  void list_ringing(const Tracked& tracker, const BudgetWindow& window, VectorPath path) {
    alarms_.find(window, path, [&](Slot slot) {
      alarms_.clear(slot);
      listed_.mark(accounts_[slot], slot);
      prefetch(tracker, slot);
    });
    scanned_window_ = window;
  }

  LODKIT_INLINE void grant(const Tracked& tracker, Slot slot, Level level) {
    Account& account = accounts_[slot];
    if (level == account.granted) return;
    const CostLadder& ladder = ladder_of(tracker, slot);
    if (account.seen)
      totals_.replace_held(ladder.cost(account.granted) * account.weight, ladder.cost(level) * account.weight);
    account.granted = level;
    account.contested = false;
  }

  /// Lists the changes in order of slot. The woken are in that order already, so the others are merged in.
  void report(Tracked& tracker) {
    const auto has_changed = [&](Slot slot) {
      return accounts_[slot].wanted != no_level && accounts_[slot].granted != accounts_[slot].reported;
    };
    std::size_t count = 0;
    changed_.clear();
    listed_.for_each([&](Slot slot) {
      if (!has_changed(slot)) return;
      ++count;
      if (!accounts_[slot].woken) changed_.push_back(slot);
    });
    std::sort(changed_.begin(), changed_.end());
    tracker.changes.reserve(count, tracker.handles.size());
    tracker.changes.fill(1, [&](std::size_t /*chunk*/, auto& changes) {
      const auto append = [&](Slot slot) {
        Account& account = accounts_[slot];
        changes.push_back(
            {tracker.objects[slot].entity, tracker.handles.handle_at(slot), account.reported, account.granted});
        account.reported = account.granted;
      };
      auto other = changed_.begin();
      tracker.watch.for_each_woken([&](Slot slot) {
        for (; other != changed_.end() && *other < slot; ++other) append(*other);
        if (has_changed(slot)) append(slot);
      });
      std::for_each(other, changed_.end(), append);
    });
  }

  LODKIT_FLATTEN void park_all(Tracked& tracker) {
    const BudgetWindow window = solver_.window();
    scanned_window_ = {greater(scanned_window_.low, window.low), lesser(scanned_window_.high, window.high)};
    listed_.keep_if([&](Slot slot) -> Account& { return accounts_[slot]; },
                    [&](Slot slot) {
                      const bool stays = !try_to_park(tracker, slot, window);
                      accounts_[slot].woken = false;
                      return stays;
                    });
  }

  /// False if it is too near the window.
  LODKIT_INLINE bool try_to_park(Tracked& tracker, Slot slot, const BudgetWindow& window) {
    const Account& account = accounts_[slot];
    if (!account.competes) {
      alarms_.clear(slot);
      return true;
    }
    if (account.contested) return false;
    const CostLadder& ladder = ladder_of(tracker, slot);
    const Claimant object = claimant_of(slot, account.key);
    const CostLadder::Neighbours steps = ladder.neighbours(object);
    BudgetWindow widest{0, past_every_step};
    RatioRange ratios{0, largest_float};
    if (steps.has_held && window.low == past_every_step) {
      widest.low = past_every_step;
    } else if (steps.has_held) {
      const Key key = CostLadder::key_of_step(object, steps.held_factor);
      if (window.low - key < least_gap) return false;
      widest.low = in_whole_grains(window.low - (window.low - key) / alarm_share);
      if (steps.held_factor > 0) ratios.high = ratio_at(widest.low, steps.held_factor, 1 - band_margin);
    }
    if (steps.has_next) {
      const Key key = CostLadder::key_of_step(object, steps.next_factor);
      if (key - window.high < least_gap) return false;
      widest.high = in_whole_grains(window.high + (key - window.high) / alarm_share + window_grain - 1);
      ratios.low = ratio_at(widest.high, steps.next_factor, 1 + band_margin);
    }
    alarms_.set(slot, widest);
    const bool keeps_its_band = account.woken && ratios.low == 0 && ratios.high == largest_float;
    if (!keeps_its_band) tracker.narrow_band(slot, account.key, ratios, account.woken);
    return true;
  }

  static Key in_whole_grains(Key key) { return key / window_grain * window_grain; }

  /// The ratio at which a step has this key.
  LODKIT_INLINE static float ratio_at(Key key, double factor, double nudge) {
    const double squared_ratio = from_bits(lesser(key, bits(largest_float))) * nudge / factor;
    return root(static_cast<float>(lesser<double>(squared_ratio, largest_float)));
  }

  Array<CostLadder> ladders_;  ///< By policy.
  PagedArray<Account, small_page_bits> accounts_;
  WindowAlarms alarms_;
  DirtyList<> listed_;
  Array<Slot> changed_;
  BudgetSolver solver_;
  CostTotals totals_;
  BudgetWindow scanned_window_;  ///< No parked object has a step that this window needs.
  std::size_t unseen_count_ = 0;
  std::size_t measured_ = 0;        ///< How many of the listed have their key for this frame.
  double largest_unseen_step_ = 0;  ///< No held step of an unseen object costs more.
};

}  // namespace lodkit::detail
