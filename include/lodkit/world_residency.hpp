#pragma once

#include "detail/admission/admission.hpp"
#include "detail/containers/owned.hpp"
#include "residency.hpp"
#include "world/world.hpp"
#include "world/world_fader.hpp"

namespace lodkit {

/// Lets a Residency drive the readiness of a World, a TileTree or a CellTree, so that whatever the world shows or fades
/// out has a mesh. Make the world with `initial_mesh = Mesh::missing`.
///
/// Each entity that the distances reach gets its model's smallest level, and so does each of its ancestors. Filling
/// holes comes before detail: stand-ins go before their children, and a family loads only if all of it fits. Within
/// that, the nearest goes first. To take memory back, it has the world hide an entity first.
///
/// While all of that fits, an update costs in proportion to what changes, waits or fades out. Otherwise one in which an
/// eye has moved also passes over the entities that are reached.
class WorldResidency {
 public:
  using Delta = Residency<PlacementId>::Delta;

  WorldResidency() : WorldResidency(Allocator()) {}
  explicit WorldResidency(Allocator allocator) : state_(allocator) {}

  /// Call it after each of the world's updates, in place of `residency.update()`, and always with the same
  /// residency. Another world takes the last one's place. `model_of(const Entity&)` gives a ModelId. Apply the cancels,
  /// evictions and loads that it returns.
  template <class Hierarchy, class Entity>
  Delta update(Hierarchy& world, const WorldDelta<Entity>& /*delta*/, Residency<PlacementId>& residency,
               const auto& model_of) {
    return run(world, residency, model_of, nullptr);
  }

  /// The same, after `fader.update`. An entity keeps its mesh and its handle until it is gone.
  template <class Hierarchy, class Entity>
  Delta update(Hierarchy& world, const WorldDelta<Entity>& /*delta*/, Residency<PlacementId>& residency,
               const auto& model_of, const WorldFader<Entity>& fader) {
    return run(world, residency, model_of, &detail::WorldAccess::fades(fader));
  }

  /// The entity's handle in the residency, for wanting a finer level or asking which is shown. It is stale unless the
  /// entity is reached or drawn. Once it is no longer drawn, it wants its smallest level again.
  [[nodiscard]] ResidencyHandle handle(PlacementId id) const {
    const detail::Slot slot = state_->admission.find(id);
    return slot != detail::none ? state_->handles[slot] : ResidencyHandle();
  }

  [[nodiscard]] Counters counters() const { return state_->counters.with_bytes(state_.bytes()); }

  /// Checks its own records, after an update, in one pass over them. It is for tests.
  [[nodiscard]] Result<> validate() const { return state_->admission.validate(); }

 private:
  struct State {
    explicit State(Allocator allocator) : admission(allocator), handles(allocator) {}

    detail::Admission admission;
    detail::Array<ResidencyHandle> handles;  ///< By candidate.
    Counters counters;
  };

  /// Keeps an object in the residency for each candidate.
  template <class ModelOf>
  struct Client {
    Residency<PlacementId>& residency;
    detail::Array<ResidencyHandle>& handles;
    const ModelOf& model_of;
    const detail::FadeTree* fades;

    [[nodiscard]] detail::CandidateInfo describe(const auto& entity) const { return {model_of(entity)}; }
    [[nodiscard]] bool is_fading(PlacementId id) const { return fades != nullptr && fades->is_fading(id); }

    void add(detail::Slot slot, PlacementId id, ModelId model) const {
      if (slot >= handles.size()) handles.resize(std::size_t{slot} + 1);
      handles[slot] = residency.add(id, model);
    }
    void want_base(detail::Slot slot, ModelId model, float distance) const {
      want_only(slot, residency.smallest_level(model), 1 / (1 + distance));
    }
    void evict(detail::Slot slot) const { want_only(slot, no_level, 0); }
    void remove(detail::Slot slot, ModelId /*model*/) const { residency.remove(handles[slot]); }

    void want_only(detail::Slot slot, Level level, float urgency) const {
      residency.want(handles[slot], level, urgency);
      residency.prefetch(handles[slot], no_level);
    }
  };

  template <class ModelOf>
  Delta run(auto& world, Residency<PlacementId>& residency, const ModelOf& model_of, const detail::FadeTree* fades) {
    detail::AssetCache& cache = detail::ResidencyAccess::cache(residency);
    static constexpr detail::OtherDemand no_others;
    auto nodes = detail::nodes_of(world);
    auto& [admission, handles, counters] = *state_;
    admission.admit(nodes, cache, Client<ModelOf>{residency, handles, model_of, fades}, no_others);
    const Delta work = residency.update();
    admission.report_arrivals(nodes, cache);
    const std::size_t requests = work.cancels.size() + work.evictions.size() + work.loads.size();
    counters = {nodes.distances_measured, admission.decided(), requests};
    return work;
  }

  detail::Owned<State> state_;
};

}  // namespace lodkit
