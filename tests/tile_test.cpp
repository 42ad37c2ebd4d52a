#include "support/tile_model.hpp"

#include <lodkit/explain.hpp>
#include <lodkit/world.hpp>

#include "support/counting_memory.hpp"

namespace tile_test {

using namespace lodkit;
using namespace testing;

namespace {

using Tiles = TileTree<glm::vec3, int>;

OrientedBox<glm::vec3> square(glm::vec3 center, float half) { return {center, {half, 0, 0}, {}, {0, 0, half}}; }

/// Calls `visit(center)` for each quarter of a square.
void for_each_quarter(glm::vec3 center, float half, const auto& visit) {
  for (const float x : {-half, half}) {
    for (const float z : {-half, half}) visit(center + glm::vec3(x, 0, z) / 2.0f);
  }
}

/// Each tile costs 1.
void add_quadtree(Tiles& tiles, int depth, glm::vec3 center = {}, float half = 1024, TileId parent = {}) {
  const Tile<glm::vec3, int> tile{
      .entity = static_cast<int>(tiles.size()), .bound = square(center, half), .error = half / 8, .cost = 1};
  const TileId id = parent == TileId() ? *tiles.add(tile) : *tiles.add(tile, parent);
  if (depth > 1)
    for_each_quarter(center, half, [&](glm::vec3 at) { add_quadtree(tiles, depth - 1, at, half / 2, id); });
}

}  // namespace

TEST_CASE("only tiles whose children came late are unused, even below one whose children did not") {
  TileTree<glm::vec3, int> tiles;
  const TileId root = *tiles.add({.bound = square({}, 10), .error = 1});
  const TileId link = *tiles.add({.bound = square({}, 10), .error = 1, .children = Children::missing}, root);
  REQUIRE(tiles.add({.bound = square({}, 10)}, link));
  tiles.set_children(link, Children::complete);
  for (int frame = 0; frame < 5; ++frame) tiles.update(view_from(at(1e6)));
  const auto unused = tiles.unused(2);
  CHECK(std::vector(unused.begin(), unused.end()) == std::vector{link});
}

TEST_CASE("a bad tile is refused with its cause, and the tree stays as it was") {
  Tiles tiles;
  const TileId gone = *tiles.add({});
  tiles.remove(gone);
  CHECK(refusal(tiles.add({.bound = Instance{at(0), not_a_number}})) == "bound is NaN");
  CHECK(refusal(tiles.add({.bound = square(at(0), not_a_number)})) == "bound is NaN");
  CHECK(refusal(tiles.add({.bound = square(at(inf), 1)})) == "bound is not finite");
  CHECK(refusal(tiles.add({.error = not_a_number})) == "error is NaN");
  CHECK(refusal(tiles.add({.error = -1})) == "error is negative");
  CHECK(refusal(tiles.add({}, gone)) == "parent is stale: what it named has been removed");
  CHECK(refusal(tiles.add({}, {})) == "parent is stale: what it named has been removed");
  CHECK(refusal(Tiles::make({.max_error = 0})) == "max_error must be above 0");
  CHECK(tiles.size() == 0);
  CHECK_FALSE(tiles.set_mesh(gone, Mesh::ready));
}

TEST_CASE("a chain of 100,000 tiles and a family of as many are walked and removed") {
  constexpr int count = 100'000;
  const bool is_chain = GENERATE(true, false);
  Tiles tiles;
  const TileId root = *tiles.add({.bound = square({}, 1), .error = 1e100});
  TileId parent = root;
  for (int entity = 1; entity <= count; ++entity) {
    const TileId id = *tiles.add({.entity = entity, .bound = square({}, 1), .error = 1e100}, parent);
    if (is_chain) parent = id;
  }
  auto fader = *WorldFader<int>::make();
  CHECK(fader.update(tiles.update(view_from(at(1e6))), 0.1f).size() == (is_chain ? 1 : count));
  CHECK(tiles.unused(0).empty());
  tiles.clear();
  CHECK(tiles.update(view_from()).hidden.size() == (is_chain ? 1 : count));
  CHECK(tiles.size() == 0);
}

TEST_CASE("a limit on cost refines the largest errors first") {
  Tiles tiles;
  add_quadtree(tiles, 7);
  for (const double limit : {300, 40, 500}) {
    REQUIRE(tiles.set_options({.cost_limit = limit}));
    for (int frame = 0; frame < 50; ++frame) {
      tiles.update(view_from({static_cast<float>(7 * frame), 3, 11}));
      REQUIRE(static_cast<double>(tiles.visible().size()) <= limit);
      REQUIRE(static_cast<double>(tiles.visible().size()) >= 0.95 * limit - 3);
    }
  }

  // On a first update it gives what a larger error would, where that fills the limit exactly.
  const auto shown_with = [](const TileOptions& options) {
    Tiles fresh = *Tiles::make(options);
    add_quadtree(fresh, 7);
    fresh.update(view_from({31, 3, 11}));
    return copied(fresh.visible());
  };
  const std::set<int> coarse = shown_with({.max_error = 64});
  const std::set<int> limited = shown_with({.cost_limit = static_cast<double>(coarse.size()) / 0.97 + 1});
  CHECK(limited.size() >= coarse.size());
  CHECK(std::count_if(limited.begin(), limited.end(), [&](int each) { return !coarse.contains(each); }) <= 12);
}

TEST_CASE("an endless tree stays in bounded memory") {
  struct Square {
    glm::vec3 center;
    float half;
  };
  TileTree<glm::vec3, Square> tiles;
  const auto tile_for = [](glm::vec3 center, float half) {
    return Tile<glm::vec3, Square>{.entity = {center, half},
                                   .bound = square(center, half),
                                   .error = half / 30,
                                   .children = half > 20 ? Children::missing : Children::complete};
  };
  REQUIRE(tiles.add(tile_for({}, 1 << 20)));
  std::size_t early_bytes = 0;
  for (int frame = 0; frame < 3000; ++frame) {
    tiles.update(view_from({static_cast<float>(40 * frame), 2, 0}));
    for (const auto& request : tiles.child_requests()) {
      const float half = request.entity.half;
      for_each_quarter(request.entity.center, half,
                       [&](glm::vec3 at) { tiles.add(tile_for(at, half / 2), request.id).value(); });
      tiles.set_children(request.id, Children::complete);
    }
    for (const TileId id : tiles.unused(10)) tiles.unload_children(id);
    if (frame == 500) early_bytes = tiles.counters().bytes;
  }
  CHECK(tiles.counters().bytes <= early_bytes * 3 / 2);
  CHECK(
      std::any_of(tiles.visible().begin(), tiles.visible().end(), [](const Square& each) { return each.half == 16; }));
}

TEST_CASE("a steady frame of tiles allocates nothing, and a moved-from tree is empty") {
  CountingMemory memory;
  Tiles tiles(Allocator{memory});
  add_quadtree(tiles, 6);
  const auto lap = [&] {
    for (int frame = 0; frame < 100; ++frame)
      tiles.update(view_from(at(static_cast<float>(9 * frame))), *Frustum::from_planes({{0, 0, 1, 0}}));
  };
  // The queue of tiles that await release is at its longest only after twice `release_updates`.
  for (int count = 0; count < 4; ++count) lap();
  const std::size_t allocations = memory.allocations;
  lap();
  CHECK(memory.allocations == allocations);
  CHECK(memory.bytes == tiles.counters().bytes);

  Tiles other = std::move(tiles);
  CHECK(other.update(view_from(at(1e6))).shown.size() == 1);
  add_quadtree(tiles, 2);  // NOLINT(bugprone-use-after-move): it is to be usable.
  CHECK(tiles.update(view_from()).shown.size() == 4);
}

TEST_CASE("explain says which rule decided a tile") {
  Tiles tiles;
  const TileId root = *tiles.add({.bound = square({}, 100), .error = 10});
  const TileId ahead = *tiles.add({.bound = square(at(50), 10), .error = 1}, root);
  const TileId aside = *tiles.add({.bound = square(at(70), 10), .error = 1, .children = Children::missing}, root);
  const TileId behind = *tiles.add({.bound = square(at(-50), 10)}, root);
  const auto reasons_from = [&](float x) {
    tiles.update(view_from(at(x)), *Frustum::from_planes({{1, 0, 0, 0}}));
    return std::vector{explain(tiles, root).reason, explain(tiles, ahead).reason, explain(tiles, aside).reason};
  };
  CHECK(reasons_from(5000) == std::vector{Reason::thresholds, Reason::ancestor_shown, Reason::ancestor_shown});
  CHECK(explain(tiles, root).near_threshold == Approx(584.57));
  CHECK(reasons_from(50) == std::vector{Reason::gave_way, Reason::thresholds, Reason::children_missing});
  CHECK(explain(tiles, behind).reason == Reason::culled);
  tiles.set_mesh(aside, Mesh::missing);
  CHECK(reasons_from(50) ==
        std::vector{Reason::waiting_for_children, Reason::waiting_for_sibling, Reason::not_resident});
  CHECK(explain(tiles, {}).reason == Reason::unknown);
}

TEST_CASE("copy_to gives what iterating does, for runs of any length") {
  Random random(1);
  for (const double share : {0.0, 0.2, 0.5, 0.9, 1.0}) {
    World<glm::vec3, int> world;
    TileTree<glm::vec3, std::string> tiles;
    std::vector<Placement<glm::vec3, int>> placements;
    std::set<int> numbers;
    std::set<std::string> names;
    placements.reserve(300);
    for (int entity = 0; entity < 300; ++entity) placements.push_back({.entity = entity});
    REQUIRE(world.add_map({.id = 1}, placements));
    for (int entity = 0; entity < 300; ++entity) {
      const bool is_shown = random.chance(share);
      REQUIRE(tiles.add({.entity = std::to_string(entity), .empty = !is_shown}));
      world.set_mesh({1, static_cast<std::uint32_t>(entity)}, is_shown ? Mesh::ready : Mesh::empty);
      if (is_shown) numbers.insert(entity);
      if (is_shown) names.insert(std::to_string(entity));
    }
    CHECK(copied(world.update(view_from()).shown) == numbers);
    CHECK(copied(tiles.update(view_from()).shown) == names);
  }
}

TEST_CASE("a chain of 100,000 tiles whose meshes come late takes no quadratic time") {
  constexpr int count = 100'000;
  Tiles tiles = *Tiles::make({.initial_mesh = Mesh::missing, .cost_limit = GENERATE(10.0, double{endless})});
  const Tile<glm::vec3, int> tile{.bound = square({}, 1), .error = 1e100, .cost = 1};
  std::vector<TileId> chain{*tiles.add(tile)};
  while (chain.size() < count) chain.push_back(*tiles.add(tile, chain.back()));
  tiles.set_mesh(chain.front(), Mesh::ready);
  tiles.update(view_from());
  CHECK(tiles.is_shown(chain.front()));
  CHECK(tiles.requests().size() == count - 1);
  for (std::size_t index = count; index-- > 0;)
    tiles.set_mesh(chain[index], index % 2 == 1 ? Mesh::ready : Mesh::loading);
  tiles.update(view_from());
  CHECK(tiles.is_shown(chain.back()));
  CHECK(explain(tiles, chain.back()).reason == Reason::thresholds);
  CHECK(tiles.unload_children(chain.front()));
  CHECK(tiles.size() == 1);
}

}  // namespace tile_test
