#pragma once

#include "../../core/counters.hpp"
#include "../../core/level_change.hpp"
#include "../containers/exact_sum.hpp"
#include "asset_cache.hpp"

namespace lodkit::detail {

/// A Residency's objects, in a group for each asset that they want. The cache sees only each group's demand, and a
/// group is walked only when what it shows has changed.
template <class Entity>
class ResidencyEngine {
 public:
  struct Record {
    Slot model = none;
    Link<> link{};  ///< In its group.
    float urgency = 0;
    Level wanted = no_level;
    Level prefetched = no_level;
    Level shown = no_level;
    bool dirty = false;

    [[nodiscard]] bool is_alive() const { return model != none; }
    void retire() { model = none; }
  };
  using Object = WithEntity<Record, Entity>;

  explicit ResidencyEngine(Allocator allocator)
      : cache({}, allocator),
        handles(allocator),
        objects(allocator),
        object_counts(allocator),
        changes(allocator),
        groups_(allocator),
        changed_objects_(allocator),
        changed_groups_(allocator) {}

  AssetCache cache;
  HandlePool<ResidencyHandle> handles;
  PagedArray<Object, small_page_bits> objects;
  PagedArray<std::uint32_t> object_counts;  ///< By model.
  Array<LevelChange<Entity, ResidencyHandle>> changes;
  Counters counters;

  void set_options(const ResidencyOptions& options) { cache.set_options(options); }

  void make_room_for(ModelId model) {
    object_counts.make_room_for(model.index);
    groups_.grow(cache.table().asset_capacity());
  }

  /// Trips the assert hook if the object's model does not.
  [[nodiscard]] bool has_level(Slot slot, Level level) const {
    return LODKIT_EXPECT(!is_drawn(level) || level < cache.table().models[objects[slot].model].count,
                         "the model has no such level");
  }

  void want(Slot slot, Level level, float urgency) {
    Object& object = objects[slot];
    if (is_drawn(object.wanted)) leave_group(slot);
    if (object.wanted != level) changed_objects_.mark(object, slot);
    object.wanted = level;
    object.urgency = is_positive(urgency) ? clamped(urgency, least_urgency, most_urgency) : 0;
    if (is_drawn(level)) join_group(slot);
  }

  void prefetch(Slot slot, Level level) {
    Object& object = objects[slot];
    if (is_drawn(object.prefetched)) --edit_group(object.model, object.prefetched).prefetch_count;
    object.prefetched = level;
    if (is_drawn(level)) ++edit_group(object.model, level).prefetch_count;
  }

  void send_demand() {
    drain_groups([&](AssetIndex asset, const Group& group) {
      cache.set_demand(asset, {group.size > 0, group.prefetch_count > 0, static_cast<float>(group.urgency.value())});
    });
  }

  void update() {
    send_demand();
    std::size_t examined = changed_objects_.size();  // An object may be counted again with its group.
    const std::size_t decided = cache.update([&](AssetIndex asset) {
      Group& group = group_of(asset);
      if (!group.dirty) examined += group.size;
      changed_groups_.mark(group, asset);
    });
    changes.clear();
    make_room(changes, lesser(examined, handles.size()), handles.size());
    changed_objects_.trim();
    changed_objects_.drain([&](Slot slot) -> Object& { return objects[slot]; }, [&](Slot slot) { report(slot); });
    drain_groups([&](AssetIndex /*asset*/, const Group& group) {
      for (Slot slot = group.first; slot != none; slot = objects[slot].link.next) report(slot);
    });
    counters = {.examined = examined, .decided = decided, .changes = changes.size()};
  }

  void shrink_to_fit() {
    handles.shrink_to_fit();
    changed_objects_.shrink_to(handles.end());
    objects.shrink(handles.end());
    changes.discard();
    cache.shrink_to_fit();
    object_counts.shrink(cache.table().ids.end());
    changed_groups_.shrink_to_fit();
    groups_.shrink(cache.table().asset_capacity());
  }

  /// Counts the objects again, and checks that each group links exactly those that want its asset.
  [[nodiscard]] Result<> validate() const {
    std::size_t counted = 0;
    std::size_t grouped = 0;
    const AssetTable& table = cache.table();
    for (Slot model = 0; model < table.ids.end(); ++model) {
      counted += object_counts[model];
      for (Level level = 0; level < table.models[model].count; ++level) {
        const Group& group = groups_[number_of(table.find(model, level))];
        std::size_t members = 0;
        for (Slot slot = group.first; slot != none; slot = objects[slot].link.next) {
          if (objects[slot].model != model || objects[slot].wanted != level)
            return Error{ErrorCode::broken_invariant, "an object's group", slot};
          ++members;
        }
        if (members != group.size) return Error{ErrorCode::broken_invariant, "the size of a group", model};
        grouped += members;
      }
    }
    std::size_t wanting = 0;
    for (Slot slot = 0; slot < handles.end(); ++slot) {
      const Object& object = objects[slot];
      if (!object.is_alive()) continue;
      wanting += is_drawn(object.wanted) ? 1U : 0U;
      if (!object.dirty && object.shown != level_to_show(object))
        return Error{ErrorCode::broken_invariant, "what an object shows", slot};
    }
    if (counted != handles.size() || grouped != wanting)
      return Error{ErrorCode::broken_invariant, "the number of objects"};
    return cache.validate();
  }

 private:
  /// The objects that want one asset.
  struct Group {
    ExactSum<-64, 65> urgency;
    Slot first = none;
    std::uint32_t size = 0;
    std::uint32_t prefetch_count = 0;  ///< Objects that prefetch the asset are counted, but not linked.
    bool dirty = false;
  };

  /// Urgencies are kept within these, so that their sums can be exact.
  static constexpr float least_urgency = 0x1p-40f;
  static constexpr float most_urgency = 0x1p64f;

  Group& group_of(AssetIndex asset) { return groups_[number_of(asset)]; }

  Group& edit_group(Slot model, Level level) {
    const AssetIndex asset = cache.table().find(model, level);
    Group& group = group_of(asset);
    changed_groups_.mark(group, asset);
    return group;
  }

  void drain_groups(const auto& visit) {
    changed_groups_.drain([&](AssetIndex asset) -> Group& { return group_of(asset); },
                          [&](AssetIndex asset) { visit(asset, group_of(asset)); });
  }

  void join_group(Slot slot) {
    const Object& object = objects[slot];
    Group& group = edit_group(object.model, object.wanted);
    ++group.size;
    group.urgency.add(object.urgency);
    link_first(objects, group.first, slot);
  }

  void leave_group(Slot slot) {
    const Object& object = objects[slot];
    Group& group = edit_group(object.model, object.wanted);
    --group.size;
    group.urgency.subtract(object.urgency);
    unlink_from(objects, group.first, slot);
  }

  [[nodiscard]] Level level_to_show(const Object& object) const {
    const AssetTable& table = cache.table();
    return is_drawn(object.wanted) ? table[table.find(object.model, object.wanted)].shown : object.wanted;
  }

  void report(Slot slot) {
    Object& object = objects[slot];
    if (!object.is_alive()) return;
    const Level to = level_to_show(object);
    if (to != object.shown) changes.push_back({object.entity, handles.handle_at(slot), object.shown, to});
    object.shown = to;
  }

  PagedArray<Group> groups_;  ///< By asset.
  DirtyList<> changed_objects_;
  DirtyList<AssetIndex> changed_groups_;
};

}  // namespace lodkit::detail
