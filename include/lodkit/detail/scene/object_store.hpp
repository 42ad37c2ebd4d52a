#pragma once

#include "../simd/isa.hpp"
#include "chunk_store.hpp"

namespace lodkit::detail {

/// A scene's objects, by handle. Each is in one of three places:
///
///     waiting    It is new, or an edit took it out of its chunk's box or class. The next update places it.
///     a chunk    Edits that keep it there are made in its lane.
///     nowhere    Its centre is not finite, or its radius is NaN. No update looks at it.
template <class S, class Entity>
class ObjectStore {
 public:
  using Object = EntityObject<S, Entity>;

  ObjectStore(const ModelTable& models, const Cameras<S>& last_cameras, Allocator allocator)
      : handles(allocator),
        settings(allocator),
        last{last_cameras, settings},
        placed(models, last, allocator),
        free_settings_(allocator),
        waiting_(allocator),
        nowhere_(allocator),
        class_of_(allocator),
        class_ends_(allocator),
        items_(allocator) {}

  HandlePool<SceneHandle> handles;
  Array<ObjectSettings> settings;
  LastUpdate<S> last;
  ChunkStore<S, Entity> placed;
  bool is_edited = false;  ///< Since `place_waiting`.

  void reserve(std::size_t count) {
    if (count <= handles.size()) return;
    handles.reserve(count);
    handles.reserve_releases(count);
    placed.reserve(count);
  }

  LODKIT_INLINE SceneHandle add(const Entity& entity, Slot model, const Instance<Point<S>>& instance) {
    const SceneHandle handle = handles.acquire();
    placed.places.make_room_for(handle.index);
    set_aside({{instance, model, handle.index}, entity});
    return handle;
  }

  /// Returns its model.
  LODKIT_INLINE Slot remove(Slot slot) {
    const Place place = placed.places[slot];
    is_edited = true;
    handles.release(slot);
    if (!is_in_chunk(place)) {
      const Object object = take_listed(place);
      if (object.settings != none) free_settings_.release(object.settings);
      return object.model;
    }
    const Chunk<S>& chunk = placed.chunks[place.chunk];
    if (has_bit(chunk.has_settings, place.lane)) free_settings_.release(chunk.settings[place.lane]);
    placed.remove(place);
    return chunk.model[place.lane];
  }

  LODKIT_INLINE void prefetch_for_move(Slot slot) const {
    const Place place = placed.places[slot];
    if (is_in_chunk(place)) placed.chunks[place.chunk].prefetch_center(place.lane);
  }

  LODKIT_INLINE void move(Slot slot, const Point<S>& center) {
    const Place place = placed.places[slot];
    if (is_in_chunk(place) && is_finite(center)) [[likely]] {
      Chunk<S>& chunk = placed.open(place.chunk);
      if (chunk.box.contains(center)) [[likely]] {
        is_edited = true;
        return chunk.set_center(place.lane, center);
      }
    }
    edit(slot, [center](SceneObject<S>& object) { object.instance.center = center; });
  }

  /// Calls `change(SceneObject&)`.
  LODKIT_OUTLINE void edit(Slot slot, const auto& change) {
    const Place place = placed.places[slot];
    is_edited = true;
    if (!is_in_chunk(place)) {
      Object object = take_listed(place);
      change(object);
      return set_aside(std::move(object));
    }
    SceneObject<S> object = placed.open(place.chunk).object(place.lane);
    change(object);
    if (!has_place(object) || !placed.replace(place, object)) set_aside({object, placed.take(place).entity});
  }

  /// Calls `change(ObjectSettings&)`.
  void edit_settings(Slot slot, const auto& change) {
    const ObjectSettings before = settings_of(slot);
    ObjectSettings after = before;
    change(after);
    if (after != before) set_settings(slot, after);
  }

  [[nodiscard]] SceneObject<S> object(Slot slot) const {
    const Place place = placed.places[slot];
    if (!is_in_chunk(place)) return listed(place);
    const Chunk<S>& chunk = placed.chunks[place.chunk];
    SceneObject<S> object = chunk.object(place.lane);
    if (chunk.update != last.cameras.update) object.last = last.passed_over(chunk, place.lane);
    return object;
  }

