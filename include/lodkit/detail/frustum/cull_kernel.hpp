#pragma once

#include "../select/gather.hpp"
#include "lane_frustum.hpp"

namespace lodkit::detail {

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
        Sighting<Floats<Width>> spheres = gather<Width>(item_at(next), projection, origin);
        unsigned odd = 0;
        const Floats<Width> margin = lanes.margin_for(spheres, odd);
        std::uint64_t maybe_kept = (1U << Width) - 1;
        std::uint64_t surely_kept = maybe_kept;
        for (const unsigned plane : SetBits{lanes.all()}) {
          const auto verdict = lanes.test_spheres<Width, Width>(
              plane, margin, [&](unsigned /*first*/) LODKIT_INLINE_LAMBDA { return spheres; });
          maybe_kept &= verdict.maybe_kept;
          surely_kept &= verdict.surely_kept;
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
