#pragma once

#include "../../core/counters.hpp"
#include "../containers/flat_map.hpp"
#include "../hierarchy/node_pool.hpp"
#include "cell_grid.hpp"

namespace lodkit::detail {

struct CellQuad : QuadLinks {
  static constexpr bool has_own_ids = true;

  QuadMask reached = 0;  ///< By the eyes. The others linger until they are released.
  QuadMask splits = 0;
  QuadMask is_open = 0;        ///< Its children are present.
  QuadMask is_stale = 0;       ///< A root beside it has come or gone, so its `closed_faces` may be wrong.
  QuadMask present_roots = 0;  ///< As last decided.
  bool is_queued = false;
  Level level = 0;
  std::uint8_t outer_faces[quad_size]{};
  /// While it is open, the faces whose neighbour is present and not open. Its children have their seams there.
  std::uint8_t closed_faces[quad_size]{};
  Seams seams[quad_size];
  Seams reported_seams[quad_size];  ///< As of the last update.
};

/// Decides which of the cells that the eyes reach are shown. A cell is *present* if it is a ready root, or if its
/// parent is open. A present cell opens when all its children are ready, and when no neighbour is coarser than it. That
/// depends only on the level above, so changes are worked off from the top down, and neighbours never differ by more
/// than one level.
class BalancedCells {
 public:
  explicit BalancedCells(Allocator allocator)
      : pool(allocator),
        restitched_(allocator),
        reseamed_(allocator),
        by_id_(allocator),
        queues_(allocator),
        stack_(allocator) {}

  CellGrid grid{CellOptions()};
  NodePool<Cell, CellQuad> pool;
  Counters counters;

  /// These give `none` unless the eyes reach it, or it lingers.
  [[nodiscard]] LODKIT_INLINE Slot find(PlacementId id) const {
    const Slot* const node = by_id_.find(id);
    return node != nullptr ? *node : none;
  }
  [[nodiscard]] Slot find(const Cell& cell) const { return grid.exists(cell) ? find(CellGrid::id_of(cell)) : none; }

  Slot add(const Cell& cell, Slot parent) {
    const PlacementId id = CellGrid::id_of(cell);
    const Slot node = pool.add(parent, cell, grid.options.initial_mesh, /*adds=*/false, id);
    by_id_[id] = node;
    CellQuad& quad = pool.quad_of(node);
    quad.level = cell.level;
    quad.depth = static_cast<std::uint16_t>(grid.top() - cell.level);
    quad.outer_faces[lane_of(node)] = static_cast<std::uint8_t>(grid.outer_faces(cell));
    return node;
  }

  /// For `reached`, `splits` or `stays`.
  template <class Part>
  LODKIT_INLINE void set_flag(Slot node, QuadMask Part::*mask, bool value) {
    if (pool.has(node, mask) == value) return;
    set_bit(pool.quad_of(node).*mask, lane_of(node), value);
    queue(node);
  }

  /// With all its descendants. No cell that stays is decided again, so it has been unreached, or all go.
  void remove(Slot top) {
    pool.remove(top, [&](Slot node) { by_id_.erase(pool.id(node)); });
  }

  void set_mesh(Slot node, Mesh mesh) {
    pool.set_mesh(node, mesh);
    queue(node);
    if (pool.parent(node) != none) queue(pool.parent(node));
  }

  void decide_queued() {
    for (std::size_t level = queues_.size(); level-- > 0;) {
      // NOLINTNEXTLINE(modernize-loop-convert): the queue of roots may grow meanwhile.
      for (std::size_t next = 0; next < queues_[level].size(); ++next) decide_quad(queues_[level][next]);
      queues_[level].clear();
    }
  }

  /// An update's last step. Meshes may have become ready or not since `decide`.
  CellDelta commit() {
    decide_queued();
    list_restitched();
    const CellDelta delta{pool.end_update(grid.options.release_updates, [&](Slot node) { remove(node); }), restitched_};
    counters.changes = delta.hidden.size() + delta.shown.size();
    return delta;
  }

  [[nodiscard]] Result<> validate() const {
    if (by_id_.size() != pool.size()) return Error{ErrorCode::broken_invariant, "the number of cells"};
    const bool is_decided = std::all_of(queues_.begin(), queues_.end(), [](const auto& each) { return each.empty(); });
    return pool.validate([&](Slot node) -> const char* {
      if (find(pool.entity(node)) != node) return "the index of cells";
      const Slot parent = pool.parent(node);
      if (parent != none && pool.has(node, &CellQuad::reached) != pool.has(parent, &CellQuad::splits))
        return "the reach of a split cell's children";
      if (!is_decided || !pool.has(node, &CellQuad::is_open)) return nullptr;
      std::uint8_t closed = 0;
      for_each_neighbour(node, [&](unsigned face, Slot neighbour) { set_bit(closed, face, is_closed(neighbour)); });
      if (closed != pool.quad_of(node).closed_faces[lane_of(node)]) return "an open cell's record of its neighbours";
      return pool.quad_of(node).seams[lane_of(node)] != Seams() ? "the balance of levels" : nullptr;
    });
  }

 private:
  void list_restitched() {
    restitched_.clear();
    for (const Slot node : reseamed_) {
      CellQuad& quad = pool.quad_of(node);
      const Seams now = quad.seams[lane_of(node)];
      const bool differs = std::exchange(quad.reported_seams[lane_of(node)], now) != now;
      if (differs && pool.is_shown(node) && pool.has(node, &QuadLinks::to_show))
        restitched_.push_back(pool.entity(node));
    }
    reseamed_.clear();
  }

  /// With the rest of its quad.
  LODKIT_INLINE void queue(Slot node) {
    CellQuad& quad = pool.quad_of(node);
    if (quad.is_queued) return;
    quad.is_queued = true;
    while (queues_.size() <= quad.level) queues_.emplace_back(stack_.allocator());
    queues_[quad.level].push_back(node / quad_size);
  }

