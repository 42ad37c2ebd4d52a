// An uneven tree of tiles, joined with the other stages, while it is culled, subtrees come and go, and loads are late.

#include "support/streamed_meshes.hpp"
#include "support/tile_model.hpp"

#include <lodkit/range.hpp>
#include <lodkit/scene_feed.hpp>

namespace tile_joins_test {

using namespace lodkit;
using namespace testing;

namespace {

using Opacities = std::map<std::size_t, float>;

constexpr int moving_frames = 150;
constexpr int all_frames = 260;
constexpr float frame_seconds = 0.05f;

/// Its children come late, and are unloaded when unused. The camera roams and turns, and then stands still.
class StreamedTiles {
 public:
  Random random;
  TileTree<glm::vec3, std::size_t> tiles = *decltype(tiles)::make({.initial_mesh = Mesh::missing});
  View<glm::vec3> view = view_from();
  Frustum frustum;

  explicit StreamedTiles(std::uint64_t seed) : random(seed) {
    for (int count = 0; count < 2; ++count) add(no_parent);
  }

  void step(int frame) {
    if (frame >= moving_frames) return;
    for (const auto& request : tiles.child_requests(4)) {
      for (std::size_t count = 1 + random.below(6); count > 0; --count) add(request.entity);
      tiles.set_children(request.id, Children::complete);
    }
    for (const TileId id : tiles.unused(2)) {
      if (random.chance(0.2)) tiles.unload_children(id);
    }
    if (frame % 9 == 0) tiles.shrink_to_fit();
    const Node& any = nodes_[random.below(nodes_.size())];
    if (any.parent != no_parent && random.chance(0.2)) tiles.remove(any.id);
    view.eye = random.chance(0.1) ? random.point<glm::vec3>(400) : view.eye + random.point<glm::vec3>(10);
    heading_ += random.one_of({0.0, 0.1, 0.1, -1.0});
    frustum = *Frustum::from_planes({{std::cos(heading_), 0, std::sin(heading_), 10}});
  }

  /// The most opacity that a tile and the ancestors that it replaces have together.
  [[nodiscard]] float most_cover(const Opacities& opacities) const {
    float most = 0;
    for (const auto& [index, opacity] : opacities) {
      float sum = opacity;
      for (std::size_t at = nodes_[index].parent; at != no_parent; at = nodes_[at].parent) {
        if (!nodes_[at].adds && opacities.contains(at)) sum += opacities.at(at);
      }
      most = std::max(most, sum);
    }
    return most;
  }

  [[nodiscard]] Opacities at_rest() const {
    Opacities opacities;
    for (const std::size_t index : tiles.visible()) opacities[index] = 1;
    return opacities;
  }

 private:
  static constexpr std::size_t no_parent = ~std::size_t{0};

  struct Node {
    TileId id;
    std::size_t parent;
    Instance<glm::vec3> sphere;
    bool adds;
  };

  void add(std::size_t parent) {
    const Instance<glm::vec3> above = parent == no_parent ? Instance{at(0), 200} : nodes_[parent].sphere;
    const Instance sphere{above.center + random.point<glm::vec3>(above.radius / 2), above.radius / 2};
    const Tile<glm::vec3, std::size_t> tile{.entity = nodes_.size(),
                                            .bound = sphere,
                                            .error = sphere.radius / 12,
                                            .refine = random.chance(0.2) ? Refine::add : Refine::replace,
                                            .empty = random.chance(0.1),
                                            .children = sphere.radius > 10 ? Children::missing : Children::complete};
    const TileId id = parent == no_parent ? *tiles.add(tile) : *tiles.add(tile, nodes_[parent].id);
    nodes_.push_back({id, parent, sphere, tile.refine == Refine::add});
  }

  std::vector<Node> nodes_;
  double heading_ = 0;
};

}  // namespace

TEST_CASE("tiles that come and go have a mesh while they are drawn", "[model]") {
  for (const std::uint64_t seed : seeds(12)) {
    StreamedTiles game(seed);
    const bool is_tight = seed % 3 == 2;
    StreamedMeshes<std::size_t> meshes(is_tight ? 2000 : 1'000'000);
    const Opacities& opacities = meshes.opacities;
    for (int frame = 0; frame < all_frames; ++frame) {
      INFO("seed " << seed << ", frame " << frame);
      game.step(frame);
      meshes.update(game.tiles, game.tiles.update(game.view, game.frustum), frame_seconds);
      REQUIRE(meshes.has_each_drawn_mesh());
      REQUIRE(game.most_cover(opacities) <= 1.0001f);
      meshes.end_loads(game.random, frame < moving_frames ? 0.3 : 0, frame < moving_frames / 2 ? 0.02 : 0);
    }
    INFO("seed " << seed);
    CHECK(opacities == game.at_rest());
    if (!is_tight) CHECK(game.tiles.requests().empty());
  }
}

TEST_CASE("a scene that is fed tiles draws only what has loaded", "[model]") {
  for (const std::uint64_t seed : seeds(8)) {
    StreamedTiles game(seed);
    auto scene = *Scene<glm::vec3, std::size_t>::make({.fade_seconds = 0.2f});
    std::map<std::size_t, ModelId> models;
    const auto item_of = [&](std::size_t tile) {
      if (!models.contains(tile)) models[tile] = *scene.add_model(*RangeLod::from_switches({1e6}), {2, 1}, {2, 1});
      return SceneItem<glm::vec3>{models[tile], {at(0), 1000}};
    };
    SceneFeed<glm::vec3, std::size_t> feed;
    Opacities opacities;
    std::set<std::pair<ModelId, Level>> loaded;
    for (int count = 0; count < all_frames; ++count) {
      INFO("seed " << seed << ", frame " << count);
      game.step(count);
      const auto& frame = feed.update(game.tiles, scene, game.view, game.frustum, frame_seconds, item_of);
      for (const auto& eviction : frame.evictions) loaded.erase({eviction.model, eviction.level});
      opacities.clear();
      std::size_t without_mesh = 0;
      const auto draw = [&](std::size_t tile, Level level, float opacity) {
        if (!is_drawn(level)) return;
        opacities[tile] += opacity;
        if (!loaded.contains({models.at(tile), level})) ++without_mesh;
      };
      for (const auto& batch : frame.batches(0)) {
        for (const std::size_t tile : batch.entities) draw(tile, batch.level, 1);
      }
      for (const auto& fade : frame.fading(0)) {
        draw(fade.entity, fade.to, fade.weight);
        draw(fade.entity, fade.from, 1 - fade.weight);
      }
      REQUIRE(without_mesh == 0);
      REQUIRE(game.most_cover(opacities) <= 1.0001f);
      for (const auto& load : frame.loads) {
        scene.complete(load);
        loaded.insert({load.model, load.level});
      }
    }
    INFO("seed " << seed);
    CHECK(opacities == game.at_rest());
    CHECK(game.tiles.requests().empty());
  }
}

}  // namespace tile_joins_test
