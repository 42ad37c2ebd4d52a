#pragma once

#include "../../explain/explanation.hpp"
#include "../../tiles.hpp"

namespace lodkit::detail {

/// What a hierarchy says of one node.
struct NodeFacts {
  float distance = 0;
  float reach = 0;  ///< It would give way within this.
  bool may_give_way = false;
  Reason obstacle = Reason::thresholds;  ///< Why it does not, although it is within its reach.
  bool is_culled = false;
};

/// Why a node of a NodePool is shown or not. `facts_of(Slot)` gives NodeFacts.
Explanation explain_in_pool(const auto& pool, Slot self, const auto& facts_of) {
  const auto gives_way = [&](Slot node) { return pool.has(node, &QuadLinks::gives_way); };
  const auto replaces_children = [&](Slot node) { return pool.is_shown(node) && !pool.has(node, &QuadLinks::adds); };
  const bool is_reached = pool.has(self, &QuadLinks::in_cut) || gives_way(self);
  const bool is_wanted = is_reached && (!gives_way(self) || pool.has(self, &QuadLinks::adds));
  const NodeFacts own = facts_of(self);
  Explanation why{
      .level = pool.is_shown(self) ? Level{0} : hidden, .wanted = is_wanted ? Level{0} : hidden, .is_entity = true};
  why.value = own.distance;
  const bool is_within = own.may_give_way && own.distance < own.reach;
  why.near_threshold = own.may_give_way && !is_within ? own.reach : 0;
  why.far_threshold = is_within ? own.reach : infinity;

  bool is_culled = false;
  bool has_shown_ancestor = false;
  for (Slot node = self; node != none; node = pool.parent(node)) {
    const NodeFacts facts = facts_of(node);
    if (facts.may_give_way) why.eye_travel = lesser(why.eye_travel, magnitude(facts.distance - facts.reach));
    is_culled = is_culled || facts.is_culled;
    has_shown_ancestor = has_shown_ancestor || (node != self && replaces_children(node));
  }

  const Presence presence = presence_of(pool.mesh(self));
  why.reason = [&] {
    if (is_culled) return Reason::culled;
    if (pool.is_shown(self) && is_wanted) return is_within && !gives_way(self) ? own.obstacle : Reason::thresholds;
    if (pool.is_shown(self) && is_reached && pool.has(self, &QuadLinks::stays)) return Reason::budget;
    if (pool.is_shown(self)) return is_reached ? Reason::waiting_for_children : Reason::standing_in;
    if (!is_reached) return Reason::ancestor_shown;
    if (!is_wanted) return Reason::gave_way;
    if (presence == Presence::blank) return Reason::empty;
    return presence == Presence::showable && has_shown_ancestor ? Reason::waiting_for_sibling : Reason::not_resident;
  }();
  return why;
}

template <class S, class Entity>
Explanation explain_tile(const TileEngine<S, Entity>& engine, TileId id) {
  const Slot self = engine.find(id);
  if (self == none || engine.revision() == 0) return {};
  const auto& pool = engine.pool;
  return explain_in_pool(pool, self, [&](Slot node) {
    using Quad = TileQuad<S>;
    const Quad& quad = pool.quad_of(node);
    const auto reading = engine.nearest_reading(node);
    float stretch[quad_size];
    TileCameras<S>::find_stretch(quad, engine.options.hysteresis, stretch);
    const bool lacks_children = pool.has(node, &Quad::lacks_children);
    return NodeFacts{reading.distance, reading.reach * stretch[lane_of(node)],
                     lacks_children || pool.has(node, &QuadLinks::has_children),
                     lacks_children ? Reason::children_missing : Reason::budget,
                     pool.has(node, &Quad::known) && !pool.has(node, &Quad::in_view)};
  });
}

inline Explanation explain_cell(const CellEngine& engine, const Cell& cell) {
  const auto& pool = engine.pool;
  const auto facts_of = [&](Slot node) {
    const auto [distance, reach] =
        engine.reading(pool.entity(node), engine.stretch_of(pool.has(node, &QuadLinks::gives_way)));
    return NodeFacts{narrowed(distance), narrowed(reach), pool.entity(node).level > 0};
  };
  const auto is_reached = [&](Slot node) { return node != none && pool.has(node, &CellQuad::reached); };
  if (!engine.grid.exists(cell) || engine.revision() == 0) return {};
  if (const Slot self = engine.find(cell); is_reached(self)) return explain_in_pool(pool, self, facts_of);
  const bool has_root = is_reached(engine.find(engine.grid.root_of(cell)));
  return {.reason = has_root ? Reason::ancestor_shown : Reason::out_of_range,
          .level = hidden,
          .wanted = hidden,
          .value = narrowed(engine.reading(cell, 1).distance),
          .far_threshold = infinity,
          .eye_travel = 0,
          .is_entity = true};
}

}  // namespace lodkit::detail
