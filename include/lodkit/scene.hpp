#pragma once

#include "core/executor.hpp"
#include "detail/containers/owned.hpp"
#include "detail/scene/scene_engine.hpp"
#include "range.hpp"
#include "screen.hpp"

namespace lodkit {
namespace detail {
struct SceneAccess;
}

/// The whole frame in one call: it culls, selects and batches for each pass, within limits on cost and memory, with
/// fades. A frame costs in proportion to what is in its passes, and to the edits since the last. `Entity` is copyable
/// and has a default value.
///
/// Edits take effect at the next update. A call with a stale handle returns false or nothing, and changes nothing.
template <class V, class Entity>
class Scene {
 public:
  using Scalar = real_of<V>;
  using Frame = SceneFrame<Entity>;

  /// With no limits and no fades.
  Scene() : Scene(Allocator()) {}
  explicit Scene(Allocator allocator) : engine_(allocator) {}

  static Result<Scene> make(const SceneOptions& options, Allocator allocator = {}) {
    const auto valid = detail::first_error(
        {detail::check_not_negative(options.cost_limit, "cost_limit"), check_fade_seconds(options.fade_seconds),
         detail::check_options(ResidencyOptions{.max_in_flight = options.max_in_flight})});
    if (!valid) return valid.error();
    Scene scene(allocator);
    scene.engine_.set_options(options);
    return scene;
  }

  // Models.

  /// It costs nothing, and is always resident.
  Result<ModelId> add_model(const Policy& policy) { return add_model(policy, zeros(policy)); }

  /// With a cost for each level. It is always resident.
  template <NumberList Costs = detail::BracedNumbers>
  Result<ModelId> add_model(const Policy& policy, const Costs& costs) {
    if (const auto valid = detail::check_costs(policy, costs); !valid) return valid.error();
    return add_checked_model(policy, costs, std::span<const double>());
  }

  /// With a size for each level too. Frames then say when to load and evict them. With no costs, it is free.
  template <NumberList Costs = detail::BracedNumbers, NumberList Sizes = detail::BracedNumbers>
  Result<ModelId> add_model(const Policy& policy, const Costs& costs, const Sizes& bytes) {
    if (std::size(costs) == 0) return add_model(policy, zeros(policy), bytes);
    const auto valid =
        detail::first_error({detail::check_costs(policy, costs), detail::check_sizes(bytes, &policy, "bytes")});
    if (!valid) return valid.error();
    return add_checked_model(policy, costs, bytes);
  }

  /// The policy has as many levels as the last, and they keep their costs. It takes one pass over all objects.
  Result<> replace_policy(ModelId model, const Policy& policy) {
    if (!knows(model)) return Error{ErrorCode::stale, "model"};
    if (policy.level_count() != engine_->models[model.index].level_count)
      return Error{ErrorCode::not_one_a_level, "model"};
    engine_->models.replace_policy(model.index, policy);
    engine_->note_model(model.index);
    engine_->store.refresh_objects_of(model.index);
    return {};
  }

  /// The next update cancels and evicts what it has. One with objects is refused.
  Result<> remove_model(ModelId model) {
    if (!knows(model)) return Error{ErrorCode::stale, "model"};
    if (engine_->models[model.index].object_count > 0) return Error{ErrorCode::in_use, "model"};
    engine_->streaming.remove_model(model.index);
    return engine_->models.remove(model.index);
  }

  // Objects.

  /// An unknown model trips the assert hook, and gives a stale handle.
  template <class Given = V>
  LODKIT_INLINE SceneHandle add(const Entity& entity, ModelId model, const Instance<Given>& instance) {
    return engine_->editor.add(entity, model, instance);
  }

  LODKIT_INLINE bool remove(SceneHandle handle) { return engine_->editor.remove(handle); }

  /// Removes every object. Models are kept.
  void clear() { engine_->editor.clear(); }

  /// Makes room for this many objects in all, so that no later call has to copy a large array to grow it.
  void reserve(std::size_t objects) {
    if (LODKIT_EXPECT(objects <= Editor::max_objects, "a scene holds at most 2^30 objects"))
      engine_->store.reserve(objects);
  }

