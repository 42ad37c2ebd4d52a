#pragma once

#include "box_tree.hpp"
#include "cameras.hpp"
#include "chunk.hpp"

// Which boxes may hold something to draw, and which of a chunk's objects are in a pass.

namespace lodkit::detail {

/// Whether zooming in lets objects of this metric be drawn further away.
LODKIT_INLINE bool follows_lens(const Metric& metric) {
  return metric.measure == Measure::on_screen || metric.reference > 0;
}

/// A bit for each box that is within its reach of some eye.
template <class F, class S>
LODKIT_INLINE unsigned boxes_in_range(const BoxLanes<F>& box, const Cameras<S>& cameras, bool is_by_lens) {
  constexpr float above_rounding = 1.0001f;
  unsigned out_of_range = lane_bits(box.reach < F(largest_float));
  for (const auto& eye : cameras.eyes) {
    const auto gap = [&](int axis, float offset) LODKIT_INLINE_LAMBDA {
      return greater(greater(box.low[axis] - F(offset), F(offset) - box.high[axis]), F(0));
    };
    const F reach = pinned(box.reach * F(is_by_lens ? eye.lens_scale : eye.scale));
    const F limit = pinned(pinned(reach + box.radius) + F(eye.rounding)) * F(above_rounding);
    const F squared_gap = squared_length(gap(0, eye.offset.x), gap(1, eye.offset.y), gap(2, eye.offset.z));
    out_of_range &= lane_bits(squared(pinned(limit)) < squared_gap);
  }
  return ~out_of_range;
}

/// What a frustum makes of lanes of boxes.
template <int Width>
struct BoxVerdict {
  unsigned kept;         ///< A bit for each box that is not wholly outside.
  Ints<Width> crossed;   ///< The PlaneSet that its objects must still be tested against.
  Floats<Width> margin;  ///< Above the rounding in their distances. It is infinite where float will not do.
};

/// The boxes are inside every plane but `planes`.
template <int Width>
LODKIT_INLINE BoxVerdict<Width> cull_boxes(const BoxLanes<Floats<Width>>& box, const LaneFrustum& frustum,
                                           PlaneSet planes) {
  using F = Floats<Width>;
  using Sets = Ints<Width>;
  const auto farthest = [&](int axis) LODKIT_INLINE_LAMBDA { return greater(F(0) - box.low[axis], box.high[axis]); };
  unsigned odd = 0;
  const F margin = frustum.margin_for(Sighting<F>{farthest(0), farthest(1), farthest(2), box.radius, F(0)}, odd);
  const F outer_edge = F(0) - margin - box.radius;

  unsigned outside = 0;
  Sets crossed = 0;
  for (const unsigned index : SetBits{planes}) {
    const LaneFrustum::FloatPlane& plane = frustum.at(index);
    const auto ends = [&](int axis, float normal) LODKIT_INLINE_LAMBDA {
      const F low = pinned(box.low[axis] * F(normal));
      const F high = pinned(box.high[axis] * F(normal));
      return Pairs<F>{lesser(low, high), greater(low, high)};
    };
    const Pairs<F> x = ends(0, plane.x);
    const Pairs<F> y = ends(1, plane.y);
    const Pairs<F> z = ends(2, plane.z);
    const F least_inside = pinned(x.first + y.first) + pinned(z.first + F(plane.w));
    const F most_inside = pinned(x.second + y.second) + pinned(z.second + F(plane.w));
    outside |= lane_bits(most_inside < outer_edge);
    crossed = pick(margin < least_inside, crossed, crossed | Sets(1 << index));
  }
  if (odd == 0) [[likely]]
    return {~outside, crossed, margin};
  const auto is_odd = Sets(0) < ones_in<Width>(odd, 0);
  return {~outside | odd, pick(is_odd, Sets(static_cast<std::int32_t>(planes)), crossed),
          pick(is_odd, F(infinity), margin)};
}

template <class S>
LODKIT_OUTLINE LaneMask cull_exactly(const Chunk<S>& chunk, const Frustum& frustum, LaneMask lanes) {
  for (const unsigned lane : SetBits{lanes}) set_bit(lanes, lane, !frustum.culls(chunk.instance(lane)));
  return lanes;
}

/// The objects that their settings keep out of a pass.
template <class S>
LODKIT_OUTLINE LaneMask left_out_of(std::size_t pass, const Chunk<S>& chunk, std::span<const ObjectSettings> settings) {
  LaneMask lanes = 0;
  for (const unsigned lane : SetBits{chunk.has_settings}) {
    const ObjectSettings& own = settings[chunk.settings[lane]];
    lanes |= LaneMask{!has_pass(own.passes & ~own.occluded, pass)} << lane;
  }
  return lanes;
}

/// The objects of a chunk that are in a pass. `planes` and `margin` are the verdict on its box.
template <int Width, class S>
LODKIT_INLINE LaneMask cull_chunk(const Chunk<S>& chunk, const Cameras<S>& cameras, std::size_t pass, PlaneSet planes,
                                  float margin, std::span<const ObjectSettings> settings) {
  using F = Floats<Width>;
  LaneMask kept = chunk.used;
  if (chunk.has_settings != 0) kept &= ~left_out_of(pass, chunk, settings);
  if (planes == 0) return kept;
  if (!is_finite(margin)) return cull_exactly(chunk, cameras.passes[pass].frustum, kept);

  const LaneFrustum& frustum = cameras.planes[pass];
  const Point<S> origin = cameras.origin;
  F least[chunk_size / Width];
  LODKIT_UNROLL
  for (F& distance : least) distance = largest_float;
  for (const unsigned plane : SetBits{planes}) {
    LODKIT_UNROLL
    for (unsigned first = 0; first < chunk_size; first += Width) {
      const Sighting<F> seen = chunk.template sight<Width>(first, origin);
      least[first / Width] = lesser(least[first / Width], frustum.distance(plane, seen.x, seen.y, seen.z));
    }
  }
  const auto clear_by = [&](float clearance) LODKIT_INLINE_LAMBDA {
    return lanes_where<Width>([&](unsigned first) LODKIT_INLINE_LAMBDA {
      return F(clearance) < least[first / Width] + magnitude(load_offsets<Width>(chunk.radius + first, S{0}));
    });
  };
  kept &= clear_by(-margin);
  const LaneMask unsure = kept & ~clear_by(margin);
  return unsure == 0 ? kept : (kept & ~unsure) | cull_exactly(chunk, cameras.passes[pass].frustum, unsure);
}

/// Brings up to date what a chunk remembers. An update writes only to the chunks that it visits, so this is called
/// before any other is read or edited.
template <class S>
struct LastUpdate {
  const Cameras<S>& cameras;
  const Array<ObjectSettings>& settings;
  bool recalls_hidden = false;  ///< For fades and hysteresis, to which being hidden in a pass is not being in none.

