#pragma once

#include "../core/level.hpp"
#include "../core/vector.hpp"
#include "../core/view.hpp"
#include "../hierarchy/entity.hpp"

namespace lodkit {

/// A centre and three half axes, as in 3D Tiles. Any may be zero.
template <class V>
struct OrientedBox {
  V center{LODKIT_ZERO(V)};
  V half_x{LODKIT_ZERO(V)};
  V half_y{LODKIT_ZERO(V)};
  V half_z{LODKIT_ZERO(V)};
};

template <class V>
OrientedBox(V, V, V, V) -> OrientedBox<owned_vector<V>>;

/// A box or a sphere. An Instance's own detail plays no part.
template <class V>
struct TileBound {
  TileBound() = default;
  template <class Given>
  TileBound(const OrientedBox<Given>& given) : box{given.center, given.half_x, given.half_y, given.half_z} {}
  template <class Given>
  TileBound(const Instance<Given>& sphere)
      : box{sphere.center, {}, {}, {}}, radius(static_cast<real_of<V>>(sphere.radius)) {}

  OrientedBox<Point<real_of<V>>> box;
  real_of<V> radius = 0;  ///< Round the box.
};

/// It is the type that faders and residencies take. Its members mean nothing to the caller, except that `index` is
/// small and reused. The default one is stale.
using TileId = PlacementId;

enum class Refine : std::uint8_t {
  replace,  ///< Its children are drawn in its place.
  add,      ///< They are drawn as well.
};

/// Whether a tile has been given all its children.
enum class Children : std::uint8_t {
  complete,
  missing,  ///< They are requested while it would refine.
  loading,  ///< Missing, but not requested again.
};

template <class V, class Entity>
struct Tile {
  Entity entity{};
  TileBound<V> bound{};
  double error = 0;  ///< How far it strays from the true shape, in the world's unit.
  Refine refine = Refine::replace;
  bool empty = false;  ///< It has nothing to load or draw.
  Children children = Children::complete;
  float cost = 0;  ///< Of drawing it, for `cost_limit`.
};

struct TileOptions {
  double max_error = 16;  ///< In pixels.
  double screen_height = 1080;
  float hysteresis = 0;             ///< Each decision holds for this share of its distance past it. Below 1.
  Mesh initial_mesh = Mesh::ready;  ///< `missing`, if the engine loads what the tree requests.
  double cost_limit = endless;
  std::uint32_t release_updates = 120;  ///< How long a tile is unwanted before it is `released`.
};

}  // namespace lodkit
