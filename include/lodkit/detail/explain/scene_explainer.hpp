#pragma once

#include "../scene/scene_access.hpp"
#include "tracker_explainer.hpp"

namespace lodkit::detail {

template <class V, class Entity>
Explanation explain_in_scene(const Scene<V, Entity>& scene, SceneHandle handle) {
  if (!scene.contains(handle)) return {};
  const auto& engine = SceneAccess::engine(scene);
  const auto [index, lane] = engine.store.place_of(handle.index);
  const auto& chunk = engine.store.chunks[index];
  if (has_bit(chunk.edited, lane)) return {};
  const ObjectSettings settings = engine.store.settings_of(chunk, lane);
  const bool is_seen = has_bit(chunk.seen, lane);

  TrackedPolicy policy(engine.models.briefs.allocator());
  policy.assign(engine.models.fulls[chunk.model[lane]].policy);
  Explanation why = TrackerExplainer::explain(policy, std::span(engine.viewpoints.views), chunk.instance(lane),
                                              is_seen ? chunk.wanted[lane] : no_level, settings.forced);
  if (!is_drawn(why.level)) return why;
  if (!is_seen) {
    why.reason = Reason::culled;
    why.level = hidden;
  } else if (chunk.shown[lane] != why.level) {
    why.reason = chunk.shown[lane] == chunk.granted[lane] ? Reason::budget : Reason::not_resident;
    why.level = chunk.shown[lane];
  }
  return why;
}

}  // namespace lodkit::detail
