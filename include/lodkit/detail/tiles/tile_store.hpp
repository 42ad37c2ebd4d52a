#pragma once

#include "../../tiles/tile.hpp"
#include "../hierarchy/node_pool.hpp"
#include "../simd/isa.hpp"
#include "tile_volume.hpp"

namespace lodkit::detail {

/// Further than any tile.
inline constexpr float far_off = 1e30f;

template <class S>
struct alignas(cache_line) TileQuad : QuadLinks {
  static constexpr bool has_own_ids = false;

  QuadMask lacks_children = 0;
  QuadMask keeps_failing = 0;  ///< Its mesh is still being retried, but is not waited for.
  bool is_rotated = false;
  bool sticks_out = false;  ///< Of its parent, so the planes that the parent is inside still count.

  // What the last walk found.
  QuadMask known = 0;  ///< Alive then, or none if the quad was not walked.
  QuadMask in_view = 0;
  QuadMask sudden = 0;   ///< It, or an ancestor, came into view or left it.
  QuadMask counted = 0;  ///< In view, or in a family that is wanted whole.
  QuadMask reached = 0;
  QuadMask is_decided = 0;      ///< It was reached and could have refined, so hysteresis applies.
  QuadMask refines = 0;         ///< By its error alone.
  QuadMask wants_children = 0;  ///< That, and the cost limit allows it.
  QuadMask has_gap_below = 0;   ///< Its children do not cover it. It is 0 between walks.
  QuadMask shows_children = 0;
  QuadMask shows_nothing = 0;  ///< It is empty and on show, with no children that cover it.
  std::uint32_t shown_on = 0;  ///< The walk that last came to it.

  alignas(cache_line) S center[3][quad_size]{};
  float half[3][quad_size]{};
  float radius[quad_size]{};
  float error[quad_size]{};

  /// The lanes that could give way. Only a mesh that its children replace waits until they are complete.
  [[nodiscard]] LODKIT_INLINE unsigned able_to_give_way() const {
    return has_children & (adds | blank | ~unsigned{lacks_children});
  }
};

/// What few frames read.
struct TileExtras {
  float cost[quad_size]{};
  std::uint32_t left_on = 0;     ///< The last update on which it was added or stopped being walked.
  QuadMask misses_children = 0;  ///< Its children are `missing`.
  QuadMask loads_late = 0;       ///< Its children have been other than `complete`, so the engine can give them again.
  QuadMask denied = 0;           ///< By the cost limit.
};

struct TileAxes {
  float unit[3][3][quad_size]{};  ///< By axis, and then component.
};

/// A tree of tiles.
template <class S, class Entity>
class TileStore {
 public:
  using Quad = TileQuad<S>;

  explicit TileStore(Allocator allocator) : pool(allocator), extras(allocator), axes(allocator) {}

  NodePool<Entity, Quad> pool;
  PagedArray<TileExtras, 8> extras;  ///< By quad.
  PagedArray<TileAxes, 8> axes;      ///< By quad, as far as the last that is rotated.
  std::uint32_t update = 1;          ///< The number of the next. It may wrap.
  bool is_edited = false;

  /// `none` if it is stale.
  [[nodiscard]] Slot find(PlacementId id) const {
    const auto node = static_cast<Slot>(id.index);
    return id.index < pool.end() && pool.is_alive(node) && pool.id(node) == id ? node : none;
  }

  [[nodiscard]] bool misses_children(Slot node) const {
    return has_bit(extras[node / quad_size].misses_children, lane_of(node)) && pool.is_alive(node);
  }

  /// Null unless the quad is rotated.
  [[nodiscard]] LODKIT_INLINE const TileAxes* axes_of(Slot index, const Quad& quad) const {
    return quad.is_rotated ? &axes[index] : nullptr;
  }

