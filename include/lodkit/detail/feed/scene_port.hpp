#pragma once

#include "../../scene/scene_options.hpp"
#include "../scene/scene_engine.hpp"

namespace lodkit::detail {

/// All that a feed can do with a scene.
template <class S, class Drawn>
class ScenePort {
 public:
  explicit ScenePort(SceneEngine<S, Drawn>& engine) : engine_(engine) {}

  [[nodiscard]] AssetCache& cache() const { return engine_.models.cache; }
  [[nodiscard]] FeedMarket& market() const { return engine_.market; }
  /// Changes whenever all the scene's objects have gone.
  [[nodiscard]] std::uint64_t clear_count() const { return engine_.clear_count; }
  [[nodiscard]] bool has_cost_limit() const { return is_finite(engine_.options.cost_limit); }

  [[nodiscard]] bool has_sizes(ModelId model) const {
    return cache().knows(model) && engine_.models[model.index].is_streamed;
  }

  /// How much of a fade passes in this time. Fades that the last frame had no room for end at once.
  [[nodiscard]] float share_of_fade(float seconds) const {
    const bool were_cut_short = engine_.cost_before_fades > engine_.options.cost_limit;
    if (engine_.options.fade_seconds == 0 || were_cut_short) return 1;
    return is_positive(seconds) ? lesser(seconds / engine_.options.fade_seconds, 1.0f) : 0;
  }

  template <class V>
  SceneHandle add(const Drawn& entity, const SceneItem<V>& item) const {
    const SceneHandle handle = engine_.add(entity, item.model, item.instance);
    if (item.passes == all_passes && item.importance == 1) return handle;
    edit(handle, [&](ObjectSettings& settings) {
      settings.passes = item.passes;
      settings.importance = is_positive(item.importance) ? item.importance : 0;
    });
    return handle;
  }

  void remove(SceneHandle handle) const { engine_.remove(handle); }
  [[nodiscard]] bool contains(SceneHandle handle) const { return engine_.contains(handle); }

  /// A weight of 1 ends it.
  void set_hand_over(SceneHandle handle, float weight, bool is_leaving) const {
    edit(handle, [&](ObjectSettings& settings) {
      settings.hand_over = weight;
      settings.is_leaving = is_leaving;
    });
  }

  /// What an item would have added to the last frame, at its cheapest level. Its model is known.
  template <class V>
  [[nodiscard]] double least_cost(const SceneItem<V>& item) const {
    if (engine_.cameras.views().empty()) return 0;
    const auto& model = engine_.models[item.model.index];
    const Key key = key_of(model.metric, engine_.cameras.views(), engine_.own(item.instance));
    const Level wanted = engine_.models.level_at(item.model.index, key, no_level);
    double cost = 0;
    for (std::size_t index = 0; is_drawn(wanted) && index < engine_.cameras.passes.size(); ++index) {
      const Pass& pass = engine_.cameras.passes[index];
      if (is_in(item, pass.frustum, index)) cost += model.ladder.cost(model.ladder.cheapest(wanted), pass.coarser);
    }
    return cost;
  }

  template <class V>
  [[nodiscard]] static bool is_in(const SceneItem<V>& item, const Frustum& frustum, std::size_t pass) {
    constexpr std::size_t last_bit = 8 * sizeof(PassMask) - 1;
    return (item.passes >> lesser(pass, last_bit) & 1) != 0 && !frustum.culls(item.instance);
  }

 private:
  void edit(SceneHandle handle, const auto& change) const {
    if (contains(handle)) engine_.store.edit_settings(handle.index, change);
  }

  SceneEngine<S, Drawn>& engine_;
};

}  // namespace lodkit::detail
