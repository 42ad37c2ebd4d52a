#pragma once

#include <algorithm>

#include "../../core/level.hpp"
#include "../../scene/pass.hpp"
#include "../frustum/lane_frustum.hpp"
#include "../views.hpp"

namespace lodkit::detail {

/// One update's views and passes. Kernels work in float, relative to the first eye.
template <class S>
class Cameras {
 public:
  /// A view, as the test of a box's range needs it.
  struct Eye {
    Point<float> offset;
    float rounding;    ///< In that offset.
    float scale;       ///< On the reach of an object whose policy ignores the lens.
    float lens_scale;  ///< On that of any other.
  };

  explicit Cameras(Allocator allocator)
      : eyes(allocator), passes(allocator), planes(allocator), coarsers(allocator), views_(allocator) {}

  std::uint64_t update = 0;  ///< Its number.
  Point<S> origin;
  Array<Eye> eyes;
  Array<Pass> passes;         ///< Each `coarser` is from 0 to `max_levels`. An `occludes` lasts only for its update.
  Array<LaneFrustum> planes;  ///< Of each pass.
  Array<int> coarsers;        ///< Each value that the passes have, once.

  [[nodiscard]] LODKIT_INLINE std::span<const View<Point<S>>> views() const { return views_.all(); }

  /// The views are valid.
  template <class V>
  void assign(std::span<const View<V>> given_views, const auto& given_passes) {
    views_.assign(given_views);
    passes.clear();
    for_each_pass_of(given_passes, [&](const Pass& pass) {
      passes.push_back(pass);
      passes.back().coarser = clamped<int>(pass.coarser, 0, max_levels);
    });
  }

  /// Works out what the kernels need.
  void prepare(std::uint64_t number) {
    update = number;
    origin = views().empty() ? Point<S>() : views()[0].eye;
    eyes.clear();
    for (const View<Point<S>>& view : views()) eyes.push_back(eye_of(view));
    planes.clear();
    coarsers.clear();
    for (const Pass& pass : passes) {
      planes.emplace_back(pass.frustum, origin);
      if (std::find(coarsers.begin(), coarsers.end(), pass.coarser) == coarsers.end()) coarsers.push_back(pass.coarser);
    }
  }

  [[nodiscard]] bool is_same_as(const Cameras& other) const {
    const auto is_same_view = [](const View<Point<S>>& a, const View<Point<S>>& b) {
      return a.eye == b.eye && a.lens == b.lens && a.detail == b.detail;
    };
    // What an occlusion test says may have changed.
    const auto is_same_pass = [](const Pass& a, const Pass& b) {
      return a.frustum == b.frustum && a.coarser == b.coarser && !a.occludes && !b.occludes;
    };
    return std::equal(views().begin(), views().end(), other.views().begin(), other.views().end(), is_same_view) &&
           std::equal(passes.begin(), passes.end(), other.passes.begin(), other.passes.end(), is_same_pass);
  }

  /// Moves the views only, which is enough to select levels.
  void shift_origin(const Point<S>& shift) { views_.shift_origin(shift); }

 private:
  [[nodiscard]] Eye eye_of(const View<Point<S>>& view) const {
    constexpr double farthest = 1e37;
    const Point<double> offset = Point<double>(view.eye) - Point<double>(origin);
    const double distance = magnitude(offset.x) + magnitude(offset.y) + magnitude(offset.z);
    if (!is_finite(distance) || distance > farthest) return {{}, infinity, 1, 1};
    const float lens_scale = view.lens.is_orthographic() ? infinity : view.lens.zoom() * view.detail;
    return {offset, static_cast<float>(distance * LaneFrustum::rounding_share),
            greater(view.detail, least_normal_float), greater(lens_scale, least_normal_float)};
  }

  StoredViews<S> views_;
};

}  // namespace lodkit::detail
