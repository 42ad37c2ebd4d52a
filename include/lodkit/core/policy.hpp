#pragma once

#include "../detail/checks.hpp"
#include "../detail/select/band_table.hpp"
#include "../detail/select/measure.hpp"
#include "level.hpp"
#include "view.hpp"

namespace lodkit {
namespace detail {
struct PolicyAccess;
}

/// What RangeLod and ScreenLod share: a checked table of levels. Either one converts to it with nothing lost.
/// A policy is an immutable value that owns no memory, so threads may share it.
class Policy {
 public:
  /// Never fails. A non-finite centre, a NaN radius or a detail that is not above 0 is infinitely far, and so is
  /// everything in an invalid view, which also trips the assert hook.
  template <Views T, class V>
  [[nodiscard]] LODKIT_INLINE Level select(const T& views, const Instance<V>& instance,
                                           LevelArgument previous = no_level) const {
    return select_as<Policy>(views, instance, previous);
  }

  /// Real levels lie below this, though some may be turned off.
  [[nodiscard]] std::size_t level_count() const { return level_count_; }

  /// A level's place from finest (0) to coarsest. That is the level itself, except in a table of extents, where it is
  /// the order of near distances. `hidden` and `unloaded` come after every real level.
  [[nodiscard]] std::size_t coarseness(LevelArgument level) const {
    return level < max_levels ? coarseness_[level] : std::size_t{level};
  }

  /// The inverse of `coarseness`.
  [[nodiscard]] Level level_with_coarseness(std::size_t place) const {
    for (Level level = 0; level < level_count_; ++level) {
      if (coarseness_[level] == place) return level;
    }
    return no_level;
  }

 private:
  friend detail::PolicyAccess;
  friend RangeLod;
  friend ScreenLod;

  /// Where each level was said to start, before later ones covered any. Multipliers may uncover them.
  struct Starts {
    float ratios[detail::BandTable::max_runs]{};
    Level levels[detail::BandTable::max_runs]{};
    std::size_t count = 0;
  };

  Policy(detail::Metric measured_by, std::size_t levels, float hysteresis)
      : metric_(measured_by), level_count_(levels), table_(0, hysteresis) {
    for (Level level = 0; level < max_levels; ++level) coarseness_[level] = level;
  }

  /// `with_measure` for a policy whose type is `P`, which may rule some measures out.
  template <class P>
  LODKIT_INLINE decltype(auto) with_measure(const auto& visit) const {
    return detail::with_measure<!std::is_base_of_v<ScreenLod, P>, !std::is_base_of_v<RangeLod, P>>(metric_.measure,
                                                                                                   visit);
  }

  template <class P>
  [[nodiscard]] LODKIT_INLINE Level select_as(const auto& views, const auto& object, Level previous) const {
    return with_measure<P>([&](auto how) LODKIT_INLINE_LAMBDA {
      return table_.level_at(detail::key_of({how, metric_.reference}, views, object), previous);
    });
  }

  [[nodiscard]] Level level_at_value(float value, Level previous) const {
    return table_.level_at(detail::key_of(ratio_of(value)), previous);
  }

  /// Gives `level` everything from `ratio` on. Later calls win.
  void start_level(Level level, float ratio) {
    starts_.ratios[starts_.count] = ratio;
    starts_.levels[starts_.count] = level;
    ++starts_.count;
    table_.paint_beyond(permitted(level), ratio);
  }

  /// Paints the table afresh, with each level starting `factor_of(level)` times as far away.
  void repaint(const auto& factor_of) {
    const Starts starts = starts_;
    starts_ = {};
    table_ = detail::BandTable(permitted(0), table_.hysteresis());
    for (std::size_t i = 0; i < starts.count; ++i) {
      start_level(starts.levels[i], detail::narrowed(starts.ratios[i] * factor_of(starts.levels[i])));
    }
  }

  /// Gives the stretches of levels with a coarseness below `finest` to the finest of the rest that has a start.
  Result<> limit_to(Level finest) {
    if (finest == 0) return {};
    Level stand_in = hidden;
    for (const Level level : std::span(starts_.levels, starts_.count)) {
      if (coarseness(level) >= finest && coarseness(level) < coarseness(stand_in)) stand_in = level;
    }
    if (stand_in == hidden) return Error{ErrorCode::out_of_range, "finest"};
    finest_ = finest;
    stand_in_ = stand_in;
    repaint([](Level) { return 1.0; });
    return {};
  }

  [[nodiscard]] Level permitted(Level level) const { return coarseness(level) < finest_ ? stand_in_ : level; }

  void add_step(Level level, float step) {
    if (!detail::is_off(step)) start_level(level, ratio_of(step));
  }

  void add_steps(const detail::Steps& steps, float hide, float unload) {
    for (std::size_t i = 0; i < steps.count; ++i) add_step(static_cast<Level>(i + 1), steps.values[i]);
    add_step(hidden, hide);
    add_step(unloaded, unload);
  }

  /// Tables are in distances, or in 1 / proportion.
  [[nodiscard]] float ratio_of(float value) const {
    if (detail::is_nan(value)) return detail::infinity;
    if (metric_.measure != detail::Measure::on_screen) return detail::greater(value, 0.0f);
    return value > 0 ? detail::narrowed(1.0 / value) : detail::infinity;
  }

  detail::Metric metric_;
  std::size_t level_count_;
  detail::BandTable table_;
  std::uint8_t coarseness_[max_levels]{};
  std::uint8_t finest_ = 0;  ///< As a coarseness.
  Level stand_in_ = 0;       ///< For the levels that are finer than that.
  Starts starts_;
};

template <class P>
concept AnyPolicy = std::is_base_of_v<Policy, P>;

}  // namespace lodkit

namespace lodkit::detail {

/// What only the library's own stages need of a policy. Their inputs are already checked.
struct PolicyAccess {
  static const BandTable& table(const Policy& policy) { return policy.table_; }
  static const Metric& metric(const Policy& policy) { return policy.metric_; }

  /// Calls `visit(how)` with the policy's measure as a constant.
  template <AnyPolicy P>
  LODKIT_INLINE static decltype(auto) with_measure(const P& policy, const auto& visit) {
    return static_cast<const Policy&>(policy).with_measure<P>(visit);
  }

  /// Level i + 1 starts at `ratios[i]`.
  static Policy from_ratios(Metric metric, std::span<const double> ratios) {
    Policy policy(metric, ratios.size() + 1, 0);
    for (std::size_t i = 0; i < ratios.size(); ++i) policy.start_level(static_cast<Level>(i + 1), narrowed(ratios[i]));
    return policy;
  }

  /// One that selects as the policy did whose table had these runs.
  static Policy from_runs(Metric metric, std::span<const Run> runs, std::size_t level_count, float hysteresis) {
    Policy policy(metric, level_count, hysteresis);
    for (const Run& run : runs) policy.start_level(run.level, run.start);
    return policy;
  }

  /// Each level starts `factor_of(level)` times as far away.
  static void scale(Policy& policy, const auto& factor_of) { policy.repaint(factor_of); }

  /// A bit for each level that is no finer than the policy's finest.
  static std::uint32_t permitted_levels(const Policy& policy) {
    std::uint32_t levels = 0;
    for (Level level = 0; level < policy.level_count(); ++level) {
      if (policy.permitted(level) == level) levels |= 1U << level;
    }
    return levels;
  }
};

}  // namespace lodkit::detail
