#pragma once

#include "../../core/counters.hpp"
#include "../../core/level_change.hpp"
#include "../containers/cursor_range.hpp"
#include "../containers/paged_array.hpp"
#include "../simd/dispatch.hpp"
#include "../watch/watch.hpp"
#include "change_list.hpp"
#include "sweep_kernel.hpp"
#include "sweep_plan.hpp"

namespace lodkit::detail {

/// A tracker's objects, and the frame that decides those which the watch wakes.
template <class S, class Entity>
class TrackerEngine {
 public:
  using Object = WithEntity<TrackedObject<S>, Entity>;
  using Change = LevelChange<Entity>;

  explicit TrackerEngine(Allocator allocator)
      : handles(allocator),
        objects(allocator),
        policies(allocator),
        watch(allocator),
        changes(allocator),
        sweeps_(allocator) {}

  HandlePool<Handle> handles;
  PagedArray<Object> objects;
  PolicyTable<S> policies;
  Watch<S> watch;
  ChangeList<Change> changes;
  Counters counters;

  void reserve(std::size_t count) {
    count = in_whole_words(count);
    handles.reserve(count);
    objects.grow(count);
    watch.grow(count);
    sweeps_.resize(watch.chunk_count());
  }

  void shrink_to_fit() {
    handles.shrink_to_fit();
    const std::size_t count = in_whole_words(handles.end());
    objects.shrink(count);
    watch.shrink(count);
    sweeps_.resize(watch.chunk_count());
    changes = ChangeList<Change>(objects.allocator());
  }

  PolicyId add_policy(const Policy& policy) {
    return policies.add(policy, handles.end(), [&](const auto& keep) {
      for (Slot slot = 0; slot < handles.end(); ++slot) {
        if (objects[slot].is_alive()) keep(objects[slot].policy);
      }
    });
  }

  template <class Given>
  LODKIT_INLINE void place(Slot slot, const Instance<Point<Given>>& instance) {
    objects[slot].radius = static_cast<S>(instance.radius);
    objects[slot].detail = instance.detail;
    watch.set(slot, instance.center, Band::never());
  }

  [[nodiscard]] LODKIT_INLINE Instance<Point<S>> instance_at(Slot slot) const {
    return {watch.center(slot), objects[slot].radius, objects[slot].detail};
  }

  [[nodiscard]] LODKIT_INLINE bool has_level(const Object& object, Level level) const {
    return level != no_level && (!is_drawn(level) || level < policies[object.policy].level_count());
  }

  /// Takes in valid views. Returns whether anything can have changed.
  template <class V>
  bool set_views(std::span<const View<V>> views) {
    const bool views_changed = policies.set_views(views);
    policies.flush_outdated([&] {
      watch.disturb_if(
          [&](Slot slot) { return objects[slot].is_alive() && policies.is_outdated(objects[slot].policy); });
    });
    return views_changed || watch.has_changes();
  }

  /// A whole frame, in valid views. Leaves the changes of level in `changes`.
  template <class V>
  Counters update(std::span<const View<V>> views, const RunOptions& options) {
    if (policies.any_outdated()) {
      sweeps_.note_replaced(watch, objects, [this](PolicyIndex index) { return policies.is_outdated(index); });
    }
    if (set_views(views)) return run_frame(options);
    changes.clear();
    return {};
  }

  /// Starts a frame, and returns how many objects woke.
  std::size_t find(const RunOptions& options) { return watch.find(policies.eyes(), policies.scales(), options); }

  /// For a client that reads the woken objects itself, and then calls `watch.end_frame`.
  void decide_woken(std::size_t woken, const RunOptions& options) {
    prefetch_woken();
    const Executor executor = woken > fewest_for_jobs ? options.executor : Executor();
    executor.run(watch.chunk_count(), [this](std::size_t chunk) {
      decide(chunk, [](const Object& /*object*/, Slot /*slot*/, Level /*to*/) {});
    });
  }

