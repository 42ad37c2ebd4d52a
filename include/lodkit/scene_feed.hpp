#pragma once

#include "detail/containers/owned.hpp"
#include "detail/feed/feed_engine.hpp"
#include "scene.hpp"
#include "world/world.hpp"
#include "world/world_fader.hpp"

namespace lodkit {

/// Lets a World, a TileTree or a CellTree feed a Scene. What the hierarchy shows is an object of the scene, and the
/// scene's two limits lower its detail with everything else. A parent and its children hand over with the scene's fade
/// time. If the hierarchy's meshes start as `Mesh::missing`, their models need sizes, and the scene loads them.
///
/// The scene's entity type is `Entity`, or any that it converts to. A feed catches up by itself with a hierarchy or a
/// scene that has been replaced, cleared or updated without it. When it ends, its objects leave the scene.
template <class V, class Entity>
class SceneFeed {
 public:
  SceneFeed() : SceneFeed(Allocator()) {}
  explicit SceneFeed(Allocator allocator) : engine_(allocator) {}

  /// Call it in place of both updates. `item_of(const Entity&)` gives a SceneItem.
  template <class Hierarchy, class Drawn, Views T, class Passes>
  const SceneFrame<Drawn>& update(Hierarchy& hierarchy, Scene<V, Drawn>& scene, const T& views, const Passes& passes,
                                  float seconds, const auto& item_of, const RunOptions& options = {}) {
    prepare(hierarchy, scene, views, passes, seconds, item_of, options);
    return scene.update(views, passes, seconds, options);
  }

  /// The same without the scene's update, and it returns the hierarchy's delta. For several hierarchies, prepare each
  /// one's feed and then update the scene once.
  template <class Hierarchy, class Drawn, Views T, class Passes>
  typename Hierarchy::Delta prepare(Hierarchy& hierarchy, Scene<V, Drawn>& scene, const T& views, const Passes& passes,
                                    float seconds, const auto& item_of, const RunOptions& options = {}) {
    const auto list = detail::span_for<real_of<V>>(views);
    if (!detail::expect_valid(list)) {
      engine_->uses.end_frame();  // Or the last call's unused models would be listed again.
      return {};
    }
    return engine_->prepare(hierarchy, detail::SceneAccess::engine(scene), list, passes, seconds, item_of, options);
  }

  /// Takes the hierarchy's objects out of the scene, and lets their meshes go, as the feed's end does. It also sets
  /// those meshes to `missing`, for a hierarchy that goes on without a feed.
  template <class Hierarchy, class Drawn>
  void clear(Hierarchy& hierarchy, Scene<V, Drawn>& /*scene*/) {
    engine_->clear(hierarchy);
  }

  /// The models that the last call stopped using. If each entity has its own, as a cell does, remove these from the
  /// scene after its update.
  [[nodiscard]] std::span<const ModelId> unused_models() const& { return engine_->uses.unused(); }
  void unused_models() const&& = delete;

  /// Stale unless the entity is shown or fading out.
  [[nodiscard]] SceneHandle handle(PlacementId id) const { return engine_->objects.handle(id); }

  [[nodiscard]] Counters counters() const { return engine_->counters.with_bytes(engine_.bytes()); }

  /// Checks its own records, after an update, in one pass over them. It is for tests.
  [[nodiscard]] Result<> validate() const { return engine_->validate(); }

 private:
  detail::Owned<detail::FeedEngine> engine_;
};

}  // namespace lodkit
