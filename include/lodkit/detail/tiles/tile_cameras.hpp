#pragma once

#include "../../tiles/tile.hpp"
#include "../frustum/lane_frustum.hpp"
#include "../views.hpp"
#include "tile_store.hpp"

namespace lodkit::detail {

/// One update's views and frusta, and the tests of a quad against them.
template <class S>
class TileCameras {
 public:
  using Quad = TileQuad<S>;
  /// The planes that may still cull. With several frusta, or more planes than bits, it is all of them or none.
  using Planes = std::uint8_t;
  static constexpr Planes every_plane = 0xff;

  struct Culled {
    unsigned in_view;
    std::uint32_t planes;  ///< A byte for each lane: the Planes for its children.
  };

  explicit TileCameras(Allocator allocator)
      : views_(allocator), eyes_(allocator), frusta_(allocator), lanes_(allocator) {}

  /// With no frusta, nothing is culled. Returns whether any view or frustum has changed.
  template <class V>
  bool set(std::span<const View<V>> views, std::span<const Frustum> frusta, const TileOptions& options) {
    const ViewChanges changes = views_.assign(views);
    eyes_.resize(views.size());
    for (std::size_t index = 0; index < views.size(); ++index) {
      const View<Point<S>>& view = views_.all()[index];
      const double pixels = options.screen_height * view.detail / (2 * double{view.lens.half_height()});
      eyes_[index] = {view.eye, narrowed(lesser<double>(pixels / options.max_error, largest_tile_size)),
                      view.lens.is_orthographic()};
    }
    if (std::equal(frusta.begin(), frusta.end(), frusta_.begin(), frusta_.end())) return changes.any();
    frusta_.assign(frusta);
    if (std::is_same_v<S, double> && !eyes_.empty()) origin_ = eyes_[0].at;
    lanes_.clear();
    for (const Frustum& frustum : frusta) lanes_.emplace_back(LaneFrustum(frustum, origin_));
    return true;
  }

  [[nodiscard]] Planes root_planes() const {
    if (has_bit_for_each_plane()) return static_cast<Planes>(lanes_[0].all);
    return lanes_.empty() ? 0 : every_plane;
  }

  /// `axes` is null unless the quad is rotated.
  [[nodiscard]] LODKIT_INLINE Culled cull(const Quad& quad, const TileAxes* axes, Planes planes) const {
    if (has_bit_for_each_plane()) return cull(lanes_[0], quad, axes, planes);
    return cull_by_all(quad, axes);
  }

  /// The lanes whose error is too large in some view. `stretch`, unless it is null, multiplies each lane's reach.
  [[nodiscard]] LODKIT_INLINE unsigned refining(const Quad& quad, const TileAxes* axes, const float* stretch) const {
    unsigned refines = 0;
    for (unsigned lane = 0; lane < quad_size; lane += narrow_width) {
      for (const Eye& eye : eyes_) {
        const auto [distance, reach] = reading(quad, axes, lane, eye);
        refines |= lane_bits(distance < (stretch != nullptr ? reach * load<F>(stretch + lane) : reach)) << lane;
      }
    }
    return refines;
  }

  /// What multiplies each lane's reach: the last update's decision holds a little past it.
  static void find_stretch(const Quad& quad, float hysteresis, float (&stretch)[quad_size]) {
    for (unsigned lane = 0; lane < quad_size; ++lane) {
      const float held = has_bit(quad.refines, lane) ? 1 + hysteresis : 1 - hysteresis;
      stretch[lane] = has_bit(quad.is_decided, lane) ? held : 1;
    }
  }

  /// A tile refines while its distance is below its reach. In an orthographic view its distance counts as 1.
  template <class T>
  struct Reading {
    T distance;
    T reach;
  };

  /// In the view where its error looks largest.
  [[nodiscard]] Reading<float> nearest_reading(const Quad& quad, const TileAxes* axes, unsigned lane) const {
    Reading<float> nearest{far_off, 0};
    for (const Eye& eye : eyes_) {
      const Reading<float> each = reading<float>(quad, axes, lane, eye);
      if (double{each.distance} * nearest.reach <= double{nearest.distance} * each.reach) nearest = each;
    }
    return nearest;
  }

  /// From the nearest eye, divided by its detail.
  [[nodiscard]] float distance(const Quad& quad, const TileAxes* axes, unsigned lane) const {
    float least = largest_float;
    for (const View<Point<S>>& view : views_.all())
      least = lesser(least, reading<float>(quad, axes, lane, {view.eye, 0, false}).distance / view.detail);
    return least;
  }

 private:
  using F = Floats<narrow_width>;

  struct Eye {
    Point<S> at;
    float reach_per_error = 0;
    bool is_orthographic = false;
  };

  /// Each number is in every lane already.
  struct WideFrustum {
    struct WidePlane {
      F normal[3];
      F size[3];  ///< Of each part of the normal, rounded up so that a huge box is never culled wrongly.
      F w;
    };

    explicit WideFrustum(const LaneFrustum& frustum) : all(frustum.all()) {
      const auto size_of = [](float part) { return F(magnitude(part) * rounded_up); };
      for (const unsigned index : SetBits{all}) {
        const auto [x, y, z, w] = frustum.at(index);
        const float normal[]{x, y, z};
        for (int axis = 0; axis < 3; ++axis) {
          planes[index].normal[axis] = F(normal[axis]);
          planes[index].size[axis] = size_of(normal[axis]);
        }
        planes[index].w = F(w);
      }
    }

