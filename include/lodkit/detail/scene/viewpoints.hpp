#pragma once

#include <algorithm>

#include "../views.hpp"
#include "boxes.hpp"

namespace lodkit::detail {

/// One update's views and passes, and how they differ from the last update's.
template <class S>
class Viewpoints {
 public:
  explicit Viewpoints(Allocator allocator)
      : eyes(allocator),
        frusta(allocator),
        last_frusta(allocator),
        lane_frusta(allocator),
        last_lane_frusta(allocator),
        stored_(allocator) {}

  std::span<const View<Point<S>>> views;
  Array<RangeEye> eyes;
  Array<Frustum> frusta;
  Array<Frustum> last_frusta;
  Array<LaneFrustum> lane_frusta;
  Array<LaneFrustum> last_lane_frusta;
  double odometer = 0;  ///< No eye has travelled further, in all.
  float step = 0;       ///< Nor further on this frame.
  bool has_moved = false;
  bool has_rescaled = false;  ///< A lens, a detail or the number of views has changed.

  /// The views are valid.
  template <class V>
  void set(std::span<const View<V>> given, std::span<const Frustum> passes) {
    double travel = stored_.travel_to(given);
    if (travel > 0) travel = greater(travel, pinned(odometer * least_share_of_odometer));
    const ViewChanges changes = stored_.assign(given);
    views = stored_.all();
    has_rescaled = changes.lenses || changes.details;
    has_moved = has_rescaled || travel > 0;
    step = travel > 0 ? narrowed(greater(travel, shortest_step) * rounding_up) : 0;
    odometer += travel;
    if (odometer > longest_run) {
      odometer = 0;
      has_rescaled = true;
    }
    last_frusta.swap(frusta);
    frusta.assign(passes);
  }

  void prepare(const Point<double>& origin) {
    eyes.clear();
    for (const View<Point<S>>& view : views) {
      const Point<double> offset = Point<double>(view.eye) - origin;
      const auto bounded = [](double value) {
        return static_cast<float>(clamped<double>(value, -boundless, boundless));
      };
      const float by_lens = view.lens.is_orthographic() ? boundless : lesser(view.lens.zoom() * view.detail, boundless);
      eyes.push_back({{bounded(offset.x), bounded(offset.y), bounded(offset.z)}, {view.detail, by_lens}});
    }
    lane_frusta.clear();
    for (const Frustum& frustum : frusta) lane_frusta.emplace_back(frustum, origin);
    last_lane_frusta.clear();
    for (const Frustum& frustum : last_frusta) last_lane_frusta.emplace_back(frustum, origin);
  }

  [[nodiscard]] bool have_passes_changed() const {
    return !std::equal(frusta.begin(), frusta.end(), last_frusta.begin(), last_frusta.end());
  }

  [[nodiscard]] bool has_turned(std::size_t pass) const {
    return pass >= last_frusta.size() || frusta[pass] != last_frusta[pass];
  }

  [[nodiscard]] std::size_t bytes() const {
    return bytes_of(stored_, eyes, frusta, last_frusta, lane_frusta, last_lane_frusta);
  }

 private:
  /// Past this the odometer starts again, before it loses short steps.
  static constexpr double longest_run = 1e9;
  static constexpr double shortest_step = 1e-37;  ///< That a float can hold.
  static constexpr double rounding_up = 1 + 0x1p-22;
  static constexpr double least_share_of_odometer = 1e-15;  ///< That adding would not round away.

  StoredViews<S> stored_;
};

}  // namespace lodkit::detail