  /// In the present views.
  [[nodiscard]] LODKIT_INLINE Key key_at(Slot slot) const {
    const Metric& metric = policies[objects[slot].policy].metric();
    return with_measure(metric.measure, [&](auto how) LODKIT_INLINE_LAMBDA {
      const Metric known{how, metric.reference};
      const auto views = policies.views();
      return views.size() == 1 ? key_of(known, views[0], instance_at(slot)) : key_of(known, views, instance_at(slot));
    });
  }

  /// Makes an object that is not forced wake also when its ratio leaves `ratios`. `key` is its present one.
  LODKIT_INLINE void narrow_band(Slot slot, Key key, RatioRange ratios, bool is_woken) {
    const TrackedPolicy& policy = policies[objects[slot].policy];
    const Instance<Point<S>> instance = instance_at(slot);
    const RatioRange run = policy.run_at(key, objects[slot].level).ratios;
    const Band band =
        policy.band_for(policy.metric().measure, TrackedPolicy::overlap(run, ratios), key, policies.lenses(), instance);
    if (is_woken) {
      watch.set_woken(slot, instance.center, band);
    } else {
      watch.set(slot, instance.center, band);
    }
  }

  [[nodiscard]] Level level_at(Slot slot) const { return objects[slot].level; }

  /// An `Item{entity, handle, levels.level_at(slot)}` for each object.
  template <class Item, class Levels>
  [[nodiscard]] auto items(const Levels& levels) const {
    const Slot end = handles.end();
    return CursorRange<Cursor<Item, Levels>>({this, &levels, 0, end}, {this, &levels, end, end}, handles.size());
  }

  /// Counts the objects again, and unless an edit awaits its update, selects each one's level again.
  [[nodiscard]] Result<> validate() const {
    const bool is_up_to_date = !watch.has_changes() && !policies.any_outdated();
    std::size_t alive = 0;
    for (Slot slot = 0; slot < handles.end(); ++slot) {
      if (!objects[slot].is_alive()) continue;
      ++alive;
      if (is_up_to_date && select(objects[slot], slot) != objects[slot].level)
        return Error{ErrorCode::broken_invariant, "an object's level", slot};
    }
    if (alive != handles.size()) return Error{ErrorCode::broken_invariant, "the number of objects"};
    return watch.validate();
  }

 private:
  /// Walks the slots that are in use.
  template <class Item, class Levels>
  struct Cursor {
    const TrackerEngine* engine = nullptr;
    const Levels* levels = nullptr;
    Slot slot = 0;
    Slot end = 0;

    [[nodiscard]] Item get() const {
      return {engine->objects[slot].entity, engine->handles.handle_at(slot), levels->level_at(slot)};
    }
    void advance() {
      ++slot;
      skip_removed();
    }
    void skip_removed() {
      while (slot < end && !engine->objects[slot].is_alive()) ++slot;
    }
    bool operator==(const Cursor& other) const { return slot == other.slot; }
  };

  /// Fewer objects than this are decided sooner than another thread wakes.
  static constexpr std::size_t fewest_for_jobs = 4096;

  /// Takes what a sweep of one chunk finds.
  struct SweepSink {
    const TrackerEngine& engine;
    Object* page;
    Slot first;
    Array<Change>& list;

    LODKIT_INLINE void change(Slot offset, Level to) const {
      engine.append_change(list, page[offset], first + offset, to);
      page[offset].level = to;
    }

    LODKIT_OUTLINE void decide(Slot offset) const {
      const Level to = engine.select(page[offset], first + offset);
      if (to != page[offset].level) change(offset, to);
    }
  };

  /// The level that an object should have in the present views, with no use of its band.
  [[nodiscard]] LODKIT_INLINE Level select(const Object& object, Slot slot) const {
    if (has_level(object, object.forced)) return object.forced;
    return policies[object.policy].run_at(key_at(slot), object.level).level;
  }

