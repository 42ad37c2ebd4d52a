#pragma once

#include "placement.hpp"

namespace lodkit {

struct WorldOptions {
  float hysteresis = 0;  ///< Each decision holds for this share of its distance past it. Below 1.
  float default_lod_dist = lodkit::default_lod_dist;  ///< For an entity with no positive distance of its own.
  Mesh initial_mesh = Mesh::ready;                    ///< `missing`, if the engine loads what the world requests.
};

}  // namespace lodkit
