#pragma once

#include "backlog.hpp"
#include "cube_queue.hpp"

namespace lodkit::detail {

/// What a CubeStream asks about a cube's data.
template <class ReadyLevel, class CostOf>
struct CubeSource {
  /// `(cube, wanted)` gives that level, or the coarser one that is ready, or `no_level`. A cube that is not ready is
  /// asked about again once it is woken.
  ReadyLevel ready_level;
  /// `(cube, level)` gives the cost, or nothing if the cube is to be asked about again on the next tick.
  CostOf cost_of;
  /// No cube costs less, so none is asked about while the client cannot pay this.
  double least_cost;
};

template <class ReadyLevel, class CostOf>
CubeSource(ReadyLevel, CostOf, double) -> CubeSource<ReadyLevel, CostOf>;

/// Brings one client's cubes up to date with an observer, and shares its budget between the cubes that it lacks and
/// those that have been edited. A tick is `follow` and then `send`. SendQueue and StreamServer are both built on it.
class CubeStream {
 public:
  explicit CubeStream(Allocator allocator) : backlog_(allocator), edits_(allocator) {}

  /// As of the last tick. Null if it had not arrived.
  [[nodiscard]] const Observer* observer() const { return backlog_.is_placed() ? &*backlog_.observer : nullptr; }
  [[nodiscard]] LODKIT_INLINE bool is_at(const Observer& now) const { return backlog_.is_at(now); }
  /// Whether a tick would do nothing.
  [[nodiscard]] LODKIT_INLINE bool is_idle_at(const Observer& now) const {
    return !has_work_ && edits_.empty() && balance_ == 0 && is_at(now);
  }
  /// Whether the last tick ended for want of budget.
  [[nodiscard]] bool was_short() const { return was_short_; }

  /// The level at which the client holds a cube, or `no_level`.
  [[nodiscard]] Level level_of(Cube cube) const { return backlog_.level_of(cube); }
  [[nodiscard]] bool is_edited(Cube cube) const { return edits_.contains(cube); }

  /// The cubes that the client lacks, or holds an old version of.
  [[nodiscard]] std::size_t size() const {
    const auto is_own_work = [&](Cube cube) { return level_of(cube) != no_level && level_of(cube) == wanted_of(cube); };
    return backlog_.size() + edits_.count_if(is_own_work);
  }

  /// Cubes in this direction go first. It is finite, and 0 for none.
  void face(const Point<double>& direction) { backlog_.walk.face(direction); }

  /// Edits go nearest first. Each tick of waiting brings one a cube nearer, so none waits for ever.
  void mark_edited(Cube cube) {
    if (level_of(cube) == no_level || is_edited(cube)) return;
    edits_.set(cube, ticks_ + root(static_cast<double>(backlog_.walk.squared_distance_to(cube))));
  }

  /// A cube of the bubble, which was not ready, is to be asked about again.
  void wake(Cube cube) {
    backlog_.walk.revisit(cube, wanted_of(cube));
    has_work_ = true;
  }

  /// Appends a removal of all that the client holds.
  void remove_all(Array<CubeChange>& out) { backlog_.remove_all(out); }

  /// Appends the removals and downgrades that catching up with `now` takes.
  void follow(const Observer& now, Array<CubeChange>& out) { backlog_.follow(now, out); }

  /// Appends one tick's additions, upgrades and edits. `source` is a CubeSource.
  LODKIT_INLINE void send(double budget, Array<CubeChange>& out, const auto& source) {
    Tick tick(budget, balance_ + budget, out);
    was_short_ = backlog_.is_placed() && !(send_overdue(tick, source) && send_nearest_first(tick, source));
    has_work_ = was_short_;
    // What a tick cannot use is kept only for a cube that waits.
    balance_ = was_short_ ? tick.balance : lesser(tick.balance, 0.0);
    ++ticks_behind_;
    if (backlog_.size() == 0) {
      sent_while_behind_ = 0;
      ticks_behind_ = 0;
    }
    ++ticks_;
    edits_.put_back();
    if (tick.postponed_count > 0) wake_postponed(tick);
  }

