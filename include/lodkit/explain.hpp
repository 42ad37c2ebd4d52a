#pragma once

// "Why this level?" Each call works its answer out afresh, so nothing is kept or paid for unless it is made. Ask
// between an update and the next edit. A stale handle or an unknown id gives Reason::unknown.

#include "budget.hpp"
#include "detail/explain/object_explainer.hpp"
#include "detail/explain/pool_explainer.hpp"
#include "detail/explain/world_explainer.hpp"
#include "residency.hpp"

namespace lodkit {

template <class V, class Entity>
[[nodiscard]] Explanation explain(const Tracker<V, Entity>& tracker, Handle handle) {
  return detail::TrackerExplainer::explain(tracker, handle);
}

template <class V, class Entity>
[[nodiscard]] Explanation explain(const Budget<V, Entity>& budget, Handle handle) {
  Explanation why = explain(budget.tracker(), handle);
  if (budget.level(handle) != why.level) why.reason = Reason::budget;
  why.level = budget.level(handle);
  return why;
}

template <class V, class Entity>
[[nodiscard]] Explanation explain(const World<V, Entity>& world, PlacementId id) {
  return detail::WorldExplainer<V, Entity>(world).explain(id);
}

/// As the pass that has it at its finest draws it.
template <class V, class Entity>
[[nodiscard]] Explanation explain(const Scene<V, Entity>& scene, SceneHandle handle) {
  return detail::explain_in_scene(scene, handle, 0, ~std::size_t{0});
}

/// As one pass draws it.
template <class V, class Entity>
[[nodiscard]] Explanation explain(const Scene<V, Entity>& scene, SceneHandle handle, std::size_t pass) {
  return detail::explain_in_scene(scene, handle, pass, pass);
}

template <class V, class Entity>
[[nodiscard]] Explanation explain(const TileTree<V, Entity>& tiles, TileId id) {
  return detail::explain_tile(detail::WorldAccess::engine(tiles), id);
}

template <class V>
[[nodiscard]] Explanation explain(const CellTree<V>& cells, const Cell& cell) {
  return detail::explain_cell(detail::WorldAccess::engine(cells), cell);
}

/// Adds the last stage to `why`, which explains the level that the object wants.
template <class Entity>
[[nodiscard]] Explanation explain(const Residency<Entity>& residency, ResidencyHandle handle, Explanation why) {
  if (!residency.contains(handle)) return {};
  if (residency.shown(handle) != why.level) why.reason = Reason::not_resident;
  why.level = residency.shown(handle);
  return why;
}

}  // namespace lodkit
