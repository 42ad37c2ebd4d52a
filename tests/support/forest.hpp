#pragma once

#include "support/testing.hpp"

#include <lodkit/world.hpp>

namespace testing {

/// Random hierarchies, spread over maps that are linked like them. An entity is an index into `trees`, and parents come
/// first. Roots are in range from afar, and each level is half the size of the last.
struct Forest {
  struct Shape {
    std::size_t roots;
    std::size_t depth;
  };

  struct Tree {
    lodkit::PlacementId id;
    std::optional<std::size_t> parent;
    glm::vec3 position;
    float radius;
    std::vector<std::size_t> children{};
  };

  struct Map {
    lodkit::MapHeader header;
    std::vector<lodkit::Placement<glm::vec3, std::size_t>> placements{};
  };

  std::vector<Tree> trees;
  std::vector<std::size_t> leaves;
  std::vector<Map> maps{Map{}};  ///< By id. The first has the roots.

  Forest(Random& random, const Shape& shape) {
    for (std::size_t i = 0; i < shape.roots; ++i) {
      grow(random, add(0, std::nullopt, random.point<glm::vec3>(400), 200), shape.depth - 1);
    }
  }

  /// An entity, and then its ancestors.
  [[nodiscard]] std::vector<std::size_t> lineage(std::size_t entity) const {
    std::vector<std::size_t> all{entity};
    while (const auto parent = trees[all.back()].parent) all.push_back(*parent);
    return all;
  }

  [[nodiscard]] glm::vec3 somewhere(Random& random) const { return trees[random.below(trees.size())].position; }

 private:
  std::size_t add(std::uint64_t map, std::optional<std::size_t> parent, glm::vec3 position, float radius) {
    auto& placements = maps[map].placements;
    const std::size_t entity = trees.size();
    trees.push_back({{map, placements.size()}, parent, position, radius});
    placements.push_back(
        {.entity = entity, .position = position, .lod_dist = parent ? 2 * radius : 1e6f, .child_lod_dist = 2 * radius});
    if (!parent) return entity;
    const lodkit::PlacementId above = trees[*parent].id;
    placements.back().parent_index = static_cast<std::int32_t>(above.index);
    placements.back().parent_in_same_map = above.map == map;
    ++maps[above.map].placements[above.index].num_children;
    trees[*parent].children.push_back(entity);
    return entity;
  }

  void grow(Random& random, std::size_t parent, std::size_t levels) {
    if (levels == 0 || (trees[parent].parent && random.chance(0.15))) {
      leaves.push_back(parent);
      return;
    }
    std::uint64_t map = trees[parent].id.map;
    if (random.chance(0.4)) {
      maps.push_back({{.id = maps.size(), .parent = map}});
      map = maps.size() - 1;
    }
    for (std::size_t count = 1 + random.below(3); count > 0; --count) {
      const float radius = trees[parent].radius / 2;
      grow(random, add(map, parent, trees[parent].position + random.point<glm::vec3>(radius), radius), levels - 1);
    }
  }
};

}  // namespace testing
