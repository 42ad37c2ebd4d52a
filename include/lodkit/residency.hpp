#pragma once

#include "core/counters.hpp"
#include "core/level_change.hpp"
#include "core/view.hpp"
#include "detail/containers/exact_sum.hpp"
#include "detail/residency/asset_cache.hpp"
#include "detail/simd/lanes.hpp"

namespace lodkit {

/// Where the eye will be after so many seconds. Feed the levels for that view to Residency::prefetch.
template <class V, class Velocity>
[[nodiscard]] View<Point<real_of<V>>> look_ahead(const View<V>& view, const Velocity& velocity, float seconds) {
  const Point<real_of<V>> step = detail::point_of(velocity);
  using detail::pinned;
  return {detail::point_of(view.eye) +
              decltype(step){pinned(step.x * seconds), pinned(step.y * seconds), pinned(step.z * seconds)},
          view.lens, view.detail};
}

}  // namespace lodkit

namespace lodkit {
namespace detail {
struct ResidencyAccess;
}

/// Separates the level that an object wants from the level that it can show. It asks for loads by urgency, cancels
/// those no longer wanted, and meanwhile shows the nearest resident level. Under the memory limit the less urgent
/// settle on coarser levels, and what has gone unused longest is evicted; never what is shown or held.
///
/// An update costs in proportion to changes and completions. While the wants do not fit, one in which any changed also
/// passes over the wanted assets. A call with a stale handle returns false and changes nothing.
template <class Entity>
class Residency {
  using Slot = detail::Slot;

 public:
  /// Of what is shown. `no_level` means that nothing of the model is resident.
  using Change = LevelChange<Entity, ResidencyHandle>;

  /// Apply the lists in this order. They last until the next update.
  struct Delta {
    std::span<const Change> changes;
    std::span<const AssetRequest> cancels, evictions, loads;
  };

  Residency() : Residency(Allocator()) {}
  explicit Residency(Allocator allocator) : Residency({}, allocator) {}

  static Result<Residency> make(const ResidencyOptions& options, Allocator allocator = {}) {
    if (const auto valid = detail::check_options(options); !valid) return valid.error();
    return Residency(options, allocator);
  }

  /// What is shown steps down until it fits, which takes a little more meanwhile.
  void set_memory_limit(std::uint64_t limit) { cache_.set_memory_limit(limit); }

  /// One size for each level, up to 2^40. Pass the policy if its levels are not in order of coarseness, or if it turns
  /// some off; those are then never loaded as stand-ins.
  template <NumberList Sizes = detail::BracedNumbers>
  Result<ModelId> add_model(const Sizes& sizes, const Policy* order = nullptr) {
    if (const auto valid = detail::check_sizes(sizes, order, "sizes"); !valid) return valid.error();
    const Result<ModelId> id = cache_.add_model(sizes, order);
    if (!id) return id;
    users_.make_room_for(id->index);
    groups_.grow(cache_.table().assets.capacity());
    return id;
  }

  /// The next update cancels and evicts what it has. One that an object has, or that is held, is refused.
  Result<> remove_model(ModelId model) {
    if (!cache_.knows(model)) return Error{ErrorCode::stale, "model"};
    if (users_[model.index] > 0) return Error{ErrorCode::in_use, "model"};
    send_demand();
    return cache_.remove_model(model.index);
  }

  /// It wants nothing yet. An unknown model trips the assert hook and gives a stale handle.
  ResidencyHandle add(Entity entity, ModelId model) {
    if (!LODKIT_EXPECT(cache_.knows(model), "unknown model id")) return {};
    objects_.make_room_for(handles_.next());
    const ResidencyHandle handle = handles_.acquire();
    objects_[handle.index].begin({.model = model.index, .dirty = objects_[handle.index].dirty}, std::move(entity));
    ++users_[model.index];
    return handle;
  }

  /// A removed object reports nothing.
  bool remove(ResidencyHandle handle) {
    if (!want(handle, no_level) || !prefetch(handle, no_level)) return false;
    --users_[objects_[handle.index].model];
    objects_[handle.index].end();
    handles_.release(handle.index);
    return true;
  }

  /// Removes every object. Models, their assets and memory are kept.
  void clear() {
    for (Slot slot = handles_.end(); slot-- > 0;) remove(handles_.handle_at(slot));
  }

