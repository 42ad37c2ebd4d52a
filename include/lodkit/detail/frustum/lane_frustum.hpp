#pragma once

#include "../../frustum.hpp"
#include "../select/gather.hpp"

namespace lodkit::detail {

/// A bit for each of a frustum's planes.
using PlaneSet = unsigned;

/// A Frustum in float, relative to an origin, for lanes of spheres and boxes. It says which spheres float cannot
/// settle, so that the answer is always that of Frustum::culls.
class LaneFrustum {
 public:
  struct FloatPlane {
    float x, y, z, w;
  };

  /// Well above the rounding in a distance from a plane, as a share of the numbers that went into it.
  static constexpr float rounding_share = 2e-6f;

  /// What double's own rounding can do to a distance, this far from 0.
  static float rounding_at(const Point<double>& origin) {
    return narrowed(pinned((magnitude(origin.x) + magnitude(origin.y) + magnitude(origin.z)) * 1e-14) + 1e-30);
  }

  LaneFrustum(const Frustum& frustum, const Point<double>& origin) : least_margin_(rounding_at(origin)) {
    constexpr double farthest = 1e37;
    for (const Plane& plane : frustum.planes()) {
      const double w = pinned(plane.x * origin.x) + pinned(plane.y * origin.y) + pinned(plane.z * origin.z) + plane.w;
      planes_[count_] = {narrowed(plane.x), narrowed(plane.y), narrowed(plane.z),
                         narrowed(clamped(w, -farthest, farthest))};
      ++count_;
    }
  }

  [[nodiscard]] PlaneSet all() const { return (1U << count_) - 1; }

  [[nodiscard]] LODKIT_INLINE const FloatPlane& at(unsigned index) const { return planes_[index]; }

  template <class F>
  [[nodiscard]] LODKIT_INLINE F distance(unsigned index, const F& x, const F& y, const F& z) const {
    const FloatPlane& own = planes_[index];
    return (pinned(F(own.x) * x) + pinned(F(own.y) * y)) + (pinned(F(own.z) * z) + F(own.w));
  }

  /// For lanes of spheres that have no box: above the rounding in their distances. Sets a bit of `odd` for each that is
  /// huge or not finite.
  template <class F>
  [[nodiscard]] LODKIT_INLINE F margin_for(const Sighting<F>& spheres, unsigned& odd) const {
    constexpr std::int32_t largest_trusted = bits(1e30f);
    const F size = (magnitude(spheres.x) + magnitude(spheres.y)) + (magnitude(spheres.z) + magnitude(spheres.radius));
    odd = lane_bits(decltype(bits(size))(largest_trusted) < (bits(size) & INT32_MAX));
    return size * F(rounding_share) + F(least_margin_);
  }

 private:
  FloatPlane planes_[Frustum::max_planes]{};
  unsigned count_ = 0;
  float least_margin_;
};

/// Culls a stretch of the caller's array.
template <class Iterator, class Projection>
struct CullKernel {
  static constexpr int max_width = 16;

  const Frustum& frustum;
  Iterator items;
  const Projection& projection;
  std::span<std::uint8_t> kept;

  template <int Width>
  LODKIT_INLINE void run() const {
    std::size_t next = 0;
    if constexpr (Width > 1) {
      const auto origin = find_origin();
      const LaneFrustum lanes(frustum, origin);
      for (; next + Width <= kept.size(); next += Width) {
        const Sighting<Floats<Width>> spheres = gather<Width>(item_at(next), projection, origin);
        unsigned odd = 0;
        const Floats<Width> margin = lanes.margin_for(spheres, odd);
        // A sphere that is in the first and not the second is too close to call.
        std::uint64_t maybe_kept = (1U << Width) - 1;
        std::uint64_t surely_kept = maybe_kept;
        for (const unsigned plane : SetBits{lanes.all()}) {
          const Floats<Width> clearance =
              lanes.distance(plane, spheres.x, spheres.y, spheres.z) + magnitude(spheres.radius);
          maybe_kept &= lane_bits(Floats<Width>(0) - margin < clearance);
          surely_kept &= lane_bits(margin < clearance);
        }
        LODKIT_UNROLL
        for (std::size_t lane = 0; lane < Width; ++lane) kept[next + lane] = surely_kept >> lane & 1;
        for (const unsigned lane : SetBits{(maybe_kept & ~surely_kept) | odd}) decide(next + lane);
      }
    }
    for (; next < kept.size(); ++next) decide(next);
  }

 private:
  using Scalar = ScalarIn<Projected<Iterator, Projection>>;

  [[nodiscard]] LODKIT_INLINE Iterator item_at(std::size_t index) const {
    return items + static_cast<std::ptrdiff_t>(index);
  }

  /// Doubles are taken relative to the first, so that float can settle most of them.
  [[nodiscard]] Point<Scalar> find_origin() const {
    if (std::is_same_v<Scalar, float> || kept.empty()) return {};
    const Point<Scalar> first = instance_of(project(projection, *items)).center;
    return is_finite(first) ? first : Point<Scalar>();
  }

  LODKIT_OUTLINE void decide(std::size_t index) const {
    kept[index] = frustum.culls(project(projection, *item_at(index))) ? 0 : 1;
  }
};

}  // namespace lodkit::detail