  LODKIT_INLINE void catch_up(Chunk<S>& chunk) const {
    if (chunk.update == cameras.update) return;
    chunk.update = cameras.update;
    chunk.drawn = 0;
    chunk.fading = 0;
    chunk.seen = recalls_hidden ? hidden_in_passes(chunk) : 0;
  }

  /// The same for one object, leaving its chunk as it is.
  [[nodiscard]] LastLevels passed_over(const Chunk<S>& chunk, unsigned lane) const {
    return recalls_hidden && has_bit(hidden_in_passes(chunk), lane) ? LastLevels{hidden, hidden, hidden, hidden}
                                                                    : LastLevels();
  }

 private:
  /// A chunk is passed over for being in no pass, or for being out of range. Only then can any have been hidden.
  [[nodiscard]] LODKIT_OUTLINE LaneMask hidden_in_passes(const Chunk<S>& chunk) const {
    const Point<float> low = chunk.box.low - cameras.origin;
    const Point<float> high = chunk.box.high - cameras.origin;
    const BoxLanes<float> box{{low.x, low.y, low.z}, {high.x, high.y, high.z}, chunk.box.radius, chunk.box.reach};
    if (has_bit(boxes_in_range(box, cameras, follows_lens(chunk.metric)), 0)) return 0;
    LaneMask lanes = 0;
    for (std::size_t pass = 0; pass < cameras.planes.size() && lanes != chunk.used; ++pass) {
      const auto [kept, crossed, margin] = cull_boxes<1>(box, cameras.planes[pass], cameras.planes[pass].all());
      if (has_bit(kept, 0))
        lanes |= cull_chunk<narrow_width>(chunk, cameras, pass, static_cast<PlaneSet>(crossed), margin, settings);
    }
    return lanes;
  }
};

}  // namespace lodkit::detail
