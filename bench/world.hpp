#pragma once

#include <lodkit/world.hpp>

#include "flyover/city.hpp"
#include "real_maps.hpp"

// What the world's workloads share.

namespace bench {

using World = lodkit::World<glm::vec3, std::uint32_t>;

void consume(const auto& entities) { consume(entities, std::identity()); }

struct City {
  int districts = static_cast<int>(std::ceil(8 * std::sqrt(settings.scale)));  ///< Along a side.
  flyover::MapSet scene = flyover::generate_city(static_cast<unsigned>(settings.seed), districts);
  float side = flyover::district_side * static_cast<float>(districts);
  glm::vec3 middle{side / 2, side / 2, 2};
};

template <class V = glm::vec3>
lodkit::World<V, std::uint32_t> load(const flyover::MapSet& scene, const lodkit::WorldOptions& options = {}) {
  auto world = *lodkit::World<V, std::uint32_t>::make(options);
  for (const flyover::Map& map : scene.maps) {
    if (!world.add_map(map.header, scene.entities_of(map))) std::abort();
  }
  return world;
}

/// A camera's view, about a point in a map, where Z is up.
template <class V = glm::vec3>
lodkit::View<V> view_about(glm::vec3 middle, const lodkit::View<Vec3>& view) {
  return {middle + glm::vec3(view.eye.x, view.eye.z, 0), view.lens, view.detail};
}

}  // namespace bench
