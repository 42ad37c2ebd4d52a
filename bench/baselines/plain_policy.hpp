#pragma once

#include <array>

#include <lodkit/range.hpp>

#include "scenes.hpp"

// The branch-free loop, rewritten by the compiler for each kind of policy, as a careful programmer would by hand.

namespace bench {

enum class Kind : std::uint8_t { screen, range, extents, surface, reference_fov };

struct Setup {
  Kind kind = Kind::screen;
  std::size_t levels = 5, views = 1;
  bool hysteresis = false;
  bool minimap = false;  ///< The last view is orthographic.
};

inline constexpr float usual_hysteresis = 0.04f, minimap_height = 2000;

template <Setup Of, class V>
using ViewsFor = std::array<lodkit::View<V>, Of.views>;

template <Setup Of, class V>
ViewsFor<Of, V> views_on(const Camera& camera, int frame) {
  ViewsFor<Of, V> views;
  for (std::size_t i = 0; i < Of.views; ++i) {
    const auto [eye, lens, detail] = camera.view(frame, i);
    views[i] = {{eye.x, eye.y, eye.z}, lens, detail};
  }
  if (Of.minimap) views.back().lens = lodkit::Lens::orthographic(minimap_height);
  return views;
}

/// Switches from 60 to 1,000 times `scale`, in equal ratios. A screen policy's are in radii.
template <Setup Of>
class PlainPolicy {
 public:
  explicit PlainPolicy(float scale = 1) {
    for (std::size_t run = 1; run < Of.levels; ++run) {
      const float start = squared(switches_[run - 1] = scale * 60 * std::pow(1000.0f / 60, share_of(run)));
      starts_[run] = start;
      hold_from_[level_of(run)] = start * squared(1 - hysteresis);
      hold_until_[level_of(run - 1)] = start * squared(1 + hysteresis);
    }
    hold_until_[level_of(Of.levels - 1)] = INFINITY;
  }

  [[nodiscard]] std::span<const float> switches() const { return switches_; }

  /// The same table as lodkit's own policy.
  [[nodiscard]] auto as_policy() const {
    if constexpr (Of.kind == Kind::screen) {
      return screen_policy(switches_, hysteresis);
    } else if constexpr (Of.kind == Kind::extents) {
      std::array<lodkit::Extent, Of.levels> extents;
      for (std::size_t run = 0; run < Of.levels; ++run) {
        extents[level_of(run)] = {run == 0 ? 0 : switches_[run - 1], run + 1 == Of.levels ? 1e8f : switches_[run]};
      }
      return *lodkit::RangeLod::from_extents(extents, {.hysteresis = hysteresis});
    } else {
      const lodkit::Angle reference = Of.kind == Kind::reference_fov ? field_of_view : lodkit::Angle();
      return *lodkit::RangeLod::from_switches(
          switches_, {.hysteresis = hysteresis, .to_surface = Of.kind == Kind::surface, .reference_fov = reference});
    }
  }

  /// All views have one detail, and the usual lens.
  template <class V>
  [[gnu::always_inline]] lodkit::Level select(const ViewsFor<Of, V>& views, const V& at, float radius,
                                              lodkit::Level previous) const {
    constexpr bool by_height = Of.minimap && Of.kind == Kind::screen;
    float distance = by_height ? 3 * squared(minimap_height / 2) : squared_distance(at, views.back().eye);
    for (std::size_t i = 0; i + 1 < Of.views; ++i) distance = std::min(distance, squared_distance(at, views[i].eye));
    if constexpr (Of.kind == Kind::surface) distance = squared(std::max(std::sqrt(distance) - radius, 0.0f));
    const float scale = squared(views[0].detail) * (Of.kind == Kind::screen ? squared(radius) : 1);
    if constexpr (Of.kind == Kind::screen) distance = radius == 0 ? -1 : distance;

    std::size_t run = 0;
    if constexpr (Of.levels == 32) {
#pragma GCC unroll 5
      for (std::size_t step = 16; step > 0; step /= 2) run += step * (distance >= starts_[run + step] * scale);
    } else {
#pragma GCC unroll 8
      for (std::size_t next = 1; next < Of.levels; ++next) run += distance >= starts_[next] * scale;
    }
    const bool holds = Of.hysteresis && level_of(run) != previous && previous < Of.levels &&
                       distance >= hold_from_[previous] * scale && distance < hold_until_[previous] * scale;
    return holds ? previous : level_of(run);
  }

 private:
  static constexpr float hysteresis = Of.hysteresis ? usual_hysteresis : 0;

  static constexpr float squared(float x) { return x * x; }
  static float squared_distance(const auto& a, const auto& b) {
    return static_cast<float>((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z));
  }
  static constexpr float share_of(std::size_t run) { return static_cast<float>(run - 1) / (Of.levels - 2.0f); }
  /// Files list extents coarsest first.
  static constexpr lodkit::Level level_of(std::size_t run) {
    return static_cast<lodkit::Level>(Of.kind == Kind::extents ? Of.levels - 1 - run : run);
  }

  std::array<float, Of.levels - 1> switches_{};
  std::array<float, Of.levels> starts_{}, hold_from_{}, hold_until_{};  ///< Squared. The last two are by level.
};

}  // namespace bench