  /// Gives back the memory of removed objects and models, down to the highest index in use, in one pass over all the
  /// others. The last frame's lists go at the next update.
  void shrink_to_fit() { engine_->shrink_to_fit(); }

  template <Vector Center = V>
  LODKIT_INLINE bool move(SceneHandle handle, const Center& center) {
    Store& store = engine_->store;
    if (!store.handles.contains(handle)) return false;
    store.move(handle.index, center);
    return true;
  }

  /// Moves `handles[i]` to `projection(items[i])`, and returns how many were not stale.
  template <class Items, class Projection = Identity>
  std::size_t move(std::span<const SceneHandle> handles, const Items& items, const Projection& projection = {}) {
    if (!LODKIT_EXPECT(std::size(items) == handles.size(), "move needs one position for each handle")) return 0;
    constexpr std::size_t look_ahead = 12;
    std::size_t moved = 0;
    auto item = std::begin(items);
    const Store& store = engine_->store;
    for (std::size_t at = 0; at < handles.size(); ++at) {
      if (at + look_ahead < handles.size() && store.handles.contains(handles[at + look_ahead]))
        store.prefetch_for_move(handles[at + look_ahead].index);
      moved += move(handles[at], detail::project(projection, *item)) ? 1U : 0U;
      ++item;
    }
    return moved;
  }

  template <class Given = V>
  bool set_instance(SceneHandle handle, const Instance<Given>& instance) {
    if (!contains(handle)) return false;
    engine_->store.edit(handle.index,
                        [&](Object& object) { object.instance = detail::stored_instance<Scalar>(instance); });
    return true;
  }

  /// The change does not fade, and ends a forced level. An unknown model trips the assert hook.
  bool set_model(SceneHandle handle, ModelId model) { return engine_->editor.set_model(handle, model); }

  /// It wants one of its model's levels, `hidden` or `unloaded` at any distance, and the budget leaves it alone. Any
  /// other level trips the assert hook.
  bool force(SceneHandle handle, LevelArgument level) {
    if (!contains(handle)) return false;
    const Level count = engine_->models[model_of(handle).index].level_count;
    return LODKIT_EXPECT(level != no_level && (!is_drawn(level) || level < count), "the model has no such level") &&
           edit(handle, [&](Settings& settings) { settings.forced = level; });
  }

  /// Undoes `force`.
  bool release(SceneHandle handle) {
    return edit(handle, [](Settings& settings) { settings.forced = no_level; });
  }

  /// Multiplies its detail in the budget's order. One that is not above 0 comes last.
  bool set_importance(SceneHandle handle, float factor) {
    return edit(handle, [&](Settings& settings) { settings.set_importance(factor); });
  }

  /// The passes that it may be in, which are all at first.
  bool set_passes(SceneHandle handle, PassMask passes) {
    return edit(handle, [&](Settings& settings) { settings.passes = passes; });
  }

  /// Leaves it out of `passes` until it is next set. By default that is the first alone, so it still casts shadows.
  bool set_occluded(SceneHandle handle, bool occluded, PassMask passes = 1) {
    return edit(handle, [&](Settings& settings) { settings.occluded = occluded ? passes : 0; });
  }

  /// Subtracts `origin` from every centre, in one pass over all objects. Do the same to the views and the frusta.
  template <Vector Origin = V>
  void shift_origin(const Origin& origin) {
    const Point<Scalar> offset = origin;
    if (!LODKIT_EXPECT(detail::is_finite(offset), "the new origin is not finite")) return;
    engine_->store.shift_origin(offset);
    engine_->cameras.shift_origin(offset);
  }

  // Frames.

  /// `passes` is a Pass or a Frustum, or a list of either. Without `seconds`, fades end at once. An invalid view trips
  /// the assert hook, and gives the last frame's draws.
  template <Views T, class Passes>
  const Frame& update(const T& views, const Passes& passes, float seconds = endless, const RunOptions& options = {}) & {
    const auto list = detail::span_for<Scalar>(views);
    if (detail::expect_valid(list)) {
      engine_->update(list, passes, seconds, options);
    } else {
      engine_->drop_requests();
    }
    return engine_->frame;
  }

