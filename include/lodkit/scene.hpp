#pragma once

#include <memory>

#include "core/executor.hpp"
#include "detail/containers/make_shared.hpp"
#include "detail/scene/scene_engine.hpp"
#include "range.hpp"
#include "screen.hpp"

namespace lodkit {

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
  explicit Scene(Allocator allocator) : allocator_(allocator) {}

  Scene(Scene&&) noexcept = default;
  Scene& operator=(Scene&&) noexcept = default;

  static Result<Scene> make(const SceneOptions& options, Allocator allocator = {}) {
    const auto valid = detail::first_error(
        {detail::check_not_negative(options.cost_limit, "cost_limit"), check_fade_seconds(options.fade_seconds),
         detail::check_options(ResidencyOptions{.max_in_flight = options.max_in_flight})});
    if (!valid) return valid.error();
    Scene scene(allocator);
    scene.options_ = options;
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
    store().refresh_objects_of(model.index);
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
    return engine().editor.add(entity, model, instance);
  }

  LODKIT_INLINE bool remove(SceneHandle handle) { return engine_ && engine_->editor.remove(handle); }

  /// Removes every object. Models are kept.
  void clear() {
    if (engine_) engine_->editor.clear();
  }

  /// Makes room for this many objects in all, so that no later call has to copy a large array to grow it.
  void reserve(std::size_t objects) {
    if (LODKIT_EXPECT(objects <= Editor::max_objects, "a scene holds at most 2^30 objects"))
      engine().store.reserve(objects);
  }

  /// Gives back the memory of removed objects and models, down to the highest index in use, in one pass over all the
  /// others. The last frame's lists go at the next update.
  void shrink_to_fit() {
    if (engine_) engine_->shrink_to_fit();
  }

  template <Vector Center = V>
  LODKIT_INLINE bool move(SceneHandle handle, const Center& center) {
    if (!contains(handle)) return false;
    store().move(handle.index, center);
    return true;
  }

  /// Moves `handles[i]` to `projection(items[i])`, and returns how many were not stale.
  template <class Items, class Projection = Identity>
  std::size_t move(std::span<const SceneHandle> handles, const Items& items, const Projection& projection = {}) {
    if (!LODKIT_EXPECT(std::size(items) == handles.size(), "move needs one position for each handle")) return 0;
    constexpr std::size_t look_ahead = 12;
    std::size_t moved = 0;
    auto item = std::begin(items);
    for (std::size_t at = 0; at < handles.size(); ++at) {
      if (at + look_ahead < handles.size() && contains(handles[at + look_ahead]))
        store().prefetch_for_move(handles[at + look_ahead].index);
      moved += move(handles[at], detail::project(projection, *item)) ? 1U : 0U;
      ++item;
    }
    return moved;
  }

  template <class Given = V>
  bool set_instance(SceneHandle handle, const Instance<Given>& instance) {
    if (!contains(handle)) return false;
    store().edit(handle.index, [&](Object& object) { object.instance = detail::stored_instance<Scalar>(instance); });
    return true;
  }

  /// The change does not fade, and ends a forced level. An unknown model trips the assert hook.
  bool set_model(SceneHandle handle, ModelId model) { return engine_ && engine_->editor.set_model(handle, model); }

  /// It wants one of its model's levels, `hidden` or `unloaded` at any distance, and the budget leaves it alone. Any
  /// other level trips the assert hook.
  bool force(SceneHandle handle, LevelArgument level) {
    if (!contains(handle)) return false;
    const Level count = engine_->models[model_of(handle).index].level_count;
    return LODKIT_EXPECT(level != no_level && (!is_drawn(level) || level < count), "the model has no such level") &&
           edit(handle, [&](detail::ObjectSettings& settings) { settings.forced = level; });
  }

  /// Undoes `force`.
  bool release(SceneHandle handle) {
    return edit(handle, [](detail::ObjectSettings& settings) { settings.forced = no_level; });
  }

  /// Multiplies its detail in the budget's order. One that is not above 0 comes last.
  bool set_importance(SceneHandle handle, float factor) {
    return edit(handle, [&](detail::ObjectSettings& settings) { settings.set_importance(factor); });
  }

  /// The passes that it may be in, which are all at first.
  bool set_passes(SceneHandle handle, PassMask passes) {
    return edit(handle, [&](detail::ObjectSettings& settings) { settings.passes = passes; });
  }

