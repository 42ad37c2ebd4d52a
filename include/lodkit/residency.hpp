#pragma once

#include "core/view.hpp"
#include "detail/containers/owned.hpp"
#include "detail/residency/residency_engine.hpp"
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
 public:
  /// Of what is shown. `no_level` means that nothing of the model is resident.
  using Change = LevelChange<Entity, ResidencyHandle>;

  /// Apply the lists in this order. They last until the next update.
  struct Delta {
    std::span<const Change> changes;
    std::span<const AssetRequest> cancels, evictions, loads;
  };

  Residency() : Residency(Allocator()) {}
  explicit Residency(Allocator allocator) : engine_(allocator) {}

  static Result<Residency> make(const ResidencyOptions& options, Allocator allocator = {}) {
    if (const auto valid = detail::check_options(options); !valid) return valid.error();
    Residency residency(allocator);
    residency.engine_.set_options(options);
    return residency;
  }

  /// What is shown steps down until it fits, which takes a little more meanwhile.
  void set_memory_limit(std::uint64_t limit) { engine_.set_option(&ResidencyOptions::memory_limit, limit); }

  /// One size for each level, up to 2^40. Pass the policy if its levels are not in order of coarseness, or if it turns
  /// some off; those are then never loaded as stand-ins.
  template <NumberList Sizes = detail::BracedNumbers>
  Result<ModelId> add_model(const Sizes& sizes, const Policy* order = nullptr) {
    if (const auto valid = detail::check_sizes(sizes, order, "sizes"); !valid) return valid.error();
    const Result<ModelId> id = cache().add_model(sizes, order);
    if (id) engine_->make_room_for(*id);
    return id;
  }

  /// The next update cancels and evicts what it has. One that an object has, or that is held, is refused.
  Result<> remove_model(ModelId model) {
    if (!cache().knows(model)) return Error{ErrorCode::stale, "model"};
    if (engine_->object_counts[model.index] > 0) return Error{ErrorCode::in_use, "model"};
    engine_->send_demand();
    return cache().remove_model(model.index);
  }

  /// It wants nothing yet. An unknown model trips the assert hook and gives a stale handle.
  ResidencyHandle add(Entity entity, ModelId model) {
    if (!LODKIT_EXPECT(cache().knows(model), "unknown model id")) return {};
    auto& engine = *engine_;
    engine.objects.make_room_for(engine.handles.next());
    const ResidencyHandle handle = engine.handles.acquire();
    auto& object = engine.objects[handle.index];
    object.begin({.model = model.index, .dirty = object.dirty}, std::move(entity));
    ++engine.object_counts[model.index];
    return handle;
  }

  /// A removed object reports nothing.
  bool remove(ResidencyHandle handle) {
    if (!want(handle, no_level) || !prefetch(handle, no_level)) return false;
    auto& engine = *engine_;
    --engine.object_counts[engine.objects[handle.index].model];
    engine.objects[handle.index].end();
    engine.handles.release(handle.index);
    return true;
  }

  /// Removes every object. Models, their assets and memory are kept.
  void clear() {
    for (detail::Slot slot = engine_->handles.end(); slot-- > 0;) remove(engine_->handles.handle_at(slot));
  }

  /// Gives back the memory of removed objects and models, down to the highest `index` of each in use. It ends the
  /// last update's list of changes.
  void shrink_to_fit() { engine_->shrink_to_fit(); }

  /// Pass on each change from a Tracker or a Budget, and call it again when only the urgency has changed. `hidden` and
  /// `unloaded` want nothing. An asset's urgency is the sum of its objects'; size on screen is a good one. 0 means
  /// unseen, which loads last, and so does NaN. A level that the model lacks trips the assert hook.
  bool want(ResidencyHandle handle, LevelArgument level, float urgency = 1) {
    if (!contains(handle) || !engine_->has_level(handle.index, level)) return false;
    engine_->want(handle.index, level, urgency);
    return true;
  }

  /// The level that it is expected to want soon, or `no_level`. It loads after all else, if there is room.
  bool prefetch(ResidencyHandle handle, LevelArgument level) {
    if (!contains(handle) || !engine_->has_level(handle.index, level)) return false;
    engine_->prefetch(handle.index, level);
    return true;
  }

  /// Keeps an asset from being evicted until each hold on it is released, as while it fades out. Hold it from when it
  /// is first shown, since one update may both replace and evict it. False unless it is resident.
  bool hold(ModelId model, LevelArgument level) {
    const detail::AssetIndex asset = cache().find(model, level);
    return asset != detail::no_asset && cache().hold(asset);
  }

  /// False unless it is held.
  bool release(ModelId model, LevelArgument level) {
    const detail::AssetIndex asset = cache().find(model, level);
    return asset != detail::no_asset && cache().release(asset);
  }

  /// Reports the end of a load, at any time and in any order. A failed one is tried again later.
  Arrival complete(const AssetRequest& request, bool succeeded = true) { return cache().complete(request, succeeded); }

  /// Forgets every failure, so that the next update tries again, as when the network is back. It takes one pass over
  /// the assets.
  void retry_failed() { cache().retry_failed(); }

  Delta update() & {
    engine_->update();
    return {engine_->changes, cache().cancels(), cache().evictions(), cache().loads()};
  }

  [[nodiscard]] Level shown(ResidencyHandle handle) const {
    return contains(handle) ? engine_->objects[handle.index].shown : no_level;
  }
  /// The same as `shown`, by the name that a Tracker, a Budget and a Scene give it.
  [[nodiscard]] Level level(ResidencyHandle handle) const { return shown(handle); }
  [[nodiscard]] Level wanted(ResidencyHandle handle) const {
    return contains(handle) ? engine_->objects[handle.index].wanted : no_level;
  }
  /// A stale id for a stale handle.
  [[nodiscard]] ModelId model_of(ResidencyHandle handle) const {
    return contains(handle) ? cache().table().ids.handle_at(engine_->objects[handle.index].model) : ModelId();
  }
  [[nodiscard]] bool contains(ResidencyHandle handle) const {
    return engine_.find() && engine_->handles.contains(handle);
  }
  [[nodiscard]] std::size_t size() const { return engine_->handles.size(); }

  [[nodiscard]] bool is_resident(ModelId id, LevelArgument level) const {
    const detail::AssetIndex asset = cache().find(id, level);
    return asset != detail::no_asset && cache().is_resident(asset);
  }

  /// Resident or loading.
  [[nodiscard]] std::uint64_t memory_used() const { return cache().table().used(); }
  [[nodiscard]] std::size_t in_flight() const { return cache().table().in_flight(); }

  /// The level of a model that takes the least memory, or `no_level` for an unknown id.
  [[nodiscard]] Level smallest_level(ModelId id) const {
    if (!cache().knows(id)) return no_level;
    const detail::AssetTable& table = cache().table();
    return table[table.models[id.index].smallest_asset()].level;
  }

  /// Checks its own records after an update, in one pass over the objects and the assets. It is for tests.
  [[nodiscard]] Result<> validate() const { return engine_->validate(); }

  /// `examined` counts looks at what an object shows, and `decided` looks at what a model should load or give up.
  [[nodiscard]] Counters counters() const { return engine_->counters.with_bytes(engine_.bytes()); }

 private:
  friend detail::ResidencyAccess;

  detail::AssetCache& cache() { return engine_->cache; }
  [[nodiscard]] const detail::AssetCache& cache() const { return engine_->cache; }

  detail::Owned<detail::ResidencyEngine<Entity>, ResidencyOptions> engine_;
};

}  // namespace lodkit

namespace lodkit::detail {

/// What only the library's own stages need of a Residency.
struct ResidencyAccess {
  static auto& cache(auto& residency) { return residency.cache(); }
};

}  // namespace lodkit::detail
