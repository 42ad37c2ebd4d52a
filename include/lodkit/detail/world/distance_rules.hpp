#pragma once

#include "../watch/weight_envelope.hpp"
#include "distance_triggers.hpp"

// The world's two distance rules. Each verdict is exact; its band only says when to ask again.

namespace lodkit::detail {

template <class F>
LODKIT_INLINE auto is_within(const F& squared_distance, const F& reach, float scale) {
  return squared_distance < squared(pinned(reach * F(scale)));
}

/// Of some spots, whether any holds the eye, and which has the most room to spare.
template <class S>
struct NearestSpot {
  std::span<const Spot<S>> spots;  ///< Readable up to a multiple of 8.
  const Eye<S>& eye;
  float scale, stretch;

  bool any = false;
  float slack = -largest_float;  ///< As a reading; negative if the eye is outside them all.
  const Spot<S>* best = nullptr;

  template <int Width>
  LODKIT_INLINE void run() {
    using F = Floats<Width>;
    constexpr float lane_numbers[8]{0, 1, 2, 3, 4, 5, 6, 7};
    const F lanes = load<F>(lane_numbers);
    F most = slack, where = 0;
    unsigned inside = 0;
    for (std::size_t first = 0; first < spots.size(); first += Width) {
      const Sighting<F> seen = sight_spots<Width>(&spots[first]);
      const F squared_distance = squared_length(seen.x, seen.y, seen.z);
      // By its bits, because -ffast-math may let NaN pass any comparison.
      const auto real = !either(!(lanes < F(static_cast<float>(spots.size() - first))),
                                infinity_bits - 1 < bits(magnitude(squared_distance)));
      inside |= lane_bits(real) & lane_bits(is_within(squared_distance, seen.radius, scale));
      const F room = pick(real, seen.radius * F(stretch) - root(squared_distance) * F(eye.weight[plain_scale]), most);
      where = pick(most < room, F(static_cast<float>(first)), where);
      most = greater(most, room);
    }
    any = inside != 0;
    float rooms[8], firsts[8];
    store(rooms, most);
    store(firsts, where);
    for (std::size_t lane = 0; lane < Width; ++lane) {
      if (!(slack < rooms[lane])) continue;
      slack = rooms[lane];
      best = &spots[lesser(static_cast<std::size_t>(firsts[lane]) + lane, spots.size() - 1)];
    }
  }

  template <int Width>
  LODKIT_INLINE Sighting<Floats<Width>> sight_spots(const Spot<S>* first) const {
    if constexpr (Width == 1) {
      const Point<float> offset = first->at - eye.at;
      return {offset.x, offset.y, offset.z, first->reach, 1};
    } else {
      const auto as_instance = [](const Spot<S>& spot) { return Instance<Point<S>>{spot.at, spot.reach}; };
      return gather<Width>(first, as_instance, eye.at);
    }
  }
};

template <class S>
class Judge {
 public:
  Judge(Allocator allocator, float hysteresis) : eyes_(allocator), details_(allocator), hysteresis_(hysteresis) {}

  struct ViewChange {
    bool any;
    bool outdates_outside;  ///< The bands of families that have not given way.
  };

  template <class V>
  ViewChange set_views(std::span<const View<V>> views) {
    const bool other_count = views.size() != eyes_.size();
    bool any = other_count;
    eyes_.resize(views.size());
    details_.resize(views.size());
    WeightRange weights;
    for (std::size_t i = 0; i < views.size(); ++i) {
      const Point<S> at = point_of(views[i].eye);
      any = any || at != eyes_[i].at || views[i].detail != details_[i];
      eyes_[i] = {at, {1 / views[i].detail}};
      details_[i] = views[i].detail;
      weights.include(eyes_[i].weight[plain_scale]);
    }
    return {any, leeway_.follow(weights) || other_count};
  }

  [[nodiscard]] std::span<const Eye<S>> eyes() const { return eyes_; }