  /// Leaves it out of `passes` until it is next set. By default that is the first alone, so it still casts shadows.
  bool set_occluded(SceneHandle handle, bool occluded, PassMask passes = 1) {
    return edit(handle, [&](detail::ObjectSettings& settings) { settings.occluded = occluded ? passes : 0; });
  }

  /// Subtracts `origin` from every centre, in one pass over all objects. Do the same to the views and the frusta.
  template <Vector Origin = V>
  void shift_origin(const Origin& origin) {
    const Point<Scalar> offset = origin;
    if (!LODKIT_EXPECT(detail::is_finite(offset), "the new origin is not finite")) return;
    engine().store.shift_origin(offset);
    engine_->cameras.shift_origin(offset);
  }

  // Frames.

  /// `passes` is a Pass or a Frustum, or a list of either. Without `seconds`, fades end at once. An invalid view trips
  /// the assert hook, and gives the last frame's draws.
  template <Views T, class Passes>
  const Frame& update(const T& views, const Passes& passes, float seconds = endless, const RunOptions& options = {}) & {
    const auto list = detail::span_for<Scalar>(views);
    if (detail::expect_valid(list)) {
      engine().update(list, passes, seconds, options);
    } else {
      engine().drop_requests();
    }
    return engine().frame;
  }

  /// As for a Residency.
  Arrival complete(const AssetRequest& request, bool succeeded = true) {
    return engine().models.cache.complete(request, succeeded);
  }
  void retry_failed() { engine().models.cache.retry_failed(); }

  Result<> set_cost_limit(double limit) {
    if (const auto valid = detail::check_not_negative(limit, "cost_limit"); !valid) return valid;
    options_.cost_limit = limit;
    engine().set_options(options_);
    return {};
  }

  /// 0 ends every fade at the next update.
  Result<> set_fade_seconds(float seconds) {
    if (const auto valid = check_fade_seconds(seconds); !valid) return valid;
    options_.fade_seconds = seconds;
    engine().set_options(options_);
    return {};
  }

  void set_memory_limit(std::uint64_t limit) {
    options_.memory_limit = limit;
    engine().models.cache.set_memory_limit(limit);
  }

  // Queries.

  [[nodiscard]] LODKIT_INLINE bool contains(SceneHandle handle) const {
    return engine_ && engine_->store.handles.contains(handle);
  }
  [[nodiscard]] std::size_t size() const { return engine_ ? engine_->store.handles.size() : 0; }
  [[nodiscard]] std::uint64_t memory_used() const { return engine_ ? engine_->models.cache.table().used() : 0; }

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

  [[nodiscard]] Counters counters() const {
    return engine_ ? engine_->counters.with_bytes(sizeof(Engine) + engine_->memory.held()) : Counters();
  }

  /// Checks the scene's own structures, after an update, in one pass over everything. It is for tests.
  [[nodiscard]] Result<> validate() const { return engine_ ? engine_->validate() : Result<>(); }

 private:
  friend detail::SceneAccess;

  using Engine = detail::SceneEngine<Scalar, Entity>;
  using Editor = detail::SceneEditor<Scalar, Entity>;
  using Store = detail::ObjectStore<Scalar, Entity>;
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
    const Result<ModelId> id = engine().models.add(policy, costs, bytes);
    if (id) engine_->note_model(id->index);
    return id;
  }

  /// It is made on first use, so a scene that has been moved from is empty.
  LODKIT_INLINE Engine& engine() {
    if (!engine_) engine_ = detail::make_shared<Engine>(allocator_, options_, allocator_);
    return *engine_;
  }

  /// It needs a model or an object to exist.
  LODKIT_INLINE Store& store() { return engine_->store; }

  [[nodiscard]] LODKIT_INLINE bool knows(ModelId model) const { return engine_ && engine_->models.cache.knows(model); }

  bool edit(SceneHandle handle, const auto& change) { return engine_ && engine_->editor.edit_settings(handle, change); }

  Allocator allocator_;
  SceneOptions options_;  ///< With the latest limits, for the engine that is made after a move.
  std::shared_ptr<Engine> engine_;
};

}  // namespace lodkit

namespace lodkit::detail {

/// What the rest of the library may reach in a Scene.
struct SceneAccess {
  template <class V, class Entity>
  static auto& engine(Scene<V, Entity>& scene) {
    return scene.engine();
  }

  /// The scene has an object.
  template <class V, class Entity>
  static const auto& engine(const Scene<V, Entity>& scene) {
    return *scene.engine_;
  }
};

}  // namespace lodkit::detail
