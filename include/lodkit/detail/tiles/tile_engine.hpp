#pragma once

#include "tile_budget.hpp"
#include "tile_walk.hpp"

namespace lodkit::detail {

/// A TileTree's parts, and its frame.
template <class S, class Entity>
class TileEngine : public TileStore<S, Entity> {
 public:
  explicit TileEngine(Allocator allocator)
      : TileStore<S, Entity>(allocator),
        cameras(allocator),
        walk(allocator),
        budget_(allocator),
        unused_(allocator),
        stack_(allocator) {}

  TileOptions options;
  TileCameras<S> cameras;
  TileWalk<S, Entity> walk;
  Counters counters;

  [[nodiscard]] std::uint64_t revision() const { return revision_; }

  [[nodiscard]] float distance(Slot node) const {
    const TileQuad<S>& quad = this->pool.quad_of(node);
    return cameras.distance(quad, this->axes_of(node / quad_size, quad), lane_of(node));
  }

  [[nodiscard]] auto nearest_reading(Slot node) const {
    const TileQuad<S>& quad = this->pool.quad_of(node);
    return cameras.nearest_reading(quad, this->axes_of(node / quad_size, quad), lane_of(node));
  }

  /// The detail at which it would refine.
  [[nodiscard]] float detail_to_refine(Slot node) const {
    const auto [distance, reach] = nearest_reading(node);
    return distance < reach ? distance / reach : 1;
  }

  void set_options(const TileOptions& next) {
    options = next;
    this->is_edited = true;
  }

  void set_stays(Slot node, bool stays) { this->set_flag(node, &QuadLinks::stays, stays); }
  void set_keeps_failing(Slot node, bool fails) { this->set_flag(node, &TileQuad<S>::keeps_failing, fails); }

  /// Ready descendants stand in for a tile that is not ready.
  static constexpr bool descendants_stand_in = true;

  /// Whether a tile that would refine still lacks its children.
  [[nodiscard]] bool awaits_children() const { return !walk.awaiting_children.empty(); }

  /// An update's first step. The views are valid. See TileWalk::show.
  template <class V>
  void decide(std::span<const View<V>> views, std::span<const Frustum> frusta, bool lists_unseen) {
    counters = {};
    this->pool.begin_update();
    const bool has_moved = cameras.set(views, frusta, options);
    if (!has_moved && !this->is_edited && lists_unseen == lists_unseen_ && revision_ > 0) return;
    lists_unseen_ = lists_unseen;
    const bool has_limit = is_finite(options.cost_limit);
    if (has_limit) budget_.run(*this, cameras, options);
    counters = walk.want(*this, cameras, options.hysteresis, has_limit);
    show();
    ++revision_;
  }

  /// Its last step. Meshes may have become ready or not since `decide`, but no tile has come or gone.
  WorldDelta<Entity> commit() {
    if (this->is_edited) show();
    ++this->update;
    const WorldDelta<Entity> delta = this->pool.end_update(options.release_updates, [](Slot /*node*/) {});
    counters.changes = delta.hidden.size() + delta.shown.size();
    return delta;
  }

  /// The highest tiles whose children came late, and have not been walked for this many updates.
  std::span<const PlacementId> find_unused(std::uint32_t updates) {
    const auto& nodes = this->pool;
    unused_.clear();
    stack_.assign(1, none);
    while (!stack_.empty()) {
      const Slot node = stack_.back();
      stack_.pop_back();
      bool is_used = node == none || !has_bit(this->extras[node / quad_size].loads_late, lane_of(node));
      for (Slot quad = nodes.children(node); quad != none && !is_used; quad = nodes.quads[quad].next)
        is_used = nodes.quads[quad].known != 0 || this->update - this->extras[quad].left_on <= updates;
      if (!is_used) {
        unused_.push_back(nodes.id(node));
        continue;
      }
      nodes.for_each_child(node, [&](Slot child) {
        if (nodes.children(child) != none) stack_.push_back(child);
      });
    }
    return unused_;
  }

  void shrink_to_fit() {
    TileStore<S, Entity>::shrink_to_fit();
    walk.shrink_to_fit();
    this->is_edited = true;
    budget_ = TileBudget<S, Entity>(stack_.allocator());
    unused_.discard();
    stack_.discard();
  }

  [[nodiscard]] Result<> validate() const {
    const auto& nodes = this->pool;
    return nodes.validate([&](Slot node) -> const char* {
      const bool is_shown = nodes.has(node, &QuadLinks::to_show);
      const bool shows_children = nodes.has(node, &TileQuad<S>::shows_children);
      const bool is_visited = nodes.parent(node) == none || nodes.has(nodes.parent(node), &TileQuad<S>::shows_children);
      if (!is_visited && (is_shown || shows_children)) return "the path from a root to a shown tile";
      if (is_shown && shows_children && !nodes.has(node, &QuadLinks::adds)) return "the replacement of a tile";
      return nullptr;
    });
  }

 private:
  void show() {
    walk.show(*this, cameras, lists_unseen_);
    this->is_edited = false;
  }

  TileBudget<S, Entity> budget_;
  Array<PlacementId> unused_;
  Array<Slot> stack_;
  std::uint64_t revision_ = 0;
  bool lists_unseen_ = false;
};

}  // namespace lodkit::detail