  LODKIT_INLINE void queue_children(Slot node) {
    for (Slot quad = pool.children(node); quad != none; quad = pool.quads[quad].next) queue(quad * quad_size);
  }

  /// Calls `visit(unsigned face, Slot)` for each neighbour of the same level that the tree holds.
  LODKIT_INLINE void for_each_neighbour(Slot node, const auto& visit) const {
    const Cell cell = pool.entity(node);
    for (const unsigned face : SetBits{grid.faces()}) {
      const std::optional<Cell> other = grid.beside(cell, face);
      const Slot neighbour = other ? find(CellGrid::id_of(*other)) : none;
      if (neighbour != none) visit(face, neighbour);
    }
  }

  /// Queues the open cells of every level that touch a root, which has come or gone.
  void queue_beside_root(Slot root) {
    for_each_neighbour(root, [&](unsigned face, Slot neighbour) {
      stack_.push_back(neighbour);
      while (!stack_.empty()) {
        const Slot node = stack_.back();
        stack_.pop_back();
        if (!pool.has(node, &CellQuad::is_open)) continue;
        set_bit(pool.quad_of(node).is_stale, lane_of(node), true);
        queue(node);
        pool.for_each_child(node, [&](Slot child) {
          if ((pool.quad_of(child).outer_faces[lane_of(child)] >> opposite(face) & 1) != 0) stack_.push_back(child);
        });
      }
    });
  }

  [[nodiscard]] LODKIT_INLINE static unsigned opposite(unsigned face) { return face ^ 1; }
  [[nodiscard]] LODKIT_INLINE static unsigned ready_lanes(const CellQuad& quad) { return quad.showable | quad.blank; }

  [[nodiscard]] LODKIT_INLINE unsigned present_lanes(const CellQuad& quad) const {
    if (quad.parent == none) return quad.alive & quad.reached & ready_lanes(quad);
    return pool.has(quad.parent, &CellQuad::is_open) ? quad.alive : 0U;
  }

  /// Whether it is present and not open.
  [[nodiscard]] LODKIT_INLINE bool is_closed(Slot node) const {
    const CellQuad& quad = pool.quad_of(node);
    return ((present_lanes(quad) & ~unsigned{quad.is_open}) >> lane_of(node) & 1) != 0;
  }

  [[nodiscard]] LODKIT_INLINE bool has_ready_children(Slot node) const {
    for (Slot quad = pool.children(node); quad != none; quad = pool.quads[quad].next) {
      if ((pool.quads[quad].alive & ~ready_lanes(pool.quads[quad])) != 0) return false;
    }
    return true;
  }

  /// Finds a cell's `closed_faces`, and corrects those of its neighbours.
  void update_closed_faces(Slot node) {
    const bool closed = is_closed(node);
    std::uint8_t own = 0;
    for_each_neighbour(node, [&](unsigned face, Slot neighbour) {
      set_bit(own, face, is_closed(neighbour));
      if (!pool.has(neighbour, &CellQuad::is_open)) return;
      set_bit(pool.quad_of(neighbour).closed_faces[lane_of(neighbour)], opposite(face), closed);
      queue_children(neighbour);
    });
    pool.quad_of(node).closed_faces[lane_of(node)] = own;
    queue_children(node);
  }

  void decide_quad(Slot index) {
    CellQuad& quad = pool.quads[index];
    quad.is_queued = false;
    if (quad.alive == 0) return;
    const Slot first = index * quad_size;
    const unsigned present = present_lanes(quad);
    unsigned seam_faces = 0;
    if (quad.parent == none) {
      const unsigned changed = (present ^ quad.present_roots) & quad.alive;
      for (const unsigned lane : SetBits{changed}) queue_beside_root(first + lane);
      quad.present_roots = static_cast<QuadMask>(present);
    } else if (present != 0) {
      seam_faces = pool.quad_of(quad.parent).closed_faces[lane_of(quad.parent)];
    }

    unsigned has_seams = 0;
    unsigned has_other_seams = 0;
    for (unsigned lane = 0; lane < quad_size; ++lane) {
      const Seams seams{static_cast<std::uint8_t>(quad.outer_faces[lane] & seam_faces)};
      has_seams |= unsigned{seams != Seams()} << lane;
      has_other_seams |= unsigned{seams != quad.seams[lane]} << lane;
      quad.seams[lane] = seams;
    }

    QuadMask opens = 0;
    for (const unsigned lane : SetBits{present & quad.splits & ~(quad.stays | has_seams)})
      set_bit(opens, lane, has_ready_children(first + lane));
    const unsigned outdated = ((opens ^ quad.is_open) | quad.is_stale) & quad.alive;
    quad.is_open = opens;
    quad.is_stale = 0;
    for (const unsigned lane : SetBits{outdated}) update_closed_faces(first + lane);

    const unsigned to_show = present & quad.showable & ~unsigned{opens};
    for (const unsigned lane : SetBits{quad.alive & has_other_seams}) reseamed_.push_back(first + lane);
    // Every cell that is reached is wanted, so that a parent can take over at once.
    pool.set_targets(index, quad, to_show, quad.alive & quad.reached, quad.alive & quad.splits, 0);
    counters.decided += static_cast<std::size_t>(std::popcount(quad.alive));
  }

  Array<Cell> restitched_;
  Array<Slot> reseamed_;  ///< Cells whose seams have changed in this update.
  FlatMap<PlacementId, Slot, std::hash<PlacementId>> by_id_;
  Array<Array<Slot>> queues_;  ///< Quads, by level.
  Array<Slot> stack_;
};

}  // namespace lodkit::detail
