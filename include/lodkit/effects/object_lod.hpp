#pragma once

#include <string_view>

#include "../core/policy.hpp"
#include "../detail/effects/falloff.hpp"
#include "../range.hpp"
#include "../screen.hpp"
#include "fade.hpp"

namespace lodkit {

/// The add-on's default tables for an object.
[[nodiscard]] inline RangeLod default_object_ranges() { return *RangeLod::from_switches({7, 12, 30}, {.hide = 100}); }
[[nodiscard]] inline ScreenLod default_object_proportions() {
  return *ScreenLod::from_proportions({0.25f, 0.10f, 0.055f}, {.hide = 0.01f});
}

/// The level that a name such as "Oak_LOD2" gives, in either letter case; else `no_level`. The last such mark counts.
[[nodiscard]] constexpr Level level_from_name(std::string_view name) {
  const auto is_digit = [&](std::size_t at) { return at < name.size() && name[at] >= '0' && name[at] <= '9'; };
  const auto is_letter = [&](std::size_t at, char lower) { return name[at] == lower || name[at] == lower - 'a' + 'A'; };
  Level level = no_level;
  for (std::size_t at = 3; at < name.size(); ++at) {
    const bool follows_mark = is_letter(at - 3, 'l') && is_letter(at - 2, 'o') && is_letter(at - 1, 'd');
    if (!follows_mark || !is_digit(at)) continue;
    std::size_t number = 0;
    for (; is_digit(at) && number < max_levels; ++at) number = 10 * number + static_cast<std::size_t>(name[at] - '0');
    level = number < max_levels ? static_cast<Level>(number) : no_level;
  }
  return level;
}

struct ObjectOptions {
  float fade_range = 0;          ///< How long before it hides it starts to fade, in the policy's unit.
  float fade_speed = 2;          ///< Whole fades a second.
  std::size_t shadow_steps = 0;  ///< How many meshes coarser the shadow caster is, as far as there are any.
  bool stop_when_hidden = false;
  std::uint32_t levels_present = ~0U;  ///< A bit for each level that has a mesh.
  Level finest_shadow = 0;             ///< No finer level casts the shadow, as far as there are coarser meshes.
};

/// What to do with an object at one level.
struct ObjectState {
  Level mesh = hidden;    ///< The level to draw, or `hidden` or `unloaded`.
  Level shadow = hidden;  ///< The level that casts the shadow.
  bool processes = true;

  friend constexpr bool operator==(const ObjectState&, const ObjectState&) = default;
};

/// What the add-on does for an object beyond choosing its level, which `policy()` does.
class ObjectLod {
 public:
  static Result<ObjectLod> make(const Policy& policy, const ObjectOptions& options = {}) {
    const auto valid =
        detail::first_error({detail::Falloff::check_end(unit_of(policy), options.fade_range, "fade_range"),
                             detail::check_speed(options.fade_speed, "fade_speed")});
    if (!valid) return valid.error();
    const std::uint32_t all_levels = detail::PolicyAccess::permitted_levels(policy);
    if ((options.levels_present & all_levels) == 0) return Error{ErrorCode::empty, "levels_present"};
    if (options.finest_shadow >= policy.level_count()) return Error{ErrorCode::out_of_range, "finest_shadow"};
    return ObjectLod(policy, options);
  }

  [[nodiscard]] const Policy& policy() const { return policy_; }
  [[nodiscard]] const ObjectOptions& options() const { return options_; }

  /// A missing level falls back to the nearest finer one that is present, else the nearest coarser.
  [[nodiscard]] LODKIT_INLINE ObjectState state(LevelArgument level) const { return states_[place_of(level)]; }

  /// The opacity to fade toward. It reaches 0 where the policy stops drawing for good.
  [[nodiscard]] float opacity_at(float value) const { return opacity_.at(value); }

  template <Views T, class Object>
  [[nodiscard]] float opacity(const T& views, const Object& object) const {
    detail::expect_bound_for<Object>(unit_of(policy_));
    return opacity_at(
        detail::value_of(unit_of(policy_), detail::key_of(detail::PolicyAccess::metric(policy_), views, object)));
  }

  float advance(Fade& fade, float target, float seconds) const {
    return fade.advance(target, options_.fade_speed, seconds);
  }

 private:
  /// The three states that are not levels come first.
  static constexpr std::size_t place_of(Level level) {
    return detail::lesser<std::size_t>(static_cast<Level>(level - hidden), max_levels + 2);
  }

  static Unit unit_of(const Policy& policy) { return detail::unit_of(detail::PolicyAccess::metric(policy)); }

  ObjectLod(const Policy& table, const ObjectOptions& given) : options_(given), policy_(table) {
    find_states();
    find_opacity();
  }

  void find_states() {
    const std::uint32_t usable = options_.levels_present & detail::PolicyAccess::permitted_levels(policy_);
    Level present[max_levels]{};  // Finest first.
    std::size_t present_count = 0;
    std::size_t fallback[max_levels]{};  // For each level, its mesh's place in `present`.
    for (std::size_t place = 0; place < policy_.level_count(); ++place) {
      const Level level = policy_.level_with_coarseness(place);
      if ((usable >> level & 1) != 0) present[present_count++] = level;
      fallback[level] = present_count > 0 ? present_count - 1 : 0;
    }
    const std::size_t coarsest = present_count - 1;
    std::size_t finest_caster = 0;
    while (options_.finest_shadow > 0 && finest_caster < coarsest &&
           policy_.coarseness(present[finest_caster]) < policy_.coarseness(options_.finest_shadow))
      ++finest_caster;
    for (Level level = 0; level < max_levels; ++level) {
      const std::size_t mesh = level < policy_.level_count() ? fallback[level] : coarsest;
      const std::size_t shadow =
          detail::greater(mesh + detail::lesser(options_.shadow_steps, coarsest - mesh), finest_caster);
      states_[place_of(level)] = {present[mesh], present[shadow]};
    }
    states_[place_of(hidden)].processes = !options_.stop_when_hidden;
    states_[place_of(unloaded)] = {unloaded, unloaded, false};
  }

  /// The fade ends at the first of the table's last runs that draw nothing.
  void find_opacity() {
    const Unit unit = unit_of(policy_);
    const std::span<const detail::Run> runs = detail::PolicyAccess::table(policy_).runs();
    for (auto run = runs.rbegin(); run != runs.rend() && !is_drawn(run->level); ++run) {
      const float end = unit == Unit::distance ? run->start : 1 / run->start;
      if (detail::is_finite(end)) opacity_ = {unit, end, options_.fade_range};
    }
  }

  ObjectOptions options_;
  ObjectState states_[max_levels + 3];
  detail::Falloff opacity_;
  Policy policy_;
};

}  // namespace lodkit
