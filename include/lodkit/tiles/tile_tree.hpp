#pragma once

#include "../detail/checks.hpp"
#include "../detail/containers/owned.hpp"
#include "../detail/tiles/tile_engine.hpp"

namespace lodkit {

/// A hierarchy that refines by error on screen, as 3D Tiles and baked HLOD do. It culls, and its tiles may come and go
/// at any time. An update costs in proportion to the tiles that it wants.
///
/// A tile with children refines while `error * screen_height * detail / (2 * distance * tan(fov / 2))` is above
/// `max_error` in any view, where the distance is to the nearest point of its bound.
///
/// `Entity` is copyable and has a default value. A call with a stale id returns false or nothing, and changes nothing.
template <class V, class Entity>
class TileTree {
  using Scalar = real_of<V>;

 public:
  using Delta = WorldDelta<Entity>;

  struct Request {
    Entity entity;
    TileId id;
    float distance;  ///< From the nearest eye to its bound, divided by that eye's detail.
  };

  TileTree() : TileTree(Allocator()) {}
  explicit TileTree(Allocator allocator) : TileTree({}, allocator) {}

  static Result<TileTree> make(const TileOptions& options, Allocator allocator = {}) {
    if (const auto valid = check_options(options); !valid) return valid.error();
    return TileTree(options, allocator);
  }

  /// Adds a root.
  Result<TileId> add(const Tile<V, Entity>& tile) { return add_below(tile, detail::none); }

  Result<TileId> add(const Tile<V, Entity>& tile, TileId parent) {
    if (!contains(parent)) return Error{ErrorCode::stale, "parent"};
    return add_below(tile, engine_->find(parent));
  }

  /// With all its descendants. Those that were shown are in the next `hidden`.
  bool remove(TileId id) {
    return edit(id, [&](Slot node) { engine_->remove(node); });
  }

  /// Removes every tile. Memory is kept.
  void clear() { engine_->remove_children(detail::none); }

  /// Gives back the memory of tiles that were removed at least two updates ago, down to the highest `id.index` in use.
  /// It ends the last update's ranges and requests.
  void shrink_to_fit() {
    engine_->shrink_to_fit();
    engine_->requests.shrink_to_fit();
    engine_->child_requests.shrink_to_fit();
  }

  /// Removes its descendants, and requests its children again when it next would refine.
  bool unload_children(TileId id) {
    return edit(id, [&](Slot node) {
      engine_->remove_children(node);
      engine_->set_children(node, Children::missing);
    });
  }

  /// Until they are `complete`, a tile that its children would replace does not refine.
  bool set_children(TileId id, Children state) {
    if (!LODKIT_EXPECT(state <= Children::loading, "no such state of children")) return false;
    return edit(id, [&](Slot node) { engine_->set_children(node, state); });
  }

  /// As for a World. A parent that replaces waits for all its children, in view or not.
  bool set_mesh(TileId id, Mesh mesh) {
    if (!LODKIT_EXPECT(mesh <= Mesh::empty, "no such mesh state")) return false;
    return edit(id, [&](Slot node) { engine_->set_mesh(node, mesh); });
  }

  /// `initial_mesh` applies to the tiles that are added from now on.
  Result<> set_options(const TileOptions& options) {
    if (const auto valid = check_options(options); !valid) return valid;
    engine_.set_options(options);
    return {};
  }

  /// Subtracts `origin` from every centre, in one pass over the tree. Do the same to the views and the frusta.
  template <Vector Origin = V>
  void shift_origin(const Origin& origin) {
    const Point<Scalar> offset = origin;
    if (!LODKIT_EXPECT(detail::is_finite(offset), "the new origin is not finite")) return;
    engine_->shift_origin(offset);
  }

  /// A tile is in view if any frustum keeps it. With none, all are. Any other call is allowed while reading the delta.
  /// An invalid view trips the assert hook and changes nothing.
  template <Views T>
  Delta update(const T& views, std::span<const Frustum> frusta = {}) & {
    const auto list = detail::span_for<Scalar>(views);
    if (!detail::expect_valid(list)) return {};
    engine_->decide(list, frusta, /*lists_unseen=*/false);
    return engine_->commit();
  }

  template <Views T>
  Delta update(const T& views, const Frustum& frustum) & {
    return update(views, std::span(&frustum, 1));
  }

  /// Everything shown as of the last update.
  [[nodiscard]] EntityRange<Entity> visible() const& { return pool().deltas.visible().range(); }
  void visible() const&& = delete;

  /// Up to `limit` of the meshes that the last update wanted and that are still `missing`, coarsest first and then
  /// nearest. The list lasts until the next call of this.
  std::span<const Request> requests(std::size_t limit = ~std::size_t{0}) & {
    State& state = *engine_;
    state.pool.for_each_missing([&](Slot node) { state.pool.offer(state.requests, node, state.distance(node)); });
    return take(state.requests, limit);
  }