  Counters run_frame(const RunOptions& options) {
    sweeps_.choose(watch, objects);
    const std::size_t woken = find(options);
    const auto most_in = [this](std::size_t chunk) {
      return watch.is_suspended(chunk) ? watch.used_in(chunk) : watch.woken(chunk).size();
    };
    std::size_t decided = 0;
    for (std::size_t chunk = 0; chunk < watch.chunk_count(); ++chunk) decided += most_in(chunk);
    changes.reserve(decided, handles.size());
    const auto write = [&](std::size_t chunk, Array<Change>& list) { write_changes(chunk, list, options.widest_path); };
    // Copying any other kind of entity might not be safe on another thread.
    constexpr bool plain_entity = std::is_trivially_copyable_v<Entity> && std::is_copy_assignable_v<Entity>;
    if (plain_entity && options.executor && decided > fewest_for_jobs) {
      if constexpr (plain_entity) changes.fill_in_jobs(options.executor, watch.chunk_count(), most_in, write);
    } else {
      prefetch_woken();
      changes.fill(watch.chunk_count(), write);
    }
    const std::size_t swept = decided - woken;
    return {.examined = watch.end_frame(options) + swept, .decided = decided, .changes = changes.all().size()};
  }

  void write_changes(std::size_t chunk, Array<Change>& list, VectorPath path) {
    const std::size_t earlier = list.size();
    if (watch.is_suspended(chunk)) {
      sweep(chunk, list, path);
    } else {
      decide(chunk, [&](const Object& object, Slot slot, Level to) { append_change(list, object, slot, to); });
    }
    sweeps_.note_changes(chunk, list.size() - earlier);
  }

  LODKIT_INLINE void append_change(Array<Change>& list, const Object& object, Slot slot, Level to) const {
    list.emplace_back(ChangeFields{object, handles.handle_at(slot), to});
  }

  /// Converts to a Change where the list keeps it. A copy from the stack would wait for each of its narrow stores.
  struct ChangeFields {
    const Object& object;
    Handle handle;
    Level to;

    LODKIT_INLINE operator Change() const { return {object.entity, handle, object.level, to}; }
  };

  void sweep(std::size_t chunk, Array<Change>& list, VectorPath path) {
    const auto first = static_cast<Slot>(chunk * page_size);
    const SweepSink sink{*this, &objects[first], first, list};
    // Any policy will do if the sample found none.
    const PolicyIndex main = sweeps_.main_policy(chunk) == no_policy ? PolicyIndex{0} : sweeps_.main_policy(chunk);
    with_measure(policies[main].metric().measure, [&](auto how) {
      using Kernel = SweepKernel<how.value, S, Object, SweepSink>;
      run_on_lanes(
          policies.views().empty() ? VectorPath::scalar : path,
          Kernel{&watch.center(first), sink.page, watch.used_in(chunk), policies[main], main, policies.views(), sink});
    });
  }

  LODKIT_INLINE void prefetch(const Object& object, Slot slot) const {
    isa::prefetch(&object);
    handles.prefetch(slot);
  }

  LODKIT_INLINE void prefetch_woken() const {
    watch.prefetch_woken([this](Slot slot) { prefetch(objects[slot], slot); });
  }

  /// Calls `on_change(object, slot, to)` before an object's level changes.
  LODKIT_INLINE void decide(std::size_t chunk, const auto& on_change) {
    if (watch.woken(chunk).empty()) return;
    if (policies.views().size() == 1) {
      decide_in(policies.views()[0], chunk, on_change);
    } else {
      decide_in(policies.views(), chunk, on_change);
    }
  }

  /// The views are a copy, since a store of a level could alias the policy table's.
  LODKIT_FLATTEN void decide_in(const auto views, std::size_t chunk, const auto on_change) {
    const auto first = static_cast<Slot>(chunk * page_size);
    Object* const page = &objects[first];
    const auto prefetch_at = [&](Slot offset) { prefetch(page[offset], first + offset); };
    watch.rearm(chunk, prefetch_at, [&](Slot offset, const Point<S>& center) {
      Object& object = page[offset];
      if (!object.is_alive()) return Band::always();
      const Level from = object.level;
      const Instance<Point<S>> instance{center, object.radius, object.detail};
      const auto [to, band] = has_level(object, object.forced)
                                  ? TrackedPolicy::Decision{object.forced, Band::always()}
                                  : policies[object.policy].decide(views, policies.lenses(), instance, from);
      if (to != from) on_change(object, first + offset, to);
      object.level = to;
      return band;
    });
  }

  SweepPlan sweeps_;
};

}  // namespace lodkit::detail
