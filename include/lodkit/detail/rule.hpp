#pragma once

#include "../policy.hpp"
#include "array.hpp"
#include "band_test.hpp"

// From a policy's runs to the watch's bands. A band may always be narrower than its run: that costs a wake, never a
// wrong level. So whatever float cannot express safely gets Band::never().

namespace lodkit::detail {

/// Whether `x` is within `2^exponent` times of 1.
LODKIT_INLINE constexpr bool is_moderate(float x, int exponent) {
  const auto from_least =
      static_cast<std::uint32_t>(bits(x)) - static_cast<std::uint32_t>(bits(1.0f) - (exponent << 23));
  return from_least <= static_cast<std::uint32_t>(exponent) << 24;
}

template <class S>
Eye<S> eye_of(const View<Point<S>>& view) {
  const float through_lens = view.lens.half_height() / view.detail;
  const bool flat = view.lens.is_orthographic();
  return {view.eye, {1 / view.detail, flat ? 0 : through_lens}, flat ? through_lens : 0};
}

/// What bands need to know of the views, apart from where they are.
struct Optics {
  bool moderate = false;  ///< Whether readings can be trusted at all.
  bool any_flat = false, all_flat = true;
  float least_weight[2]{largest_float, largest_float}, most_weight[2]{};

  Optics() = default;
  template <class S>
  explicit Optics(std::span<const View<Point<S>>> views) : moderate(!views.empty()) {
    for (const auto& view : views) {
      const bool flat = view.lens.is_orthographic();
      moderate = moderate && is_moderate(view.detail, 15) && is_moderate(view.lens.half_height(), flat ? 45 : 15);
      any_flat = any_flat || flat;
      all_flat = all_flat && flat;
      const Eye<S> eye = eye_of(view);
      for (int lens = 0; lens < 2; ++lens) {
        least_weight[lens] = lesser(least_weight[lens], eye.weight[lens]);
        most_weight[lens] = greater(most_weight[lens], eye.weight[lens]);
      }
    }
  }

  bool operator==(const Optics&) const = default;
};

/// A policy as the tracker keeps it: only the runs that it has.
class Rule {
 public:
  /// A run with the ratios between which it holds.
  struct Span : Run {
    float low, high;
  };

  struct Decision {
    Level level;
    Band band;
  };

  explicit Rule(Allocator allocator) : runs_(allocator) {}

  void assign(const Policy& policy) {
    metric_ = policy.metric();
    level_count_ = static_cast<Level>(policy.level_count());
    const std::span<const Run> runs = policy.table().runs();
    const float hysteresis = policy.table().hysteresis();
    has_hysteresis_ = hysteresis > 0;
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
    return find_run(std::span(runs_), has_hysteresis_, key, previous);
  }

  /// The kinds of band that `decide` may give.
  [[nodiscard]] Kinds kinds() const {
    return metric_.measure == Measure::on_screen ? lens_bands : metric_.reference > 0 ? both_kinds : plain_bands;
  }

  /// Whether bands that were made under `before` can be wrong under `after`.
  [[nodiscard]] bool is_outdated_by(const Optics& before, const Optics& after) const {
    if (metric_.measure == Measure::to_surface) return before != after;
    return kinds() == both_kinds && (before.any_flat != after.any_flat || before.all_flat != after.all_flat);
  }

  /// The level that `select` gives, and a band in which it will go on giving it. No view's lens weight may pass
  /// `weight_ceiling` while that band is in use.
  template <class S>
  LODKIT_INLINE Decision decide(std::span<const View<Point<S>>> views, const Optics& optics, float weight_ceiling,
                                const Instance<Point<S>>& object, Level previous) const {
    const Key key = key_of(metric_, views, object);
    const Span& run = run_at(key, previous);
    const float radius = magnitude(static_cast<float>(object.radius));
    const bool on_screen = metric_.measure == Measure::on_screen;
    const float scale = on_screen ? object.detail * radius : object.detail;
    if (key == infinitely_far || !optics.moderate || !is_moderate(scale, 30) || !is_moderate(object.detail, 30))
        [[unlikely]] {
      return {run.level, odd_band(optics, object)};
    }
    if (on_screen) {
      // An eye inside the bound means level 0. At this reading or more, no eye can be inside.
      const float outside = run.low > 0 && !optics.all_flat ? radius * weight_ceiling : 0;
      return {run.level, Band::between(greater(run.low * scale, outside), run.high * scale, true)};
    }
    return {run.level, range_band(run, scale, radius, optics)};
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(runs_); }

 private:
  LODKIT_INLINE Band range_band(const Span& run, float scale, float radius, const Optics& optics) const {
    const bool follows_lens = metric_.reference > 0 && !optics.all_flat;
    if (follows_lens) {
      // The two kinds of view would each need a band of their own.
      if (optics.any_flat || !is_moderate(metric_.reference, 15)) return Band::never();
      scale *= metric_.reference;
    }
    float low = run.low * scale, high = run.high * scale;
    if (metric_.measure == Measure::to_surface) {
      if (!(radius < 0x1p59f) || high < 0) return Band::never();
      if (low > 0) low += radius * optics.most_weight[follows_lens ? 1 : 0];
      high += radius * optics.least_weight[follows_lens ? 1 : 0];
    }
    return Band::between(low, high, follows_lens);
  }

  template <class S>
  LODKIT_OUTLINE Band odd_band(const Optics& optics, const Instance<Point<S>>& object) const {
    if (!is_finite(object.center) || is_nan(object.radius) || !is_positive(object.detail)) return Band::always();
    if (!optics.moderate) return Band::never();
    const bool no_bound = metric_.measure == Measure::on_screen && object.radius == 0;
    return no_bound ? Band::between(0, largest_float, true) : Band::never();
  }

  Array<Span> runs_;
  Metric metric_;
  Level level_count_ = 0;
  bool has_hysteresis_ = false;
};

}  // namespace lodkit::detail
