#pragma once

#include <optional>
#include <span>

#include "core/unit.hpp"
#include "detail/tracker/bulk_move.hpp"
#include "detail/tracker/object_table.hpp"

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
  using ObjectTable = detail::ObjectTable<Scalar, Entity>;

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
  explicit Tracker(Allocator allocator) : table_(allocator) {}

  /// Copies the policy. Now and then, after many have been removed, it takes one pass over all objects. Past
  /// `max_policies` it trips the assert hook and returns an unknown id.
  PolicyId add_policy(const Policy& policy) { return table_.add_policy(policy); }

  /// The policy's objects follow the new table from the next update, which takes one pass over all objects to find
  /// them, however many policies were replaced.
  bool replace_policy(PolicyId id, const Policy& policy) {
    if (!table_.policies.knows(id)) return false;
    table_.policies.replace(id, policy);
    return true;
  }

  /// The id becomes unknown. Objects that have the policy keep following it until they are removed or given another.
  bool remove_policy(PolicyId id) {
    if (!table_.policies.knows(id)) return false;
    table_.policies.remove(id);
    return true;
  }

  /// `object` is an Instance, or a position, which trips the assert hook under a screen policy and counts as having no
  /// bound. The next update reports it with `from == no_level`.
  /// With an unknown policy, or past `max_objects`, it trips the assert hook and returns a stale handle.
  template <class Object = Instance<V>>
  Handle add(Entity entity, PolicyId policy, const Object& object) {
    if (!table_.policies.knows(policy)) return {};
    if (!LODKIT_EXPECT(table_.handles.next() < max_objects, "a tracker holds at most 2^31 objects")) return {};
    detail::expect_bound_for<Object>(detail::unit_of(table_.policies[policy.index].metric()));
    if (table_.handles.next() == table_.objects.capacity()) reserve(detail::next_capacity(table_.objects.capacity()));
    const Handle handle = table_.handles.acquire();
    table_.objects[handle.index].begin({.policy = static_cast<detail::PolicyIndex>(policy.index)}, std::move(entity));
    table_.place(handle.index, detail::instance_of(object));
    return handle;
  }

  /// A removed object reports nothing.
  bool remove(Handle handle) {
    if (!contains(handle)) return false;
    table_.objects[handle.index].end();
    table_.watch.retire(handle.index);
    table_.handles.release(handle.index);
    return true;
  }

  template <Vector Center = V>
  LODKIT_INLINE bool move(Handle handle, const Center& center) {
    if (!contains(handle)) return false;
    table_.watch.move(handle.index, center);
    return true;
  }

  /// Moves `handles[i]` to `projection(items[i])` and returns how many were not stale. It is quickest, and can use the
  /// executor, when the handles are in order of index, as they are from a fresh tracker. Lists of different lengths
  /// trip the assert hook, and nothing moves.
  template <class Items, AnyProjection Projection>
  std::size_t move(std::span<const Handle> handles, const Items& items, const Projection& projection,
                   const RunOptions& options = {}) {
    if (!LODKIT_EXPECT(std::size(items) == handles.size(), "move needs one position for each handle")) return 0;
    return detail::BulkMove<Scalar, decltype(std::begin(items)), Projection>{table_.handles, table_.watch, handles,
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
    table_.place(handle.index, detail::instance_of(instance));
    return true;
  }

  bool set_radius(Handle handle, Scalar radius) {
    return edit(handle, [&](auto& object) { object.radius = radius; });
  }

  bool set_detail(Handle handle, float factor) {
    return edit(handle, [&](auto& object) { object.detail = factor; });
  }

  bool set_policy(Handle handle, PolicyId policy) {
    return table_.policies.knows(policy) &&
           edit(handle, [&](auto& object) { object.policy = static_cast<detail::PolicyIndex>(policy.index); });
  }

  /// Pins the object to one of its policy's levels, `hidden` or `unloaded`. Any other level trips the assert hook.
  /// The pin has no effect under a later policy that lacks the level.
  bool force(Handle handle, LevelArgument level) {
    if (!contains(handle)) return false;
    return LODKIT_EXPECT(table_.has_level(table_.objects[handle.index], level), "the policy has no such level") &&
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
    if (LODKIT_EXPECT(detail::is_finite(offset), "the new origin is not finite")) table_.watch.shift_origin(offset);
  }

  /// Makes room for `count` objects in all.
  void reserve(std::size_t count) {
    if (!LODKIT_EXPECT(count <= max_objects, "a tracker holds at most 2^31 objects")) return;
    table_.reserve(count);
  }

  /// Removes every object. Policies and memory are kept.
  void clear() {
    for (detail::Slot slot = table_.handles.end(); slot-- > 0;) remove(table_.handles.handle_at(slot));
  }

  /// Gives back the memory of removed objects, down to the highest `handle.index` in use. It ends the last update's
  /// list.
  void shrink_to_fit() { table_.shrink_to_fit(); }

  /// The objects whose level differs from that after the last update, in order of `handle.index`. The list lasts until
  /// the next update, and any other call is allowed while reading it. An invalid view trips the assert hook and
  /// changes nothing.
  template <Views T>
  std::span<const Change> update(const T& views, const RunOptions& options = {}) & {
    const auto list = detail::span_for<Scalar>(views);
    counters_ = {};
    if (!detail::expect_valid(list)) return {};
    counters_ = table_.update(list, options);
    return table_.changes.all();
  }

  [[nodiscard]] LODKIT_INLINE bool contains(Handle handle) const { return table_.handles.contains(handle); }
  [[nodiscard]] std::size_t size() const { return table_.handles.size(); }

  /// `no_level` before the object's first update, and for a stale handle.
  [[nodiscard]] Level level(Handle handle) const {
    return contains(handle) ? table_.objects[handle.index].level : no_level;
  }

  [[nodiscard]] std::optional<Entity> entity(Handle handle) const {
    if (!contains(handle)) return std::nullopt;
    return table_.objects[handle.index].entity;
  }

  [[nodiscard]] std::optional<Instance<Point<Scalar>>> instance(Handle handle) const {
    if (!contains(handle)) return std::nullopt;
    return table_.instance_at(handle.index);
  }

  /// An Item for every object, in order of `handle.index`. Objects may be added and removed on the way; one that is
  /// added may be missed.
  [[nodiscard]] auto levels() const& { return table_.template items<Item>(table_); }

  void levels() const&& = delete;

  /// Checks the tracker's own records between an update and the next edit, in one pass over all objects. It is for
  /// tests, and for hunting damage to memory.
  [[nodiscard]] Result<> validate() const { return table_.watch.validate(); }

  [[nodiscard]] Counters counters() const { return counters_.with_bytes(table_.bytes()); }

 private:
  friend detail::TrackerAccess;

  bool edit(Handle handle, const auto& change) {
    if (!contains(handle)) return false;
    change(table_.objects[handle.index]);
    table_.watch.disturb(handle.index);
    return true;
  }

  ObjectTable table_;
  Counters counters_;
};

}  // namespace lodkit

namespace lodkit::detail {

/// What only the library's own stages need of a tracker.
struct TrackerAccess {
  static auto& table(auto& tracker) { return tracker.table_; }
};

}  // namespace lodkit::detail
