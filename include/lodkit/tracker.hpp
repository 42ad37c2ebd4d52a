#pragma once

#include <optional>
#include <span>

#include "allocator.hpp"
#include "counters.hpp"
#include "detail/ranges.hpp"
#include "detail/watch.hpp"
#include "executor.hpp"
#include "handle.hpp"
#include "policy.hpp"
#include "tracker/bulk_move.hpp"
#include "tracker/tracked_object.hpp"

namespace lodkit {
namespace detail {
struct TrackerExplainer;
}

/// Keeps the level of many objects and reports only what changed, at a cost that follows the change. After each
/// update, every level is the one that `select` gives, bit for bit.
///
/// `V` is the caller's vector type, and `Entity` any copyable value. Calls take constant time unless they say
/// otherwise, and levels change only in `update`. A call with a stale handle returns false and changes nothing. An
/// unknown policy id does the same, and trips the assert hook.
template <class V, class Entity>
class Tracker {
  using Scalar = detail::Scalar<V>;
  using Slot = detail::Slot;
  struct Cursor;

 public:
  static constexpr std::size_t max_objects = std::size_t{1} << 31;
  static constexpr std::size_t max_policies = detail::Rulebook<Scalar>::no_rule;

  struct Change {
    Entity entity;
    Handle handle;
    Level from;  ///< `no_level` for a new object.
    Level to;
  };

  struct Item {
    Entity entity;
    Handle handle;
    Level level;
  };

  Tracker() : Tracker(Allocator()) {}
  explicit Tracker(Allocator allocator)
      : handles_(allocator),
        objects_(allocator),
        rules_(allocator),
        watch_(allocator),
        changes_(allocator),
        chunk_changes_(allocator) {}

  /// Copies the policy. Now and then, after many have been removed, it takes one pass over all objects. Past
  /// `max_policies` it trips the assert hook and returns an unknown id.
  PolicyId add_policy(const Policy& policy) {
    rules_.reclaim(handles_.end(), [&](const auto& keep) {
      for (Slot slot = 0; slot < handles_.end(); ++slot) {
        if (objects_[slot].is_alive()) keep(objects_[slot].rule);
      }
    });
    return rules_.add(policy);
  }

  /// The policy's objects follow the new table from the next update, which takes one pass over all objects to find
  /// them, however many policies were replaced.
  bool replace_policy(PolicyId id, const Policy& policy) {
    if (!rules_.knows(id)) return false;
    rules_.replace(id, policy);
    return true;
  }

  /// The id becomes unknown. Objects that have the policy keep following it until they are removed or given another.
  bool remove_policy(PolicyId id) {
    if (!rules_.knows(id)) return false;
    rules_.remove(id);
    return true;
  }

  /// `object` is an Instance, or a position. The next update reports it with `from == no_level`.
  /// With an unknown policy, or past `max_objects`, it trips the assert hook and returns a stale handle.
  template <class Object = Instance<V>>
  Handle add(Entity entity, PolicyId policy, const Object& object) {
    if (!rules_.knows(policy)) return {};
    if (!LODKIT_EXPECT(handles_.next() < max_objects, "a tracker holds at most 2^31 objects")) return {};
    if (handles_.next() == objects_.capacity()) reserve(detail::next_capacity(objects_.capacity()));
    const Handle handle = handles_.acquire();
    objects_[handle.index].begin(std::move(entity), policy);
    place(handle.index, detail::instance_of(object));
    return handle;
  }

  /// A removed object reports nothing.
  bool remove(Handle handle) {
    if (!contains(handle)) return false;
    objects_[handle.index].end();
    watch_.retire(handle.index);
    handles_.release(handle.index);
    return true;
  }

  template <Vector Center = V>
  LODKIT_INLINE bool move(Handle handle, const Center& center) {
    if (!contains(handle)) return false;
    watch_.move(handle.index, center);
    return true;
  }

  /// Moves `handles[i]` to `projection(items[i])` and returns how many were not stale. It is quickest, and can use the
  /// executor, when the handles are in order of index, as they are from a fresh tracker. Lists of different lengths
  /// trip the assert hook, and nothing moves.
  template <class Items, detail::NotOptions Projection>
  std::size_t move(std::span<const Handle> handles, const Items& items, const Projection& projection,
                   const RunOptions& options = {}) {
    if (!LODKIT_EXPECT(std::size(items) == handles.size(), "move needs one position for each handle")) return 0;
    return detail::BulkMove<Scalar, decltype(std::begin(items)), Projection>{handles_, watch_, handles,
                                                                             std::begin(items), projection}
        .run(options.executor);
  }

  template <class Positions>
  std::size_t move(std::span<const Handle> handles, const Positions& positions, const RunOptions& options = {}) {
    return move(handles, positions, detail::Identity(), options);
  }

  /// Changes the centre, radius and detail together.
  template <class Center = V>
  bool set_instance(Handle handle, const Instance<Center>& instance) {
    if (!contains(handle)) return false;
    place(handle.index, detail::instance_of(instance));
    return true;
  }