  [[nodiscard]] Result<> validate() const { return backlog_.validate(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_of(backlog_, edits_); }

 private:
  enum class Outcome : std::uint8_t { sent, not_ready, too_costly };
  enum class Kind : std::uint8_t { new_cube, edit };

  static constexpr double most_cost = 1e300;
  /// Up to this many postponed cubes are woken one by one. Past that, the walk is wound back to them.
  static constexpr std::size_t most_revisits = 32;
  /// A client that has been sent this many bubbles' worth, over this many ticks, may never catch up by itself.
  static constexpr std::size_t ticks_before_sweep = 200;
  static constexpr std::size_t bubbles_before_sweep = 2;
  static constexpr std::size_t sends_an_overdue_cube = 8;
  static constexpr std::uint32_t cells_swept_a_tick = 256;

  struct Tick {
    Tick(double given, double to_spend, Array<CubeChange>& list) : budget(given), balance(to_spend), out(list) {
      std::fill_n(nearest_postponed, BubbleSettings::max_levels, OutwardWalk::no_key);
    }

    /// A cube that costs more than a whole budget may overdraw, if it goes alone and nothing is owed.
    [[nodiscard]] LODKIT_INLINE bool can_pay(double cost) const {
      if (cost <= balance || cost == 0) return true;
      return !has_spent && budget > 0 && cost > budget && balance >= budget;
    }

    double budget;
    double balance;
    Array<CubeChange>& out;
    bool has_spent = false;
    Cube postponed[most_revisits];
    std::size_t postponed_count = 0;
    int nearest_postponed[BubbleSettings::max_levels];  ///< Of those that did not fit, as squared distances.
  };

  [[nodiscard]] Level wanted_of(Cube cube) const { return backlog_.walk.levels().level_of(cube); }

  /// Is a level that is coarser than the wanted one worth sending meanwhile?
  [[nodiscard]] bool can_stand_in(Cube cube, Level level, Kind kind) const {
    if (level >= backlog_.observer->bubble().level_count()) return false;
    return kind == Kind::edit ? level <= level_of(cube) : level < level_of(cube);
  }

  LODKIT_INLINE Outcome deliver(Cube cube, Level wanted, Kind kind, Tick& tick, const auto& source) {
    const Level level = source.ready_level(cube, wanted);
    if (level != wanted && !can_stand_in(cube, level, kind)) return Outcome::not_ready;
    if (!tick.can_pay(source.least_cost)) return Outcome::too_costly;
    const std::optional<double> given = source.cost_of(cube, level);
    if (!given) {
      postpone(cube, wanted, tick);
      return Outcome::not_ready;
    }
    const double cost = is_positive(*given) ? lesser(*given, most_cost) : 0;
    if (!tick.can_pay(cost)) return Outcome::too_costly;
    tick.has_spent = tick.has_spent || cost > 0;
    tick.balance -= cost;
    append(tick.out, cube, backlog_.take(cube, level, wanted), level);
    if (!edits_.empty()) {
      edits_.erase(cube);
      edits_lead_ += kind == Kind::edit ? cost : -cost;
    }
    return Outcome::sent;
  }

  LODKIT_INLINE void postpone(Cube cube, Level wanted, Tick& tick) const {
    if (tick.postponed_count < most_revisits) {
      tick.postponed[tick.postponed_count] = cube;
      ++tick.postponed_count;
    } else {
      tick.nearest_postponed[wanted] = lesser(tick.nearest_postponed[wanted], backlog_.walk.squared_distance_to(cube));
    }
  }

  void wake_postponed(const Tick& tick) {
    for (Level level = 0; level < backlog_.observer->bubble().level_count(); ++level)
      backlog_.walk.rewind(level, tick.nearest_postponed[level]);
    for (const Cube cube : std::span(tick.postponed, tick.postponed_count)) wake(cube);
  }

  /// These return false when the budget runs out.
  LODKIT_FLATTEN bool send_nearest_first(Tick& tick, const auto& source) {
    if (edits_.empty()) edits_lead_ = 0;
    const std::size_t pending = backlog_.size();
    const ScrollingGrid window = backlog_.window;
    const auto is_pending = [&](Cube cube, Level level)
                                LODKIT_INLINE_LAMBDA { return backlog_.held[window.cell_of(cube)] > level; };
    const auto send_cube = [&](Cube cube, Level level, int key) LODKIT_INLINE_LAMBDA {
      if (!edits_.empty()) [[unlikely]] {
        if (!send_edits_before(key, tick, source)) return false;
        if (!is_pending(cube, level)) return true;  // It was one of the edits.
      }
      return deliver(cube, level, Kind::new_cube, tick, source) != Outcome::too_costly;
    };
    const bool has_walked = pending == 0 || backlog_.walk.visit(is_pending, send_cube);
    sent_while_behind_ += pending - backlog_.size();
    if (!has_walked) return false;
    const bool has_edited = edits_.empty() || send_edits_before(OutwardWalk::no_key, tick, source);
    edits_lead_ = 0;
    return has_edited;
  }

  /// The nearer of an edit and a new cube goes first, unless its kind is already half a budget ahead.
  LODKIT_OUTLINE bool send_edits_before(int key, Tick& tick, const auto& source) {
    while (const std::optional<Cube> cube = edits_.first_due(CubeQueue::end_of_time)) {
      if (level_of(*cube) == no_level) {
        edits_.erase(*cube);
        continue;
      }
      const bool is_uneven = magnitude(edits_lead_) > tick.budget / 2;
      const bool goes_first = is_uneven ? edits_lead_ < 0 : backlog_.walk.squared_distance_to(*cube) < key;
      if (!goes_first && key != OutwardWalk::no_key) break;
      const Outcome outcome = deliver(*cube, wanted_of(*cube), Kind::edit, tick, source);
      if (outcome == Outcome::too_costly) return false;
      if (outcome == Outcome::not_ready) edits_.set_first_aside();
    }
    return true;
  }

  /// A client that paces to and fro can use its whole budget on near cubes. A sweep then finds the others.
  bool send_overdue(Tick& tick, const auto& source) {
    if (ticks_behind_ < ticks_before_sweep) return true;
    const std::size_t patience = bubbles_before_sweep * backlog_.observer->bubble().size();
    if (sent_while_behind_ < patience + sends_an_overdue_cube) return true;
    const ScrollingGrid& window = backlog_.window;
    for (std::uint32_t swept = 0; swept < cells_swept_a_tick; ++swept, ++swept_cell_) {
      swept_cell_ %= window.volume();
      const Cube cube = window.cube_in(swept_cell_);
      const Level level = wanted_of(cube);
      if (level >= backlog_.held[swept_cell_]) continue;
      const Outcome outcome = deliver(cube, level, Kind::new_cube, tick, source);
      if (outcome == Outcome::not_ready) continue;
      if (outcome == Outcome::too_costly) return false;
      sent_while_behind_ = patience;
      ++swept_cell_;
      break;
    }
    return true;
  }

  Backlog backlog_;
  CubeQueue edits_;  ///< The cubes that the client holds an old version of.
  double ticks_ = 0;
  double balance_ = 0;     ///< Kept for a cube that waits, or owed if it is negative.
  double edits_lead_ = 0;  ///< What edits have had beyond new cubes, while both waited.
  std::size_t sent_while_behind_ = 0;
  std::size_t ticks_behind_ = 0;
  std::uint32_t swept_cell_ = 0;
  bool was_short_ = false;
  bool has_work_ = false;
};

}  // namespace lodkit::detail