  /// As for a Residency.
  Arrival complete(const AssetRequest& request, bool succeeded = true) {
    return engine_->models.cache.complete(request, succeeded);
  }
  void retry_failed() { engine_->models.cache.retry_failed(); }

  Result<> set_cost_limit(double limit) {
    if (const auto valid = detail::check_not_negative(limit, "cost_limit"); !valid) return valid;
    engine_.set_option(&SceneOptions::cost_limit, limit);
    return {};
  }

  /// 0 ends every fade at the next update.
  Result<> set_fade_seconds(float seconds) {
    if (const auto valid = check_fade_seconds(seconds); !valid) return valid;
    engine_.set_option(&SceneOptions::fade_seconds, seconds);
    return {};
  }

  void set_memory_limit(std::uint64_t limit) { engine_.set_option(&SceneOptions::memory_limit, limit); }

  // Queries.

  [[nodiscard]] LODKIT_INLINE bool contains(SceneHandle handle) const {
    return engine_->store.handles.contains(handle);
  }
  [[nodiscard]] std::size_t size() const { return engine_->store.handles.size(); }
  [[nodiscard]] std::uint64_t memory_used() const { return engine_->models.cache.table().used(); }

  /// Stale for a stale handle.
  [[nodiscard]] ModelId model_of(SceneHandle handle) const {
    if (!contains(handle)) return {};
    return engine_->models.id_at(engine_->store.object(handle.index).model);
  }

  /// The level that the last update drew it at, before any pass's `coarser`. If it was not drawn, the one that it wants
  /// under the last views. It is `no_level` for a stale handle.
  [[nodiscard]] Level level(SceneHandle handle) const {
    return contains(handle) ? engine_->level_of(handle.index) : no_level;
  }

  [[nodiscard]] std::optional<Entity> entity(SceneHandle handle) const {
    if (!contains(handle)) return std::nullopt;
    return engine_->store.entity(handle.index);
  }

  [[nodiscard]] std::optional<Instance<Point<Scalar>>> instance(SceneHandle handle) const {
    if (!contains(handle)) return std::nullopt;
    return engine_->store.object(handle.index).instance;
  }

  [[nodiscard]] Counters counters() const { return engine_->counters.with_bytes(engine_.bytes()); }

  /// Checks the scene's own structures, after an update, in one pass over everything. It is for tests.
  [[nodiscard]] Result<> validate() const { return engine_->validate(); }

 private:
  friend detail::SceneAccess;

  using Engine = detail::SceneEngine<Scalar, Entity>;
  using Editor = detail::SceneEditor<Scalar, Entity>;
  using Store = detail::ObjectStore<Scalar, Entity>;
  using Settings = detail::ObjectSettings;
  using Object = detail::SceneObject<Scalar>;

  static Result<> check_fade_seconds(float seconds) {
    if (const auto valid = detail::check_not_negative(seconds, "fade_seconds"); !valid) return valid;
    if (!detail::is_finite(seconds)) return Error{ErrorCode::not_finite, "fade_seconds"};
    return {};
  }

  static std::span<const double> zeros(const Policy& policy) {
    static constexpr double all[max_levels]{};
    return {all, policy.level_count()};
  }

  Result<ModelId> add_checked_model(const Policy& policy, const auto& costs, const auto& bytes) {
    const Result<ModelId> id = engine_->models.add(policy, costs, bytes);
    if (id) engine_->note_model(id->index);
    return id;
  }

  bool edit(SceneHandle handle, const auto& change) { return engine_->editor.edit_settings(handle, change); }
  [[nodiscard]] LODKIT_INLINE bool knows(ModelId model) const { return engine_->models.cache.knows(model); }

  detail::Owned<Engine, SceneOptions> engine_;
};

}  // namespace lodkit

namespace lodkit::detail {

/// What the rest of the library may reach in a Scene.
struct SceneAccess {
  static auto& engine(auto& scene) { return *scene.engine_; }
  static Allocator allocator(const auto& scene) { return scene.engine_.source(); }
};

}  // namespace lodkit::detail
