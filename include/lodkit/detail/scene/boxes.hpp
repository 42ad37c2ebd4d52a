#pragma once

#include "../frustum/lane_frustum.hpp"
#include "chunk.hpp"

namespace lodkit::detail {

/// Stands for a size or a distance with no end. Its square overflows to infinity, which compares rightly.
inline constexpr float boundless = 1e30f;

/// How far away something is still drawn, at a detail of 1. The part by lens grows with the view's zoom.
struct DrawReach {
  float plain = 0;
  float by_lens = 0;
};

/// Bounds some objects, relative to the scene's origin.
struct Box {
  Point<float> low{boundless, boundless, boundless};  ///< Of the centres.
  Point<float> high{-boundless, -boundless, -boundless};
  float radius = 0;
  DrawReach reach;

  [[nodiscard]] bool empty() const { return low.x > high.x; }
  [[nodiscard]] float girth() const { return empty() ? 0 : (high.x - low.x) + (high.y - low.y) + (high.z - low.z); }

  LODKIT_INLINE void include(const Box& other) {
    low = {lesser(low.x, other.low.x), lesser(low.y, other.low.y), lesser(low.z, other.low.z)};
    high = {greater(high.x, other.high.x), greater(high.y, other.high.y), greater(high.z, other.high.z)};
    radius = greater(radius, other.radius);
    reach = {greater(reach.plain, other.reach.plain), greater(reach.by_lens, other.reach.by_lens)};
  }
};

/// An eye, relative to the scene's origin, and what multiplies each part of a DrawReach.
struct RangeEye {
  Point<float> at;
  DrawReach scale;
};

/// 64 boxes, field by field. Each is padded for rounding, so its tests err only towards looking closer.
class BoxBlock {
 public:
  /// Of one frustum.
  struct Sides {
    LaneMask touched = 0;                      ///< Some sphere may be in it.
    LaneMask inside = 0;                       ///< Every sphere is.
    PlaneSet planes = 0;                       ///< That any box may cross.
    LaneMask crossing[Frustum::max_planes]{};  ///< Set only for those.

    [[nodiscard]] LODKIT_INLINE PlaneSet crossed_by(unsigned lane) const {
      PlaneSet crossed = 0;
      for (const unsigned plane : SetBits{planes})
        crossed |= static_cast<PlaneSet>(crossing[plane] >> lane & 1) << plane;
      return crossed;
    }
  };

  LaneMask filled = 0;

  [[nodiscard]] const Box& operator[](unsigned lane) const { return boxes_[lane]; }

  /// Above the rounding in the distance of any of a box's spheres from a plane, or `boundless`.
  [[nodiscard]] float margin(unsigned lane) const { return margins_[lane]; }

  void set(unsigned lane, const Box& box, float least_margin) {
    boxes_[lane] = box;
    set_bit(filled, lane, !box.empty());
    const auto farthest = [](float low, float high) { return greater(magnitude(low), magnitude(high)); };
    const float size =
        farthest(box.low.x, box.high.x) + farthest(box.low.y, box.high.y) + farthest(box.low.z, box.high.z);
    const bool is_huge = !(size + box.radius < 1e18f);
    const float margin = pinned(2 * LaneFrustum::rounding_share * (size + box.radius)) + least_margin;
    const auto set_axis = [&](int axis, float low, float high) {
      middle_[axis][lane] = is_huge ? 0 : (low + high) / 2;
      half_[axis][lane] = is_huge ? boundless : (high - low) / 2 + margin;
    };
    set_axis(0, box.low.x, box.high.x);
    set_axis(1, box.low.y, box.high.y);
    set_axis(2, box.low.z, box.high.z);
    margins_[lane] = is_huge ? boundless : margin;
    radius_[lane] = box.radius;
    plain_[lane] = box.reach.plain;
    by_lens_[lane] = box.reach.by_lens;
  }

