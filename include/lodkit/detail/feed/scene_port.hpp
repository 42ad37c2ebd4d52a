#pragma once

#include "../../scene/scene_options.hpp"
#include "../scene/scene_engine.hpp"

namespace lodkit::detail {

/// Whether an item would be in a pass.
template <class V>
bool is_in_pass(const SceneItem<V>& item, const Frustum& frustum, std::size_t pass) {
  return has_pass(item.passes, pass) && !frustum.culls(item.instance);
}

/// All that a feed can reach of a scene: three parts that it may change, and four questions.
template <class S, class Drawn>
class ScenePort {
 public:
  explicit ScenePort(SceneEngine<S, Drawn>& engine)
      : editor(engine.editor), cache(engine.models.cache), limits(engine.limits), engine_(engine) {}

  SceneEditor<S, Drawn>& editor;
  AssetCache& cache;
  SharedLimits& limits;

  [[nodiscard]] bool has_cost_limit() const { return is_finite(engine_.options.cost_limit); }

  [[nodiscard]] bool has_sizes(ModelId model) const {
    return cache.knows(model) && engine_.models[model.index].is_streamed;
  }

  /// How much of a fade passes in this time. Fades that the last frame had no room for end at once.
  [[nodiscard]] float share_of_fade(float seconds) const {
    const bool were_cut_short = engine_.shown.cost > engine_.options.cost_limit;
    if (engine_.options.fade_seconds == 0 || were_cut_short) return 1;
    return is_positive(seconds) ? lesser(seconds / engine_.options.fade_seconds, 1.0f) : 0;
  }

  /// What an item would have added to the last frame, at its cheapest level. Its model is known.
  template <class V>
  [[nodiscard]] double least_cost(const SceneItem<V>& item) const {
    if (engine_.cameras.views().empty()) return 0;
    const auto& model = engine_.models[item.model.index];
    const Key key = key_of(model.metric, engine_.cameras.views(), stored_instance<S>(item.instance));
    const Level wanted = engine_.models.level_at(item.model.index, key, no_level);
    double cost = 0;
    for (std::size_t index = 0; is_drawn(wanted) && index < engine_.cameras.passes.size(); ++index) {
      const Pass& pass = engine_.cameras.passes[index];
      if (is_in_pass(item, pass.frustum, index)) cost += model.ladder.cost(model.ladder.cheapest(wanted), pass.coarser);
    }
    return cost;
  }

 private:
  const SceneEngine<S, Drawn>& engine_;
};

}  // namespace lodkit::detail