  /// Gives back the memory of removed objects and models, down to the highest `index` of each in use. It ends the
  /// last update's list of changes.
  void shrink_to_fit() {
    handles_.shrink_to_fit();
    changed_objects_.shrink_to(handles_.end());
    objects_.shrink(handles_.end());
    changes_.discard();
    cache_.shrink_to_fit();
    users_.shrink(cache_.table().ids.end());
    changed_groups_.shrink_to_fit();
    groups_.shrink(cache_.table().assets.capacity());
  }

  /// Pass on each change from a Tracker or a Budget, and call it again when only the urgency has changed. `hidden` and
  /// `unloaded` want nothing. An asset's urgency is the sum of its objects'; size on screen is a good one. 0 means
  /// unseen, which loads last, and so does NaN. A level that the model lacks trips the assert hook.
  bool want(ResidencyHandle handle, LevelArgument level, float urgency = 1) {
    if (!accepts(handle, level)) return false;
    Object& object = objects_[handle.index];
    if (is_drawn(object.wanted)) leave_group(handle.index);
    if (object.wanted != level) changed_objects_.mark(object, handle.index);
    object.wanted = level;
    object.urgency = detail::is_positive(urgency) ? detail::clamped(urgency, least_urgency, most_urgency) : 0;
    if (is_drawn(level)) join_group(handle.index);
    return true;
  }

  /// The level that it is expected to want soon, or `no_level`. It loads after all else, if there is room.
  bool prefetch(ResidencyHandle handle, LevelArgument level) {
    if (!accepts(handle, level)) return false;
    Object& object = objects_[handle.index];
    if (is_drawn(object.prefetched)) --edit_group(object.model, object.prefetched).prefetchers;
    object.prefetched = level;
    if (is_drawn(level)) ++edit_group(object.model, level).prefetchers;
    return true;
  }

  /// Keeps an asset from being evicted until each hold on it is released, as while it fades out. Hold it from when it
  /// is first shown, since one update may both replace and evict it. False unless it is resident.
  bool hold(ModelId model, LevelArgument level) {
    const Slot asset = cache_.find(model, level);
    return asset != detail::none && cache_.hold(asset);
  }

  /// False unless it is held.
  bool release(ModelId model, LevelArgument level) {
    const Slot asset = cache_.find(model, level);
    return asset != detail::none && cache_.release(asset);
  }

  /// Reports the end of a load, at any time and in any order. A failed one is tried again later.
  Arrival complete(const AssetRequest& request, bool succeeded = true) { return cache_.complete(request, succeeded); }

  /// Forgets every failure, so that the next update tries again, as when the network is back. It takes one pass over
  /// the assets.
  void retry_failed() { cache_.retry_failed(); }

  Delta update() & {
    send_demand();
    std::size_t most_changes = changed_objects_.size();
    cache_.update([&](Slot asset) {
      if (!groups_[asset].dirty) most_changes += groups_[asset].wanters;
      changed_groups_.mark(groups_[asset], asset);
    });
    changes_.clear();
    detail::make_room(changes_, detail::lesser(most_changes, size()), size());
    changed_objects_.trim();
    changed_objects_.drain([&](Slot slot) -> Object& { return objects_[slot]; }, [&](Slot slot) { report(slot); });
    changed_groups_.drain([&](Slot asset) -> Group& { return groups_[asset]; },
                          [&](Slot asset) {
                            for (Slot slot = groups_[asset].first; slot != detail::none;
                                 slot = objects_[slot].link.next)
                              report(slot);
                          });
    return {changes_, cache_.cancels(), cache_.evictions(), cache_.loads()};
  }

  [[nodiscard]] Level shown(ResidencyHandle handle) const {
    return contains(handle) ? objects_[handle.index].shown : no_level;
  }
  [[nodiscard]] Level wanted(ResidencyHandle handle) const {
    return contains(handle) ? objects_[handle.index].wanted : no_level;
  }
  /// A stale id for a stale handle.
  [[nodiscard]] ModelId model_of(ResidencyHandle handle) const {
    return contains(handle) ? cache_.table().ids.handle_at(objects_[handle.index].model) : ModelId();
  }
  [[nodiscard]] bool contains(ResidencyHandle handle) const { return handles_.contains(handle); }
  [[nodiscard]] std::size_t size() const { return handles_.size(); }

  [[nodiscard]] bool is_resident(ModelId id, LevelArgument level) const {
    const Slot asset = cache_.find(id, level);
    return asset != detail::none && cache_.is_resident(asset);
  }

  /// Resident or loading.
  [[nodiscard]] std::uint64_t memory_used() const { return cache_.table().used(); }
  [[nodiscard]] std::size_t in_flight() const { return cache_.table().in_flight(); }

