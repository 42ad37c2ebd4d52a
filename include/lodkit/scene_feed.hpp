#pragma once

#include "detail/scene/scene_access.hpp"
#include "detail/world_residency/world_admission.hpp"
#include "world/world.hpp"
#include "world/world_fader.hpp"

namespace lodkit {

/// How a world's entity is drawn.
template <class V>
struct SceneItem {
  ModelId model;
  Instance<V> instance;
};

/// Lets a World, a TileTree or a CellTree feed a Scene. What the world shows is an object of the scene, and so is
/// within its two limits. A parent and its children hand over with the scene's fade time. If the world's meshes start
/// as `Mesh::missing`, their models need sizes, and the scene's loads drive the world's readiness as in WorldResidency.
template <class V, class Entity>
class SceneFeed {
 public:
  SceneFeed() : SceneFeed(Allocator()) {}
  explicit SceneFeed(Allocator allocator)
      : fader_(*WorldFader<Entity>::make(1, allocator)), admission_(allocator), handles_(allocator) {}

  /// Call it in place of both updates, always with the same world and scene. `item_of(const Entity&)` gives a
  /// SceneItem.
  template <class Hierarchy, Views T, class Passes>
  const SceneFrame<Entity>& update(Hierarchy& world, Scene<V, Entity>& scene, const T& views, const Passes& passes,
                                   float seconds, const auto& item_of, const RunOptions& options = {}) {
    auto& engine = detail::SceneAccess::engine(scene);
    const float fade_seconds = engine.options.fade_seconds;
    const bool were_cut_short = engine.limits.cost > engine.options.cost_limit;
    const float fades = fade_seconds > 0 && !were_cut_short ? seconds / fade_seconds : 1;
    for (const auto& change :
         fader_.update(update_hierarchy(world, views, passes, options), detail::lesser(fades, 1.0f)))
      apply(change, world, scene, item_of);
    admission_.admit(world, engine.models.cache, Client<decltype(item_of)>{engine.models, item_of, fader_});
    const SceneFrame<Entity>& frame = scene.update(views, passes, seconds, options);
    admission_.hand_over(world, engine.models.cache);
    return frame;
  }

  /// Stale unless the entity is shown or fading out.
  [[nodiscard]] SceneHandle handle(PlacementId id) const {
    const SceneHandle* const found = handles_.find(id);
    return found != nullptr ? *found : SceneHandle();
  }

  [[nodiscard]] Counters counters() const {
    return {.decided = admission_.decided(), .bytes = fader_.counters().bytes + detail::bytes_of(admission_, handles_)};
  }

 private:
  /// The scene's own objects ask for the finer levels, so a tenant needs nothing but its cover.
  template <class ItemOf>
  struct Client {
    const detail::ModelTable& models;
    ItemOf item_of;
    const WorldFader<Entity>& fader;

    [[nodiscard]] ModelId model_of(const Entity& entity) const {
      const ModelId model = item_of(entity).model;
      const bool has_sizes = models.cache.knows(model) && models.briefs[model.index].is_streamed;
      return LODKIT_EXPECT(has_sizes, "an entity whose mesh is missing needs a model with sizes") ? model : ModelId();
    }
    [[nodiscard]] bool is_fading(PlacementId id) const { return detail::WorldAccess::fades(fader).is_fading(id); }
    void add(detail::Slot /*tenant*/, PlacementId /*id*/, ModelId /*model*/) const {}
    void rest(detail::Slot /*tenant*/, ModelId /*model*/, float /*distance*/) const {}
    void evict(detail::Slot /*tenant*/) const {}
    void remove(detail::Slot /*tenant*/) const {}
  };

  /// One that culls does so for all passes.
  static WorldDelta<Entity> update_hierarchy(auto& world, const auto& views, const auto& passes,
                                             const RunOptions& options) {
    if constexpr (requires { world.update(views, passes); }) {
      return world.update(views, passes);
    } else if constexpr (requires { world.update(views, options); }) {
      return world.update(views, options);
    } else {
      return world.update(views);
    }
  }

  void apply(const auto& change, auto& world, Scene<V, Entity>& scene, const auto& item_of) {
    if (change.gone) {
      scene.remove(handle(change.id));
      handles_.erase(change.id);
      return;
    }
    SceneHandle& object = handles_[change.id];
    if (!scene.contains(object)) {
      const auto item = item_of(change.entity);
      object = scene.add(change.entity, item.model, item.instance);
      if (!scene.contains(object)) return;
    }
    detail::SceneAccess::engine(scene).store.edit_settings(object.index, [&](detail::ObjectSettings& settings) {
      settings.opacity = change.opacity;
      const auto nodes = detail::nodes_of(world);
      const detail::NodeRef node = nodes.find(change.id);
      settings.is_leaving = node.map == detail::none || !nodes.is_shown(node);
    });
  }

  WorldFader<Entity> fader_;  ///< Its time is in whole fades.
  detail::WorldAdmission admission_;
  detail::FlatMap<PlacementId, SceneHandle, std::hash<PlacementId>> handles_;
};

}  // namespace lodkit
