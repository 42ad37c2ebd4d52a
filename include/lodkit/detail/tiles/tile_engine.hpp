#pragma once

#include "../../core/counters.hpp"
#include "tile_budget.hpp"
#include "tile_walk.hpp"

namespace lodkit::detail {

/// A TileTree's parts, and its frame.
template <class S, class Entity>
class TileEngine : public TileStore<S, Entity> {
 public:
  TileEngine(const TileOptions& given, Allocator allocator)
      : TileStore<S, Entity>(allocator),
        options(given),
        sight(allocator),
        walk(allocator),
        budget_(allocator),
        unused_(allocator),
        stack_(allocator) {}

  TileOptions options;
  TileSight<S> sight;
  TileWalk<S, Entity> walk;
  Counters counters;
  bool starts_afresh = true;  ///< Set it when the options or the origin change.

  [[nodiscard]] std::uint64_t revision() const { return revision_; }

  [[nodiscard]] float distance(Slot node) const {
    const TileQuad<S>& quad = this->pool.quad_of(node);
    return sight.distance(quad, this->axes_of(node / quad_size, quad), lane_of(node));
  }

  /// The views are valid.
  template <class V>
  WorldDelta<Entity> run_frame(std::span<const View<V>> views, std::span<const Frustum> frusta) {
    counters = {};
    this->pool.begin_update();
    sight.set(views, frusta, options);
    if (starts_afresh || this->is_edited || sight.has_turned || sight.has_rescaled || sight.travel > 0) {
      const bool has_limit = is_finite(options.cost_limit);
      if (has_limit) budget_.run(*this, sight, options);
      counters.examined =
          quad_size * walk.run({*this, sight, options.hysteresis, starts_afresh || has_limit, has_limit});
      ++revision_;
    }
    starts_afresh = false;
    this->is_edited = false;
    ++this->update;
    const WorldDelta<Entity> delta = this->pool.end_update();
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
      bool stays = node == none || !has_bit(this->extras[node / quad_size].loads_late, lane_of(node));
      for (Slot quad = nodes.children(node); quad != none && !stays; quad = nodes.quads[quad].next)
        stays = nodes.quads[quad].known != 0 || this->update - this->extras[quad].left_on <= updates;
      if (!stays) {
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
    budget_ = TileBudget<S, Entity>(stack_.allocator());
    unused_.discard();
    stack_.discard();
  }

  [[nodiscard]] std::size_t bytes() const {
    return TileStore<S, Entity>::bytes() + bytes_of(sight, walk, budget_, unused_, stack_);
  }

 private:
  TileBudget<S, Entity> budget_;
  Array<PlacementId> unused_;
  Array<Slot> stack_;
  std::uint64_t revision_ = 0;
};

}  // namespace lodkit::detail
