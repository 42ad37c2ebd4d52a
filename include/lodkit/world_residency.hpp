#pragma once

#include "residency.hpp"
#include "world.hpp"

namespace lodkit {

/// Lets a Residency drive a World's readiness. Make the world with `initial_mesh = Mesh::missing`, and give each kind
/// of entity a model of one level. A failed load is retried while the entity's parent or children stand in.
class WorldResidency {
 public:
  WorldResidency() : WorldResidency(Allocator()) {}
  explicit WorldResidency(Allocator allocator) : handles_(allocator) {}

  /// Call it with each of the world's deltas, in place of `residency.update()`. `model_of(entity)` gives a ModelId.
  /// Apply the cancels, evictions and loads that it returns; the changes go to the world, for its next update.
  template <class V, class Entity>
  Residency<PlacementId>::Delta update(World<V, Entity>& world, const WorldDelta<Entity>& delta,
                                       Residency<PlacementId>& residency, const auto& model_of) {
    for (const PlacementId id : delta.released.ids()) {
      const Handle* const handle = handles_.find(id);
      if (handle == nullptr) continue;
      residency.remove(*handle);
      handles_.erase(id);
      // It may be evicted at any time from now on. If it is not, asking again takes only a frame.
      world.set_mesh(id, Mesh::missing);
    }
    for (const auto& request : world.requests()) {
      const Handle handle = handles_[request.id] = residency.add(request.id, model_of(request.entity));
      residency.want(handle, 0, 1 / (1 + request.distance));
      world.set_mesh(request.id, Mesh::loading);
    }
    const Residency<PlacementId>::Delta result = residency.update();
    for (const auto& change : result.changes)
      world.set_mesh(change.entity, is_drawn(change.to) ? Mesh::ready : Mesh::loading);
    return result;
  }

 private:
  detail::FlatMap<PlacementId, Handle, std::hash<PlacementId>> handles_;
};

}  // namespace lodkit
