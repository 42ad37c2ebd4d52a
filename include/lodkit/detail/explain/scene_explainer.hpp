#pragma once

#include "../scene/scene_access.hpp"
#include "tracker_explainer.hpp"

namespace lodkit::detail {

/// As the finest of the passes from `first_pass` to `last_pass` that has it.
template <class V, class Entity>
Explanation explain_in_scene(const Scene<V, Entity>& scene, SceneHandle handle, std::size_t first_pass,
                             std::size_t last_pass) {
  if (!scene.contains(handle)) return {};
  const auto& engine = SceneAccess::engine(scene);
  if (engine.store.is_waiting(handle.index)) return {};
  const auto object = engine.store.object(handle.index);
  const LastLevels last = engine.levels_of(object);

  TrackedPolicy policy(engine.memory.source());
  policy.assign(engine.models.policy_of(object.model));
  Explanation why = TrackerExplainer::explain(policy, engine.cameras.views(), object.instance,
                                              engine.models[object.model].remembered(last.wanted),
                                              engine.store.settings_of(handle.index).forced);
  if (!is_drawn(why.level)) return why;

  std::optional<int> coarser;
  bool is_in_frustum = false;
  for (std::size_t index = first_pass; index <= last_pass && index < engine.cameras.passes.size(); ++index) {
    const Pass& pass = engine.cameras.passes[index];
    is_in_frustum = is_in_frustum || !pass.frustum.culls(object.instance);
    if (engine.is_in_pass(handle.index, index)) coarser = lesser(pass.coarser, coarser.value_or(pass.coarser));
  }
  if (!coarser || !is_drawn(last.wanted)) {
    why.reason = is_in_frustum ? Reason::occluded : Reason::culled;
    why.level = hidden;
    return why;
  }
  const Level asked = engine.models.coarser(object.model, last.granted, *coarser);
  if (last.granted != why.level) why.reason = Reason::budget;
  if (asked != last.granted) why.reason = Reason::coarser_pass;
  why.level = engine.models.drawn_in_pass(object.model, last.shown, last.granted, *coarser);
  if (why.level != asked) why.reason = Reason::not_resident;
  return why;
}

}  // namespace lodkit::detail