  /// The same for the tiles that would refine, and whose children are still `missing`.
  std::span<const Request> child_requests(std::size_t limit = ~std::size_t{0}) & {
    State& state = *engine_;
    for (const Slot node : state.walk.awaiting_children) {
      if (state.misses_children(node)) state.pool.offer(state.child_requests, node, state.distance(node));
    }
    return take(state.child_requests, limit);
  }

  /// The highest tiles whose children came late, and have not been needed for more than `updates` updates. It takes
  /// time in proportion to the other tiles. The list lasts until the next call of this.
  std::span<const TileId> unused(std::uint32_t updates) & { return engine_->find_unused(updates); }

  [[nodiscard]] bool contains(TileId id) const { return engine_->find(id) != detail::none; }
  [[nodiscard]] std::size_t size() const { return pool().size(); }
  [[nodiscard]] const TileOptions& options() const& { return engine_.options(); }

  [[nodiscard]] bool is_shown(TileId id) const { return contains(id) && pool().is_shown(engine_->find(id)); }
  /// Shown, due to be, or kept as a fallback. The engine should not evict it.
  [[nodiscard]] bool is_wanted(TileId id) const { return contains(id) && pool().is_wanted(engine_->find(id)); }

  [[nodiscard]] std::optional<Entity> entity(TileId id) const {
    if (!contains(id)) return std::nullopt;
    return pool().entity(engine_->find(id));
  }

  [[nodiscard]] Counters counters() const { return engine_->counters.with_bytes(engine_.bytes()); }

  /// Checks the tree's own records, in one pass over it. It is for tests.
  [[nodiscard]] Result<> validate() const { return engine_->validate(); }

 private:
  friend detail::WorldAccess;

  using Slot = detail::Slot;
  using Engine = detail::TileEngine<Scalar, Entity>;

  struct State : Engine {
    explicit State(Allocator allocator) : Engine(allocator), requests(allocator), child_requests(allocator) {}

    detail::RequestList<Request> requests;
    detail::RequestList<Request> child_requests;
  };

  TileTree(const TileOptions& options, Allocator allocator) : engine_(allocator, options) {}

  static Result<> check_options(const TileOptions& options) {
    if (options.initial_mesh > Mesh::empty) return Error{ErrorCode::out_of_range, "initial_mesh"};
    return detail::first_error({detail::check_finite_positive(options.max_error, "max_error"),
                                detail::check_finite_positive(options.screen_height, "screen_height"),
                                detail::check_hysteresis(options.hysteresis),
                                detail::check_not_negative(options.cost_limit, "cost_limit")});
  }

  static Result<> check_tile(const Tile<V, Entity>& tile) {
    const auto& [center, half_x, half_y, half_z] = tile.bound.box;
    for (const Point<Scalar>& part : {center, half_x, half_y, half_z, Point<Scalar>(tile.bound.radius, 0, 0)}) {
      if (detail::is_nan(part.x) || detail::is_nan(part.y) || detail::is_nan(part.z))
        return Error{ErrorCode::not_a_number, "bound"};
    }
    if (!detail::is_finite(center)) return Error{ErrorCode::not_finite, "bound"};
    if (tile.refine > Refine::add) return Error{ErrorCode::out_of_range, "refine"};
    if (tile.children > Children::loading) return Error{ErrorCode::out_of_range, "children"};
    const auto valid = detail::first_error(
        {detail::check_not_negative(tile.error, "error"), detail::check_not_negative(tile.cost, "cost")});
    if (valid && !detail::is_finite(tile.cost)) return Error{ErrorCode::not_finite, "cost"};
    return valid;
  }

  Result<TileId> add_below(const Tile<V, Entity>& tile, Slot parent) {
    if (const auto valid = check_tile(tile); !valid) return valid.error();
    if (pool().is_full()) return Error{ErrorCode::too_many_entries, "the tree"};
    return pool().id(engine_->add(tile, parent, tile.empty ? Mesh::empty : options().initial_mesh));
  }

  bool edit(TileId id, const auto& change) {
    const Slot node = engine_->find(id);
    if (node != detail::none) change(node);
    return node != detail::none;
  }

  std::span<const Request> take(detail::RequestList<Request>& list, std::size_t limit) {
    const auto& nodes = pool();
    return list.take(limit, [&](detail::NodeRef ref, float distance) {
      return Request{nodes.entity(ref.node), nodes.id(ref.node), distance};
    });
  }

  [[nodiscard]] const detail::NodePool<Entity, detail::TileQuad<Scalar>>& pool() const { return engine_->pool; }

  detail::Owned<State, TileOptions> engine_;
};

}  // namespace lodkit
