#pragma once

#include <initializer_list>

#include "core/policy.hpp"
#include "core/result.hpp"

namespace lodkit {

/// The distances `[near, far)` at which one child is shown.
struct Extent {
  float near_distance = 0;
  float far_distance = 0;
};

struct RangeOptions {
  float hysteresis = 0;     ///< The previous level holds for this share of the distance past each end. Below 1.
  float hide = off;         ///< From this distance the level is `hidden`.
  float unload = off;       ///< From this distance the level is `unloaded`, even if `hide` lies farther.
  bool to_surface = false;  ///< Measure to the bounding sphere rather than its centre, for very large objects.
  Angle reference_fov{};    ///< If set, distances hold at this field of view, and zooming in adds detail.
  Level finest = 0;         ///< No finer level is ever chosen. For extents it is a coarseness, not a child.
};

/// Levels by distance, as in Gamebryo's NiRangeLODData. On a threshold the farther level wins.
class RangeLod : public Policy {
 public:
  /// n ascending distances give n + 1 levels. A switch that is `off` skips its level; the others keep their numbers.
  template <NumberList List = std::initializer_list<float>>
  static Result<RangeLod> from_switches(const List& switches, const RangeOptions& options = {}) {
    const auto steps = detail::Steps::read(switches, "switches", ErrorCode::not_ascending);
    if (!steps) return steps.error();
    if (const auto valid = check_options(options); !valid) return valid.error();

    RangeLod policy(steps->count + 1, options);
    policy.add_steps(*steps, options.hide, options.unload);
    if (const auto valid = policy.limit_to(options.finest); !valid) return valid.error();
    return policy;
  }

  /// One extent for each child, in any order; a level is the child's index. Where extents overlap the last one wins,
  /// and where none matches the level is `hidden`.
  static Result<RangeLod> from_extents(std::span<const Extent> extents, const RangeOptions& options = {}) {
    if (const auto valid = detail::first_error({check_extents(extents), check_options(options)}); !valid) {
      return valid.error();
    }

    RangeLod policy(extents.size(), options);
    detail::BandTable painted(hidden, 0);
    for (Level child = 0; child < extents.size(); ++child) {
      painted.paint(child, extents[child].near_distance, extents[child].far_distance);
      policy.coarseness_[child] = count_finer(extents, child);
    }
    for (const detail::Run& run : painted.runs()) policy.start_level(run.level, run.start);
    policy.add_steps({}, options.hide, options.unload);
    if (const auto valid = policy.limit_to(options.finest); !valid) return valid.error();
    return policy;
  }

  static Result<RangeLod> from_extents(std::initializer_list<Extent> extents, const RangeOptions& options = {}) {
    return from_extents(std::span(extents.begin(), extents.size()), options);
  }

  /// `object` is a position or an Instance. See Policy::select.
  template <Views T, class Object>
  [[nodiscard]] LODKIT_INLINE Level select(const T& views, const Object& object,
                                           LevelArgument previous = no_level) const {
    return select_as<RangeLod>(views, object, previous);
  }

  /// The level at a distance when both details are 1, for tests of one's own settings.
  [[nodiscard]] Level level_at(float distance, LevelArgument previous = no_level) const {
    return level_at_value(distance, previous);
  }

 private:
  RangeLod(std::size_t levels, const RangeOptions& options)
      : Policy({options.to_surface ? detail::Measure::to_surface : detail::Measure::to_center,
                Lens::perspective(options.reference_fov).half_height()},
               levels, options.hysteresis) {}

  static Result<> check_options(const RangeOptions& options) {
    const bool has_reference = detail::bits(options.reference_fov.in_radians()) != 0;
    if (has_reference && !Lens::perspective(options.reference_fov).is_valid()) {
      return Error{ErrorCode::bad_angle, "reference_fov"};
    }
    return detail::first_error({detail::check_hysteresis(options.hysteresis),
                                detail::check_cutoff(options.hide, "hide"),
                                detail::check_cutoff(options.unload, "unload")});
  }

  static Result<> check_extents(std::span<const Extent> extents) {
    if (extents.empty()) return Error{ErrorCode::empty, "extents"};
    if (extents.size() > max_levels) return Error{ErrorCode::too_many_levels, "extents", max_levels};
    for (std::size_t i = 0; i < extents.size(); ++i) {
      const auto valid = detail::first_error({detail::check_not_negative(extents[i].near_distance, "extents", i),
                                              detail::check_not_negative(extents[i].far_distance, "extents", i)});
      if (!valid) return valid;
      if (extents[i].near_distance > extents[i].far_distance) return Error{ErrorCode::near_beyond_far, "extents", i};
    }
    return {};
  }

  static std::uint8_t count_finer(std::span<const Extent> extents, std::size_t child) {
    const float start = extents[child].near_distance;
    std::uint8_t finer = 0;
    for (std::size_t other = 0; other < extents.size(); ++other) {
      const float other_start = extents[other].near_distance;
      if (other_start < start || (other_start == start && other < child)) ++finer;
    }
    return finer;
  }
};

}  // namespace lodkit