  /// The level of a model that takes the least memory, or `no_level` for an unknown id.
  [[nodiscard]] Level smallest_level(ModelId id) const {
    if (!cache_.knows(id)) return no_level;
    const detail::Model& stored = cache_.table().models[id.index];
    return cache_.table().assets[stored.first + stored.smallest].level;
  }

  /// Checks its own records after an update, in one pass over the assets. It is for tests.
  [[nodiscard]] Result<> validate() const { return cache_.validate(); }

  [[nodiscard]] Counters counters() const {
    return {.changes = changes_.size(),
            .bytes = bytes_of(cache_, handles_, objects_, users_, groups_, changed_objects_, changed_groups_) +
                     changes_.block_bytes()};
  }

 private:
  friend detail::ResidencyAccess;

  /// Urgencies are kept within these, so that their sums can be exact.
  static constexpr float least_urgency = 0x1p-40f;
  static constexpr float most_urgency = 0x1p64f;

  struct Record {
    Slot model = detail::none;
    detail::Link<> link{};  ///< In its group.
    float urgency = 0;
    Level wanted = no_level;
    Level prefetched = no_level;
    Level shown = no_level;
    bool dirty = false;

    [[nodiscard]] bool is_alive() const { return model != detail::none; }
    void retire() { model = detail::none; }
  };
  using Object = detail::WithEntity<Record, Entity>;

  /// The objects that want one asset.
  struct Group {
    detail::ExactSum<-64, 65> urgency;
    Slot first = detail::none;
    std::uint32_t wanters = 0;
    std::uint32_t prefetchers = 0;
    bool dirty = false;
  };

  Residency(const ResidencyOptions& options, Allocator allocator)
      : cache_(options, allocator),
        handles_(allocator),
        objects_(allocator),
        users_(allocator),
        groups_(allocator),
        changed_objects_(allocator),
        changed_groups_(allocator),
        changes_(allocator) {}

  [[nodiscard]] bool accepts(ResidencyHandle handle, Level level) const {
    if (!contains(handle)) return false;
    return LODKIT_EXPECT(!is_drawn(level) || level < cache_.table().models[objects_[handle.index].model].count,
                         "the model has no such level");
  }

  Group& edit_group(Slot model_slot, Level level) {
    const Slot asset = cache_.table().find(model_slot, level);
    changed_groups_.mark(groups_[asset], asset);
    return groups_[asset];
  }

  void join_group(Slot slot) {
    const Object& object = objects_[slot];
    Group& group = edit_group(object.model, object.wanted);
    ++group.wanters;
    group.urgency.add(object.urgency);
    detail::link_first(objects_, group.first, slot);
  }

  void leave_group(Slot slot) {
    const Object& object = objects_[slot];
    Group& group = edit_group(object.model, object.wanted);
    --group.wanters;
    group.urgency.subtract(object.urgency);
    detail::unlink_from(objects_, group.first, slot);
  }

  void send_demand() {
    changed_groups_.drain([&](Slot asset) -> Group& { return groups_[asset]; },
                          [&](Slot asset) {
                            const Group& group = groups_[asset];
                            cache_.set_demand(asset, {group.wanters > 0, group.prefetchers > 0,
                                                      static_cast<float>(group.urgency.value())});
                          });
  }

  void report(Slot slot) {
    Object& object = objects_[slot];
    if (!object.is_alive()) return;
    const detail::AssetTable& table = cache_.table();
    const Level to =
        is_drawn(object.wanted) ? table.assets[table.find(object.model, object.wanted)].shown : object.wanted;
    if (to != object.shown) changes_.push_back({object.entity, handles_.handle_at(slot), object.shown, to});
    object.shown = to;
  }

  detail::AssetCache cache_;
  detail::HandlePool<ResidencyHandle> handles_;
  detail::PagedArray<Object, detail::small_page_bits> objects_;
  detail::PagedArray<std::uint32_t> users_;  ///< How many objects have each model.
  detail::PagedArray<Group> groups_;         ///< By asset.
  detail::DirtyList<> changed_objects_;
  detail::DirtyList<> changed_groups_;
  detail::Array<Change> changes_;
};

}  // namespace lodkit

namespace lodkit::detail {

/// What only the library's own stages need of a Residency.
struct ResidencyAccess {
  static auto& cache(auto& residency) { return residency.cache_; }
};

}  // namespace lodkit::detail
