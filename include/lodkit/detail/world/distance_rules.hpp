#pragma once

#include "../simd/dispatch.hpp"
#include "../views.hpp"
#include "../watch/band.hpp"
#include "distance_triggers.hpp"
#include "sphere_search.hpp"

// The world's two distance rules:
//
//   A root is reached while an eye is inside its sphere.
//   A parent gives way while an eye is inside the sphere of its child distance, or inside the sphere of any child.
//
// An eye's weight w is 1 / detail, and the reading of a point is the least w * distance over the eyes. So a sphere of
// radius R holds an eye while the reading of its centre is below k * R, where k is the stretch for hysteresis h:
//
//   reading  0 ------------------ (1-h)R ----- R ----- (1+h)R ------------------>
//            [ an inside result holds ........................)
//                                       [ an outside result holds ..............
//
// Each result is exact. It comes with a band of readings of one point, within which it cannot change, and the test is
// made again only when the reading leaves that band. A band that is too narrow costs time, and is never wrong.
// A root has the two bands above. A parent has three, for its spheres may lie anywhere:
//
//          . - ~ ~ ~ ~ ~ ~ ~ - .
//       '    .---.      .---.    '
//     '     (  a  )    (  1  )     '         1  in a sphere:      while_inside
//    :       '---'  .-. '---'       :   2    2  beyond them all:  beyond_all_spheres
//     .        3   ( P )           .         3  between them:     room_between_spheres
//       .           '-'          .
//          ' - . _ _ _ _ _ . - '

namespace lodkit::detail {

template <class S>
class DistanceRules {
 public:
  explicit DistanceRules(Allocator allocator) : views_(allocator), eyes_(allocator) {}

  struct ViewChange {
    bool any;
    bool outdates_outside;  ///< The bands of the parents that have not given way no longer hold.
  };

  template <class V>
  ViewChange set_views(std::span<const View<V>> views, float hysteresis) {
    hysteresis_ = hysteresis;
    const ViewChanges changes = views_.assign(views);
    eyes_.resize(views.size());
    WeightRange weights;
    for (std::size_t i = 0; i < views.size(); ++i) {
      eyes_[i] = {point_of(views[i].eye), {1 / views[i].detail}};
      weights.include(eyes_[i].weight[plain_scale]);
    }
    const bool left_envelope = envelope_.follow(weights);
    return {changes.eyes || changes.details, left_envelope || changes.count};
  }

  [[nodiscard]] std::span<const Eye<S>> eyes() const { return eyes_; }
  [[nodiscard]] float hysteresis() const { return hysteresis_; }

  /// What multiplies a radius, given the last result: each side holds a little past the distance.
  [[nodiscard]] LODKIT_INLINE float stretch(Side side) const {
    if (side == Side::undecided) return 1;
    return side == Side::inside ? 1 + hysteresis_ : 1 - hysteresis_;
  }

  /// The distance to the nearest eye, after detail.
  [[nodiscard]] LODKIT_INLINE float reading(const Point<S>& at) const {
    float least = largest_float;
    if (!is_finite(at)) return least;
    for (const Eye<S>& eye : eyes_) least = lesser(least, length(Point<float>(at - eye.at)) * eye.weight[plain_scale]);
    return least;
  }

  /// `inside` if the root is reached.
  [[nodiscard]] LODKIT_INLINE DistanceResult<S> test_root(const LodSphere<S>& sphere, Side previous) const {
    if (!is_finite(sphere.center)) return {Side::outside, sphere.center, Band::always()};
    if (holds_an_eye(sphere, previous)) return while_inside(sphere);
    return {Side::outside, sphere.center, Band::between(sphere.radius * stretch(Side::outside), largest_float)};
  }

