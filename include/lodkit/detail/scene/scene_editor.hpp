#pragma once

#include "object_store.hpp"
#include "streaming.hpp"

namespace lodkit::detail {

/// Adds, changes and removes a scene's objects, for its user and for its feeds. It keeps each model's count of them.
/// A call with a stale handle returns false.
template <class S, class Entity>
class SceneEditor {
 public:
  static constexpr std::size_t max_objects = std::size_t{1} << 30;

  SceneEditor(ObjectStore<S, Entity>& store, ModelTable& models, Streaming& streaming)
      : store_(store), models_(models), streaming_(streaming) {}

  [[nodiscard]] LODKIT_INLINE bool contains(SceneHandle handle) const { return store_.handles.contains(handle); }
  /// Changes whenever all the objects have gone.
  [[nodiscard]] std::uint64_t clear_count() const { return clear_count_; }

  template <class Given>
  LODKIT_INLINE SceneHandle add(const Entity& entity, ModelId model, const Instance<Given>& instance) {
    if (!LODKIT_EXPECT(models_.cache.knows(model), "unknown model id")) return {};
    if (!LODKIT_EXPECT(store_.handles.size() < max_objects, "a scene holds at most 2^30 objects")) return {};
    ++models_[model.index].object_count;
    return store_.add(entity, model.index, stored_instance<S>(instance));
  }

  LODKIT_INLINE bool remove(SceneHandle handle) {
    if (!contains(handle)) return false;
    drop_use_of(store_.remove(handle.index));
    return true;
  }

  void clear() {
    ++clear_count_;
    for (Slot slot = store_.handles.end(); slot-- > 0;) remove(store_.handles.handle_at(slot));
  }

  /// Calls `change(ObjectSettings&)`.
  bool edit_settings(SceneHandle handle, const auto& change) {
    if (!contains(handle)) return false;
    store_.edit_settings(handle.index, change);
    return true;
  }

  bool set_model(SceneHandle handle, ModelId model) {
    if (!contains(handle) || !LODKIT_EXPECT(models_.cache.knows(model), "unknown model id")) return false;
    store_.edit_settings(handle.index, [](ObjectSettings& settings) { settings.forced = no_level; });
    ++models_[model.index].object_count;
    store_.edit(handle.index, [&](SceneObject<S>& object) {
      drop_use_of(std::exchange(object.model, model.index));
      object.last = {};
    });
    return true;
  }

  /// Has the next update work the frame out, even if no object has changed.
  void mark_edited() { store_.is_edited = true; }

 private:
  LODKIT_INLINE void drop_use_of(Slot model) {
    --models_[model].object_count;
    if (models_[model].object_count == 0) streaming_.reconsider(model);
  }

  ObjectStore<S, Entity>& store_;
  ModelTable& models_;
  Streaming& streaming_;
  std::uint64_t clear_count_ = 0;
};

}  // namespace lodkit::detail
