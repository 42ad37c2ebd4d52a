#pragma once

#include "support/engine.hpp"

#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>
#include <lodkit/range.hpp>
#include <lodkit/scene_feed.hpp>
#include <lodkit/tiles.hpp>

namespace testing {

enum class Layer : std::uint8_t { world, tiles, cells, props };

/// A square of one layer's quadtree, or a prop that stands on it.
struct Piece {
  Layer layer = Layer::cells;
  lodkit::Cell cell{};

  Piece() = default;
  Piece(const lodkit::Cell& own, Layer of = Layer::cells) : layer(of), cell(own) {}

  // NOLINTNEXTLINE(modernize-use-nullptr): a defaulted order compares with the literal 0.
  auto operator<=>(const Piece&) const = default;
};

/// One scene, and a World, a TileTree and a CellTree that each cover the same square and may feed it. Every piece has a
/// model of its own, which goes when its feed no longer uses it.
class FedGame {
 public:
  using Cell = lodkit::Cell;
  using Frame = lodkit::SceneFrame<Piece>;

  static constexpr lodkit::Level top = 4;
  static constexpr int spots_across = 1 << top;
  static constexpr float spot_size = 10;
  static constexpr double piece_cost = 100;
  static constexpr std::uint64_t piece_bytes = 100;

  /// What a frame draws at one spot.
  struct Cover {
    bool is_exact = false;  ///< Each value of the dither is drawn once.
    int level = -1;         ///< Of the piece that is solid there, or is fading in.
  };

  lodkit::Scene<glm::vec3, Piece> scene;
  lodkit::World<glm::vec3, Piece> world =
      *lodkit::World<glm::vec3, Piece>::make({.initial_mesh = lodkit::Mesh::missing});
  lodkit::TileTree<glm::vec3, Piece> tiles =
      *lodkit::TileTree<glm::vec3, Piece>::make({.initial_mesh = lodkit::Mesh::missing});
  lodkit::CellTree<glm::vec3> cells =
      *lodkit::CellTree<glm::vec3>::make({.cell_size = spot_size,
                                          .levels = top + 1,
                                          .flat = true,
                                          .initial_mesh = lodkit::Mesh::missing,
                                          .bounds = {{}, {spots_across - 1, 0, spots_across - 1}}});
  lodkit::SceneFeed<glm::vec3, Piece> world_feed, tile_feed;
  lodkit::SceneFeed<glm::vec3, Cell> cell_feed;
  std::vector<Layer> layers;
  MeshStore meshes;
  std::map<Piece, lodkit::ModelId> models;
  std::size_t restitched = 0;

  glm::vec3 eye{35, 4, 35};
  float heading = 45;  ///< In degrees, from x towards z.
  float fov = 70;

  FedGame(const lodkit::SceneOptions& options, std::vector<Layer> fed)
      : scene(*lodkit::Scene<glm::vec3, Piece>::make(options)), layers(std::move(fed)) {
    std::vector<lodkit::Placement<glm::vec3, Piece>> placements;
    add_square({{}, top}, {}, -1, placements);
    REQUIRE(world.add_map({.id = 1}, placements));
  }

  static float side_of(const Cell& cell) { return std::ldexp(spot_size, cell.level); }
  static glm::vec3 center_of(const Cell& cell) {
    return (cell.cube.as<glm::vec3>() + glm::vec3(0.5, 0, 0.5)) * side_of(cell);
  }

  lodkit::SceneHandle add_prop(const Cell& spot, std::initializer_list<double> costs,
                               const std::vector<std::uint64_t>& bytes) {
    const lodkit::ModelId model = *scene.add_model(*lodkit::RangeLod::from_switches({60}), costs, bytes);
    meshes.sizes[model] = bytes;
    return scene.add({spot, Layer::props}, model, {center_of(spot), 2});
  }

  lodkit::SceneItem<glm::vec3> item_of(const Piece& piece) {
    if (!models.contains(piece)) {
      models[piece] = *scene.add_model(*lodkit::RangeLod::from_switches({}), {piece_cost}, {piece_bytes});
      meshes.sizes[models[piece]] = {piece_bytes};
    }
    return {models[piece], {center_of(piece.cell), 0.75f * side_of(piece.cell)}};
  }

  [[nodiscard]] lodkit::View<glm::vec3> view() const { return view_from(eye, fov); }

  [[nodiscard]] lodkit::Frustum frustum() const {
    const glm::vec3 ahead(std::cos(glm::radians(heading)), -0.1f, std::sin(glm::radians(heading)));
    return *lodkit::Frustum::from_matrices(glm::perspectiveRH_ZO(glm::radians(fov), 1.5f, 0.1f, 2000.0f),
                                           glm::lookAt(eye, eye + ahead, glm::vec3(0, 1, 0)),
                                           lodkit::Depth::zero_to_one);
  }

