#include "ground_lod.hpp"

#include <algorithm>

#include "terrain.hpp"

namespace viewer {
namespace {

using Tree = lodkit::CellTree<glm::vec3>;
using Bound = lodkit::Instance<glm::vec3>;

CellId id_of(const lodkit::Cell& cell) { return {cell.level, cell.cube.x, cell.cube.z}; }

Bound guessed_bound(CellId id) {
  const glm::vec2 middle = id.corner() + id.side() / 2;
  return {{middle.x, ground_height(middle), middle.y}, glm::length(glm::vec2(id.side())) / 2};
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

GroundLod::GroundLod(const LevelOptions& options, Scene& scene, CellStore& store)
    : scene_(scene),
      store_(store),
      stride_(options.ground_stride),
      tree_(Tree::make({.cell_size = finest_cell_side,
                        .levels = ground_levels,
                        .view_distance = ground_distance,
                        .flat = true,
                        .initial_mesh = lodkit::Mesh::missing,
                        .hysteresis = options.hysteresis})
                .value()) {}

lodkit::SceneItem<glm::vec3> GroundLod::item_of(const lodkit::Cell& cell) {
  if (!records_.contains(cell)) {
    const auto one_level = lodkit::RangeLod::from_switches({}).value();
    const std::size_t triangles[]{GridPattern{.stride = stride_}.triangles()};
    const std::size_t bytes[]{grid_bytes};
    const lodkit::ModelId model = scene_.add_model(one_level, triangles, bytes).value();
    records_.emplace(cell, Record{model, guessed_bound(id_of(cell))});
    cells_.emplace(model, cell);
  }
  const Record& record = records_.at(cell);
  return {.model = record.model, .instance = record.bound, .passes = lodkit::PassMask{1} << camera_pass};
}

void GroundLod::prepare(const Camera& camera, std::span<const lodkit::Pass> passes, float seconds,
                        GroundDecision& decision) {
  // The view's detail stays 1, because the number of cells grows with its square.
  const auto view = lodkit::perspective(camera.eye, lodkit::radians(camera.field_of_view));
  feed_.prepare(tree_, scene_, view, passes, seconds, [this](const lodkit::Cell& cell) { return item_of(cell); });

  const auto is_drawable = [&](const lodkit::Cell& cell) { return scene_.contains(feed_.handle(Tree::id_of(cell))); };
  drawable_.clear();
  for (const auto& [cell, record] : records_) {
    if (is_drawable(cell)) drawable_.insert(id_of(cell));
  }
  decision.patches.clear();
  for (const auto& [cell, record] : records_) {
    const CellId id = id_of(cell);
    if (drawable_.contains(id))
      decision.patches.push_back({id.corner(), id.side(), record.heights, stitched(id, drawable_, stride_)});
  }

  CellSet shown;
  for (const lodkit::Cell cell : tree_.visible()) shown.insert(id_of(cell));
  cover_.update(shown, seconds / fade_seconds);
  decision.whole_distance = cover_.distance_to_gap({camera.eye.x, camera.eye.z});
}

void GroundLod::finish(const Scene::Frame& frame, GroundDecision& decision) {
  decision.cells.clear();
  decision.triangles = 0;
  const auto draw = [&](const Entity& entity, float from, float to) {
    const auto* cell = std::get_if<lodkit::Cell>(&entity);
    if (cell == nullptr) return;
    const GridPattern pattern = stitched(id_of(*cell), drawable_, stride_);
    decision.cells.push_back({id_of(*cell), pattern, from, to});
    decision.triangles += pattern.triangles();
  };
  for (const auto& batch : frame.batches(camera_pass)) draw(batch.entities.front(), 0, 1);
  for (const auto& fading : frame.fading(camera_pass)) {
    if (lodkit::is_drawn(fading.to)) draw(fading.entity, 0, fading.weight);
    if (lodkit::is_drawn(fading.from)) draw(fading.entity, fading.weight, 1);
  }
  // Finest first, which is about nearest first, so that the depth test saves shading.
  std::sort(decision.cells.begin(), decision.cells.end(), [](const auto& a, const auto& b) { return a.id < b.id; });

  for (const lodkit::ModelId model : feed_.unused_models()) {
    evict(model);
    scene_.remove_model(model).value();
    records_.erase(cells_.at(model));
    cells_.erase(model);
  }
}

void GroundLod::load(lodkit::ModelId model) {
  if (!cells_.contains(model)) return;
  const lodkit::Cell cell = cells_.at(model);
  const CellId id = id_of(cell);
  const std::vector<Vertex> grid = grid_vertices(id.corner(), id.side());
  store_.upload(id, grid);
  records_.at(cell) = {model, bound_of(grid), drawn_heights(grid), /*is_loaded=*/true};
}

void GroundLod::evict(lodkit::ModelId model) {
  if (!cells_.contains(model)) return;
  const lodkit::Cell cell = cells_.at(model);
  Record& record = records_.at(cell);
  if (record.is_loaded) store_.erase(id_of(cell));
  record.is_loaded = false;
}

}  // namespace viewer