  /// The boxes in which something may be near enough to an eye to be drawn.
  template <int Width>
  [[nodiscard]] LODKIT_INLINE LaneMask in_range(std::span<const RangeEye> eyes) const {
    using F = Floats<Width>;
    LaneMask beyond_all = filled;
    for (const RangeEye& eye : eyes) {
      LaneMask beyond = 0;
      for (unsigned lane = 0; lane < group_size; lane += Width)
        beyond |= LaneMask{lane_bits(squared(range<F>(lane, eye)) < squared_gap<F>(lane, eye.at))} << lane;
      beyond_all &= beyond;
    }
    return eyes.empty() ? filled : filled & ~beyond_all;
  }

  /// From within this distance of a box, something in it may be drawn.
  template <class F = float>
  [[nodiscard]] LODKIT_INLINE F range(unsigned lane, const RangeEye& eye) const {
    constexpr float padding = 1.001f;
    const F reach =
        greater(load<F>(plain_ + lane) * F(eye.scale.plain), load<F>(by_lens_ + lane) * F(eye.scale.by_lens));
    return pinned((pinned(reach) + load<F>(radius_ + lane)) * F(padding));
  }

  [[nodiscard]] LODKIT_INLINE float gap(unsigned lane, const Point<float>& eye) const {
    return root(squared_gap<float>(lane, eye));
  }

  template <int Width>
  LODKIT_INLINE void find_sides(const LaneFrustum& frustum, PlaneSet planes, LaneMask among, Sides& sides) const {
    LaneMask outside = 0;
    LaneMask inside = among;
    for (const unsigned plane : SetBits{planes}) {
      LaneMask within = 0;
      LODKIT_UNROLL
      for (unsigned lane = 0; lane < group_size; lane += Width) {
        const auto [is_outside, is_inside] = test<Floats<Width>>(frustum, plane, lane);
        outside |= LaneMask{is_outside} << lane;
        within |= LaneMask{is_inside} << lane;
      }
      inside &= within;
      sides.crossing[plane] = ~within;
    }
    sides.touched = among & ~outside;
    sides.inside = inside;
    sides.planes = planes;
  }

  /// Those of `planes` that one box crosses. Nothing if it is outside any.
  [[nodiscard]] LODKIT_INLINE std::optional<PlaneSet> crossed(const LaneFrustum& frustum, PlaneSet planes,
                                                              unsigned lane) const {
    PlaneSet result = 0;
    for (const unsigned plane : SetBits{planes}) {
      const auto [is_outside, is_inside] = test<float>(frustum, plane, lane);
      if (is_outside != 0) return std::nullopt;
      result |= (1 - is_inside) << plane;
    }
    return result;
  }

 private:
  struct Side {
    unsigned outside;
    unsigned inside;
  };

  template <class F>
  [[nodiscard]] LODKIT_INLINE Side test(const LaneFrustum& frustum, unsigned plane, unsigned lane) const {
    const F distance =
        frustum.distance(plane, load<F>(middle_[0] + lane), load<F>(middle_[1] + lane), load<F>(middle_[2] + lane));
    const F spread =
        frustum.spread(plane, load<F>(half_[0] + lane), load<F>(half_[1] + lane), load<F>(half_[2] + lane));
    return {lane_bits(distance + spread + load<F>(radius_ + lane) < F(0)), lane_bits(spread < distance)};
  }

  template <class F>
  [[nodiscard]] LODKIT_INLINE F squared_gap(unsigned lane, const Point<float>& eye) const {
    const auto gap = [&](int axis, float at) LODKIT_INLINE_LAMBDA {
      return greater(magnitude(load<F>(middle_[axis] + lane) - F(at)) - load<F>(half_[axis] + lane), F(0));
    };
    return squared_length(gap(0, eye.x), gap(1, eye.y), gap(2, eye.z));
  }

  alignas(cache_line) float middle_[3][group_size]{};
  float half_[3][group_size]{};
  float margins_[group_size]{};
  float radius_[group_size]{};
  float plain_[group_size]{};
  float by_lens_[group_size]{};
  Box boxes_[group_size];
};

}  // namespace lodkit::detail
