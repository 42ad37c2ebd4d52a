#pragma once

#include "chunk_store.hpp"
#include "open_chunk.hpp"
#include "viewpoints.hpp"

namespace lodkit::detail {

/// `Width` objects of a chunk, relative to a point. Doubles lose it before they are rounded.
template <int Width, class S, class Entity>
LODKIT_INLINE Sighting<Floats<Width>> sight_lanes(const Chunk<S, Entity>& chunk, unsigned lane, const Point<S>& from) {
  using F = Floats<Width>;
  const auto less = [lane](const S* values, S zero) LODKIT_INLINE_LAMBDA {
    if constexpr (std::is_same_v<S, float>) {
      return load<F>(values + lane) - F(zero);
    } else {
      float rounded[Width];
      for (unsigned index = 0; index < Width; ++index) rounded[index] = static_cast<float>(values[lane + index] - zero);
      return load<F>(rounded);
    }
  };
  return {less(chunk.x, from.x), less(chunk.y, from.y), less(chunk.z, from.z), less(chunk.radius, 0),
          load<F>(chunk.detail + lane)};
}

/// Gives each object of one chunk the level that `select` would, and says how far the eyes can go before any changes.
template <class S, class Entity>
class ChunkLevels {
 public:
  ChunkLevels(const ChunkStore<S, Entity>& store, const ModelTable& models, const Viewpoints<S>& viewpoints,
              Chunk<S, Entity>& chunk, OpenChunk& open)
      : store_(store), models_(models), viewpoints_(viewpoints), chunk_(chunk), open_(open) {}

  template <int Width>
  LODKIT_INLINE float run() {
    if (chunk_.placed == 0) return boundless;
    const Slot first_model = chunk_.model[std::countr_zero(chunk_.placed)];
    const bool is_usual = chunk_.has_one_metric && !viewpoints_.views.empty();
    const LaneMask odd = is_usual ? find_keys<Width>(models_.briefs[first_model].metric) : ~LaneMask{0};
    if ((odd & chunk_.placed) != 0) find_keys_one_by_one(odd & chunk_.placed);

    const std::span<const Run> runs = models_.table_of(first_model).runs();
    if (open_.is_new && chunk_.has_one_policy && runs.size() <= most_lane_runs) {
      const LaneMask remembered = models_.any_hysteresis ? chunk_.seen : 0;
      decide_all<Width>(runs, remembered | chunk_.has_settings);
    } else {
      open_.undecided |= out_of_band<Width>();
    }
    if ((open_.undecided & chunk_.placed) != 0) decide(open_.undecided & chunk_.placed);
    open_.undecided = 0;
    return lesser(slack<Width>(), clearance());
  }

 private:
  static constexpr std::size_t most_lane_runs = 8;

  /// Returns the lanes that float may have spoilt.
  template <int Width>
  LODKIT_INLINE LaneMask find_keys(const Metric& metric) {
    using F = Floats<Width>;
    LaneMask odd = 0;
    bool is_first = true;
    for (const View<Point<S>>& view : viewpoints_.views) {
      const ViewScale scale(metric, view);
      for (unsigned lane = 0; lane < chunk_size; lane += Width) {
        const Sighting<F> seen = sight_lanes<Width>(chunk_, lane, view.eye);
        const auto [ratio, range_check] = measure_ratio(metric.measure, scale, seen);
        const F unit = unit_of(metric, scale, seen.radius, seen.detail);
        store(open_.key + lane, is_first ? bits(ratio) : lesser(bits(ratio), load<Ints<Width>>(open_.key + lane)));
        store(units_ + lane, is_first ? unit : lesser(unit, load<F>(units_ + lane)));
        odd |= LaneMask{range_check.lanes()} << lane;
      }
      is_first = false;
    }
    return odd;
  }

  /// The distance that adds 1 to a ratio.
  template <class F>
  LODKIT_INLINE static F unit_of(const Metric& metric, const ViewScale& scale, const F& radius, const F& detail) {
    const F unit = pinned(detail * F(scale.scale));
    return metric.measure == Measure::on_screen ? unit * magnitude(radius) : unit;
  }

  LODKIT_OUTLINE void find_keys_one_by_one(LaneMask lanes) {
    const std::span<const View<Point<S>>> views = viewpoints_.views;
    for (const unsigned lane : SetBits{lanes}) {
      const Metric& metric = models_.briefs[chunk_.model[lane]].metric;
      const Instance<Point<S>> instance = chunk_.instance(lane);
      open_.key[lane] = key_of(metric, views, instance);
      float least = boundless;
      for (const View<Point<S>>& view : views) {
        const float unit = unit_of(metric, ViewScale(metric, view), narrowed(instance.radius), instance.detail);
        least = is_positive(unit) ? lesser(least, unit) : 0;
      }
      units_[lane] = least;
    }
  }

