#pragma once

#include "detail/scene/model_uses.hpp"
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
///
/// The scene's entity type is `Entity`, or any that it converts to. A feed catches up by itself with a world or a scene
/// that has been replaced, cleared or updated without it.
template <class V, class Entity>
class SceneFeed {
 public:
  SceneFeed() : SceneFeed(Allocator()) {}
  explicit SceneFeed(Allocator allocator)
      : allocator_(allocator),
        fader_(new_fader()),
        admission_(allocator),
        objects_(allocator),
        uses_(allocator),
        frusta_(allocator) {}

  /// Call it in place of both updates. `item_of(const Entity&)` gives a SceneItem.
  template <class Hierarchy, class Drawn, Views T, class Passes>
  const SceneFrame<Drawn>& update(Hierarchy& world, Scene<V, Drawn>& scene, const T& views, const Passes& passes,
                                  float seconds, const auto& item_of, const RunOptions& options = {}) {
    prepare(world, scene, views, passes, seconds, item_of, options);
    return scene.update(views, passes, seconds, options);
  }

  /// The same without the scene's update. For several worlds, prepare each one's feed and then update the scene once.
  template <class Hierarchy, class Drawn, Views T, class Passes>
  void prepare(Hierarchy& world, Scene<V, Drawn>& scene, const T& views, const Passes& passes, float seconds,
               const auto& item_of, const RunOptions& options = {}) {
    auto& engine = detail::SceneAccess::engine(scene);
    if (!feeds(engine)) change_scene(world, engine);
    const std::uint64_t updates = detail::nodes_of(world).update_count();
    const bool is_in_step = admission_.drives(world) && updates == seen_updates_ && engine.clear_count == seen_clears_;
    if (!is_in_step) remove_objects(scene);

    const WorldDelta<Entity> delta = update_hierarchy(world, views, passes, options);
    if (is_in_step || updates == 0) {
      for (const auto& change : fader_.update(delta, share_of_fade(engine, seconds)))
        apply(change, world, scene, item_of);
    } else {
      for (const auto& shown : world.visible().items()) object_for(shown.id, shown.entity, scene, item_of);
    }
    admission_.admit(world, engine.models.cache, Client<decltype(item_of)>{{uses_}, engine.models, item_of, fader_});
    admission_.hand_over(world, engine.models.cache);
    uses_.end_frame();
    seen_updates_ = detail::nodes_of(world).update_count();
    seen_clears_ = engine.clear_count;
  }

  /// Takes the world's objects out of the scene, and lets their meshes go. Call it before a feed ends, unless its scene
  /// does too.
  template <class Hierarchy, class Drawn>
  void clear(Hierarchy& world, Scene<V, Drawn>& scene) {
    auto& engine = detail::SceneAccess::engine(scene);
    if (!feeds(engine)) change_scene(world, engine);
    remove_objects(scene);
    admission_.clear(world, engine.models.cache, TenantUses{uses_});
    uses_.end_frame();
    seen_updates_ = 0;
  }

  /// The models that the last call stopped using. If each entity has its own, as a cell does, remove these from the
  /// scene after its update.
  [[nodiscard]] std::span<const ModelId> unused_models() const& { return uses_.unused(); }
  void unused_models() const&& = delete;

  /// Stale unless the entity is shown or fading out.
  [[nodiscard]] SceneHandle handle(PlacementId id) const {
    const Object* const found = objects_.find(id);
    return found != nullptr ? found->handle : SceneHandle();
  }

  [[nodiscard]] Counters counters() const {
    return {.decided = admission_.decided(),
            .bytes = fader_.counters().bytes + detail::bytes_of(admission_, objects_, uses_, frusta_)};
  }

 private:
  struct Object {
    SceneHandle handle;
    ModelId model;
  };

  /// The scene's own objects ask for the finer levels, so a tenant needs nothing but its cover.
  struct TenantUses {
    detail::ModelUses& uses;

    void add(detail::Slot /*tenant*/, PlacementId /*id*/, ModelId model) const { uses.add(model); }
    void rest(detail::Slot /*tenant*/, ModelId /*model*/, float /*distance*/) const {}
    void evict(detail::Slot /*tenant*/) const {}
    void remove(detail::Slot /*tenant*/, ModelId model) const { uses.drop(model); }
  };

