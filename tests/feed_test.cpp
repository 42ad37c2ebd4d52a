// Hierarchies that feed a scene: its two limits, its fades, and what its frame says.

#include "support/fed_game.hpp"

#include <lodkit/explain.hpp>

#include "support/counting_memory.hpp"

namespace feed_test {

using namespace lodkit;
using namespace testing;

namespace {

const std::vector<Layer> hierarchies{Layer::world, Layer::tiles, Layer::cells};

Layer any_hierarchy() { return GENERATE(Layer::world, Layer::tiles, Layer::cells); }

std::size_t flaws(const FedGame& game, Layer layer) {
  std::size_t count = 0;
  game.for_each_spot_in_view([&](const Cell& spot) { count += game.cover_at(layer, spot).is_exact ? 0U : 1U; });
  return count;
}

std::set<Piece> drawn_with_no_limit(Layer layer) {
  FedGame game({}, {layer});
  game.run(150);
  return game.drawn(layer);
}

/// A camera that keeps changing its habit.
struct Player {
  enum class Habit : std::uint8_t { turns, zooms, sways, flies, rests };

  Random& random;
  Habit habit = Habit::rests;
  int frames_in_habit = 0;
  float rate = 0;

  void move(FedGame& game) {
    ++frames_in_habit;
    if (random.chance(0.025)) {
      habit = random.one_of({Habit::turns, Habit::turns, Habit::zooms, Habit::sways, Habit::flies});
      rate = random.one_of({-1.0f, 1.0f}) * random.between(0.3, 4);
      frames_in_habit = 0;
      if (random.chance(0.3)) game.eye = {random.between(0, 160), random.between(2, 30), random.between(0, 160)};
    }
    if (habit == Habit::turns) game.heading += 3 * rate;
    if (habit == Habit::zooms) game.fov = std::clamp(game.fov + rate, 20.0f, 100.0f);
    if (habit == Habit::sways) game.eye.x += frames_in_habit / 3 % 2 == 0 ? rate : -rate;
    if (habit == Habit::flies) game.eye.z = std::clamp(game.eye.z + rate, 0.0f, 160.0f);
  }
};

}  // namespace

TEST_CASE("props and three hierarchies share a scene with a slow and failing loader", "[model]") {
  for (const std::uint64_t seed : seeds(8)) {
    INFO("seed " << seed);
    Random random(seed);
    SceneOptions options{.fade_seconds = seed % 8 < 4 ? 0.2f : 0.0f};
    options.retry_updates = 2;
    if (seed % 2 == 1) options.memory_limit = 15'000;
    if (seed % 4 >= 2) options.cost_limit = 7'000;
    FedGame game(options, hierarchies);
    for (int prop = 0; prop < 16; ++prop) game.add_prop({{prop, 0, prop * 7 % 16}, 0}, {200, 20}, {300, 30});
    const auto loader = [&](const AssetRequest& /*request*/, int /*age*/) {
      return random.chance(0.25) ? std::optional(!random.chance(0.05)) : std::nullopt;
    };
    for (int frame = 0; frame < 100; ++frame) game.step(loader);

    Player player{random};
    std::map<Piece, int> last_levels;
    int frames_with_root = 100;
    for (int frame = 0; frame < shortened(400); ++frame) {
      INFO("frame " << frame);
      player.move(game);
      const FedGame::Frame& drawn = game.step(loader);
      REQUIRE(game.scene.memory_used() <= options.memory_limit);
      REQUIRE(drawn.excess == std::max(drawn.cost - options.cost_limit, 0.0));
      // A world's coarser meshes may still be loading for a move that came before the turn.
      const bool only_turns = seed % 4 == 0 && player.habit == Player::Habit::turns && player.frames_in_habit > 20;
      // A tile root that is out of view is not wanted. If it has gone, there is a hole until it has faded in again.
      frames_with_root = game.is_resident({{{}, FedGame::top}, Layer::tiles}) ? frames_with_root + 1 : 0;
      std::map<Piece, int> levels;
      for (const Layer layer : hierarchies) {
        if (layer == Layer::tiles && frames_with_root < 15) continue;
        INFO("layer " << static_cast<int>(layer));
        REQUIRE(flaws(game, layer) == 0);
        std::size_t coarsened = 0;
        game.for_each_spot_in_view([&](const Cell& spot) {
          const int level = levels[{spot, layer}] = game.cover_at(layer, spot).level;
          const auto last = last_levels.find({spot, layer});
          coarsened += only_turns && last != last_levels.end() && level > last->second ? 1U : 0U;
        });
        REQUIRE(coarsened == 0);
      }
      last_levels = levels;
    }

    game.run(300);
    const std::size_t traffic = game.meshes.traffic();
    const std::size_t objects = game.scene.size();
    for (int frame = 0; frame < 70; ++frame) {
      const FedGame::Frame& drawn = game.run(1);
      REQUIRE(drawn.is_loaded);
      REQUIRE(drawn.cost <= options.cost_limit);
      REQUIRE(game.scene.size() == objects);
    }
    CHECK(game.meshes.traffic() == traffic);
    if (seed % 4 != 0) continue;
    FedGame fresh({}, hierarchies);
    fresh.eye = game.eye;
    fresh.heading = game.heading;
    fresh.fov = game.fov;
    fresh.run(300);
    for (const Layer layer : hierarchies) CHECK(game.drawn(layer) == fresh.drawn(layer));
  }
}

TEST_CASE("what is resident is drawn on the update that looks back at it") {
  const Layer layer = any_hierarchy();
  FedGame game({.fade_seconds = 0.2f}, {layer});
  game.run(150);
  const std::set<Piece> before = game.drawn(layer);
  game.heading += 180;
  game.run(50);
  game.heading -= 180;
  CHECK(game.run(1).fading(0).empty());
  CHECK(game.drawn(layer) == before);
}

TEST_CASE("a new feed shows resident meshes on its first update") {
  FedGame game({}, {Layer::tiles});
  game.run(150);
  const std::set<Piece> before = game.drawn(Layer::tiles);
  game.tile_feed = {};
  CHECK(game.scene.size() == 0);
  CHECK(game.run(1).loads.empty());
  CHECK(game.drawn(Layer::tiles) == before);
}

TEST_CASE("a feed that ends leaves nothing held, whether or not its scene has ended") {
  const Layer layer = any_hierarchy();
  FedGame game({.cost_limit = 1500}, {layer});
  game.run(100);
  if (GENERATE(false, true)) game.scene = {};
  game.world_feed = {};
  game.tile_feed = {};
  game.cell_feed = {};
  CHECK(game.scene.size() == 0);
  game.scene.set_memory_limit(0);
  CHECK(game.scene.update(game.view(), game.frustum()).is_loaded);
  CHECK(game.scene.memory_used() == 0);
}

TEST_CASE("a swaying eye loads each cell once") {
  FedGame game({}, {Layer::cells});
  const int period = GENERATE(1, 2, 10);
  std::size_t traffic = 0;
  for (int frame = 0; frame < 400; ++frame) {
    game.eye = {frame / period % 2 == 0 ? 39.975f : 40.025f, 4, 35};
    game.step(taking(5));
    if (frame == 150) traffic = game.meshes.traffic();
  }
  CHECK(game.meshes.traffic() == traffic);
  CHECK(game.meshes.cancel_count + game.meshes.eviction_count == 0);
  CHECK(game.cover_at(Layer::cells, {{4, 0, 4}, 0}).level == 0);
}

TEST_CASE("the cost limit lowers a hierarchy's detail, down to its root, and gives it back") {
  const Layer layer = any_hierarchy();
  INFO("layer " << static_cast<int>(layer));
  FedGame game({.fade_seconds = GENERATE(0.0f, 0.2f)}, {layer});
  const double wanted = game.run(150).cost;

  REQUIRE(game.scene.set_cost_limit(wanted / 2));
  const double lowered = game.run(30).cost;
  CHECK(lowered <= wanted / 2);
  CHECK(lowered >= wanted / 4);
  const std::set<Piece> settled = game.drawn(layer);
  for (int frame = 0; frame < 100; ++frame) {
    game.run(1);
    REQUIRE(game.drawn(layer) == settled);
  }
  CHECK(flaws(game, layer) == 0);

  REQUIRE(game.scene.set_cost_limit(1));
  CHECK(game.run(30).excess == FedGame::piece_cost - 1);
  CHECK(game.drawn(layer) == std::set<Piece>{{{{}, FedGame::top}, layer}});
  if (layer == Layer::world) CHECK(explain(game.world, {1, 0}).reason == Reason::budget);

  REQUIRE(game.scene.set_cost_limit(GENERATE(1e6, endless)));
  game.run(60);
  CHECK(game.drawn(layer) == drawn_with_no_limit(layer));
}

TEST_CASE("a still camera rests when both limits bind, and cells have levels of their own") {
  const auto [eye, options] = GENERATE(std::pair(glm::vec3(23, 5, 4), SceneOptions{3955, 7320}),
                                       std::pair(glm::vec3(88, 5, 120), SceneOptions{5021, 8723}));
  auto scene = *Scene<glm::vec3, Cell>::make(options);
  auto cells = *CellTree<glm::vec3>::make(
      {.cell_size = 32, .levels = 5, .flat = true, .initial_mesh = Mesh::missing, .bounds = {{}, {15, 0, 15}}});
  std::map<Cell, ModelId> models;
  const auto item_of = [&](const Cell& cell) {
    if (!models.contains(cell))
      models[cell] = *scene.add_model(*RangeLod::from_switches({100}), {200, 100}, {200, 100});
    const auto side = static_cast<float>(cells.side(cell.level));
    return SceneItem<glm::vec3>{models[cell], {(cell.cube.as<glm::vec3>() + glm::vec3(0.5, 0, 0.5)) * side, side}};
  };
  SceneFeed<glm::vec3, Cell> feed;
  std::set<double> costs;
  for (int count = 0; count < 400; ++count) {
    const auto& frame = feed.update(cells, scene, view_from(eye), Frustum(), 0.016f, item_of);
    for (const AssetRequest& load : frame.loads) scene.complete(load);
    if (count < 200) continue;
    REQUIRE(frame.is_loaded);
    costs.insert(frame.cost);
  }
  CHECK(costs.size() == 1);
}

TEST_CASE("tiles that are replaced during a hand-over draw each spot once") {
  FedGame game({.fade_seconds = 0.3f}, {Layer::tiles});
  game.tiles = *TileTree<glm::vec3, Piece>::make({});
  const auto add_tree = [&] {
    const Cell whole{{}, FedGame::top};
    const TileId root = *game.tiles.add({{whole, Layer::tiles}, Instance{FedGame::center_of(whole), 120}, 10});
    for (const Cube cube : {Cube{0, 0, 0}, Cube{1, 0, 0}, Cube{0, 0, 1}, Cube{1, 0, 1}}) {
      const Cell quarter{cube, FedGame::top - 1};
      REQUIRE(game.tiles.add({{quarter, Layer::tiles}, Instance{FedGame::center_of(quarter), 60}}, root));
    }
    return root;
  };
  const TileId root = add_tree();
  game.eye = {-1500, 4, -1000};
  game.run(40);
  game.eye = {-100, 4, -100};
  REQUIRE(game.run(8).fading(0).size() == 5);
  game.tiles.remove(root);
  add_tree();
  CHECK(game.run(1).fading(0).empty());
  CHECK(game.drawn(Layer::tiles).size() == 4);
  CHECK(flaws(game, Layer::tiles) == 0);
}

TEST_CASE("a hole beside a tile that stands in for its parent counts as missing") {
  FedGame game({}, {Layer::tiles});
  const Piece only{{{}, FedGame::top - 1}, Layer::tiles};
  game.eye = {-150, 4, -150};
  const auto loader = [&](const AssetRequest& request, int /*age*/) {
    return request.model == game.models.at(only) ? std::optional(true) : std::nullopt;
  };
  game.step(loader);
  CHECK(game.step(loader).missing == 3);
  CHECK(game.drawn(Layer::tiles) == std::set{only});
}

TEST_CASE("hierarchies share both limits, whichever is prepared first") {
  const SceneOptions options = GENERATE(SceneOptions{.cost_limit = 6000}, SceneOptions{.memory_limit = 12'000});
  FedGame game(options, {Layer::tiles});
  game.run(150);
  game.layers = hierarchies;
  CHECK(game.run(200).cost <= options.cost_limit);
  for (const Layer layer : hierarchies) {
    INFO("layer " << static_cast<int>(layer));
    CHECK(flaws(game, layer) == 0);
    CHECK(game.drawn(layer).size() >= 7);
  }
}

TEST_CASE("an object that is not fed takes memory from a hierarchy's detail") {
  const Layer layer = any_hierarchy();
  FedGame game({.memory_limit = 3000, .fade_seconds = GENERATE(0.0f, 0.2f)}, {layer});
  game.run(150);
  REQUIRE(game.scene.memory_used() > 2500);
  game.eye = {43, 2, 43};
  const SceneHandle hero = game.add_prop({{4, 0, 4}, 0}, {10, 1}, {900, 500});
  CHECK(game.run(100).missing == 0);
  CHECK(game.drawn(Layer::props).size() == 1);
  CHECK(flaws(game, layer) == 0);
  CHECK(game.scene.contains(hero));
}

TEST_CASE("an object that is not fed takes memory from tiles that add, or that lie below an empty one") {
  const bool adds = GENERATE(false, true);
  FedGame game({.memory_limit = 1000}, {Layer::tiles});
  game.tiles = *TileTree<glm::vec3, Piece>::make({.initial_mesh = Mesh::missing});
  const Instance everywhere{game.eye, 500};
  const Piece whole{{{}, FedGame::top}, Layer::tiles};
  TileId parent = *game.tiles.add({whole, everywhere, 10, adds ? Refine::add : Refine::replace});
  if (!adds) parent = *game.tiles.add({whole, everywhere, 10, Refine::replace, /*empty=*/true}, parent);
  for (int x = 0; x < 9; ++x) REQUIRE(game.tiles.add({{{{x, 0, 0}, 0}, Layer::tiles}, everywhere}, parent));
  game.run(50);
  REQUIRE(game.scene.memory_used() == 1000);
  game.add_prop({{4, 0, 4}, 0}, {10, 1}, {900, 500});
  CHECK(game.run(100).missing == 0);
  CHECK(game.drawn(Layer::props).size() == 1);
  CHECK(game.drawn(Layer::tiles).contains(whole));
}

TEST_CASE("hand-overs that overlap in time draw each spot once") {
  const Layer layer = any_hierarchy();
  const int gap = GENERATE(1, 7);
  FedGame game({.fade_seconds = 0.3f}, {layer});
  game.run(150);
  std::size_t fades = 0;
  for (const float back : {400.0f, 150.0f, 60.0f, 0.0f, 60.0f, 0.0f, 400.0f, 30.0f, 150.0f}) {
    game.eye = {35 - back, 4, 35 - back};
    for (int frame = 0; frame < gap; ++frame) {
      fades += game.run(1).fading(0).size();
      REQUIRE(flaws(game, layer) == 0);
    }
  }
  CHECK(fades > 0);
}

TEST_CASE("a frame says when a hierarchy has a hole, and when it has all loaded") {
  const Layer layer = any_hierarchy();
  FedGame game({}, {layer});
  const FedGame::Frame& frame = game.run(1);
  CHECK(frame.missing > 0);
  int frames = 1;
  for (; frames < 200 && !frame.is_loaded; ++frames) game.run(1);
  CHECK(frames < 200);
  CHECK(frame.missing == 0);
  CHECK(game.drawn(layer) == drawn_with_no_limit(layer));
}

TEST_CASE("a tile that keeps failing behind the camera does not hold the rest at the root") {
  SceneOptions options;
  options.retry_updates = 1;
  FedGame game(options, {Layer::tiles});
  game.heading = 225;
  const Piece bad{{{1, 0, 1}, FedGame::top - 1}, Layer::tiles};
  for (int frame = 0; frame < 200; ++frame) {
    game.step(
        [&](const AssetRequest& request, int /*age*/) { return std::optional(request.model != game.models.at(bad)); });
  }
  CHECK(game.cover_at(Layer::tiles, {{1, 0, 1}, 0}).level == 0);
}

TEST_CASE("a fed tree's delta can be read, and updating the tree as well ends no fade") {
  FedGame game({.fade_seconds = 0.5f}, {Layer::cells});
  game.run(150);
  game.restitched = 0;
  game.eye.x += 20;
  const std::size_t fades = game.run(12).fading(0).size();
  REQUIRE(fades > 0);
  CHECK(game.restitched > 0);
  game.cells.update(game.view());
  CHECK(game.run(1).fading(0).size() >= fades);
  CHECK(flaws(game, Layer::cells) == 0);
}

TEST_CASE("a feed says so if it must start again on every frame") {
  FedGame game({}, {});
  const auto item_of = [&](const Piece& piece) { return game.item_of(piece); };
  const bool shares_a_tree = GENERATE(false, true);
  std::string message;
  expected_trip = &message;
  for (int frame = 0; frame < 6; ++frame) {
    game.tile_feed.prepare(game.tiles, game.scene, game.view(), Frustum(), 0.016f, item_of);
    if (shares_a_tree) {
      game.world_feed.prepare(game.tiles, game.scene, game.view(), Frustum(), 0.016f, item_of);
    } else {
      game.tile_feed.prepare(game.world, game.scene, game.view(), Frustum(), 0.016f, item_of);
    }
  }
  expected_trip = nullptr;
  CHECK(message == "a feed joins one hierarchy to one scene, and a hierarchy has one feed");
}

TEST_CASE("an item carries its passes") {
  FedGame game({}, {});
  const auto item_of = [&](const Piece& piece) {
    SceneItem<glm::vec3> item = game.item_of(piece);
    item.passes = 2;
    return item;
  };
  const Frustum passes[2];
  for (int count = 0; count < 3; ++count) {
    const auto& frame = game.world_feed.update(game.world, game.scene, game.view(), passes, 0.016f, item_of);
    for (const AssetRequest& load : frame.loads) game.scene.complete(load);
    CHECK(frame.batches(0).empty());
    CHECK(frame.batches(1).empty() == (count == 0));
  }
}

TEST_CASE("an item's importance decides who gets the detail, and one that is not above 0 comes last") {
  const auto [near_importance, far_importance, finest] = GENERATE(
      std::tuple(1.0f, 1.0f, 10), std::tuple(1.0f, 4.0f, 20), std::tuple(0.0f, 1.0f, 20), std::tuple(-9.0f, 1.0f, 20));
  const std::map<int, float> importance{{10, near_importance}, {20, far_importance}};
  auto scene = *Scene<glm::vec3, int>::make({.cost_limit = 110});
  const ModelId model = *scene.add_model(*RangeLod::from_switches({50}), {100, 1});
  World<glm::vec3, int> world;
  REQUIRE(world.add_map({1}, {{.entity = 10}, {.entity = 20}}));
  const auto item_of = [&](int x) {
    return SceneItem<glm::vec3>{model, {at(static_cast<float>(x)), 1}, all_passes, importance.at(x)};
  };
  SceneFeed<glm::vec3, int> feed;
  const auto batches = feed.update(world, scene, view_from(), Frustum(), 0.016f, item_of).batches(0);
  REQUIRE(batches.size() == 2);
  CHECK(batches[0].entities[0] == finest);
}

TEST_CASE("a frame is not loaded while a parent stands in for children that are to come") {
  FedGame game({.max_in_flight = 1}, {any_hierarchy()});
  std::size_t whole_frames = 0;
  for (int count = 0; count < 20; ++count) {
    const FedGame::Frame& frame = game.run(1);
    whole_frames += frame.missing == 0 ? 1U : 0U;
    REQUIRE_FALSE(frame.is_loaded);
  }
  CHECK(whole_frames > 0);
  CHECK(game.run(600).is_loaded);
}

TEST_CASE("a feed counts its distances, the nodes that it reviews, what comes and goes, and its bytes") {
  CountingMemory memory;
  FedGame game({}, {Layer::world});
  game.world_feed = SceneFeed<glm::vec3, Piece>(memory);
  game.run(1);
  CHECK(game.world_feed.counters().examined >= game.models.size());
  CHECK(game.world_feed.counters().decided >= game.models.size());
  CHECK(game.world_feed.counters().changes == 0);
  game.run(150);
  CHECK(game.world_feed.counters().examined + game.world_feed.counters().decided == 0);
  const std::size_t shown = game.world.visible().size();
  game.eye = {9000, 4, 9000};
  game.run(1);
  CHECK(game.world_feed.counters().changes == shown);
  CHECK(game.world_feed.counters().bytes == memory.bytes);
}

}  // namespace feed_test
