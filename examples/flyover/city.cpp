#include "flyover/city.hpp"

#include <random>

namespace flyover {

Scene generate_city() {
  constexpr int blocks_a_side = 64, entities_a_block = 256;
  constexpr float block_side = 64, street_width = 14;

  std::mt19937 random;
  const auto between = [&](float low, float high) { return std::uniform_real_distribution(low, high)(random); };
  Scene scene{.name = "a generated city", .entities = {}};
  for (int row = 0; row < blocks_a_side; ++row) {
    for (int column = 0; column < blocks_a_side; ++column) {
      const glm::vec3 corner = glm::vec3(column, row, 0) * block_side;
      const float reach = between(1100, 1500);
      for (int i = 0; i < entities_a_block; ++i) {
        const glm::vec3 offset{between(street_width, block_side), between(street_width, block_side), between(0, 30)};
        scene.entities.push_back({.position = corner + offset, .lod_dist = reach * between(0.5f, 1)});
      }
    }
  }
  return scene;
}

}  // namespace flyover
