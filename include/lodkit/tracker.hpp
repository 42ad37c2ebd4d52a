#pragma once

#include <optional>
#include <span>

#include "core/unit.hpp"
#include "detail/containers/owned.hpp"
#include "detail/tracker/bulk_move.hpp"
#include "detail/tracker/tracker_engine.hpp"

namespace lodkit {
namespace detail {
struct TrackerAccess;
}

/// Keeps the level of many objects and reports only what changed, at a cost that follows the change. After each
/// update, every level is the one that `select` gives, bit for bit.
///
/// `V` is the caller's vector type, and `Entity` any copyable value. Calls take constant time unless they say
/// otherwise, and levels change only in `update`. A call with a stale handle returns false and changes nothing. An
/// unknown policy id does the same, and trips the assert hook.
template <class V, class Entity>
class Tracker {
  using Scalar = real_of<V>;

 public:
  static constexpr std::size_t max_objects = std::size_t{1} << 31;
  static constexpr std::size_t max_policies = detail::no_policy;

  using Change = LevelChange<Entity>;

  struct Item {
    Entity entity;
    Handle handle;
    Level level;
  };

  Tracker() : Tracker(Allocator()) {}
  explicit Tracker(Allocator allocator) : engine_(allocator) {}

  /// Copies the policy. Now and then, after many have been removed, it takes one pass over all objects. Past
  /// `max_policies` it trips the assert hook and returns an unknown id.
  PolicyId add_policy(const Policy& policy) { return engine_->add_policy(policy); }

  /// The policy's objects follow the new table from the next update, which takes one pass over all objects to find
  /// them, however many policies were replaced.
  bool replace_policy(PolicyId id, const Policy& policy) {
    if (!engine_->policies.knows(id)) return false;
    engine_->policies.replace(id, policy);
    return true;
  }

  /// The id becomes unknown. Objects that have the policy keep following it until they are removed or given another.
  bool remove_policy(PolicyId id) {
    if (!engine_->policies.knows(id)) return false;
    engine_->policies.remove(id);
    return true;
  }

  /// `object` is an Instance, or a position, which trips the assert hook under a screen policy and counts as having no
  /// bound. The next update reports it with `from == no_level`.
  /// With an unknown policy, or past `max_objects`, it trips the assert hook and returns a stale handle.
  template <class Object = Instance<V>>
  Handle add(Entity entity, PolicyId policy, const Object& object) {
    auto& engine = *engine_;
    if (!engine.policies.knows(policy)) return {};
    if (!LODKIT_EXPECT(engine.handles.next() < max_objects, "a tracker holds at most 2^31 objects")) return {};
    detail::expect_bound_for<Object>(detail::unit_of(engine.policies[policy.index].metric()));
    if (engine.handles.next() == engine.objects.capacity()) reserve(detail::next_capacity(engine.objects.capacity()));
    const Handle handle = engine.handles.acquire();
    engine.objects[handle.index].begin({.policy = static_cast<detail::PolicyIndex>(policy.index)}, std::move(entity));
    engine.place(handle.index, detail::instance_of(object));
    return handle;
  }

  /// A removed object reports nothing.
  bool remove(Handle handle) {
    if (!contains(handle)) return false;
    auto& engine = *engine_;
    engine.objects[handle.index].end();
    engine.watch.retire(handle.index);
    engine.handles.release(handle.index);
    return true;
  }

  template <Vector Center = V>
  LODKIT_INLINE bool move(Handle handle, const Center& center) {
    if (!contains(handle)) return false;
    engine_->watch.move(handle.index, center);
    return true;
  }

  /// Moves `handles[i]` to `projection(items[i])` and returns how many were not stale. It is quickest, and can use the
  /// executor, when the handles are in order of index, as they are from a fresh tracker. Lists of different lengths
  /// trip the assert hook, and nothing moves.
  template <class Items, AnyProjection Projection>
  std::size_t move(std::span<const Handle> handles, const Items& items, const Projection& projection,
                   const RunOptions& options = {}) {
    if (!LODKIT_EXPECT(std::size(items) == handles.size(), "move needs one position for each handle")) return 0;
    return detail::BulkMove<Scalar, decltype(std::begin(items)), Projection>{engine_->handles, engine_->watch, handles,
                                                                             std::begin(items), projection}
        .run(options.executor);
  }

  template <class Positions>
  std::size_t move(std::span<const Handle> handles, const Positions& positions, const RunOptions& options = {}) {
    return move(handles, positions, Identity(), options);
  }

  /// Changes the centre, radius and detail together.
  template <class Center = V>
  bool set_instance(Handle handle, const Instance<Center>& instance) {
    if (!contains(handle)) return false;
    engine_->place(handle.index, detail::instance_of(instance));
    return true;
  }

