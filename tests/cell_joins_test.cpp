// An endless world of cells, joined with the other stages, while roots come and go and loads are late or fail.

#include "support/cell_model.hpp"
#include "support/streamed_meshes.hpp"

#include <lodkit/range.hpp>
#include <lodkit/scene_feed.hpp>

namespace cell_joins_test {

using namespace lodkit;
using namespace testing;

namespace {

using Cells = CellTree<glm::vec3>;
using Opacities = std::map<Cell, float>;

constexpr int moving_frames = 120;
constexpr int all_frames = 260;
constexpr float frame_seconds = 0.05f;

CellOptions options_for(std::uint64_t seed, Mesh initial) {
  const bool is_flat = seed % 3 != 0;
  return {.cell_size = 10,
          .levels = is_flat ? 4 : 2,
          .view_distance = is_flat ? 150.0 : 35.0,
          .flat = is_flat,
          .initial_mesh = initial};
}

/// It creeps, jumps and jumps back, and then stands still.
struct Walk {
  Random random;
  glm::vec3 eye{0};
  glm::vec3 other{-50, 0, 30};

  View<glm::vec3> view_on(int frame) {
    if (frame < moving_frames) eye += random.point<glm::vec3>(6);
    if (frame < moving_frames && random.chance(0.15)) std::swap(eye, other);
    return view_from(eye);
  }
};

Opacities full_cut(std::uint64_t seed, const View<glm::vec3>& view) {
  Cells cells = *Cells::make(options_for(seed, Mesh::ready));
  cells.update(view);
  Opacities opacities;
  for (const Cell cell : cells.visible()) opacities[cell] = 1;
  return opacities;
}

/// The most opacity at any spot.
float most_cover(const Opacities& opacities) {
  float most = 0;
  for (const auto& [cell, opacity] : opacities) {
    float sum = opacity;
    for (int levels = 1; levels < 4; ++levels) {
      if (const auto found = opacities.find(above(cell, levels)); found != opacities.end()) sum += found->second;
    }
    most = std::max(most, sum);
  }
  return most;
}

}  // namespace

TEST_CASE("cells that come and go have a mesh while they are drawn, and reach the full cut", "[model]") {
  for (const std::uint64_t seed : seeds(6)) {
    Walk walk{Random(seed)};
    Cells cells = *Cells::make(options_for(seed, Mesh::missing));
    const bool is_tight = seed % 6 >= 4;
    StreamedMeshes<Cell> meshes(is_tight ? 9000 : 1'000'000);
    for (int frame = 0; frame < all_frames; ++frame) {
      INFO("seed " << seed << ", frame " << frame);
      meshes.update(cells, cells.update(walk.view_on(frame)), frame_seconds);
      REQUIRE(meshes.has_each_drawn_mesh());
      REQUIRE(most_cover(meshes.opacities) <= 1.0001f);
      meshes.end_loads(walk.random, frame < moving_frames ? 0.3 : 0, frame < moving_frames / 2 ? 0.02 : 0);
    }
    INFO("seed " << seed);
    CHECK_FALSE(meshes.opacities.empty());
    if (!is_tight) CHECK(meshes.opacities == full_cut(seed, view_from(walk.eye)));
  }
}

TEST_CASE("a scene that is fed cells draws only what has loaded, and reaches the full cut", "[model]") {
  for (const std::uint64_t seed : seeds(3)) {
    Walk walk{Random(seed)};
    Cells cells = *Cells::make(options_for(seed, Mesh::missing));
    auto scene = *Scene<glm::vec3, Cell>::make({.fade_seconds = 0.2f});
    std::map<Cell, ModelId> models;
    const auto item_of = [&](const Cell& cell) {
      if (!models.contains(cell)) models[cell] = *scene.add_model(*RangeLod::from_switches({1e6}), {2, 1}, {2, 1});
      return SceneItem<glm::vec3>{models[cell], {at(0), 1}};
    };
    SceneFeed<glm::vec3, Cell> feed;
    Opacities opacities;
    std::set<std::pair<ModelId, Level>> loaded;
    for (int count = 0; count < all_frames; ++count) {
      INFO("seed " << seed << ", frame " << count);
      const auto& frame = feed.update(cells, scene, walk.view_on(count), Frustum(), frame_seconds, item_of);
      for (const auto& eviction : frame.evictions) loaded.erase({eviction.model, eviction.level});
      opacities.clear();
      std::size_t without_mesh = 0;
      const auto draw = [&](const Cell& cell, Level level, float opacity) {
        if (!is_drawn(level)) return;
        opacities[cell] += opacity;
        if (!loaded.contains({models.at(cell), level})) ++without_mesh;
      };
      for (const auto& batch : frame.batches(0)) {
        for (const Cell& cell : batch.entities) draw(cell, batch.level, 1);
      }
      for (const auto& fade : frame.fading(0)) {
        draw(fade.entity, fade.to, fade.weight);
        draw(fade.entity, fade.from, 1 - fade.weight);
      }
      REQUIRE(without_mesh == 0);
      REQUIRE(most_cover(opacities) <= 1.0001f);
      for (const auto& load : frame.loads) {
        scene.complete(load);
        loaded.insert({load.model, load.level});
      }
    }
    INFO("seed " << seed);
    CHECK(opacities == full_cut(seed, view_from(walk.eye)));
  }
}

}  // namespace cell_joins_test
