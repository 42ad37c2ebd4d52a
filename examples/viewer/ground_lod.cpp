#include "ground_lod.hpp"

#include <algorithm>
#include <unordered_map>

#include <lodkit/frustum.hpp>
#include <lodkit/tiles.hpp>

#include "terrain.hpp"

namespace viewer {
namespace {

using Tree = lodkit::CellTree<glm::vec3>;
using Bound = lodkit::Instance<glm::vec3>;

constexpr int ground_levels = 6;
constexpr float ground_distance = 12'000;
constexpr int most_cells_a_frame = 8;
constexpr double budget_share = 1.0 / 3;
/// Of that share. A finer stride must fit within this, so that turning the camera does not flip between two.
constexpr double refining_share = 0.8;

Tree make_tree(float hysteresis) {
  return Tree::make({.cell_size = 128,
                     .levels = ground_levels,
                     .view_distance = ground_distance,
                     .flat = true,
                     .initial_mesh = lodkit::Mesh::missing,
                     .hysteresis = hysteresis})
      .value();
}

CellId id_of(const lodkit::Cell& cell) { return {cell.level, cell.cube.x, cell.cube.z}; }

GridPattern pattern_for(lodkit::Seams seams) {
  using lodkit::Face;
  return {.low_x = seams.has(Face::low_x),
          .high_x = seams.has(Face::high_x),
          .low_z = seams.has(Face::low_z),
          .high_z = seams.has(Face::high_z)};
}

/// Lakes are drawn at their surface.
Bound bound_of(const std::vector<Vertex>& grid) {
  glm::vec3 low = grid.front().position;
  glm::vec3 high(low.x, water_level, low.z);
  for (const Vertex& vertex : grid) {
    low = glm::min(low, vertex.position);
    high = glm::max(high, vertex.position);
  }
  return {(low + high) / 2.0f, glm::distance(low, high) / 2};
}

std::vector<float> drawn_heights(const std::vector<Vertex>& grid) {
  std::vector<float> heights;
  heights.reserve(grid.size());
  for (const Vertex& vertex : grid) heights.push_back(std::max(vertex.position.y, water_level));
  return heights;
}

}  // namespace

struct GroundLod::State {
  struct Load {
    lodkit::Cell cell;
    float age = 0;
  };

  struct Shape {
    Bound bound;
    std::vector<float> heights;
  };

  CellStore& store;
  Tree tree;
  std::uint32_t least_stride;
  std::uint32_t stride = least_stride;
  std::vector<Load> loads{};                         ///< Oldest first.
  std::unordered_map<lodkit::Cell, Shape> shapes{};  ///< Of the cells that are in the store.
  GroundDecision decision{};

  [[nodiscard]] float side_of(const lodkit::Cell& cell) const { return static_cast<float>(tree.side(cell.level)); }
  [[nodiscard]] glm::vec2 corner_of(const lodkit::Cell& cell) const {
    return side_of(cell) * glm::vec2(cell.cube.x, cell.cube.z);
  }

  /// An engine would generate cells on other threads. This waits, and then makes a few.
  void finish_loads(float delay, float seconds) {
    int made = 0;
    std::erase_if(loads, [&](Load& load) {
      load.age += seconds;
      if (load.age < delay || made == most_cells_a_frame) return false;
      const lodkit::Cell& cell = load.cell;
      const std::vector<Vertex> grid = grid_vertices(corner_of(cell), side_of(cell));
      store.upload(id_of(cell), grid);
      shapes.emplace(cell, Shape{bound_of(grid), drawn_heights(grid)});
      tree.set_mesh(cell, lodkit::Mesh::ready);
      ++made;
      return true;
    });
  }

  void follow_requests(const Tree::Delta& delta) {
    for (const lodkit::Cell cell : delta.released) {
      if (shapes.erase(cell) != 0) store.erase(id_of(cell));
    }
    std::erase_if(loads, [&](const Load& load) { return !tree.contains(load.cell); });
    for (const auto& request : tree.requests()) {
      tree.set_mesh(request.id, lodkit::Mesh::loading);
      loads.push_back({request.id});
    }
    decision.loading = loads.size();
  }

  void list_cells(const lodkit::Frustum& frustum) {
    decision.cells.clear();
    for (const lodkit::Cell cell : tree.visible()) {
      if (!frustum.culls(shapes.at(cell).bound)) decision.cells.push_back({id_of(cell), pattern_for(tree.seams(cell))});
    }
    // Finest first, which is about nearest first, so that the depth test saves shading.
    std::sort(decision.cells.begin(), decision.cells.end(), [](const auto& a, const auto& b) { return a.id < b.id; });
  }

  /// All cells take the same stride, so their seams still match.
  void fit_within(double limit) {
    const std::uint32_t last_stride = stride;
    for (stride = least_stride;; stride *= 2) {
      decision.triangles = 0;
      for (CellDraw& cell : decision.cells) {
        cell.pattern.stride = stride;
        decision.triangles += cell.pattern.triangles();
      }
      const double room = stride < last_stride ? refining_share * limit : limit;
      if (static_cast<double>(decision.triangles) <= room || stride >= widest_stride) return;
    }
  }

  void list_patches() {
    decision.patches.clear();
    for (const lodkit::Cell cell : tree.visible()) {
      GridPattern pattern = pattern_for(tree.seams(cell));
      pattern.stride = stride;
      decision.patches.push_back({corner_of(cell), side_of(cell), shapes.at(cell).heights, pattern});
    }
  }

  /// Only a root leaves a gap while it loads. For any other cell, its parent is shown.
  [[nodiscard]] float distance_to_gap(glm::vec2 eye) const {
    float distance = ground_distance;
    for (const Load& load : loads) {
      if (load.cell.level != ground_levels - 1) continue;
      const glm::vec2 corner = corner_of(load.cell);
      const glm::vec2 nearest = glm::clamp(eye, corner, corner + side_of(load.cell));
      distance = std::min(distance, glm::distance(eye, nearest));
    }
    return distance;
  }
};

GroundLod::GroundLod(const LevelOptions& options, CellStore& store)
    : state_(std::make_unique<State>(State{store, make_tree(options.hysteresis), options.least_ground_stride})) {}

GroundLod::~GroundLod() = default;

const GroundDecision& GroundLod::update(const Camera& camera, const Settings& settings, float seconds) {
  state_->finish_loads(settings.load_delay, seconds);
  state_->follow_requests(state_->tree.update(lodkit::perspective(camera.eye, lodkit::radians(camera.field_of_view))));
  const auto frustum = lodkit::Frustum::from_matrix(camera.matrix(), lodkit::Depth::minus_one_to_one).value();
  state_->list_cells(settings.culls ? frustum : lodkit::Frustum());
  state_->fit_within(budget_share * settings.triangle_limit);
  state_->list_patches();
  state_->decision.whole_distance = state_->distance_to_gap({camera.eye.x, camera.eye.z});
  return state_->decision;
}

}  // namespace viewer