  template <class V>
  Slot add(const Tile<V, Entity>& tile, Slot parent, Mesh mesh) {
    const Slot node = pool.add(parent, tile.entity, mesh, tile.refine == Refine::add);
    const unsigned lane = lane_of(node);
    extras.grow(pool.quads.capacity());
    if (lane == 0) extras[node / quad_size] = {};
    extras[node / quad_size].cost[lane] = tile.empty ? 0 : tile.cost;
    extras[node / quad_size].left_on = update;

    const TileVolume shape(tile.bound);
    Quad& quad = pool.quad_of(node);
    set_center(node, shape.center);
    for (int axis = 0; axis < 3; ++axis) quad.half[axis][lane] = narrowed(shape.half[axis]);
    quad.radius[lane] = narrowed(shape.radius);
    quad.error[lane] = narrowed(lesser<double>(tile.error, largest_tile_size));
    if (shape.is_rotated || quad.is_rotated) set_axes(node, shape);
    if (parent != none && !quad.sticks_out) quad.sticks_out = !shape_of(parent).contains(shape);
    set_children(node, tile.children);
    return node;
  }

  void remove(Slot node) {
    is_edited = true;
    pool.remove(node, [](Slot /*each*/) {});
  }

  /// With `none`, the roots.
  void remove_children(Slot node) {
    while (pool.children(node) != none) remove(pool.any_child(node));
  }

  void set_mesh(Slot node, Mesh mesh) {
    is_edited = is_edited || presence_of(pool.mesh(node)) != presence_of(mesh);
    pool.set_mesh(node, mesh);
  }

  /// For `stays` or `keeps_failing`.
  template <class Part>
  void set_flag(Slot node, QuadMask Part::*mask, bool value) {
    is_edited = is_edited || pool.has(node, mask) != value;
    set_bit(pool.quad_of(node).*mask, lane_of(node), value);
  }

  void set_children(Slot node, Children state) {
    set_bit(pool.quad_of(node).lacks_children, lane_of(node), state != Children::complete);
    set_bit(extras[node / quad_size].misses_children, lane_of(node), state == Children::missing);
    if (state != Children::complete) set_bit(extras[node / quad_size].loads_late, lane_of(node), true);
    is_edited = true;
  }

  void shift_origin(const Point<S>& origin) {
    is_edited = true;
    for (Slot node = 0; node < pool.end(); ++node) set_center(node, center_of(node) - origin);
  }

  void shrink_to_fit() {
    pool.shrink_to_fit();
    extras.shrink(pool.quads.capacity());
    axes.shrink(pool.quads.capacity());
  }

 private:
  [[nodiscard]] Point<S> center_of(Slot node) const {
    const auto& center = pool.quad_of(node).center;
    return {center[0][lane_of(node)], center[1][lane_of(node)], center[2][lane_of(node)]};
  }

  void set_center(Slot node, const Point<S>& at) {
    auto& center = pool.quad_of(node).center;
    center[0][lane_of(node)] = at.x;
    center[1][lane_of(node)] = at.y;
    center[2][lane_of(node)] = at.z;
  }

  void set_axes(Slot node, const TileVolume& shape) {
    axes.grow(in_whole_words(node / quad_size + 1));
    auto& unit = axes[node / quad_size].unit;
    const auto set = [&](unsigned lane, const TileVolume& from) {
      for (int axis = 0; axis < 3; ++axis) {
        unit[axis][0][lane] = static_cast<float>(from.axes[axis].x);
        unit[axis][1][lane] = static_cast<float>(from.axes[axis].y);
        unit[axis][2][lane] = static_cast<float>(from.axes[axis].z);
      }
    };
    Quad& quad = pool.quad_of(node);
    for (unsigned lane = 0; lane < quad_size && !quad.is_rotated; ++lane) set(lane, {});
    quad.is_rotated = true;
    set(lane_of(node), shape);
  }

  [[nodiscard]] TileVolume shape_of(Slot node) const {
    const Quad& quad = pool.quad_of(node);
    const unsigned lane = lane_of(node);
    TileVolume shape;
    shape.center = center_of(node);
    shape.radius = quad.radius[lane];
    for (int axis = 0; axis < 3; ++axis) {
      shape.half[axis] = quad.half[axis][lane];
      if (!quad.is_rotated) continue;
      const auto& unit = axes[node / quad_size].unit[axis];
      shape.axes[axis] = {unit[0][lane], unit[1][lane], unit[2][lane]};
    }
    return shape;
  }
};

}  // namespace lodkit::detail