  template <class ItemOf>
  struct Client : TenantUses {
    const detail::ModelTable& models;
    ItemOf item_of;
    const WorldFader<Entity>& fader;

    [[nodiscard]] ModelId model_of(const Entity& entity) const {
      const ModelId model = item_of(entity).model;
      const bool has_sizes = models.cache.knows(model) && models[model.index].is_streamed;
      return LODKIT_EXPECT(has_sizes, "an entity whose mesh is missing needs a model with sizes") ? model : ModelId();
    }
    [[nodiscard]] bool is_fading(PlacementId id) const { return detail::WorldAccess::fades(fader).is_fading(id); }
  };

  [[nodiscard]] WorldFader<Entity> new_fader() const { return *WorldFader<Entity>::make(1, allocator_); }

  /// Fades that the scene had no room for end at once.
  static float share_of_fade(const auto& engine, float seconds) {
    const bool were_cut_short = engine.cost_before_fades > engine.options.cost_limit;
    if (engine.options.fade_seconds == 0 || were_cut_short) return 1;
    return detail::lesser(seconds / engine.options.fade_seconds, 1.0f);
  }

  [[nodiscard]] bool feeds(const auto& engine) const { return scene_mark_ != 0 && engine.mark == scene_mark_; }

  /// Its handles and models belong to the last scene, and mean nothing in this one.
  void change_scene(auto& world, auto& engine) {
    admission_.take_back_meshes(world);
    if (engine.mark == 0) engine.mark = detail::next_mark(this, &engine, scene_mark_);
    *this = SceneFeed(allocator_);
    scene_mark_ = engine.mark;
  }

  void remove_objects(auto& scene) {
    objects_.for_each([&](const Object& object) { remove(object, scene); });
    objects_.clear();
    fader_ = new_fader();
  }

  void remove(const Object& object, auto& scene) {
    scene.remove(object.handle);
    uses_.drop(object.model);
  }

  /// Adds it if the scene lacks it.
  SceneHandle object_for(PlacementId id, const Entity& entity, auto& scene, const auto& item_of) {
    if (const Object* const known = objects_.find(id)) {
      if (scene.contains(known->handle)) return known->handle;
      uses_.drop(known->model);
    }
    const auto item = item_of(entity);
    const Object object{scene.add(entity, item.model, item.instance), item.model};
    uses_.add(object.model);
    objects_[id] = object;
    return object.handle;
  }

  /// One that culls does so for all passes.
  WorldDelta<Entity> update_hierarchy(auto& world, const auto& views, const auto& passes, const RunOptions& options) {
    if constexpr (requires { world.update(views, std::span<const Frustum>()); }) {
      frusta_.clear();
      detail::for_each_pass_of(passes, [&](const Pass& pass) { frusta_.push_back(pass.frustum); });
      return world.update(views, std::span<const Frustum>(frusta_));
    } else if constexpr (requires { world.update(views, options); }) {
      return world.update(views, options);
    } else {
      return world.update(views);
    }
  }

  void apply(const auto& change, auto& world, auto& scene, const auto& item_of) {
    if (change.gone) {
      if (const Object* const object = objects_.find(change.id)) remove(*object, scene);
      objects_.erase(change.id);
      return;
    }
    const SceneHandle object = object_for(change.id, change.entity, scene, item_of);
    if (!scene.contains(object)) return;
    detail::SceneAccess::engine(scene).store.edit_settings(object.index, [&](detail::ObjectSettings& settings) {
      settings.opacity = change.opacity;
      const auto nodes = detail::nodes_of(world);
      const detail::NodeRef node = nodes.find(change.id);
      settings.is_leaving = node.map == detail::none || !nodes.is_shown(node);
    });
  }

  Allocator allocator_;
  WorldFader<Entity> fader_;  ///< Its time is in whole fades.
  detail::WorldAdmission admission_;
  detail::FlatMap<PlacementId, Object, std::hash<PlacementId>> objects_;
  detail::ModelUses uses_;
  detail::Array<Frustum> frusta_;
  std::uint64_t scene_mark_ = 0;
  std::uint64_t seen_updates_ = 0;  ///< Of the world.
  std::uint64_t seen_clears_ = 0;   ///< Of the scene.
};

}  // namespace lodkit