  /// The distance to the nearest eye, after detail.
  [[nodiscard]] LODKIT_INLINE float reading(const Point<S>& at) const {
    float least = largest_float;
    if (!is_finite(at)) return least;
    for (const Eye<S>& eye : eyes_) least = lesser(least, length(Point<float>(at - eye.at)) * eye.weight[plain_scale]);
    return least;
  }

  /// A root is reached within its own distance.
  [[nodiscard]] LODKIT_INLINE Verdict<S> root_verdict(const Spot<S>& spot, Side previous) const {
    if (!is_finite(spot.at)) return {Side::outside, spot.at, Band::always()};
    if (holds_an_eye(spot, stretch(previous))) return while_inside(spot);
    return {Side::outside, spot.at, Band::between(spot.reach * stretch(Side::outside), largest_float)};
  }

  /// A parent gives way within its child distance, which is `own.reach`, or when some child is within its own.
  /// `spots_of(group)` gives a group's spots. An `outside` band holds only until `set_views` says otherwise.
  LODKIT_INLINE Verdict<S> family_verdict(const Spot<S>& own, const Family& family, const auto& spots_of, Side previous,
                                          VectorPath path, std::size_t& examined) const {
    if (holds_an_eye(own, stretch(previous))) return while_inside(own);

    const float widest = stretch(previous == Side::outside ? previous : Side::inside), own_reading = reading(own.at);
    const float beyond_all =
        greater(own.reach * widest, family.longest_reach * widest + family.spread * leeway_.range().most) * 1.00001f;
    if (own_reading > beyond_all && own_reading < largest_float) {
      return {Side::outside, own.at, Band::between(beyond_all, largest_float)};
    }

    bool any = false;
    float slack = own.reach * stretch(previous) - own_reading;
    const Spot<S>* best = &own;
    for (const Group* group = family.groups; group != nullptr && !any; group = group->next) {
      for (std::size_t i = 0; i < eyes_.size(); ++i) {
        NearestSpot<S> search{spots_of(*group), eyes_[i], details_[i] * stretch(previous), stretch(previous)};
        run_on_lanes(path, search);
        examined += group->count;
        any = any || search.any;
        if (slack < search.slack) best = search.best;
        slack = greater(slack, search.slack);
      }
    }
    if (any) return while_inside(*best);
    // No sphere fits between the eye and the children's, so watch the eye's own place. Bands cannot do that for two.
    if (eyes_.size() != 1) return {Side::outside, own.at, Band::never()};
    const float shrink = leeway_.range().least / eyes_[0].weight[plain_scale];
    const float room = -slack * 0.999f * shrink - (1 - shrink) * greater(own.reach, family.longest_reach) -
                       1e-5f * greater(beyond_all, own_reading);
    return {Side::outside, eyes_[0].at, is_positive(room) ? Band::between(0, room) : Band::never()};
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(eyes_, details_); }

 private:
  /// Each side holds a little past the distance.
  [[nodiscard]] LODKIT_INLINE float stretch(Side side) const {
    return side == Side::undecided ? 1 : side == Side::inside ? 1 + hysteresis_ : 1 - hysteresis_;
  }

  [[nodiscard]] LODKIT_INLINE bool holds_an_eye(const Spot<S>& spot, float stretched) const {
    if (!is_finite(spot.at)) return false;
    for (std::size_t i = 0; i < eyes_.size(); ++i) {
      const Point<float> offset = spot.at - eyes_[i].at;
      if (is_within(squared_length(offset.x, offset.y, offset.z), spot.reach, details_[i] * stretched)) return true;
    }
    return false;
  }

  [[nodiscard]] LODKIT_INLINE Verdict<S> while_inside(const Spot<S>& spot) const {
    return {Side::inside, spot.at, Band::between(0, spot.reach * stretch(Side::inside))};
  }

  Array<Eye<S>> eyes_;
  Array<float> details_;
  WeightEnvelope leeway_{1.03f, 8};
  float hysteresis_;
};

}  // namespace lodkit::detail