  bool set_radius(Handle handle, Scalar radius) {
    return edit(handle, [&](Object& object) { object.radius = radius; });
  }

  bool set_detail(Handle handle, float factor) {
    return edit(handle, [&](Object& object) { object.detail = factor; });
  }

  bool set_policy(Handle handle, PolicyId policy) {
    return rules_.knows(policy) && edit(handle, [&](Object& object) { object.follow(policy); });
  }

  /// Pins the object to one of its policy's levels, `hidden` or `unloaded`. Any other level trips the assert hook.
  /// The pin has no effect under a later policy that lacks the level.
  bool force(Handle handle, Level level) {
    if (!contains(handle)) return false;
    return LODKIT_EXPECT(has_level(objects_[handle.index], level), "the policy has no such level") &&
           edit(handle, [&](Object& object) { object.forced = level; });
  }

  /// Undoes `force`. For hysteresis, the forced level counts as the previous one.
  bool release(Handle handle) {
    return edit(handle, [](Object& object) { object.forced = no_level; });
  }

  /// Subtracts `origin` from every centre, in one pass over all objects. Do the same to the views.
  template <Vector Origin = V>
  void shift_origin(const Origin& origin) {
    const Point<Scalar> offset = origin;
    if (LODKIT_EXPECT(detail::is_finite(offset), "the new origin is not finite")) watch_.shift_origin(offset);
  }

  /// Makes room for `count` objects in all.
  void reserve(std::size_t count) {
    if (!LODKIT_EXPECT(count <= max_objects, "a tracker holds at most 2^31 objects")) return;
    count = (count + 63) / 64 * 64;
    handles_.reserve(count);
    objects_.grow(count);
    watch_.grow(count);
  }

  /// Removes every object. Policies and memory are kept.
  void clear() {
    for (Slot slot = handles_.end(); slot-- > 0;) remove(handles_.handle_at(slot));
  }

  /// The objects whose level differs from that after the last update, in order of `handle.index`. The list lasts until
  /// the next update, and any other call is allowed while reading it. An invalid view trips the assert hook and
  /// changes nothing.
  template <Views T>
  std::span<const Change> update(const T& views, const RunOptions& options = {}) {
    const auto list = detail::span_for<Scalar>(views);
    counters_ = {};
    if (!detail::expect_valid(list)) return {};
    const bool views_changed = rules_.set_views(list);
    rules_.flush_outdated([&](const auto& is_outdated) {
      watch_.disturb_if([&](Slot slot) { return objects_[slot].is_alive() && is_outdated(objects_[slot].rule); });
    });
    idle_ = !views_changed && !watch_.has_changes();
    idle_ ? changes_.clear() : run_frame(options);
    return changes_;
  }

  [[nodiscard]] LODKIT_INLINE bool contains(Handle handle) const { return handles_.contains(handle); }
  [[nodiscard]] std::size_t size() const { return handles_.size(); }
  /// Whether the last update had nothing to do, because no view or object had changed.
  [[nodiscard]] bool was_idle() const { return idle_; }

  /// `no_level` before the object's first update, and for a stale handle.
  [[nodiscard]] Level level(Handle handle) const { return contains(handle) ? objects_[handle.index].level : no_level; }

  [[nodiscard]] std::optional<Entity> entity(Handle handle) const {
    if (!contains(handle)) return std::nullopt;
    return objects_[handle.index].entity;
  }

  [[nodiscard]] std::optional<Instance<Point<Scalar>>> instance(Handle handle) const {
    if (!contains(handle)) return std::nullopt;
    const Object& object = objects_[handle.index];
    return Instance<Point<Scalar>>{watch_.center(handle.index), object.radius, object.detail};
  }

  /// An Item for every object, in order of `handle.index`. Objects may be added and removed on the way; one that is
  /// added may be missed.
  [[nodiscard]] detail::CursorRange<Cursor> levels() const {
    return {Cursor(this, 0), Cursor(this, handles_.end()), size()};
  }

  [[nodiscard]] Counters counters() const {
    Counters now = counters_;
    now.bytes =
        handles_.bytes() + objects_.bytes() + rules_.bytes() + watch_.bytes() + bytes_of(changes_, chunk_changes_);
    for (const auto& list : chunk_changes_) now.bytes += bytes_of(list);
    return now;
  }

 private:
  friend detail::TrackerExplainer;
  using Object = detail::TrackedObject<Scalar, Entity>;

  struct Cursor {
    const Tracker* tracker = nullptr;
    Slot slot = 0, end = 0;

    Cursor() = default;
    Cursor(const Tracker* owner, Slot first) : tracker(owner), slot(first), end(owner->handles_.end()) {}

    [[nodiscard]] Item get() const {
      const Object& object = tracker->objects_[slot];
      return {object.entity, tracker->handles_.handle_at(slot), object.level};
    }
    void advance() {
      ++slot;
      skip_removed();
    }
    void skip_removed() {
      while (slot < end && !tracker->objects_[slot].is_alive()) ++slot;
    }
    bool operator==(const Cursor& other) const { return slot == other.slot; }
  };

