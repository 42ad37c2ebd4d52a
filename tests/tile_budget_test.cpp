#include "support/tile_model.hpp"

#include <lodkit/explain.hpp>

#include "support/camera.hpp"

namespace tile_budget_test {

using namespace lodkit;
using namespace testing;

namespace {

using Tiles = TileTree<glm::vec3, std::size_t>;

/// Spheres with uneven costs, in which children always cost more than their parent.
class CostlyTree {
 public:
  Tiles tiles;

  explicit CostlyTree(Random& random) : random_(random) { add({}, {}, 400, 5); }

  [[nodiscard]] double cost_shown() const {
    double sum = 0;
    for (const std::size_t index : tiles.visible()) sum += nodes_[index].cost;
    return sum;
  }

  /// The least that it would cost to refine a tile that only the limit holds back.
  [[nodiscard]] double cheapest_step() const {
    double least = inf;
    for (const Node& node : nodes_) {
      if (explain(tiles, node.id).reason == Reason::budget) least = std::min(least, node.step_cost);
    }
    return least;
  }

  [[nodiscard]] double root_cost() const { return nodes_[0].cost; }

 private:
  struct Node {
    TileId id;
    float cost;
    double step_cost;
  };

  float add(TileId parent, glm::vec3 center, float radius, int depth) {
    const std::size_t index = nodes_.size();
    const bool adds = random_.chance(0.2);
    const float cost = random_.one_of({2.0f, 2.0f, 3.0f});
    const Tile<glm::vec3, std::size_t> tile{.entity = index,
                                            .bound = Instance{center, radius},
                                            .error = radius * random_.between(0.02, 0.2),
                                            .refine = adds ? Refine::add : Refine::replace,
                                            .cost = cost};
    const TileId id = index == 0 ? *tiles.add(tile) : *tiles.add(tile, parent);
    nodes_.push_back({id, cost, adds ? 0 : -cost});
    for (int count = depth > 1 ? random_.one_of({2, 2, 3, 4, 15}) : 0; count > 0; --count) {
      const float child_cost = add(id, center + random_.point<glm::vec3>(radius / 2), radius / 2, depth - 1);
      nodes_[index].step_cost += child_cost;
    }
    return cost;
  }

  Random& random_;
  std::vector<Node> nodes_;
};

}  // namespace

TEST_CASE("a limit on the cost of tiles holds on every frame, and no step that fits is left", "[model]") {
  for (const std::uint64_t seed : seeds(16)) {
    Random random(seed);
    CostlyTree tree(random);
    RestlessCamera<glm::vec3> camera(random, {});
    const double limit = random.one_of({1, 20, 60, 200, 600});
    const bool culls = seed % 4 == 3;
    REQUIRE(tree.tiles.set_options({.hysteresis = seed % 2 == 0 ? 0 : 0.1f, .cost_limit = limit}));
    for (int frame = 0; frame < shortened(100); ++frame) {
      INFO("seed " << seed << ", frame " << frame);
      camera.step();
      const Plane side{std::cos(0.1 * frame), 0, std::sin(0.1 * frame), -50};
      tree.tiles.update(camera.views, culls ? *Frustum::from_planes({side}) : Frustum());
      REQUIRE(tree.cost_shown() <= std::max(limit, tree.root_cost()));
      const double room = limit - tree.cost_shown();
      if (!culls && room > 0.03 * limit) REQUIRE(tree.cheapest_step() > room);
    }
  }
}

TEST_CASE("the descendants of a tile that is too costly to refine take no room") {
  Tiles tiles = *Tiles::make({.cost_limit = 20});
  const auto tile = [](std::size_t entity, double error, float cost) {
    return Tile<glm::vec3, std::size_t>{.entity = entity, .bound = Instance{at(100), 1}, .error = error, .cost = cost};
  };
  const TileId costly = *tiles.add(tile(1, 100, 100), *tiles.add(tile(0, 100, 1)));
  REQUIRE(tiles.add(tile(2, 0, 115), costly));
  REQUIRE(tiles.add(tile(4, 0, 10), *tiles.add(tile(3, 10, 1))));
  tiles.update(view_from());
  CHECK(copied(tiles.visible()) == std::set<std::size_t>{0, 4});
}

TEST_CASE("an eye that sways changes no tile under a limit on cost") {
  for (const std::uint64_t seed : seeds(12)) {
    INFO("seed " << seed);
    Random random(seed);
    CostlyTree tree(random);
    REQUIRE(tree.tiles.set_options({.max_error = 1, .cost_limit = random.one_of({60.0, 200.0})}));
    std::size_t late_changes = 0;
    for (int frame = 0; frame < 40; ++frame) {
      const auto delta = tree.tiles.update(view_from(at(frame % 2 == 0 ? 900 : 901)));
      if (frame >= 10) late_changes += delta.shown.size();
    }
    CHECK(late_changes == 0);
  }
}

}  // namespace tile_budget_test
