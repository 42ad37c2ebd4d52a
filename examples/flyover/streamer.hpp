#pragma once

#include <deque>
#include <unordered_map>

#include <lodkit/residency.hpp>

#include "flyover/simulation.hpp"

namespace flyover {

/// A Residency over a pretend disk, on which every mesh takes the same number of frames to load.
class Streamer {
 public:
  Streamer(const Scene& scene, const Settings& settings);

  /// `distance` is in units of the entity's own.
  void want(std::uint32_t entity, lodkit::Level mesh, float distance);
  void remove(std::uint32_t entity);

  void run_frame();
  /// Runs until nothing is loading.
  void settle();

  /// Of the meshes that are shown.
  [[nodiscard]] std::size_t triangles() const { return triangles_; }
  [[nodiscard]] const lodkit::Residency<std::uint32_t>& residency() const { return residency_; }
  [[nodiscard]] lodkit::ResidencyHandle handle_of(std::size_t entity) const { return handles_[entity]; }

 private:
  const Scene& scene_;
  std::size_t delay_, frame_ = 0, triangles_ = 0;
  lodkit::Residency<std::uint32_t> residency_;
  std::vector<lodkit::ResidencyHandle> handles_;
  std::unordered_map<std::uint32_t, lodkit::ModelId> models_;         ///< By archetype.
  std::deque<std::pair<std::size_t, lodkit::AssetRequest>> loading_;  ///< Each with the frame on which it ends.
};

}  // namespace flyover
