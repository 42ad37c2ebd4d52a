#pragma once

#include <vector>

#include <lodkit/world/placement.hpp>

// The game's own data: a row of blocks along a road, each with a coarse stand-in, eight houses and a lamp.

namespace game {

struct Vec3 {
  float x, y, z;
};

struct Building {
  Vec3 position;
  float radius;
  std::size_t kind;  ///< Buildings of one kind share their meshes.
};

/// An entity is an index into `buildings`.
using Placement = lodkit::Placement<Vec3, std::size_t>;

struct Town {
  static constexpr int block_count = 40, houses_a_block = 8;
  static constexpr std::size_t kind_count = 12;

  std::vector<Building> buildings;
  std::vector<Placement> blocks, houses;
  std::vector<Vec3> lamps;

  Town() {
    for (int block = 0; block < block_count; ++block) {
      const float x = 100 * static_cast<float>(block);
      blocks.push_back({.entity = buildings.size(),
                        .position = {x, 0, 30},
                        .lod_dist = 1500,
                        .child_lod_dist = 300,
                        .num_children = houses_a_block,
                        .level = lodkit::WorldLevel::lod});
      buildings.push_back({{x, 0, 30}, 50, 0});
      for (int house = 0; house < houses_a_block; ++house) {
        const Vec3 position{x + 12 * static_cast<float>(house) - 42, 0, 30};
        houses.push_back({.entity = buildings.size(), .position = position, .lod_dist = 300, .parent_index = block});
        buildings.push_back({position, 6, 1 + buildings.size() % (kind_count - 1)});
      }
      lamps.push_back({x, 5, 8});
    }
  }
};

}  // namespace game