  [[nodiscard]] const Entity& entity(Slot slot) const {
    const Place place = placed.places[slot];
    return is_in_chunk(place) ? placed.chunks[place.chunk].entity[place.lane] : listed(place).entity;
  }

  [[nodiscard]] LODKIT_INLINE ObjectSettings settings_of(const Chunk<S>& chunk, unsigned lane) const {
    return has_bit(chunk.has_settings, lane) ? settings[chunk.settings[lane]] : ObjectSettings();
  }

  [[nodiscard]] ObjectSettings settings_of(Slot slot) const {
    const Place place = placed.places[slot];
    if (is_in_chunk(place)) return settings_of(placed.chunks[place.chunk], place.lane);
    return listed(place).settings != none ? settings[listed(place).settings] : ObjectSettings();
  }

  [[nodiscard]] LODKIT_INLINE static bool is_in_chunk(Place place) { return place.chunk < in_nowhere; }

  [[nodiscard]] bool is_waiting(Slot slot) const { return placed.places[slot].chunk == in_waiting; }

  /// For a model whose policy has changed. It passes over every chunk.
  void refresh_objects_of(Slot model) {
    placed.for_each_chunk([&](Slot index) {
      const Chunk<S>& chunk = placed.chunks[index];
      for (const unsigned lane : SetBits{chunk.used}) {
        if (chunk.model[lane] == model) edit(chunk.slot[lane], [](SceneObject<S>& /*object*/) {});
      }
    });
  }

  void shift_origin(const Point<S>& origin) {
    is_edited = true;
    for (const Slot list : {in_nowhere, in_waiting}) {
      for (Slot index = list_of(list).size(); index-- > 0;) {
        Object object = take_listed({list, index});
        object.instance.center = object.instance.center - origin;
        set_aside(std::move(object));
      }
    }
    if (!placed.shift_origin(origin)) placed.dismantle([&](Object&& object) { set_aside(std::move(object)); });
  }

  /// An update's first step. It costs in proportion to the edits since the last.
  void place_waiting(VectorPath path) {
    placed.trees.path = path;
    placed.tidy([&](Object&& object) { set_aside(std::move(object)); });
    is_edited = false;
    const std::size_t count = waiting_.size();
    if (count > 0) sort_by_class();
    for (Slot reach_class = 0, first = 0; first < count; ++reach_class) {
      place_in_groups(reach_class, std::span(items_).subspan(first, class_ends_[reach_class] - first));
      first = class_ends_[reach_class];
    }
    waiting_.clear();
    // Loading a level takes far more room than the updates after it need.
    if (waiting_.capacity() > greater(usual_newcomers, 4 * last_count_)) discard_lists();
    last_count_ = count;
    if (nowhere_.capacity() > greater<std::size_t>(usual_newcomers, 4 * std::size_t{nowhere_.size()}))
      nowhere_.shrink_to_fit();
  }

  /// Builds the chunks afresh.
  void shrink_to_fit() {
    placed.dismantle([&](Object&& object) { set_aside(std::move(object)); });
    place_waiting(placed.trees.path);
    is_edited = true;
    discard_lists();
    nowhere_.shrink_to_fit();
    handles.shrink_to_fit();
    placed.places.shrink(handles.end());
    free_settings_.shrink_to_fit();
    settings.truncate(free_settings_.end());
    settings.shrink_to_fit();
  }

  [[nodiscard]] Result<> validate() const {
    std::size_t count = std::size_t{waiting_.size()} + nowhere_.size();
    Slot unsound = none;
    placed.for_each_chunk([&](Slot index) {
      count += count_bits(placed.chunks[index].used);
      if (!placed.is_sound(index)) unsound = index;
    });
    if (unsound != none) return Error{ErrorCode::broken_invariant, "a chunk", unsound};
    if (count != handles.size()) return Error{ErrorCode::broken_invariant, "the number of objects"};
    return {};
  }

