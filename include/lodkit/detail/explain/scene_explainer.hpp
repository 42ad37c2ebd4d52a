#pragma once

#include "../scene/scene_access.hpp"
#include "tracker_explainer.hpp"

namespace lodkit::detail {

template <class V, class Entity>
Explanation explain_in_scene(const Scene<V, Entity>& scene, SceneHandle handle) {
  if (!scene.contains(handle)) return {};
  const auto& engine = SceneAccess::engine(scene);
  if (engine.store.is_waiting(handle.index)) return {};
  const auto object = engine.store.object(handle.index);
  const LastLevels last = engine.levels_of(object);

  TrackedPolicy policy(engine.memory.source());
  policy.assign(engine.models.policy_of(object.model));
  Explanation why = TrackerExplainer::explain(policy, engine.cameras.views(), object.instance, last.wanted,
                                              engine.store.settings_of(handle.index).forced);
  if (!is_drawn(why.level)) return why;
  if (last.wanted == no_level) {
    why.reason = Reason::culled;
    why.level = hidden;
  } else if (last.shown != why.level) {
    why.reason = last.shown == last.granted ? Reason::budget : Reason::not_resident;
    why.level = last.shown;
  }
  return why;
}

}  // namespace lodkit::detail