  /// `inside` if the parent gives way. `own` has its child distance, and `maps.spheres(group)` gives its children's.
  /// An `outside` band holds only until `set_views` says otherwise.
  LODKIT_INLINE DistanceResult<S> test_parent(const LodSphere<S>& own, const Family& family, const auto& maps,
                                              Side previous, VectorPath path, std::size_t& examined) const {
    if (holds_an_eye(own, previous)) return while_inside(own);

    const float own_reading = reading(own.center);
    const float beyond_all = beyond_all_spheres(own, family, previous);
    if (own_reading > beyond_all && own_reading < largest_float)
      return {Side::outside, own.center, Band::between(beyond_all, largest_float)};

    bool child_holds_eye = false;
    float depth = own.radius * stretch(previous) - own_reading;
    const LodSphere<S>* deepest = &own;
    for (const SiblingGroup* group = family.groups; group != nullptr && !child_holds_eye; group = group->link.next) {
      for (std::size_t i = 0; i < eyes_.size(); ++i) {
        SphereSearch<S> search{maps.spheres(*group), eyes_[i], detail_of(i) * stretch(previous), stretch(previous)};
        run_on_lanes(path, search);
        examined += group->count;
        child_holds_eye = child_holds_eye || search.holds_eye;
        if (depth < search.depth) deepest = search.deepest;
        depth = greater(depth, search.depth);
      }
    }
    if (child_holds_eye) return while_inside(*deepest);

    // The third band is centred on the eye. It reads the nearest eye only, so it cannot hold two in their places.
    if (eyes_.size() != 1) return {Side::outside, own.center, Band::never()};
    const float largest_radius = greater(own.radius, family.largest_radius);
    const float room = room_between_spheres(-depth, largest_radius, greater(beyond_all, own_reading));
    return {Side::outside, eyes_[0].at, is_positive(room) ? Band::between(0, room) : Band::never()};
  }

 private:
  // A float reading is off by a few times 2^-24 of its size, so 1e-5 covers the rounding of several many times over.
  static constexpr float rounding_share = 1e-5f;
  static constexpr float rounded_up = 1.00001f;  ///< 1 + rounding_share.

  [[nodiscard]] LODKIT_INLINE float detail_of(std::size_t eye) const { return views_.all()[eye].detail; }

  [[nodiscard]] LODKIT_INLINE bool holds_an_eye(const LodSphere<S>& sphere, Side previous) const {
    if (!is_finite(sphere.center)) return false;
    const float stretched = stretch(previous);
    for (std::size_t i = 0; i < eyes_.size(); ++i) {
      const Point<float> offset = sphere.center - eyes_[i].at;
      if (is_within(squared_length(offset.x, offset.y, offset.z), sphere.radius, detail_of(i) * stretched)) return true;
    }
    return false;
  }

  /// Band 1. One sphere that holds an eye is enough, so the others need no watching.
  [[nodiscard]] LODKIT_INLINE DistanceResult<S> while_inside(const LodSphere<S>& sphere) const {
    return {Side::inside, sphere.center, Band::between(0, sphere.radius * stretch(Side::inside))};
  }

  /// Band 2: the parent's reading above which no sphere holds an eye. No child is farther than `spread` from the
  /// parent, so by the triangle inequality
  ///
  ///   reading(child) >= reading(parent) - w * spread
  ///
  /// and each child is out of range while reading(parent) > k * largest_radius + w * spread. It takes the greatest w of
  /// the envelope, and a k that serves both this test and the next.
  [[nodiscard]] LODKIT_INLINE float beyond_all_spheres(const LodSphere<S>& own, const Family& family,
                                                       Side previous) const {
    const float widest = stretch(previous == Side::outside ? Side::outside : Side::inside);
    const float beyond_children = family.largest_radius * widest + family.spread * envelope_.range().most;
    return greater(own.radius * widest, beyond_children) * rounded_up;
  }

  /// Band 3: how far the only eye may travel, as a reading of its present place, before it can enter a sphere. Each
  /// sphere's reading is now at least k * R + gap. The weight may fall to s times what it is, where s comes from the
  /// envelope, so after a travel of t that reading is at least s * (k * R + gap) - t. This is no less than k * R while
  ///
  ///   t <= s * gap - (1 - s) * R        (as k <= 1 outside)
  ///
  /// The gap is a difference of readings as large as `largest_reading`, and carries their rounding.
  [[nodiscard]] LODKIT_INLINE float room_between_spheres(float gap, float largest_radius, float largest_reading) const {
    const float shrink = envelope_.range().least / eyes_[0].weight[plain_scale];
    return gap * usable_share_of_gap * shrink - (1 - shrink) * largest_radius - rounding_share * largest_reading;
  }

  StoredViews<S> views_;
  Array<Eye<S>> eyes_;  ///< One for each view.
  WeightEnvelope envelope_ = WeightEnvelope::for_detail();
  float hysteresis_ = 0;
};

}  // namespace lodkit::detail
