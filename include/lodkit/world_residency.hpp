#pragma once

#include "residency.hpp"
#include "world/world.hpp"

namespace lodkit {

/// Lets a Residency drive a World's readiness. Make the world with `initial_mesh = Mesh::missing`. An entity that the
/// world requests wants its model's smallest level, and is ready while any level is resident, or it wants none. A
/// failed load is retried while the entity's parent or children stand in.
class WorldResidency {
 public:
  WorldResidency() : WorldResidency(Allocator()) {}
  explicit WorldResidency(Allocator allocator) : handles_(allocator) {}

  /// Call it with each of the world's deltas, in place of `residency.update()`. `model_of(const Entity&)` gives a
  /// ModelId. Apply the cancels, evictions and loads that it returns; the changes go to the world, for its next update.
  template <class V, class Entity>
  Residency<PlacementId>::Delta update(World<V, Entity>& world, const WorldDelta<Entity>& delta,
                                       Residency<PlacementId>& residency, const auto& model_of) {
    for (const PlacementId id : delta.released.ids()) {
      const ResidencyHandle* const held = handles_.find(id);
      if (held == nullptr) continue;
      residency.remove(*held);
      handles_.erase(id);
      // It may be evicted at any time from now on. If it is not, asking again takes only a frame.
      world.set_mesh(id, Mesh::missing);
    }
    for (const auto& request : world.requests()) {
      residency.remove(handle(request.id));  // If the engine itself has called the mesh missing.
      const ModelId model = model_of(request.entity);
      residency.want(handles_[request.id] = residency.add(request.id, model), residency.smallest_level(model),
                     1 / (1 + request.distance));
      world.set_mesh(request.id, Mesh::loading);
    }
    const Residency<PlacementId>::Delta result = residency.update();
    for (const auto& change : result.changes)
      world.set_mesh(change.entity, change.to != no_level ? Mesh::ready : Mesh::loading);
    return result;
  }

  /// The entity's handle in the residency, for wanting a finer level or asking which is shown. It is stale unless the
  /// world wants the entity.
  [[nodiscard]] ResidencyHandle handle(PlacementId id) const {
    const ResidencyHandle* const found = handles_.find(id);
    return found != nullptr ? *found : ResidencyHandle();
  }

  [[nodiscard]] Counters counters() const { return {.bytes = handles_.bytes()}; }

 private:
  detail::FlatMap<PlacementId, ResidencyHandle, std::hash<PlacementId>> handles_;
};

}  // namespace lodkit