  bool set_radius(Handle handle, Scalar radius) {
    return edit(handle, [&](auto& object) { object.radius = radius; });
  }

  bool set_detail(Handle handle, float factor) {
    return edit(handle, [&](auto& object) { object.detail = factor; });
  }

  bool set_policy(Handle handle, PolicyId policy) {
    return engine_->policies.knows(policy) &&
           edit(handle, [&](auto& object) { object.policy = static_cast<detail::PolicyIndex>(policy.index); });
  }

  /// Pins the object to one of its policy's levels, `hidden` or `unloaded`. Any other level trips the assert hook.
  /// The pin has no effect under a later policy that lacks the level.
  bool force(Handle handle, LevelArgument level) {
    if (!contains(handle)) return false;
    return LODKIT_EXPECT(engine_->has_level(engine_->objects[handle.index], level), "the policy has no such level") &&
           edit(handle, [&](auto& object) { object.forced = level; });
  }

  /// Undoes `force`. For hysteresis, the forced level counts as the previous one.
  bool release(Handle handle) {
    return edit(handle, [](auto& object) { object.forced = no_level; });
  }

  /// Subtracts `origin` from every centre, in one pass over all objects. Do the same to the views.
  template <Vector Origin = V>
  void shift_origin(const Origin& origin) {
    const Point<Scalar> offset = origin;
    if (LODKIT_EXPECT(detail::is_finite(offset), "the new origin is not finite")) engine_->watch.shift_origin(offset);
  }

  /// Makes room for `count` objects in all.
  void reserve(std::size_t count) {
    if (!LODKIT_EXPECT(count <= max_objects, "a tracker holds at most 2^31 objects")) return;
    engine_->reserve(count);
  }

  /// Removes every object. Policies and memory are kept.
  void clear() {
    for (detail::Slot slot = engine_->handles.end(); slot-- > 0;) remove(engine_->handles.handle_at(slot));
  }

  /// Gives back the memory of removed objects, down to the highest `handle.index` in use. It ends the last update's
  /// list.
  void shrink_to_fit() { engine_->shrink_to_fit(); }

  /// The objects whose level differs from that after the last update, in order of `handle.index`. The list lasts until
  /// the next update, and any other call is allowed while reading it. An invalid view trips the assert hook and
  /// changes nothing.
  template <Views T>
  std::span<const Change> update(const T& views, const RunOptions& options = {}) & {
    const auto list = detail::span_for<Scalar>(views);
    engine_->counters = {};
    if (!detail::expect_valid(list)) return {};
    engine_->counters = engine_->update(list, options);
    return engine_->changes.all();
  }

  [[nodiscard]] LODKIT_INLINE bool contains(Handle handle) const {
    return engine_.find() && engine_->handles.contains(handle);
  }
  [[nodiscard]] std::size_t size() const { return engine_->handles.size(); }

  /// `no_level` before the object's first update, and for a stale handle.
  [[nodiscard]] Level level(Handle handle) const {
    return contains(handle) ? engine_->objects[handle.index].level : no_level;
  }

  [[nodiscard]] std::optional<Entity> entity(Handle handle) const {
    if (!contains(handle)) return std::nullopt;
    return engine_->objects[handle.index].entity;
  }

  [[nodiscard]] std::optional<Instance<Point<Scalar>>> instance(Handle handle) const {
    if (!contains(handle)) return std::nullopt;
    return engine_->instance_at(handle.index);
  }

  /// An Item for every object, in order of `handle.index`. Objects may be added and removed on the way; one that is
  /// added may be missed.
  [[nodiscard]] auto levels() const& { return engine_->template items<Item>(*engine_); }

  void levels() const&& = delete;

  /// Checks the tracker's own records between an update and the next edit, in one pass over all objects. It is for
  /// tests, and for hunting damage to memory.
  [[nodiscard]] Result<> validate() const { return engine_->validate(); }

  [[nodiscard]] Counters counters() const { return engine_->counters.with_bytes(engine_.bytes()); }

 private:
  friend detail::TrackerAccess;

  bool edit(Handle handle, const auto& change) {
    if (!contains(handle)) return false;
    change(engine_->objects[handle.index]);
    engine_->watch.disturb(handle.index);
    return true;
  }

  detail::Owned<detail::TrackerEngine<Scalar, Entity>> engine_;
};

}  // namespace lodkit

namespace lodkit::detail {

/// What only the library's own stages need of a tracker.
struct TrackerAccess {
  static auto& engine(auto& tracker) { return *tracker.engine_; }
};

}  // namespace lodkit::detail