    WidePlane planes[Frustum::max_planes];
    PlaneSet all;
  };

  static constexpr float rounded_up = 1 + 1e-6f;
  static constexpr unsigned plane_bits = 8;

  [[nodiscard]] LODKIT_INLINE bool has_bit_for_each_plane() const {
    return lanes_.size() == 1 && lanes_[0].all <= every_plane;
  }

  /// Doubles lose `from` before they are rounded.
  template <class T>
  LODKIT_INLINE static T offset(const S* centers, S from) {
    if constexpr (std::is_same_v<S, float>) {
      return load<T>(centers) - T(from);
    } else {
      float rounded[Number<T> ? 1 : narrow_width];
      for (std::size_t lane = 0; lane < std::size(rounded); ++lane)
        rounded[lane] = static_cast<float>(clamped<S>(centers[lane] - from, -far_off, far_off));
      return load<T>(rounded);
    }
  }

  template <class T>
  LODKIT_INLINE static T along(const TileAxes& axes, int axis, unsigned lane, const T& x, const T& y, const T& z) {
    const auto& unit = axes.unit[axis];
    return pinned(load<T>(unit[0] + lane) * x) + pinned(load<T>(unit[1] + lane) * y) +
           pinned(load<T>(unit[2] + lane) * z);
  }

  template <class T = F>
  LODKIT_INLINE static Reading<T> reading(const Quad& quad, const TileAxes* axes, unsigned lane, const Eye& eye) {
    const T reach = pinned(load<T>(quad.error + lane) * T(eye.reach_per_error));
    if (eye.is_orthographic) return {T(1), reach};
    const T x = offset<T>(quad.center[0] + lane, eye.at.x);
    const T y = offset<T>(quad.center[1] + lane, eye.at.y);
    const T z = offset<T>(quad.center[2] + lane, eye.at.z);
    const auto gap = [&](int axis, const T& unrotated) LODKIT_INLINE_LAMBDA {
      const T position = axes != nullptr ? along(*axes, axis, lane, x, y, z) : unrotated;
      return greater(magnitude(position) - load<T>(quad.half[axis] + lane), T(0));
    };
    const T to_box = root(lesser(squared_length(gap(0, x), gap(1, y), gap(2, z)), T(largest_float)));
    return {greater(to_box - load<T>(quad.radius + lane), T(0)), reach};
  }

  [[nodiscard]] LODKIT_INLINE Culled cull(const WideFrustum& frustum, const Quad& quad, const TileAxes* axes,
                                          unsigned planes) const {
    // Multiplying by this and masking moves bit i of four to the low bit of byte i.
    constexpr std::uint32_t to_each_byte = 0x00204081;
    constexpr std::uint32_t low_bits = 0x01010101;
    unsigned outside = 0;
    std::uint32_t crossed = 0;
    for (unsigned lane = 0; lane < quad_size; lane += narrow_width) {
      const auto from_origin = [&](int axis, S origin) LODKIT_INLINE_LAMBDA {
        return offset<F>(quad.center[axis] + lane, std::is_same_v<S, float> ? 0 : origin);
      };
      const F center[3]{from_origin(0, origin_.x), from_origin(1, origin_.y), from_origin(2, origin_.z)};
      const F half[3]{load<F>(quad.half[0] + lane), load<F>(quad.half[1] + lane), load<F>(quad.half[2] + lane)};
      for (const unsigned plane : SetBits{planes}) {
        const auto& wide = frustum.planes[plane];
        const auto dot = [](const F(&a)[3], const F(&b)[3], const F& start) LODKIT_INLINE_LAMBDA {
          return (pinned(a[0] * b[0]) + pinned(a[1] * b[1])) + (pinned(a[2] * b[2]) + start);
        };
        const auto size_along = [&](int axis) LODKIT_INLINE_LAMBDA {
          return magnitude(along(*axes, axis, lane, wide.normal[0], wide.normal[1], wide.normal[2])) * F(rounded_up);
        };
        const F radius = load<F>(quad.radius + lane);
        const F spread = axes != nullptr ? dot({size_along(0), size_along(1), size_along(2)}, half, radius)
                                         : dot(wide.size, half, radius);
        const F distance = dot(wide.normal, center, wide.w);
        outside |= lane_bits(distance + spread < F(0)) << lane;
        // Later planes share the bits of earlier ones, where all that counts is whether any is set.
        crossed |= ((lane_bits(distance < spread) << lane) * to_each_byte & low_bits) << plane % plane_bits;
      }
    }
    return {quad.alive & ~outside, crossed};
  }

  [[nodiscard]] LODKIT_OUTLINE Culled cull_by_all(const Quad& quad, const TileAxes* axes) const {
    Culled result{0, ~std::uint32_t{0}};
    for (const WideFrustum& frustum : lanes_) {
      const Culled one = cull(frustum, quad, axes, frustum.all);
      result.in_view |= one.in_view;
      for (const unsigned lane : SetBits{one.in_view}) {
        const std::uint32_t own_byte = std::uint32_t{every_plane} << 8 * lane;
        if ((one.planes & own_byte) == 0) result.planes &= ~own_byte;
      }
    }
    return result;
  }

  StoredViews<S> views_;
  Array<Eye> eyes_;
  Array<Frustum> frusta_;
  Array<WideFrustum> lanes_;
  Point<S> origin_;  ///< Of `lanes_`. For floats it is 0.
};

}  // namespace lodkit::detail
