#pragma once

#include <cstddef>

#include "lodfi.hpp"

namespace lodkit {

enum class LodfiFault : std::uint8_t {
  blocking_scenery_is_global,
  blocking_scenery_is_optional,
  interactive_is_not_global,
  lower_above_upper,
  past_the_slider,
  not_a_number,
};

/// The mistake, what it does to the game, and the fix.
[[nodiscard]] constexpr const char* describe(LodfiFault fault) {
  switch (fault) {
    case LodfiFault::blocking_scenery_is_global:
      return "scenery that blocks paths has an upper bound below 0, so it is saved and networked for nothing: use 0";
    case LodfiFault::blocking_scenery_is_optional:
      return "scenery that blocks paths has an upper bound above 0, so players' worlds can differ: use 0";
    case LodfiFault::interactive_is_not_global:
      return "an interactive object has an upper bound of 0 or more, so it is not saved, networked or seen by AI: use "
             "-1";
    case LodfiFault::lower_above_upper:
      return "the lower bound is above the upper one, so it is ignored and every copy appears at once: swap them";
    case LodfiFault::past_the_slider:
      return "a bound is above 1, where the slider ends, so some copies may never appear: use at most 1";
    case LodfiFault::not_a_number: return "a bound is NaN, which counts as -1: give it a number";
  }
  return "unknown fault";
}

/// What the author knows about an object. Doors and chests are interactive, though they block paths.
struct LodfiRole {
  bool blocks_path = false;
  bool interactive = false;
};

class LodfiFaults {
 public:
  [[nodiscard]] constexpr const LodfiFault* begin() const { return faults_; }
  [[nodiscard]] constexpr const LodfiFault* end() const { return faults_ + size_; }
  [[nodiscard]] constexpr std::size_t size() const { return size_; }
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }

 private:
  friend constexpr LodfiFaults validate(Lodfi lodfi, const LodfiRole& role);

  constexpr void add_if(bool found, LodfiFault fault) {
    if (found) faults_[size_++] = fault;
  }

  LodfiFault faults_[4]{};
  std::size_t size_ = 0;
};

/// An authoring check. Whatever it finds, the other calls still accept the bounds.
[[nodiscard]] constexpr LodfiFaults validate(Lodfi lodfi, const LodfiRole& role) {
  const float lower = detail::lodfi_bound(lodfi.lower), upper = detail::lodfi_bound(lodfi.upper);
  const bool blocking_scenery = role.blocks_path && !role.interactive;
  LodfiFaults faults;
  faults.add_if(blocking_scenery && upper < 0, LodfiFault::blocking_scenery_is_global);
  faults.add_if(blocking_scenery && upper > 0, LodfiFault::blocking_scenery_is_optional);
  faults.add_if(role.interactive && upper >= 0, LodfiFault::interactive_is_not_global);
  faults.add_if(lower > upper, LodfiFault::lower_above_upper);
  faults.add_if(lower > most_object_detail || upper > most_object_detail, LodfiFault::past_the_slider);
  faults.add_if(detail::is_nan(lodfi.lower) || detail::is_nan(lodfi.upper), LodfiFault::not_a_number);
  return faults;
}

}  // namespace lodkit