  /// It checks that all that is drawn is resident. `outcome` is as for MeshStore::run_loads.
  const Frame& step(const auto& outcome) {
    constexpr float seconds = 0.016f;
    const auto items = [&](const Piece& piece) { return item_of(piece); };
    for (const Layer layer : layers) {
      if (layer == Layer::world) world_feed.prepare(world, scene, view(), frustum(), seconds, items);
      if (layer == Layer::tiles) tile_feed.prepare(tiles, scene, view(), frustum(), seconds, items);
      if (layer == Layer::cells)
        restitched += cell_feed.prepare(cells, scene, view(), frustum(), seconds, items).restitched.size();
    }
    const Frame& frame = scene.update(view(), frustum(), seconds);
    meshes.obey(frame);
    read(frame);
    for (const auto& valid : {world_feed.validate(), tile_feed.validate(), cell_feed.validate(), scene.validate()})
      REQUIRE(refusal(valid) == "accepted");
    for (const auto unused : {world_feed.unused_models(), tile_feed.unused_models(), cell_feed.unused_models()})
      remove_models(unused);
    meshes.run_loads(scene, [&](const lodkit::AssetRequest& request, int age) {
      return removed_.contains(request.model) ? std::nullopt : outcome(request, age);
    });
    return frame;
  }

  /// With loads of three frames.
  const Frame& run(int frames) {
    for (; frames > 1; --frames) step(taking(3));
    return step(taking(3));
  }

  /// Calls `visit(Cell)` for each spot whose middle is in view.
  void for_each_spot_in_view(const auto& visit) const {
    const lodkit::Frustum seen = frustum();
    for (int index = 0; index < spots_across * spots_across; ++index) {
      const Cell spot{{index % spots_across, 0, index / spots_across}, 0};
      if (!seen.culls(center_of(spot))) visit(spot);
    }
  }

  [[nodiscard]] Cover cover_at(Layer layer, const Cell& spot) const {
    Cover cover;
    std::vector<std::pair<float, float>> shares;
    for (lodkit::Level level = 0; level <= top; ++level) {
      const auto found = drawn_.find({{{spot.cube.x >> level, 0, spot.cube.z >> level}, level}, layer});
      if (found == drawn_.end()) continue;
      shares.push_back(found->second);
      if (found->second.first == 0) cover.level = level;
    }
    std::sort(shares.begin(), shares.end());
    float end = 0;
    for (const auto& share : shares) end = share.first == end ? share.second : -1;
    cover.is_exact = end == 1;
    return cover;
  }

  [[nodiscard]] bool is_resident(const Piece& piece) const {
    return models.contains(piece) && meshes.resident.contains({models.at(piece), 0});
  }

  [[nodiscard]] std::set<Piece> drawn(Layer layer) const {
    std::set<Piece> pieces;
    for (const auto& [piece, share] : drawn_) {
      if (piece.layer == layer) pieces.insert(piece);
    }
    return pieces;
  }

 private:
  void add_square(const Cell& cell, lodkit::TileId tile_above, int index_above, auto& placements) {
    const float half = side_of(cell) / 2;
    const lodkit::OrientedBox<glm::vec3> box{center_of(cell), {half, 0, 0}, {}, {0, 0, half}};
    const lodkit::Tile<glm::vec3, Piece> tile{{cell, Layer::tiles}, box, half / 15};
    const lodkit::TileId id = cell.level == top ? *tiles.add(tile) : *tiles.add(tile, tile_above);
    const auto index = static_cast<int>(placements.size());
    placements.push_back({.entity = {cell, Layer::world},
                          .position = center_of(cell),
                          .lod_dist = cell.level == top ? 5000 : 6 * half,
                          .child_lod_dist = 3 * half,
                          .parent_index = index_above,
                          .parent_in_same_map = true,
                          .num_children = cell.level > 0 ? 4U : 0U,
                          .level = cell.level > 0 ? lodkit::WorldLevel::lod : lodkit::WorldLevel::hd});
    for (int corner = 0; corner < 4 && cell.level > 0; ++corner) {
      const lodkit::Cube cube{2 * cell.cube.x + corner % 2, 0, 2 * cell.cube.z + corner / 2};
      add_square({cube, static_cast<lodkit::Level>(cell.level - 1)}, id, index, placements);
    }
  }

  void read(const Frame& frame) {
    drawn_.clear();
    std::size_t absent = 0;
    const auto draw = [&](const Piece& piece, lodkit::ModelId model, lodkit::Level level, float from, float to) {
      if (!lodkit::is_drawn(level)) return;
      absent += meshes.resident.contains({model, level}) ? 0U : 1U;
      drawn_[piece] = {from, to};
    };
    for (const auto& batch : frame.batches(0)) {
      for (const Piece& piece : batch.entities) draw(piece, batch.model, batch.level, 0, 1);
    }
    for (const auto& fade : frame.fading(0)) {
      draw(fade.entity, fade.model, fade.from, fade.weight, 1);
      draw(fade.entity, fade.model, fade.to, 0, fade.weight);
    }
    REQUIRE(absent == 0);
  }

  void remove_models(std::span<const lodkit::ModelId> unused) {
    for (const lodkit::ModelId model : unused) {
      REQUIRE(scene.remove_model(model));
      removed_.insert(model);
    }
    if (!unused.empty()) std::erase_if(models, [&](const auto& entry) { return removed_.contains(entry.second); });
  }

  std::map<Piece, std::pair<float, float>> drawn_;  ///< Each one's share of the dither's range.
  std::set<lodkit::ModelId> removed_;
};

}  // namespace testing
