#pragma once

#include <lodkit/core/handle.hpp>

#include "flyover/draw_list.hpp"
#include "flyover/flight.hpp"
#include "flyover/meshes.hpp"
#include "flyover/walk.hpp"

namespace flyover {

/// The Engine's job from scratch on every frame: walk the hierarchy, cull, select, and batch by a counting sort.
/// It keeps to no limit, and takes every mesh to be resident.
class PlainPass {
 public:
  /// `models` has each entity's. No entity may be its own ancestor.
  PlainPass(const MapSet& map_set, std::span<const lodkit::ModelId> models, lodkit::Priority cap);

  void run_frame(const Camera& camera, DrawList& list);

 private:
  struct Object {
    lodkit::Instance<glm::vec3> instance;
    std::uint32_t entity;
    std::uint32_t model;
    bool is_capped;
  };

  struct Kept {
    std::uint32_t entity;
    std::uint32_t bucket;
  };

  void cull_and_select(const Camera& camera);
  void batch(DrawList& list);

  Walk walk_;
  lodkit::RangeLod policy_ = mesh_policy();
  std::vector<Object> objects_;  ///< In the walk's order, so that the cut reads them in runs.
  std::vector<Kept> kept_;
  std::vector<std::uint32_t> buckets_;  ///< One for each mesh of each model: first its count, then its next place.
};

}  // namespace flyover