  template <class S>
  LODKIT_INLINE void place(Slot slot, const Instance<Point<S>>& instance) {
    objects_[slot].radius = static_cast<Scalar>(instance.radius);
    objects_[slot].detail = instance.detail;
    watch_.set(slot, instance.center, detail::Band::never());
  }

  bool edit(Handle handle, const auto& change) {
    if (!contains(handle)) return false;
    change(objects_[handle.index]);
    watch_.disturb(handle.index);
    return true;
  }

  void run_frame(const RunOptions& options) {
    counters_.decided = watch_.find(rules_.eyes(), rules_.scales(), options);
    detail::make_room(changes_, counters_.decided, size());
    // Copying any other kind of entity might not be safe on another thread.
    constexpr bool plain_entity = std::is_trivially_copyable_v<Entity> && std::is_copy_assignable_v<Entity>;
    if (plain_entity && options.executor && counters_.decided > 4096) {
      if constexpr (plain_entity) decide_in_jobs(options.executor);
    } else {
      changes_.clear();
      watch_.prefetch_woken([this](Slot slot) { prefetch(slot); });
      for (std::size_t chunk = 0; chunk < watch_.chunk_count(); ++chunk) decide(chunk, changes_);
    }
    counters_.examined = watch_.settle(options);
    counters_.changes = changes_.size();
  }

  void decide_in_jobs(const Executor& executor) {
    while (chunk_changes_.size() < watch_.chunk_count()) chunk_changes_.emplace_back(changes_.get_allocator());
    for (std::size_t chunk = 0; chunk < watch_.chunk_count(); ++chunk) {
      chunk_changes_[chunk].clear();
      detail::make_room(chunk_changes_[chunk], watch_.woken(chunk).size(), detail::page_size);
    }
    executor.run(watch_.chunk_count(), [&](std::size_t chunk) {
      // On the stack, so that threads do not write to neighbouring lists' sizes in one cache line.
      detail::Array<Change> list = std::move(chunk_changes_[chunk]);
      decide(chunk, list);
      chunk_changes_[chunk] = std::move(list);
    });
    // The last update's changes are overwritten, so that no one thread has to fill the list first.
    std::size_t total = 0;
    for (const auto& list : chunk_changes_) {
      total += list.size();
      if (total > changes_.size()) changes_.resize(total, list[0]);
    }
    changes_.erase(changes_.begin() + static_cast<std::ptrdiff_t>(total), changes_.end());
    executor.run(chunk_changes_.size(), [&](std::size_t chunk) {
      Change* out = changes_.data();
      for (const auto& earlier : std::span(chunk_changes_).first(chunk)) out += earlier.size();
      std::copy(chunk_changes_[chunk].begin(), chunk_changes_[chunk].end(), out);
    });
  }

  [[nodiscard]] LODKIT_INLINE bool has_level(const Object& object, Level level) const {
    return level != no_level && (!is_drawn(level) || level < rules_[object.rule].level_count());
  }

  LODKIT_INLINE void prefetch(Slot slot) const {
    detail::isa::prefetch(&objects_[slot]);
    handles_.prefetch(slot);
  }

  void decide(std::size_t chunk, detail::Array<Change>& changes) {
    if (watch_.woken(chunk).empty()) return;
    rules_.views().size() == 1 ? decide(chunk, rules_.views()[0], changes) : decide(chunk, rules_.views(), changes);
  }

  /// Whatever is read for every object is copied first, since a store of a level could alias it.
  LODKIT_FLATTEN void decide(std::size_t chunk, const auto views, detail::Array<Change>& changes) {
    const auto first = static_cast<Slot>(chunk * detail::page_size);
    Object* const objects = &objects_[first];
    const auto prefetch_object = [&](Slot offset) {
      detail::isa::prefetch(objects + offset);
      handles_.prefetch(first + offset);
    };
    watch_.rearm(chunk, prefetch_object, [&](Slot offset, const Point<Scalar>& center) {
      Object& object = objects[offset];
      if (!object.is_alive()) return detail::Band::always();
      const Level from = object.level;
      const auto [to, band] = has_level(object, object.forced)
                                  ? detail::Rule::Decision{object.forced, detail::Band::always()}
                                  : rules_[object.rule].template decide<Scalar>(
                                        views, rules_.optics(), {center, object.radius, object.detail}, from);
      if (to != from) changes.push_back({object.entity, handles_.handle_at(first + offset), from, to});
      object.level = to;
      return band;
    });
  }

  detail::HandlePool<Handle> handles_;
  detail::Paged<Object> objects_;
  detail::Rulebook<Scalar> rules_;
  detail::Watch<Scalar> watch_;
  detail::Array<Change> changes_;
  detail::Array<detail::Array<Change>> chunk_changes_;
  Counters counters_;
  bool idle_ = true;
};

}  // namespace lodkit
