#include "ground_cover.hpp"

#include <algorithm>

namespace viewer {
namespace {

constexpr std::uint32_t root_level = ground_levels - 1;

CellId ancestor(CellId id, std::uint32_t level) {
  return {level, id.x >> (level - id.level), id.z >> (level - id.level)};
}

}  // namespace

GridPattern stitched(CellId id, const CellSet& drawable, std::uint32_t stride) {
  const auto levels_coarser = [&](std::int32_t along_x, std::int32_t along_z) {
    const CellId neighbour{id.level, id.x + along_x, id.z + along_z};
    std::uint32_t levels = 0;
    for (std::uint32_t level = id.level + 1; level <= root_level; ++level) {
      const CellId inner = ancestor(id, level);
      const CellId outer = ancestor(neighbour, level);
      if (inner == outer) break;
      const bool has_vertices = stride << (level - id.level) <= grid_squares;
      if (has_vertices && (drawable.contains(inner) || drawable.contains(outer))) levels = level - id.level;
    }
    return levels;
  };
  return {.stride = stride,
          .low_x = levels_coarser(-1, 0),
          .high_x = levels_coarser(1, 0),
          .low_z = levels_coarser(0, -1),
          .high_z = levels_coarser(0, 1)};
}

void GroundCover::update(const CellSet& shown, float fade_share) {
  std::map<CellId, float> weights;
  for (const CellId id : shown) weights.try_emplace(ancestor(id, root_level), fade_share);
  for (auto& [root, weight] : weights) {
    if (weights_.contains(root)) weight += weights_.at(root);
  }
  weights_ = std::move(weights);
}

float GroundCover::distance_to_gap(glm::vec2 eye) const {
  const float side = CellId{root_level, 0, 0}.side();
  const glm::ivec2 first(glm::floor((eye - ground_distance) / side));
  const glm::ivec2 last(glm::floor((eye + ground_distance) / side));
  float distance = ground_distance;
  for (std::int32_t z = first.y; z <= last.y; ++z) {
    for (std::int32_t x = first.x; x <= last.x; ++x) {
      const CellId root{root_level, x, z};
      if (weights_.contains(root) && weights_.at(root) >= 1) continue;
      const glm::vec2 nearest = glm::clamp(eye, root.corner(), root.corner() + side);
      distance = std::min(distance, glm::distance(eye, nearest));
    }
  }
  return distance;
}

}  // namespace viewer
