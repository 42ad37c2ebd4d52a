#pragma once

#include "../containers/array.hpp"
#include "../containers/sphere_cells.hpp"
#include "../select/measure.hpp"

namespace lodkit::detail {

/// Past this a distance's square could overflow.
inline constexpr double longest_to_square = 1e150;

/// Copies of the spheres that reach into a region. While a visitor stays there and the spheres stay as they are, it
/// tests these and searches no grid.
class NeighbourList {
 public:
  explicit NeighbourList(Allocator allocator) : spheres_(allocator) {}

  /// `fingerprint` changes whenever any sphere does.
  [[nodiscard]] LODKIT_INLINE bool serves(std::uint64_t fingerprint, const Point<double>& at) const {
    return *is_filled_ && fingerprint == fingerprint_ && region_.contains(at);
  }

  /// Follow it by offering every sphere that may reach into the region.
  void start(std::uint64_t fingerprint, const Region& region) {
    spheres_.clear();
    fingerprint_ = fingerprint;
    region_ = region;
    *is_filled_ = true;
  }

  LODKIT_INLINE void offer(Slot slot, const Point<double>& center, double radius) {
    const Sphere sphere{center, radius > longest_to_square ? double{infinity} : squared(radius), slot};
    const Point<double> nearest{clamped(center.x, region_.low.x, region_.high.x),
                                clamped(center.y, region_.low.y, region_.high.y),
                                clamped(center.z, region_.low.z, region_.high.z)};
    if (sphere.may_hold(nearest)) spheres_.push_back(sphere);
  }

  /// Calls `visit(slot)` for each sphere that holds a point of the region, and for any that is too large to tell.
  LODKIT_INLINE void for_each_holding(const Point<double> at, const auto& visit) const {
    for (const Sphere& sphere : spheres_) {
      if (sphere.may_hold(at)) visit(sphere.slot);
    }
  }

  [[nodiscard]] std::size_t bytes() const { return spheres_.bytes(); }

 private:
  struct Sphere {
    Point<double> center;
    double squared_radius;
    Slot slot;

    [[nodiscard]] LODKIT_INLINE bool may_hold(const Point<double>& at) const {
      return squared_length(at.x - center.x, at.y - center.y, at.z - center.z) <= squared_radius;
    }
  };

  Array<Sphere> spheres_;
  Region region_;
  std::uint64_t fingerprint_ = 0;
  ResetOnMove<bool> is_filled_;
};

}  // namespace lodkit::detail