 private:
  using List = PagedList<Object>;

  // In `Place::chunk`, for an object in one of the lists. Its lane is then its index there.
  static constexpr Slot in_waiting = none;
  static constexpr Slot in_nowhere = none - 1;

  /// Room for this many waiting objects is kept.
  static constexpr std::size_t usual_newcomers = 8192;
  /// The size that newcomers' groups aim at, which leaves their chunks a little room.
  static constexpr std::size_t group_size = 60;
  /// With more groups than this, a rough cut wastes little.
  static constexpr std::size_t many_groups = 32;

  LODKIT_INLINE static bool has_place(const SceneObject<S>& object) {
    return is_finite(object.instance.center) && !is_nan(object.instance.radius);
  }

  LODKIT_INLINE List& list_of(Slot chunk) { return chunk == in_waiting ? waiting_ : nowhere_; }

  [[nodiscard]] const Object& listed(Place place) const {
    return (place.chunk == in_waiting ? waiting_ : nowhere_)[place.lane];
  }

  LODKIT_INLINE void set_aside(Object&& object) {
    const bool waits = has_place(object);
    List& list = waits ? waiting_ : nowhere_;
    if (!waits) object.last = {};
    is_edited = true;
    placed.places[object.slot] = {waits ? in_waiting : in_nowhere, list.size()};
    list.push_back(std::move(object));
  }

  Object take_listed(Place place) {
    List& list = list_of(place.chunk);
    Object object = std::move(list[place.lane]);
    if (place.lane + 1 != list.size()) {
      list[place.lane] = std::move(list.back());
      placed.places[list[place.lane].slot] = place;
    }
    list.pop_back();
    return object;
  }

  void set_settings(Slot slot, const ObjectSettings& given) {
    edit(slot, [&](SceneObject<S>& object) {
      if (given == ObjectSettings()) return free_settings_.release(std::exchange(object.settings, none));
      if (object.settings == none) object.settings = free_settings_.acquire();
      if (object.settings == settings.size()) settings.emplace_back();
      settings[object.settings] = given;
    });
  }

  /// A counting sort of the waiting objects into `items_`.
  void sort_by_class() {
    class_of_.resize(waiting_.size());
    for (Slot index = 0; index < waiting_.size(); ++index) class_of_[index] = placed.class_of(waiting_[index]);
    class_ends_.assign(placed.classes.size(), 0);
    for (const Slot reach_class : class_of_) ++class_ends_[reach_class];
    Slot first = 0;
    for (Slot& end : class_ends_) first += std::exchange(end, first);
    items_.resize(waiting_.size());
    for (Slot index = 0; index < waiting_.size(); ++index)
      items_[class_ends_[class_of_[index]]++] = {waiting_[index].instance.center, index};
  }

  /// Cuts the newcomers of a class into groups of neighbours.
  void place_in_groups(Slot reach_class, std::span<Located<S>> items) {
    while (items.size() > chunk_size) {
      const std::size_t groups =
          greater((items.size() + group_size / 2) / group_size, (items.size() - 1) / chunk_size + 1);
      const std::size_t even = items.size() * (groups / 2) / groups;
      const std::size_t leeway = groups > many_groups ? even / 8 : (chunk_size * groups - items.size()) / 4;
      const std::size_t lower = bisect(items, even - leeway, even + leeway);
      place_in_groups(reach_class, items.first(lower));
      items = items.subspan(lower);
    }
    for (const Located<S>& item : items) prefetch_bytes(&waiting_[item.index], sizeof(Object) + cache_line - 1);
    if (!items.empty()) placed.add_group(reach_class, items, waiting_);
  }

  void discard_lists() {
    waiting_.shrink_to_fit();
    class_of_.discard();
    items_.discard();
  }

  FreeList free_settings_;
  List waiting_;
  List nowhere_;
  std::size_t last_count_ = 0;  ///< Of the objects that the last update placed.

  // Of `place_waiting`.
  Array<Slot> class_of_;
  Array<Slot> class_ends_;
  Array<Located<S>> items_;
};

}  // namespace lodkit::detail
