// Tiles and cells, joined with the fader, the residency and a scene. Both cover one square with the same quadtree.

#include "support/engine.hpp"
#include "support/streamed_meshes.hpp"

#include <lodkit/range.hpp>
#include <lodkit/scene_feed.hpp>
#include <lodkit/tiles.hpp>
#include <lodkit/world_residency.hpp>

namespace hierarchy_joins_test {

using namespace lodkit;
using namespace testing;

namespace {

constexpr Level top_level = 3;
constexpr int cells_across = 1 << top_level;
constexpr float cell_size = 10;

void add_tiles(TileTree<glm::vec3, Cell>& tiles, const Cell& cell, TileId parent) {
  const float half = std::ldexp(cell_size / 2, cell.level);
  const OrientedBox<glm::vec3> box{
      (cell.cube.as<glm::vec3>() * 2.0f + glm::vec3(1, 0, 1)) * half, {half, 0, 0}, {}, {0, 0, half}};
  const Tile<glm::vec3, Cell> tile{cell, box, half / 15};
  const TileId id = parent == TileId() ? *tiles.add(tile) : *tiles.add(tile, parent);
  for (int corner = 0; corner < 4 && cell.level > 0; ++corner)
    add_tiles(tiles,
              {{2 * cell.cube.x + corner % 2, 0, 2 * cell.cube.z + corner / 2}, static_cast<Level>(cell.level - 1)},
              id);
}

struct AsTiles {
  static auto make(Mesh initial) {
    auto tiles = *TileTree<glm::vec3, Cell>::make({.initial_mesh = initial});
    add_tiles(tiles, {{}, top_level}, {});
    return tiles;
  }
};

struct AsCells {
  static auto make(Mesh initial) {
    return *CellTree<glm::vec3>::make({.cell_size = cell_size,
                                       .levels = top_level + 1,
                                       .flat = true,
                                       .initial_mesh = initial,
                                       .bounds = {{}, {cells_across - 1, 0, cells_across - 1}}});
  }
};

/// To and fro, with sudden reversals, and then still.
View<glm::vec3> view_on(int frame) {
  const int jitter = frame % 50 < 20 && frame / 3 % 2 == 0 ? 60 : 0;
  return view_from({frame < 400 ? static_cast<float>(3 * std::abs(frame % 160 - 80) + jitter) : 5, 1, 5});
}

/// The least and the most opacity at any spot.
std::pair<float, float> cover_of(const std::map<Cell, float>& opacities) {
  std::vector<float> spots(cells_across * cells_across);
  for (int spot = 0; spot < std::ssize(spots); ++spot) {
    for (const auto& [cell, opacity] : opacities) {
      if (Cube{spot % cells_across >> cell.level, 0, spot / cells_across >> cell.level} == cell.cube)
        spots[static_cast<std::size_t>(spot)] += opacity;
    }
  }
  return {*std::min_element(spots.begin(), spots.end()), *std::max_element(spots.begin(), spots.end())};
}

void require_whole(const std::map<Cell, float>& opacities) {
  const auto [least, most] = cover_of(opacities);
  REQUIRE(least == Approx(1).margin(1e-4));
  REQUIRE(most == Approx(1).margin(1e-4));
}

}  // namespace

TEMPLATE_TEST_CASE("with a fader and a residency, each spot is covered once by meshes that are there", "", AsTiles,
                   AsCells) {
  const std::uint64_t limit = GENERATE(2500U, 100'000U);
  auto tree = TestType::make(Mesh::missing);
  auto fader = *WorldFader<Cell>::make(4);
  auto residency = *Residency<PlacementId>::make({.memory_limit = limit});
  std::map<Cell, ModelId> models;
  const auto model_of = [&](const Cell& cell) {
    if (!models.contains(cell)) models[cell] = *residency.add_model({100});
    return models[cell];
  };
  WorldResidency link;
  std::map<Cell, float> opacities;
  std::set<ModelId> loaded;
  for (int frame = 0; frame < 520; ++frame) {
    INFO("frame " << frame);
    const auto delta = tree.update(view_on(frame));
    for (const auto& change : fader.update(delta, 0.016f)) {
      opacities[change.entity] = change.opacity;
      if (change.gone) opacities.erase(change.entity);
    }
    const auto work = link.update(tree, delta, residency, model_of, fader);
    REQUIRE(refusal(link.validate()) == "accepted");
    for (const auto& eviction : work.evictions) loaded.erase(eviction.model);
    for (const auto& [cell, opacity] : opacities) REQUIRE(loaded.contains(models.at(cell)));
    for (const auto& load : work.loads) {
      residency.complete(load);
      loaded.insert(load.model);
    }
    if (frame > 40) require_whole(opacities);
    REQUIRE(residency.memory_used() <= limit);
  }
  if (limit > 2500) CHECK(opacities.contains(Cell()));
}

TEMPLATE_TEST_CASE("a scene that is fed covers each spot once", "", AsTiles, AsCells) {
  auto tree = TestType::make(Mesh::missing);
  auto scene = *Scene<glm::vec3, Cell>::make({.fade_seconds = 0.2f});
  std::map<Cell, ModelId> models;
  const auto item_of = [&](const Cell& cell) {
    if (!models.contains(cell)) models[cell] = *scene.add_model(*RangeLod::from_switches({1e6}), {2, 1}, {2, 1});
    return SceneItem<glm::vec3>{models[cell], {at(0), 1}};
  };
  SceneFeed<glm::vec3, Cell> feed;
  std::map<Cell, float> opacities;
  for (int count = 0; count < 520; ++count) {
    INFO("frame " << count);
    const auto& frame = feed.update(tree, scene, view_on(count), Frustum(), 0.016f, item_of);
    opacities.clear();
    for (const auto& batch : frame.batches(0)) {
      for (const Cell& cell : batch.entities) opacities[cell] += 1;
    }
    for (const auto& fade : frame.fading(0))
      opacities[fade.entity] += (is_drawn(fade.to) ? fade.weight : 0) + (is_drawn(fade.from) ? 1 - fade.weight : 0);
    for (const auto& load : frame.loads) scene.complete(load);
    if (count > 40) require_whole(opacities);
  }
  CHECK(opacities.contains(Cell()));
}

TEST_CASE("a tile that comes into view or leaves it does not fade") {
  auto tiles = AsTiles::make(Mesh::ready);
  auto fader = *WorldFader<Cell>::make(1);
  const auto changes_beyond = [&](double x, float seconds) {
    return fader.update(tiles.update(view_on(400), *Frustum::from_planes({{1, 0, 0, -x}})), seconds);
  };
  changes_beyond(55, 10);
  for (const double x : {5, 75}) {
    const auto changes = changes_beyond(x, 0.01f);
    CHECK_FALSE(changes.empty());
    for (const auto& change : changes) CHECK(change.opacity == (x == 5 ? 1 : 0));
  }
}

TEST_CASE("with a residency, tiles are shown on the update that looks back at them") {
  auto tiles = AsTiles::make(Mesh::missing);
  StreamedMeshes<Cell> meshes(1 << 20);
  Random random(0);
  const auto look = [&](const Frustum& frustum, int frames) {
    for (int count = 0; count < frames; ++count) {
      meshes.update(tiles, tiles.update(view_on(400), frustum), 0.016f);
      meshes.end_loads(random, 0, 0);
    }
    return meshes.opacities;
  };
  const auto before = look(Frustum(), 100);
  REQUIRE(before.size() > 4);
  REQUIRE(look(*Frustum::from_planes({{1, 0, 0, -1000}}), 50).empty());
  CHECK(look(Frustum(), 1) == before);
}

}  // namespace hierarchy_joins_test
