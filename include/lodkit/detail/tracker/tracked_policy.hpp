#pragma once

#include "../../core/policy.hpp"
#include "../containers/array.hpp"
#include "../select/policy_access.hpp"
#include "lens_summary.hpp"

// From a policy's runs to the watch's bands. A band may always be narrower than its run: that costs a wake, never a
// wrong level. So whatever float cannot express safely gets Band::never().

namespace lodkit::detail {

/// A policy as the tracker keeps it: only the runs that it has.
class Rule {
 public:
  /// A run with the ratios between which it holds.
  struct alignas(32) Span : Run {
    float low, high;
  };

  struct Decision {
    Level level;
    Band band;
  };

  explicit Rule(Allocator allocator) : runs_(allocator) {}

  void assign(const Policy& policy) {
    metric_ = PolicyAccess::metric(policy);
    level_count_ = static_cast<Level>(policy.level_count());
    const std::span<const Run> runs = PolicyAccess::table(policy).runs();
    const float hysteresis = PolicyAccess::table(policy).hysteresis();
    finder_ = PolicyAccess::table(policy).finder();
    runs_.clear();
    runs_.reserve(runs.size());
    for (std::size_t i = 0; i < runs.size(); ++i) {
      // Keys lose precision outside these ratios.
      constexpr double least = 0x1p-50, most = 0x1p59;
      const double low = i == 0 ? 0 : greater(runs[i].start * (1.0 - hysteresis), least);
      const double high = i + 1 == runs.size() ? most : lesser(runs[i + 1].start * (1.0 + hysteresis), most);
      const bool usable = low < high && high >= least;
      runs_.push_back({runs[i], usable ? static_cast<float>(low) : 0, usable ? static_cast<float>(high) : -1});
    }
  }

  [[nodiscard]] std::size_t level_count() const { return level_count_; }

  [[nodiscard]] const Metric& metric() const { return metric_; }
  [[nodiscard]] LODKIT_INLINE const Span& run_at(Key key, Level previous) const {
    return finder_.find(std::span(runs_), key, previous);
  }

  /// Those that `decide` may use, apart from the third.
  [[nodiscard]] Scales scales() const {
    if (metric_.measure == Measure::on_screen) return only(lens_scale);
    return only(plain_scale) | (metric_.reference > 0 ? only(lens_scale) : 0);
  }

  [[nodiscard]] bool is_among(const Optics::Outdated& outdated) const {
    return outdated.all || (outdated.on_screen && metric_.measure == Measure::on_screen) ||
           (outdated.with_reference && metric_.reference > 0) ||
           (outdated.to_surface && metric_.measure == Measure::to_surface);
  }

  /// The level that `select` gives, and a band in which it will go on giving it.
  template <class S>
  LODKIT_INLINE Decision decide(const auto& views, const Optics& optics, const Instance<Point<S>>& object,
                                Level previous) const {
    if (metric_.measure == Measure::on_screen) return decide_by<Measure::on_screen>(views, optics, object, previous);
    return metric_.measure == Measure::to_center ? decide_by<Measure::to_center>(views, optics, object, previous)
                                                 : decide_by<Measure::to_surface>(views, optics, object, previous);
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(runs_); }

 private:
  template <Measure How, class S>
  LODKIT_INLINE Decision decide_by(const auto& views, const Optics& optics, const Instance<Point<S>>& object,
                                   Level previous) const {
    const Key key = key_of({How, metric_.reference}, views, object);
    const Span& run = run_at(key, previous);
    const float radius = magnitude(static_cast<float>(object.radius));
    const float size = How == Measure::on_screen ? object.detail * radius : object.detail;
    if (key == infinitely_far || !optics.moderate || !is_moderate(size, 30) || !is_moderate(object.detail, 30))
        [[unlikely]] {
      return {run.level, odd_band(optics, object.center, object.radius, object.detail)};
    }
    if constexpr (How == Measure::on_screen) {
      // An eye inside the bound means level 0. At this reading or more, no eye can be inside.
      const float outside = run.low > 0 && !optics.all_flat ? radius * optics.lens_ceiling : 0;
      return {run.level, Band::between(greater(run.low * size, outside), run.high * size, lens_scale)};
    } else {
      return {run.level, range_band<How>(run, size, radius, optics)};
    }
  }

  template <Measure How>
  [[nodiscard]] LODKIT_INLINE Band range_band(const Span& run, float size, float radius, const Optics& optics) const {
    Scale scale = plain_scale;
    if (metric_.reference > 0 && !optics.all_flat) {
      if (!is_moderate(metric_.reference, 15) || (optics.any_flat && metric_.reference != optics.reference))
        return Band::never();
      scale = optics.any_flat ? third_scale : lens_scale;
      size *= metric_.reference;
    }
    float low = run.low * size, high = run.high * size;
    if constexpr (How == Measure::to_surface) {
      if (!(radius < 0x1p59f) || high < 0) return Band::never();
      if (low > 0) low += radius * optics.weights[scale].range().most;
      high += radius * optics.weights[scale].range().least;
    }
    return Band::between(low, high, scale);
  }

  template <class S>
  [[nodiscard]] LODKIT_OUTLINE Band odd_band(const Optics& optics, Point<S> center, S radius, float detail) const {
    if (!is_finite(center) || is_nan(radius) || !is_positive(detail)) return Band::always();
    const bool no_bound = metric_.measure == Measure::on_screen && radius == 0;
    return no_bound && optics.moderate ? Band::between(0, largest_float, lens_scale) : Band::never();
  }

  Array<Span> runs_;
  RunFinder finder_;
  Metric metric_;
  Level level_count_ = 0;
};

}  // namespace lodkit::detail
