#pragma once

#include "backlog.hpp"
#include "edit_queue.hpp"

namespace lodkit::detail {

/// Shares a client's budget between the cubes that it lacks and those that have been edited.
class CubeSender {
 public:
  explicit CubeSender(Allocator allocator) : backlog(allocator), edits(allocator) {}

  Backlog backlog;
  EditQueue edits;

  /// Whether a tick with no move would do nothing.
  [[nodiscard]] LODKIT_INLINE bool is_idle() const { return !has_work_ && edits.empty() && balance_ == 0; }
  /// Whether the last tick ended for want of budget.
  [[nodiscard]] bool was_short() const { return was_short_; }

  /// The cubes that the client lacks, or holds an old version of.
  [[nodiscard]] std::size_t size() const {
    const auto is_own_work = [&](Cube cube) {
      const Level held = backlog.level_of(cube);
      return held != no_level && held == backlog.walk.levels().level_of(cube);
    };
    return backlog.size() + edits.count_if(is_own_work);
  }

  void mark_edited(Cube cube) {
    if (backlog.level_of(cube) != no_level) edits.add(cube, backlog.walk.squared_distance_to(cube));
  }

  /// A pending cube of this level, which was not ready, is to be asked about again.
  void wake(Cube cube, Level level) {
    backlog.walk.revisit(cube, level);
    has_work_ = true;
  }

  /// Appends one tick's additions, upgrades and edits. `cost_of(cube, level)` gives nothing for a cube that is not
  /// ready. An edit is then asked about on the next tick, and any other cube only once it is woken.
  LODKIT_INLINE void send(double budget, Array<CubeChange>& out, const auto& cost_of) {
    Tick tick{budget, balance_ + budget, out};
    was_short_ = backlog.is_placed() && !(send_overdue(tick, cost_of) && send_nearest_first(tick, cost_of));
    has_work_ = was_short_;
    // What a tick cannot use is kept only for a cube that waits.
    balance_ = was_short_ ? tick.balance : lesser(tick.balance, 0.0);
    ++ticks_behind_;
    if (backlog.size() == 0) {
      sent_while_behind_ = 0;
      ticks_behind_ = 0;
    }
    edits.end_tick();
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(backlog, edits); }

 private:
  enum class Outcome : std::uint8_t { sent, not_ready, too_costly };

  struct Tick {
    double budget;
    double balance;
    Array<CubeChange>& out;
    bool has_spent = false;

    /// A cube that costs more than a whole budget may overdraw, if it goes alone and nothing is owed.
    LODKIT_INLINE bool pay(double cost) {
      if (cost > balance) [[unlikely]] {
        const bool may_overdraw = !has_spent && budget > 0 && cost > budget && balance >= budget;
        if (cost > 0 && !may_overdraw) return false;
      }
      has_spent = has_spent || cost > 0;
      balance -= cost;
      return true;
    }
  };

  static constexpr double most_cost = 1e300;
  /// A client that has been sent this many bubbles' worth, over this many ticks, may never catch up by itself.
  static constexpr std::size_t ticks_before_sweep = 200;
  static constexpr std::size_t bubbles_before_sweep = 2;
  static constexpr std::size_t sends_an_overdue_cube = 8;
  static constexpr std::uint32_t cells_swept_a_tick = 256;

  LODKIT_INLINE Outcome deliver(Cube cube, Level level, double lead_sign, Tick& tick, const auto& cost_of) {
    const std::optional<double> given = cost_of(cube, level);
    if (!given) return Outcome::not_ready;
    const double cost = is_positive(*given) ? lesser(*given, most_cost) : 0;
    if (!tick.pay(cost)) return Outcome::too_costly;
    append(tick.out, cube, backlog.take(cube, level), level);
    if (!edits.empty()) {
      edits.erase(cube);
      edits_lead_ += lead_sign * cost;
    }
    return Outcome::sent;
  }

  /// These return false when the budget runs out.
  LODKIT_FLATTEN bool send_nearest_first(Tick& tick, const auto& cost_of) {
    if (edits.empty()) edits_lead_ = 0;
    const std::size_t pending = backlog.size();
    const ScrollingGrid window = backlog.window;
    const auto is_pending = [&](Cube cube, Level level)
                                LODKIT_INLINE_LAMBDA { return backlog.held[window.cell_of(cube)] > level; };
    const auto send_cube = [&](Cube cube, Level level, int key) LODKIT_INLINE_LAMBDA {
      if (!edits.empty()) [[unlikely]] {
        if (!send_edits_before(key, tick, cost_of)) return false;
        if (!is_pending(cube, level)) return true;  // It was one of the edits.
      }
      return deliver(cube, level, -1, tick, cost_of) != Outcome::too_costly;
    };
    const bool has_walked = pending == 0 || backlog.walk.visit(is_pending, send_cube);
    sent_while_behind_ += pending - backlog.size();
    if (!has_walked) return false;
    const bool has_edited = edits.empty() || send_edits_before(OutwardWalk::no_key, tick, cost_of);
    edits_lead_ = 0;
    return has_edited;
  }

  /// The nearer of an edit and a new cube goes first, unless its kind is already half a budget ahead.
  LODKIT_OUTLINE bool send_edits_before(int key, Tick& tick, const auto& cost_of) {
    const auto is_held = [&](Cube cube) { return backlog.level_of(cube) != no_level; };
    while (const std::optional<Cube> cube = edits.first(is_held)) {
      const bool is_uneven = magnitude(edits_lead_) > tick.budget / 2;
      const bool goes_first = is_uneven ? edits_lead_ < 0 : backlog.walk.squared_distance_to(*cube) < key;
      if (!goes_first && key != OutwardWalk::no_key) break;
      const Outcome outcome = deliver(*cube, backlog.walk.levels().level_of(*cube), 1, tick, cost_of);
      if (outcome == Outcome::too_costly) return false;
      if (outcome == Outcome::not_ready) edits.set_first_aside();
    }
    return true;
  }

  /// A client that paces to and fro can use its whole budget on near cubes. A sweep then finds the others.
  bool send_overdue(Tick& tick, const auto& cost_of) {
    if (ticks_behind_ < ticks_before_sweep) return true;
    const std::size_t patience = bubbles_before_sweep * backlog.observer->bubble().size();
    if (sent_while_behind_ < patience + sends_an_overdue_cube) return true;
    const ScrollingGrid& window = backlog.window;
    for (std::uint32_t swept = 0; swept < cells_swept_a_tick; ++swept, ++swept_cell_) {
      swept_cell_ %= window.volume();
      const Cube cube = window.cube_in(swept_cell_);
      const Level level = backlog.walk.levels().level_of(cube);
      if (level >= backlog.held[swept_cell_]) continue;
      const Outcome outcome = deliver(cube, level, -1, tick, cost_of);
      if (outcome == Outcome::not_ready) continue;
      if (outcome == Outcome::too_costly) return false;
      sent_while_behind_ = patience;
      ++swept_cell_;
      break;
    }
    return true;
  }

  double balance_ = 0;     ///< Kept for a cube that waits, or owed if it is negative.
  double edits_lead_ = 0;  ///< What edits have had beyond new cubes, while both waited.
  std::size_t sent_while_behind_ = 0;
  std::size_t ticks_behind_ = 0;
  std::uint32_t swept_cell_ = 0;
  bool was_short_ = false;
  bool has_work_ = false;
};

}  // namespace lodkit::detail
