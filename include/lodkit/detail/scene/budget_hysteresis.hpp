#pragma once

#include <algorithm>

#include "../budget/budget_step.hpp"

namespace lodkit::detail {

/// Keeps a budget's levels from alternating when its load does. A budget acts as a slider, whose setting is a step's
/// key. Once it has had to take back detail that it lately gave, it gives no step from that setting on, until there has
/// been room for more on `wait_updates` in a row.
class BudgetHysteresis {
 public:
  static constexpr int wait_updates = 30;

  BudgetHysteresis() { std::fill_n(given_, wait_updates, no_key); }

  /// No new step with this key or a greater one may be taken.
  [[nodiscard]] Key ceiling() const { return ceiling_; }
  /// Whether the next update may lift the ceiling with no other change.
  [[nodiscard]] bool is_counting() const { return roomy_updates_ > 0; }

  void note_given(Key key) { given_now_ = greater(given_now_, key); }
  /// `key` is that of a held step. So it is lower than when it was given, even if the eye has drawn back a little.
  void note_taken_back(Key key) { taken_back_now_ = lesser(taken_back_now_, key); }
  /// There was room for a step that the ceiling refused, or for every step.
  void note_room() { has_room_now_ = true; }

  /// Call it after every update, even one that changes nothing.
  void end_update() {
    const bool is_waiting = ceiling_ != past_every_step;
    const bool takes_back = taken_back_now_ != past_every_step;
    if (takes_back && (is_waiting || taken_back_now_ <= *std::max_element(given_, given_ + wait_updates)))
      ceiling_ = lesser(ceiling_, taken_back_now_);
    roomy_updates_ = is_waiting && has_room_now_ ? roomy_updates_ + 1 : 0;
    if (roomy_updates_ == wait_updates) {
      ceiling_ = past_every_step;
      roomy_updates_ = 0;
    }
    given_[turn_] = given_now_;
    turn_ = (turn_ + 1) % wait_updates;
    given_now_ = no_key;
    taken_back_now_ = past_every_step;
    has_room_now_ = false;
  }

 private:
  Key ceiling_ = past_every_step;
  int roomy_updates_ = 0;
  Key given_[wait_updates];  ///< The greatest key that each recent update gave.
  int turn_ = 0;

  // Of the update under way.
  Key given_now_ = no_key;
  Key taken_back_now_ = past_every_step;
  bool has_room_now_ = false;
};

}  // namespace lodkit::detail
