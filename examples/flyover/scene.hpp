#pragma once

#include <string>
#include <vector>

#include <glm/vec3.hpp>

namespace flyover {

/// One placed object. Z is up.
struct Entity {
  glm::vec3 position{};
  float lod_dist = 0;

  /// How far away it is drawn. Maps leave that to the archetype when it is not positive, and carry no archetypes.
  [[nodiscard]] float reach() const { return lod_dist > 0 ? lod_dist : 100; }
};

struct Scene {
  std::string name;
  std::vector<Entity> entities;
};

}  // namespace flyover
