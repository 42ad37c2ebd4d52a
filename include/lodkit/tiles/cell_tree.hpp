#pragma once

#include "../detail/containers/owned.hpp"
#include "../detail/tiles/cell_engine.hpp"

namespace lodkit {

/// An endless quadtree or octree of cells that double in size, for terrain. What is shown covers the ready roots
/// exactly once, and cells that share a face differ by at most one level, while cells load too.
///
/// It wants the cells that the eyes reach: the roots, and the children of each cell that splits. So a parent can take
/// over at once. It holds those, and the unwanted that it has not yet released. A call with any other cell returns
/// false or nothing.
template <class V>
class CellTree {
 public:
  using Delta = CellDelta;

  struct Request {
    Cell id;
    float distance;        ///< From the nearest eye to its box.
    std::uint64_t ticket;  ///< Tells this request from one for the same cell before it was released.
  };

  CellTree() : CellTree(Allocator()) {}
  explicit CellTree(Allocator allocator) : CellTree({}, allocator) {}

  static Result<CellTree> make(const CellOptions& options, Allocator allocator = {}) {
    if (const auto valid = detail::CellGrid::check_options(options); !valid) return valid.error();
    return CellTree(options, allocator);
  }

  /// A cell gives way once all its children are `ready` or `empty`. False if the cell has been released, in which case
  /// discard its mesh.
  bool set_mesh(const Cell& cell, Mesh mesh) {
    if (!LODKIT_EXPECT(mesh <= Mesh::empty, "no such mesh state") || !contains(cell)) return false;
    engine_->set_mesh(engine_->find(cell), mesh);
    return true;
  }

  /// The same for the job of a request. It is also false if the cell has been released and requested again since, as
  /// after `clear`.
  template <class Given, class = std::enable_if_t<std::is_same_v<Given, Request>>>
  bool set_mesh(const Given& request, Mesh mesh) {
    const detail::Slot node = engine_->find(request.id);
    return node != detail::none && engine_->pool.serial(node) == request.ticket && set_mesh(request.id, mesh);
  }

  /// Cells and their meshes stay, unless `cell_size`, `levels`, `flat` or `bounds` differs, which also does `clear`.
  Result<> set_options(const CellOptions& options) {
    if (const auto valid = detail::CellGrid::check_options(options); !valid) return valid;
    engine_.set_options(options);
    return {};
  }

  /// Removes every cell, as for another landscape. The next update hides and releases them, and starts from the roots.
  void clear() { engine_->clear(); }

  /// Only the eyes and details of the views count. Any other call is allowed while reading the delta. An invalid view
  /// trips the assert hook and changes nothing.
  template <Views T>
  Delta update(const T& views) & {
    const auto list = detail::span_for<real_of<V>>(views);
    if (!detail::expect_valid(list)) return {};
    engine_->decide(list);
    return engine_->commit();
  }

  /// Everything shown as of the last update.
  [[nodiscard]] EntityRange<Cell> visible() const& { return engine_->pool.deltas.visible().range(); }
  void visible() const&& = delete;

  /// Up to `limit` of the cells that are wanted and still `missing`, coarsest first and then nearest.
  /// The list lasts until the next call of this.
  std::span<const Request> requests(std::size_t limit = ~std::size_t{0}) & {
    State& state = *engine_;
    const auto& pool = state.pool;
    pool.for_each_missing([&](detail::Slot node) { pool.offer(state.requests, node, state.distance(node)); });
    return state.requests.take(limit, [&](detail::NodeRef ref, float distance) {
      return Request{pool.entity(ref.node), distance, pool.serial(ref.node)};
    });
  }

  /// None unless it is shown.
  [[nodiscard]] Seams seams(const Cell& cell) const {
    if (!is_shown(cell)) return {};
    const detail::Slot node = engine_->find(cell);
    return engine_->pool.quad_of(node).reported_seams[detail::lane_of(node)];
  }

  [[nodiscard]] double side(LevelArgument level) const { return std::ldexp(options().cell_size, Level{level}); }
  /// As faders and residencies name it.
  [[nodiscard]] static PlacementId id_of(const Cell& cell) { return detail::CellGrid::id_of(cell); }

  [[nodiscard]] bool contains(const Cell& cell) const { return engine_->find(cell) != detail::none; }
  [[nodiscard]] std::size_t size() const { return engine_->pool.size(); }
  [[nodiscard]] const CellOptions& options() const& { return engine_.options(); }
  [[nodiscard]] bool is_shown(const Cell& cell) const {
    return contains(cell) && engine_->pool.is_shown(engine_->find(cell));
  }
  /// The engine should not evict it.
  [[nodiscard]] bool is_wanted(const Cell& cell) const {
    return contains(cell) && engine_->pool.is_wanted(engine_->find(cell));
  }

  [[nodiscard]] Counters counters() const { return engine_->counters.with_bytes(engine_.bytes()); }

  /// Checks the tree's own records, in one pass over it. It is for tests.
  [[nodiscard]] Result<> validate() const { return engine_->validate(); }

 private:
  friend detail::WorldAccess;

  struct State : detail::CellEngine {
    explicit State(Allocator allocator) : CellEngine(allocator), requests(allocator) {}

    detail::RequestList<Request> requests;
  };

  CellTree(const CellOptions& options, Allocator allocator) : engine_(allocator, options) {}

  detail::Owned<State, CellOptions> engine_;
};

}  // namespace lodkit
