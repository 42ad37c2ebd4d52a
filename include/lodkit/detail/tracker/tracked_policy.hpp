#pragma once

#include "../../core/policy.hpp"
#include "../containers/array.hpp"
#include "lens_summary.hpp"

// From a policy's runs to the watch's bands. A run holds while `low <= ratio < high`, and a ratio is a reading over the
// object's size (see lens_summary.hpp), so the band is from `low * size` to `high * size`.
//
// A band may always be narrower than its run: that costs a wake, never a wrong level. So whatever float cannot express
// safely gets Band::never().

namespace lodkit::detail {

/// Ratios from `low` to `high`. A `high` below 0 means none.
struct RatioRange {
  float low;
  float high;
};

/// A policy as the tracker keeps it: only the runs that it has.
class TrackedPolicy {
 public:
  /// A run with the ratios between which it holds. Two fill a cache line.
  struct HeldRun : Run {
    RatioRange ratios;
    float padding = 0;
  };

  struct Decision {
    Level level;
    Band band;
  };

  explicit TrackedPolicy(Allocator allocator) : runs_(allocator) {}

  void assign(const Policy& policy) {
    const BandTable& table = PolicyAccess::table(policy);
    const std::span<const Run> runs = table.runs();
    metric_ = PolicyAccess::metric(policy);
    level_count_ = static_cast<Level>(policy.level_count());
    finder_ = table.finder();
    runs_.clear();
    runs_.reserve(runs.size());
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const bool is_last = i + 1 == runs.size();
      const double low = i == 0 ? 0 : greater(runs[i].start * (1.0 - table.hysteresis()), least_ratio);
      const double high = is_last ? most_ratio : lesser(runs[i + 1].start * (1.0 + table.hysteresis()), most_ratio);
      const bool usable = low < high && high >= least_ratio;
      runs_.push_back(
          {runs[i], usable ? RatioRange{static_cast<float>(low), static_cast<float>(high)} : RatioRange{0, -1}});
    }
  }

  [[nodiscard]] std::size_t level_count() const { return level_count_; }
  [[nodiscard]] const Metric& metric() const { return metric_; }
  [[nodiscard]] std::span<const HeldRun> runs() const { return runs_; }
  [[nodiscard]] bool has_hysteresis() const { return finder_.has_hysteresis(); }

  [[nodiscard]] LODKIT_INLINE const HeldRun& run_at(Key key, Level previous) const {
    return finder_.find(std::span(runs_), key, previous);
  }

  /// Those that its bands may use, apart from the mixed scale.
  [[nodiscard]] Scales scales() const {
    if (metric_.measure == Measure::on_screen) return only(lens_scale);
    return only(plain_scale) | (metric_.reference > 0 ? only(lens_scale) : 0);
  }

  [[nodiscard]] bool is_among(const OutdatedBands& outdated) const {
    return outdated.all || (outdated.on_screen && metric_.measure == Measure::on_screen) ||
           (outdated.with_reference && metric_.reference > 0) ||
           (outdated.to_surface && metric_.measure == Measure::to_surface);
  }

  /// The level that `select` gives, and a band in which it will go on giving it.
  template <class S>
  LODKIT_INLINE Decision decide(const auto& views, const LensSummary& lenses, const Instance<Point<S>>& object,
                                Level previous) const {
    return with_measure(metric_.measure, [&](auto how) LODKIT_INLINE_LAMBDA {
      const Key key = key_of({how, metric_.reference}, views, object);
      const HeldRun& run = run_at(key, previous);
      return Decision{run.level, band_for(how, run.ratios, key, lenses, object)};
    });
  }

  /// The band in which the ratio of an object, whose key is now `key`, stays within `ratios`.
  template <class S>
  [[nodiscard]] LODKIT_INLINE Band band_for(Measure how, RatioRange ratios, Key key, const LensSummary& lenses,
                                            const Instance<Point<S>>& object) const {
    const float radius = magnitude(static_cast<float>(object.radius));
    const float size = how == Measure::on_screen ? object.detail * radius : object.detail;
    const bool usual_size = is_near_one(size, most_size_exponent) && is_near_one(object.detail, most_size_exponent);
    if (key == infinitely_far || !lenses.trusted || !usual_size) [[unlikely]] {
      return band_for_odd_object(lenses, object.center, object.radius, object.detail);
    }
    if (how == Measure::on_screen) return screen_band(ratios, size, radius, lenses);
    return range_band(how, ratios, size, radius, lenses);
  }

  /// What two ranges share, as far as keys are exact.
  LODKIT_INLINE static RatioRange overlap(RatioRange run, RatioRange other) {
    constexpr auto least = static_cast<float>(least_ratio);
    const float low = other.low > 0 ? greater(other.low, least) : 0;
    return {greater(run.low, low), other.high < least ? -1 : lesser(run.high, other.high)};
  }

 private:
  // Keys lose precision outside these ratios.
  static constexpr double least_ratio = 0x1p-50;
  static constexpr double most_ratio = 0x1p59;

  /// An eye inside the bound makes the ratio 0. Then `d < radius`, so the reading is below `radius * lens_ceiling`, and
  /// a band that leaves out 0 must start there at the least.
  LODKIT_INLINE static Band screen_band(RatioRange ratios, float size, float radius, const LensSummary& lenses) {
    const float clear_of_bound = ratios.low > 0 && !lenses.all_orthographic ? radius * lenses.lens_ceiling : 0;
    return Band::between(greater(ratios.low * size, clear_of_bound), ratios.high * size, lens_scale);
  }

  [[nodiscard]] LODKIT_INLINE Band range_band(Measure how, RatioRange ratios, float size, float radius,
                                              const LensSummary& lenses) const {
    Scale scale = plain_scale;
    if (metric_.reference > 0 && !lenses.all_orthographic) {
      const bool has_a_scale = !lenses.any_orthographic || metric_.reference == lenses.reference;
      if (!has_a_scale || !is_near_one(metric_.reference, most_view_exponent)) return Band::never();
      scale = lenses.any_orthographic ? mixed_scale : lens_scale;
      size *= metric_.reference;
    }
    float low = ratios.low * size;
    float high = ratios.high * size;
    if (how == Measure::to_surface) {
      // The watch reads `weight * d`, and the policy `weight * (d - radius)`. So each end moves out by
      // `weight * radius`, for whichever weight in the envelope makes the band narrower.
      if (!(radius < static_cast<float>(most_ratio)) || high < 0) return Band::never();
      if (low > 0) low += radius * lenses.weights[scale].range().most;
      high += radius * lenses.weights[scale].range().least;
    }
    return Band::between(low, high, scale);
  }

  /// What is infinitely far stays so until it is edited, and what has no bound stays at level 0 while there is a view.
  template <class S>
  [[nodiscard]] LODKIT_OUTLINE Band band_for_odd_object(const LensSummary& lenses, Point<S> center, S radius,
                                                        float detail) const {
    if (!is_finite(center) || is_nan(radius) || !is_positive(detail)) return Band::always();
    const bool no_bound = metric_.measure == Measure::on_screen && radius == 0;
    return no_bound && lenses.trusted ? Band::between(0, largest_float, lens_scale) : Band::never();
  }

  Array<HeldRun> runs_;
  RunFinder finder_;
  Metric metric_;
  Level level_count_ = 0;
};

}  // namespace lodkit::detail
