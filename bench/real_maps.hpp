#pragma once

#include <iostream>

#include "flyover/map_reader.hpp"
#include "scenes.hpp"

namespace bench {

struct RealMap {
  std::string name;
  glm::vec3 middle;  ///< Of the eye's circle. Z is up in maps.
  flyover::MapSet scene;

  /// Its entities, round the middle of a square, with a radius of a hundredth of their own distance.
  [[nodiscard]] std::vector<Prop> props(float side) const {
    std::vector<Prop> all;
    for (const flyover::Entity& entity : scene.entities) {
      const glm::vec3 at = entity.position - middle;
      all.push_back({all.size(), {at.x + side / 2, at.z, at.y + side / 2}, lodkit::own_distance(entity) / 100, {}});
    }
    return all;
  }
};

/// None without LODKIT_DATA_DIR.
inline const std::vector<RealMap>& real_maps() {
  static const std::vector<RealMap> maps = [] {
    const char* const data = std::getenv("LODKIT_DATA_DIR");
    if (data == nullptr) {
      std::cerr << "skipped the real maps: LODKIT_DATA_DIR is not set\n";
      return std::vector<RealMap>();
    }
    const auto read = [&](const char* name, glm::vec3 middle) {
      const std::filesystem::path folder[]{std::filesystem::path(data) / name};
      return RealMap{name, middle, flyover::read_maps(folder, std::cerr)};
    };
    return std::vector{read("town", {1850, 3700, 35}), read("forest", {0, 3000, 80})};
  }();
  return maps;
}

}  // namespace bench