  /// With no memory of earlier levels. It leaves `others` undecided, with their levels as they were.
  template <int Width>
  LODKIT_INLINE void decide_all(std::span<const Run> runs, LaneMask others) {
    using Keys = Ints<Width>;
    std::int32_t levels[chunk_size];
    for (unsigned lane = 0; lane < chunk_size; lane += Width) {
      const Keys key = load<Keys>(open_.key + lane);
      Keys level = runs[0].level;
      Keys low = runs[0].hold_from;
      Keys high = runs[0].hold_until;
      for (const Run& run : runs.subspan(1)) {
        const auto is_before = key < Keys(run.start_key);
        level = pick(is_before, level, Keys(run.level));
        low = pick(is_before, low, Keys(run.hold_from));
        high = pick(is_before, high, Keys(run.hold_until));
      }
      store(levels + lane, level);
      store(open_.low + lane, low);
      store(open_.high + lane, high);
    }
    for (const unsigned lane : SetBits{others}) levels[lane] = chunk_.wanted[lane];
    for (unsigned lane = 0; lane < chunk_size; ++lane) chunk_.wanted[lane] = static_cast<Level>(levels[lane]);
    open_.undecided = others;
  }

  template <int Width>
  [[nodiscard]] LODKIT_INLINE LaneMask out_of_band() const {
    using Keys = Ints<Width>;
    LaneMask lanes = 0;
    for (unsigned lane = 0; lane < chunk_size; lane += Width) {
      const Keys key = load<Keys>(open_.key + lane);
      const unsigned held =
          lane_bits(key < load<Keys>(open_.high + lane)) & ~lane_bits(key < load<Keys>(open_.low + lane));
      lanes |= LaneMask{held} << lane;
    }
    return ~lanes;
  }

  LODKIT_OUTLINE void decide(LaneMask lanes) {
    for (const unsigned lane : SetBits{lanes}) {
      const BandTable& table = models_.table_of(chunk_.model[lane]);
      const bool remembers = has_lane(chunk_.seen, lane) || !open_.is_new;
      Run run = table.finder().find(table.runs(), open_.key[lane], remembers ? chunk_.wanted[lane] : no_level);
      const Level forced = store_.settings_of(chunk_, lane).forced;
      if (forced != no_level) run = {0, 0, 0, infinitely_far, forced};
      open_.low[lane] = run.hold_from;
      open_.high[lane] = run.hold_until;
      if (run.level != chunk_.wanted[lane]) open_.changed |= lane_bit(lane);
      chunk_.wanted[lane] = run.level;
    }
  }

  /// A ratio changes by at most the eye's travel over the object's unit.
  template <int Width>
  LODKIT_INLINE float slack() {
    using F = Floats<Width>;
    using Keys = Ints<Width>;
    constexpr float above = 1.0001f;  // These two allow for rounding.
    constexpr float below = 0.9999f;
    for (const unsigned lane : SetBits{~chunk_.placed}) {
      open_.key[lane] = 0;
      open_.low[lane] = 0;
      open_.high[lane] = infinitely_far;
      units_[lane] = 1;
    }
    F least = boundless;
    for (unsigned lane = 0; lane < chunk_size; lane += Width) {
      const auto ratio_at = [lane](const Key* keys) LODKIT_INLINE_LAMBDA {
        return root(from_bits(lesser(load<Keys>(keys + lane), Keys(first_huge_key))));
      };
      const F ratio = ratio_at(open_.key);
      const F outward = pinned(ratio_at(open_.high) * F(below)) - ratio;
      const F inward = ratio - pinned(ratio_at(open_.low) * F(above));
      const F gap = pick(load<Keys>(open_.low + lane) == Keys(0), outward, lesser(inward, outward));
      least = lesser(least, pinned(gap * lesser(load<F>(units_ + lane), F(boundless))));
    }
    float lanes[Width];
    store(lanes, least);
    return *std::min_element(lanes, lanes + Width);
  }

  /// A ratio on screen jumps where an eye enters the object's bound.
  [[nodiscard]] float clearance() const {
    float least = boundless;
    for (const RangeEye& eye : viewpoints_.eyes)
      least = lesser(least, store_.chunk_boxes[open_.chunk / group_size].clearance(open_.chunk % group_size, eye.at));
    return least * 0.999f;
  }

  const ChunkStore<S, Entity>& store_;
  const ModelTable& models_;
  const Viewpoints<S>& viewpoints_;
  Chunk<S, Entity>& chunk_;
  OpenChunk& open_;
  float units_[chunk_size];
};

}  // namespace lodkit::detail
