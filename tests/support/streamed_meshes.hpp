#pragma once

#include "support/testing.hpp"

#include <map>
#include <set>

#include <lodkit/world_residency.hpp>

namespace testing {

/// An engine that fades a hierarchy's nodes and loads a mesh of 100 bytes for each.
template <class Node>
class StreamedMeshes {
 public:
  std::map<Node, float> opacities;  ///< Of what is drawn.

  explicit StreamedMeshes(std::size_t memory_limit)
      : residency_(*Residency::make({.memory_limit = memory_limit, .max_in_flight = 64})) {}

  void update(auto& hierarchy, const auto& delta, float seconds) {
    for (const auto& change : fader_.update(delta, seconds)) {
      opacities[change.entity] = change.opacity;
      if (change.gone) opacities.erase(change.entity);
    }
    const auto model_of = [&](const Node& node) {
      if (!models_.contains(node)) models_[node] = *residency_.add_model({100});
      return models_[node];
    };
    const auto work = link_.update(hierarchy, delta, residency_, model_of, fader_);
    for (const auto& load : work.cancels) running_.erase(load.model);
    for (const auto& eviction : work.evictions) loaded_.erase(eviction.model);
    for (const auto& load : work.loads) running_[load.model] = load;
  }

  [[nodiscard]] bool has_each_drawn_mesh() const {
    return std::all_of(opacities.begin(), opacities.end(),
                       [&](const auto& drawn) { return loaded_.contains(models_.at(drawn.first)); });
  }

  /// Each load that is running may take another frame, and may fail.
  void end_loads(Random& random, double chance_of_delay, double chance_of_failure) {
    std::erase_if(running_, [&](const auto& entry) {
      if (chance_of_delay > 0 && random.chance(chance_of_delay)) return false;
      const bool fails = chance_of_failure > 0 && random.chance(chance_of_failure);
      if (residency_.complete(entry.second, !fails) == lodkit::Arrival::accepted && !fails) loaded_.insert(entry.first);
      return true;
    });
  }

 private:
  using Residency = lodkit::Residency<lodkit::PlacementId>;

  lodkit::WorldFader<Node> fader_ = *lodkit::WorldFader<Node>::make(4);
  Residency residency_;
  lodkit::WorldResidency link_;
  std::map<Node, lodkit::ModelId> models_;
  std::set<lodkit::ModelId> loaded_;
  std::map<lodkit::ModelId, lodkit::AssetRequest> running_;
};

}  // namespace testing
