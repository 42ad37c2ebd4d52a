#pragma once

#include <string>

#include "../core/level.hpp"
#include "../core/unit.hpp"

namespace lodkit {

/// The rule that decided.
enum class Reason : std::uint8_t {
  unknown,
  thresholds,
  hysteresis,
  forced,
  infinitely_far,
  inside_bound,
  budget,
  not_resident,
  out_of_range,
  ancestor_shown,
  gave_way,
  children_missing,
  waiting_for_children,
  waiting_for_sibling,
  standing_in,
  priority_cap,
  disabled,
  finest_level,
  empty,
  culled,
  occluded,
  coarser_pass,
};

[[nodiscard]] constexpr const char* describe(Reason reason) {
  switch (reason) {
    case Reason::unknown: break;
    case Reason::thresholds: return "it lies between its thresholds";
    case Reason::hysteresis: return "hysteresis holds it past a threshold";
    case Reason::forced: return "it is forced";
    case Reason::infinitely_far: return "its position, radius or detail makes it infinitely far";
    case Reason::inside_bound: return "the eye is inside its bound, or it has none";
    case Reason::budget: return "the budget has lowered detail";
    case Reason::not_resident: return "the mesh that it wants is not resident";
    case Reason::out_of_range: return "it, or its root, is beyond its own distance";
    case Reason::ancestor_shown: return "an ancestor has not given way";
    case Reason::gave_way: return "it has given way to its children";
    case Reason::children_missing: return "it lacks some of the children that it declares";
    case Reason::waiting_for_children: return "its children are not all ready";
    case Reason::waiting_for_sibling: return "an ancestor stays while a sibling, or another relative, is not ready";
    case Reason::standing_in: return "it stands in for an ancestor that is not ready";
    case Reason::priority_cap: return "it is less important than the priority cap";
    case Reason::disabled: return "it is disabled";
    case Reason::finest_level: return "of the limit on the finest level";
    case Reason::empty: return "it has no mesh";
    case Reason::culled: return "it is culled: no pass has it in view";
    case Reason::occluded: return "it is occluded, or is left out of the pass";
    case Reason::coarser_pass: return "the pass draws coarser levels";
  }
  return "it is unknown, or has not been updated yet";
}

/// Why an object has its level, as of the last update. A world entity has level 0 if it is shown, else `hidden`.
struct Explanation {
  Reason reason = Reason::unknown;
  Level level = no_level;
  Level wanted = no_level;  ///< By distance and hysteresis alone.

  Unit unit = Unit::distance;
  float value = 0;  ///< Its distance or proportion in the view that decided, before any detail.
  /// The values between which `wanted` holds, after every multiplier and hysteresis. A side with no limit is 0 or
  /// infinite.
  float near_threshold = 0, far_threshold = 0;
  /// The eye must move at least this far for `wanted` to change. Infinite if no move would do it.
  float eye_travel = endless;
  bool is_entity = false;  ///< Whether it describes a world entity.

  [[nodiscard]] std::string sentence() const {
    if (reason == Reason::unknown) return std::string("It has no level, because ") + describe(reason) + ".";
    std::string text = "It is " + name_of(level) + (wanted != level ? " instead of " + name_of(wanted) : "") +
                       ", because " + describe(reason) + ".";
    if (reason == Reason::infinitely_far) return text;
    text += (unit == Unit::distance ? " Its distance is " : " Its proportion is ") + number(value) +
            ", and its thresholds are " + number(near_threshold) + " and " + number(far_threshold) + ".";
    return text + (detail::is_finite(eye_travel)
                       ? " The eye must move at least " + number(eye_travel) + " to change that."
                       : " No move of the eye would change that.");
  }

 private:
  [[nodiscard]] std::string name_of(Level which) const {
    if (is_drawn(which)) return is_entity ? "shown" : "at " + level_name(which);
    return which == no_level ? "not shown" : level_name(which);
  }

  /// With one decimal from 10 up, three from 0.1 up, and six below.
  static std::string number(float x) {
    constexpr float beyond_any_world = 1e30f;
    constexpr std::size_t printed_decimals = 6;
    if (!detail::is_finite(x) || x > beyond_any_world) return "infinity";
    std::size_t decimals = printed_decimals;
    if (x >= 0.1f) decimals = 3;
    if (x >= 10) decimals = 1;
    std::string text = std::to_string(x);
    text.resize(text.size() - printed_decimals + decimals);
    while (text.back() == '0') text.pop_back();
    if (text.back() < '0') text.pop_back();  // The decimal mark.
    return text;
  }
};

}  // namespace lodkit
