#pragma once

#include "../containers/flat_map.hpp"
#include "../hierarchy/node_pool.hpp"
#include "cell_grid.hpp"

namespace lodkit::detail {

struct CellQuad : QuadLinks {
  static constexpr bool has_own_ids = true;

  QuadMask is_present = 0;  ///< It is a ready root, or its parent is open. So it is shown, or is open itself.
  QuadMask is_open = 0;     ///< Its children are present.
  QuadMask is_queued = 0;
  Seams seams[quad_size];
  double due[quad_size]{};  ///< See CellEngine.
};

/// Decides which of the cells that the eyes reach are shown. A present cell opens when all its children are ready, and
/// when no neighbour is coarser than it. That depends only on the level above, so changes are worked off from the top
/// down, and neighbours never differ by more than one level.
class CellCover {
 public:
  CellCover(const CellOptions& options, Allocator allocator)
      : grid(options),
        pool(allocator),
        restitched(allocator),
        by_id_(allocator),
        queues_(allocator),
        stack_(allocator) {}

  CellGrid grid;
  NodePool<Cell, CellQuad> pool;
  Array<Cell> restitched;

  /// These give `none` unless the eyes reach it.
  [[nodiscard]] LODKIT_INLINE Slot find(PlacementId id) const {
    const Slot* const node = by_id_.find(id);
    return node != nullptr ? *node : none;
  }
  [[nodiscard]] Slot find(const Cell& cell) const { return grid.exists(cell) ? find(CellGrid::id_of(cell)) : none; }

  Slot add(const Cell& cell, Slot parent) {
    const PlacementId id = CellGrid::id_of(cell);
    const Slot node = pool.add(parent, cell, grid.options.initial_mesh, /*adds=*/false, id);
    by_id_[id] = node;
    queue(node);
    if (parent != none) queue(parent);
    return node;
  }

  /// With all its descendants. A cell's siblings must go with it.
  void remove(Slot top) {
    const Slot parent = pool.parent(top);
    if (parent != none) queue(parent);
    if (parent == none && pool.has(top, &CellQuad::is_present)) queue_facing(top, grid.top());
    pool.remove(top, [&](Slot node) {
      if (pool.has(node, &CellQuad::is_open)) queue_facing(node, 1);
      by_id_.erase(pool.id(node));
    });
  }

  void set_mesh(Slot node, Mesh mesh) {
    if (pool.mesh(node) == mesh) return;
    pool.set_mesh(node, mesh);
    queue(node);
    if (pool.parent(node) != none) queue(pool.parent(node));
  }

  /// Returns how many cells it looked at.
  std::size_t decide_queued() {
    std::size_t count = 0;
    restitched.clear();
    for (std::size_t level = queues_.size(); level-- > 0;) {
      // Roots come or go first, since each tells its neighbours' descendants whether they have a limit.
      if (level == grid.top()) {
        for (const Slot node : queues_[level]) find_root_presence(node);
      }
      for (const Slot node : queues_[level]) decide(node);
      count += queues_[level].size();
      queues_[level].clear();
    }
    return count;
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(pool, restitched, by_id_, queues_, stack_); }

 private:
  LODKIT_INLINE void queue(Slot node) {
    if (pool.has(node, &CellQuad::is_queued)) return;
    set_lane(pool.quad_of(node).is_queued, lane_of(node), true);
    while (queues_.size() <= grid.top()) queues_.emplace_back(stack_.allocator());
    queues_[pool.entity(node).level].push_back(node);
  }

  /// Queues the neighbours' descendants that touch a cell, down to `depth` levels below it.
  void queue_facing(Slot node, int depth) {
    const Cell cell = pool.entity(node);
    for (const unsigned face : SetBits{grid.faces()}) {
      const std::optional<Cell> other = grid.beside(cell, face);
      const Slot neighbour = other ? find(CellGrid::id_of(*other)) : none;
      if (neighbour != none) stack_.push_back(neighbour);
      while (!stack_.empty()) {
        const Slot above = stack_.back();
        stack_.pop_back();
        pool.for_each_child(above, [&](Slot child) {
          if ((grid.outer_faces(pool.entity(child)) >> (face ^ 1) & 1) == 0) return;
          queue(child);
          if (pool.entity(child).level + depth > cell.level) stack_.push_back(child);
        });
      }
    }
  }

  [[nodiscard]] LODKIT_INLINE static unsigned ready_lanes(const CellQuad& quad) { return quad.showable | quad.blank; }

  [[nodiscard]] LODKIT_INLINE bool is_present(const Cell& cell) const {
    const Slot node = find(CellGrid::id_of(cell));
    return node != none && pool.has(node, &CellQuad::is_present);
  }

  void find_root_presence(Slot node) {
    CellQuad& quad = pool.quad_of(node);
    const bool is_ready = ((ready_lanes(quad) & quad.alive) >> lane_of(node) & 1) != 0;
    if (!pool.is_alive(node) || is_ready == pool.has(node, &CellQuad::is_present)) return;
    set_lane(quad.is_present, lane_of(node), is_ready);
    queue_facing(node, grid.top());
  }

  [[nodiscard]] LODKIT_INLINE Seams find_seams(const Cell& cell) const {
    unsigned bits = 0;
    for (const unsigned face : SetBits{cell.level < grid.top() ? grid.outer_faces(cell) : 0}) {
      const std::optional<Cell> other = grid.beside(cell, face);
      if (!other || is_present(*other)) continue;
      const Cell root = grid.root_of(*other);
      if (root == grid.root_of(cell) || is_present(root)) bits |= 1U << face;
    }
    return {static_cast<std::uint8_t>(bits)};
  }

  [[nodiscard]] LODKIT_INLINE bool has_ready_children(Slot node) const {
    for (Slot quad = pool.children(node); quad != none; quad = pool.quads[quad].next) {
      if ((pool.quads[quad].alive & ~ready_lanes(pool.quads[quad])) != 0) return false;
    }
    return pool.children(node) != none;
  }

  void decide(Slot node) {
    CellQuad& quad = pool.quad_of(node);
    const unsigned lane = lane_of(node);
    set_lane(quad.is_queued, lane, false);
    if (!pool.is_alive(node)) return;
    const bool present = pool.has(node, &CellQuad::is_present);
    const Seams seams = present ? find_seams(pool.entity(node)) : Seams();
    const bool opens = present && seams.bits == 0 && has_ready_children(node);
    if (opens != pool.has(node, &CellQuad::is_open)) {
      set_lane(quad.is_open, lane, opens);
      queue_facing(node, 1);
    }
    pool.for_each_child(node, [&](Slot child) {
      if (pool.has(child, &CellQuad::is_present) == opens) return;
      set_lane(pool.quad_of(child).is_present, lane_of(child), opens);
      queue(child);
    });
    const bool is_shown = present && !opens && pool.has(node, &QuadLinks::showable);
    if (is_shown && seams != quad.seams[lane] && pool.is_shown(node)) restitched.push_back(pool.entity(node));
    quad.seams[lane] = seams;
    QuadMask to_show = quad.to_show;
    set_lane(to_show, lane, is_shown);
    // Every cell that is reached is wanted, so that a parent can take over at once.
    pool.set_targets(node / quad_size, quad, to_show, quad.alive, quad.has_children, 0);
  }

  FlatMap<PlacementId, Slot, std::hash<PlacementId>> by_id_;
  Array<Array<Slot>> queues_;  ///< By level.
  Array<Slot> stack_;
};

}  // namespace lodkit::detail
