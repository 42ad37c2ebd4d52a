#pragma once

#include "../simd/rows.hpp"
#include "chunk_store.hpp"
#include "viewpoints.hpp"

// How far a chunk's objects are from the eyes, in the terms of their policies.

namespace lodkit::detail {

/// `Width` objects of a chunk, relative to a point. Doubles lose it before they are rounded.
template <int Width, class S, class Entity>
LODKIT_INLINE Sighting<Floats<Width>> sight_lanes(const Chunk<S, Entity>& chunk, unsigned lane, const Point<S>& from) {
  using F = Floats<Width>;
  return {load_offsets<Width>(chunk.x + lane, from.x), load_offsets<Width>(chunk.y + lane, from.y),
          load_offsets<Width>(chunk.z + lane, from.z), load_offsets<Width>(chunk.radius + lane, S{0}),
          load<F>(chunk.detail + (chunk.has_one_detail ? 0 : lane))};
}

/// The distance that adds 1 to a ratio. So a ratio changes by at most the eye's travel over this.
template <class F>
LODKIT_INLINE F unit_of(const Metric& metric, const ViewScale& scale, const F& radius, const F& detail) {
  const F unit = pinned(detail * F(scale.scale));
  return metric.measure == Measure::on_screen ? unit * magnitude(radius) : unit;
}

/// In the view where it is least.
template <class S>
float unit_of(const Metric& metric, std::span<const View<Point<S>>> views, const Instance<Point<S>>& instance) {
  float least = boundless;
  for (const View<Point<S>>& view : views) {
    const float unit = unit_of(metric, ViewScale(metric, view), narrowed(instance.radius), instance.detail);
    least = is_positive(unit) ? lesser(least, unit) : 0;
  }
  return least;
}

/// Each is a little short of the whole way, to allow for rounding.
inline constexpr float slack_above = 1.0001f;
inline constexpr float slack_below = 0.9999f;

template <class Keys>
LODKIT_INLINE auto ratio_of(const Keys& key) {
  return root(from_bits(lesser(key, Keys(first_huge_key))));
}

/// How far an eye can go while the key of this ratio stays in `[low, high)`.
template <class Keys, class F>
LODKIT_INLINE F slack_in_band(const F& ratio, const Keys& low, const Keys& high, const F& unit) {
  const F outward = pinned(ratio_of(high) * F(slack_below)) - ratio;
  const F inward = ratio - pinned(ratio_of(low) * F(slack_above));
  return pinned(pick(low == Keys(0), outward, lesser(inward, outward)) * unit);
}

/// One chunk's keys and units. Lanes that are not placed have values that limit no slack.
struct alignas(cache_line) ChunkKeys {
  Key key[chunk_size];
  float unit[chunk_size];  ///< At most `boundless`.
  float radius[chunk_size];

  template <int Width, class S, class Entity>
  LODKIT_INLINE void measure(const Chunk<S, Entity>& chunk, const ModelTable& models, const Viewpoints<S>& viewpoints) {
    const std::span<const View<Point<S>>> views = viewpoints.views;
    LaneMask odd = ~LaneMask{0};
    if (chunk.has_one_metric && !views.empty()) {
      const Metric metric = models.briefs[chunk.first_model].metric;
      odd = metric.measure == Measure::on_screen && views.size() == 1
                ? measure_in<Width>(chunk, {Measure::on_screen, 0}, views[0], /*is_first=*/true)
                : measure_in_all<Width>(chunk, metric, views);
    }
    if ((odd & chunk.placed) != 0) measure_one_by_one(chunk, models, views, odd & chunk.placed);
    for (const unsigned lane : SetBits{~chunk.placed}) {
      key[lane] = 0;
      unit[lane] = boundless;
      radius[lane] = -boundless;
    }
  }

 private:
  template <int Width, class S, class Entity>
  LODKIT_INLINE LaneMask measure_in_all(const Chunk<S, Entity>& chunk, const Metric& metric,
                                        std::span<const View<Point<S>>> views) {
    LaneMask odd = 0;
    for (const View<Point<S>>& view : views) odd |= measure_in<Width>(chunk, metric, view, &view == views.data());
    return odd;
  }

  /// Returns the lanes that float may have spoilt.
  template <int Width, class S, class Entity>
  LODKIT_INLINE LaneMask measure_in(const Chunk<S, Entity>& chunk, Metric metric, View<Point<S>> view, bool is_first) {
    using F = Floats<Width>;
    const ViewScale scale(metric, view);
    RangeCheck<Ints<Width>> whole{0};
    for (unsigned lane = 0; lane < chunk_size; lane += Width) {
      const Sighting<F> seen = sight_lanes<Width>(chunk, lane, view.eye);
      const auto [ratio, range_check] = measure_ratio(metric.measure, scale, seen);
      const F units = unit_of(metric, scale, seen.radius, seen.detail);
      store(key + lane, is_first ? bits(ratio) : lesser(bits(ratio), load<Ints<Width>>(key + lane)));
      store(unit + lane, lesser(is_first ? F(boundless) : load<F>(unit + lane), units));
      store(radius + lane, magnitude(seen.radius));
      store(worst_ + lane, range_check.worst);
      whole.note(range_check.worst);
    }
    LaneMask odd = 0;
    for (unsigned lane = whole.lanes() != 0 ? 0 : chunk_size; lane < chunk_size; lane += Width)
      odd |= LaneMask{RangeCheck<Ints<Width>>{load<Ints<Width>>(worst_ + lane)}.lanes()} << lane;
    return odd;
  }

  template <class S, class Entity>
  LODKIT_OUTLINE void measure_one_by_one(const Chunk<S, Entity>& chunk, const ModelTable& models,
                                         std::span<const View<Point<S>>> views, LaneMask lanes) {
    for (const unsigned lane : SetBits{lanes}) {
      const Metric& metric = models.briefs[chunk.model[lane]].metric;
      key[lane] = key_of(metric, views, chunk.instance(lane));
      unit[lane] = unit_of(metric, views, chunk.instance(lane));
      radius[lane] = narrowed(magnitude(chunk.radius[lane]));
    }
  }

  Key worst_[chunk_size];
};

}  // namespace lodkit::detail
