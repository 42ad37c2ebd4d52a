#include "support/testing.hpp"

#include "support/counting_memory.hpp"
#include "support/voxel_game.hpp"

namespace stream_server_test {

using namespace lodkit;
using namespace testing;

namespace {

int squared_length(Cube cube) { return cube.x * cube.x + cube.y * cube.y + cube.z * cube.z; }

/// One world and one client at its origin.
struct Small : VoxelGame {
  explicit Small(const ServerOptions& given = {}, const Bubble& bubble = *Bubble::make({1, 2}))
      : VoxelGame(given), player(join(worlds[0], bubble, {})) {}

  Player& player;
  WorldId world = worlds[0];

  void run(int ticks) {
    for (; ticks > 0; --ticks) tick();
  }
};

}  // namespace

TEST_CASE("equal areas take turns at their nearest cubes, within the limit on jobs") {
  StreamServer server = *StreamServer<>::make({.max_jobs = 14});
  const Bubble bubble = *Bubble::make({3});
  const WorldId worlds[]{server.add_world(), server.add_world()};
  for (const WorldId world : worlds) REQUIRE(server.keep_area(world, bubble, {0.5, 0.5, 0.5}));
  std::vector<CubeJob> all;
  for (ServerWork work = server.update(); !work.generate.empty(); work = server.update()) {
    const std::vector<CubeJob> jobs(work.generate.begin(), work.generate.end());
    REQUIRE(jobs.size() <= 14);
    if (jobs.size() == 14) REQUIRE(server.update().generate.empty());
    for (const CubeJob& job : jobs) REQUIRE(server.set_ready(job));
    all.insert(all.end(), jobs.begin(), jobs.end());
  }
  CHECK(all.size() == 2 * bubble.size());
  CHECK(std::ranges::is_sorted(all, {}, [](const CubeJob& job) { return squared_length(job.cube); }));
}

TEST_CASE("a cube is released once, after its grace, unless it is needed again") {
  StreamServer server = *StreamServer<>::make({.grace_updates = 3});
  const WorldId world = server.add_world();
  const Bubble one_cube = *Bubble::make({0});
  const auto updates_to_release = [&](int most) {
    int count = 1;
    while (count < most && server.update().release.empty()) ++count;
    return count;
  };
  AreaId area = *server.keep_area(world, one_cube, {});
  const CubeJob job = server.update().generate[0];
  REQUIRE(server.set_failed(job));
  REQUIRE(server.update().generate[0] == job);
  REQUIRE(server.set_ready(job));
  REQUIRE(server.release_area(area));
  CHECK(updates_to_release(3) == 3);
  area = *server.keep_area(world, one_cube, {});
  CHECK(server.update().generate.empty());
  CHECK(refusal(server.remove_world(world)) == "world is in use: remove its objects first");
  REQUIRE(server.release_area(area));
  CHECK(updates_to_release(20) == 4);
  CHECK(updates_to_release(20) == 20);
  CHECK(server.remove_world(world));
}

TEST_CASE("a small edit goes as a patch, and to a client that is far behind as the whole cube") {
  Small game({.bytes_a_tick = 1000});
  game.run(30);
  const std::size_t whole_cubes = game.player.whole_cubes;
  game.edit(game.world, {}, /*as_patch=*/true);
  game.tick();
  CHECK(game.player.patches == 1);
  CHECK(game.player.whole_cubes == whole_cubes);
  for (int count = 0; count < 500; ++count) game.edit(game.world, {}, true);
  game.run(2);
  CHECK(game.player.patches == 1);
  CHECK(game.player.whole_cubes == whole_cubes + 1);
  game.check_settled();
}

TEST_CASE("two radii may be equal") {
  Small game({}, *Bubble::make({2, 2}));
  game.run(30);
  game.move(game.player, {1, 0, 0});
  game.run(30);
  CHECK(game.player.mirror.cube_count() == 33);
  game.check_settled();
}

TEST_CASE("what is in front goes first") {
  Small game({.bytes_a_tick = 300, .generates = false}, *Bubble::make({8}, {.shape = Shape::disc}));
  REQUIRE(game.server.set_heading(game.player.id, {1, 0, 0}));
  while (game.player.mirror.level_of({6, 0, 0}) == no_level) game.tick();
  CHECK(game.player.mirror.level_of({-2, 0, 0}) == 0);
  CHECK(game.player.mirror.level_of({-5, 0, 0}) == no_level);
  game.run(100);
  game.check_settled();
}

TEST_CASE("each client is served at its own budget") {
  constexpr int ticks = 50;
  StreamServer server = *StreamServer<>::make({.bytes_a_tick = 500, .generates = false});
  const WorldId world = server.add_world();
  const ClientId changed = *server.join(world, *Bubble::make({8}), {});
  const ClientId other = *server.join(world, *Bubble::make({8}), {});
  const Buffer payload(100);
  const auto payload_a_tick = [&](ClientId id) {
    double total = 0;
    for (int tick = 0; tick < ticks; ++tick) {
      const Served served = *server.serve(id, [&](WorldId, Cube, Level) { return Bytes(payload); });
      total += static_cast<double>(served.gained.size() * payload.size());
    }
    return total / ticks;
  };
  REQUIRE(server.set_budget(changed, 2000));
  CHECK(payload_a_tick(changed) == Approx(2000).epsilon(0.05));
  CHECK(payload_a_tick(other) == Approx(500).epsilon(0.05));
  REQUIRE(server.set_budget(changed, GENERATE(0.0, -1.0, double{not_a_number})));
  const std::size_t backlog = server.backlog(changed);
  CHECK(payload_a_tick(changed) == 0);
  CHECK(server.backlog(changed) == backlog);
  REQUIRE(server.set_budget(changed, 1000));
  CHECK(payload_a_tick(changed) == Approx(1000).epsilon(0.05));
  CHECK_FALSE(server.set_budget(ClientId(), 1000));
}

TEST_CASE("needs lists the changes to the finest level that any client needs, for one update") {
  Small game({}, *Bubble::make({1, 2}));
  Player& other = game.join(game.world, *Bubble::make({1, 3}), {2, 0, 0});
  CubeLevels needed;
  const auto check_a_tick = [&] {
    game.tick();
    for (const CubeChange& change : game.server.needs(game.world)) {
      REQUIRE(change.from == (needed.contains(change.cube) ? needed.at(change.cube) : no_level));
      REQUIRE(change.to != change.from);
      needed[change.cube] = change.to;
      if (change.to == no_level) needed.erase(change.cube);
    }
    CubeLevels finest;
    for (const Player& player : game.players) {
      for (const auto& [cube, level] : cubes_of(player.bubble.settings(), player.cube))
        finest[cube] = finest.contains(cube) ? std::min(finest.at(cube), level) : level;
    }
    REQUIRE((needed == finest));
  };
  check_a_tick();
  CHECK(game.server.needs(game.worlds[1]).empty());
  CHECK(game.server.needs(WorldId()).empty());
  game.move(other, {1, 1, 0});
  check_a_tick();
  game.move(game.player, {30, 0, 0});
  check_a_tick();
  game.tick();
  CHECK(game.server.needs(game.world).empty());
}

TEST_CASE("bodies share the budget and the messages, and come again after a restart") {
  Small game({.bytes_a_tick = 400, .max_message_size = 200});
  Catalogue<unsigned long long>& bodies = *game.server.bodies(game.world);
  for (unsigned number = 0; number < 300; ++number) REQUIRE(bodies.add(number, {.threshold = 5}));
  game.run(10);
  CHECK(game.player.mirror.body_count() < 300);
  CHECK(game.player.mirror.cube_count() > 0);
  REQUIRE(game.server.restart(game.player.id));
  game.run(60);
  CHECK(game.player.mirror.body_count() == 300);
  game.move(game.player, {9, 0, 0});
  game.run(60);
  CHECK(game.player.mirror.body_count() == 0);
}

TEST_CASE("a client's bodies may be tested from an anchor") {
  Small game({.generates = false}, *Bubble::make({0}, {.cube_size = 1e17}));
  Catalogue<unsigned long long>& bodies = *game.server.bodies(game.world);
  const BodyId star = *bodies.add(0, {.position = {2.5e20, 0, 0}, .threshold = 1e15});
  const BodyId moon = *bodies.add(1, {.position = {1e9, 0, 0}, .threshold = 500, .parent = star, .relative = true});
  REQUIRE(game.server.set_anchor(game.player.id, moon, {400, 0, 0}));
  game.tick();
  CHECK(game.player.mirror.is_inside(StreamServer<>::number_of(moon)));
}

TEST_CASE("bad input is refused with the cause, and changes nothing") {
  CHECK(refusal(StreamServer<>::make({.max_message_size = 10})) == "max_message_size is out of range");
  Small game({.max_message_size = 200, .generates = false, .max_outbox = 150});
  const ClientId id = game.player.id;
  const Buffer large(102);
  CHECK(refusal(game.server.move_to(id, at(inf))) == "position is not finite");
  CHECK(refusal(game.server.move_to(id, {3e9, 0, 0})) == "position puts cubes past the 32-bit range");
  CHECK_FALSE(game.server.set_bubble(id, *Bubble::make({1}, {.cube_size = 2})));
  CHECK_FALSE(game.server.move_to_world(id, WorldId(), {}));
  CHECK(refusal(game.server.patch(game.world, {}, large)) == "patch is too large to send: 102 bytes");
  CHECK(game.server.send(id, large).error().size() == 102);

  const auto served =
      game.server.serve(id, [&](WorldId, Cube cube, Level) { return cube == Cube() ? large : Buffer(); });
  REQUIRE(served->refused.size() == 1);
  CHECK(served->refused[0].cube == Cube());
  CHECK(served->gained.size() == 32);
  CHECK(game.server.serve(id, [](WorldId, Cube, Level) { return Bytes(); })->gained.size() == 1);

  CHECK(game.server.send(id, Bytes(large).first(100)));
  CHECK(refusal(game.server.send(id, Bytes(large).first(100))) == "outbox is too large to send: 204 bytes");
  REQUIRE(game.server.leave(id));
  CHECK_FALSE(game.server.leave(id));
  CHECK_FALSE(game.server.restart(id));
  CHECK_FALSE(game.server.move_to(id, {}));
  CHECK_FALSE(game.server.send(id, {}));
  CHECK(game.server.backlog(id) == 0);
}

TEST_CASE("a server's counters, and its interest's, describe the last update") {
  StreamServer server = *StreamServer<>::make({.max_jobs = 5});
  const WorldId world = server.add_world();
  for (int area = 0; area < 2; ++area) REQUIRE(server.keep_area(world, *Bubble::make({1}), {}));
  server.update();
  const auto work_of = [](const Counters& counters) {
    return std::array{counters.examined, counters.decided, counters.changes};
  };
  CHECK(work_of(server.counters()) == std::array<std::size_t, 3>{7, 2, 5});
  CHECK(work_of(server.interest(world)->counters()) == std::array<std::size_t, 3>{14, 7, 7});
}

TEST_CASE("a server that has been moved from is empty, and keeps its options") {
  std::vector<StreamServer<>> servers;
  servers.push_back(*StreamServer<>::make({.max_jobs = 5}));
  for (int round = 0; round < 2; ++round) {
    REQUIRE(servers[0].keep_area(servers[0].add_world(), *Bubble::make({1}), {}));
    CHECK(servers[0].update().generate.size() == 5);
    const auto taken = std::move(servers[0]);
  }
}

TEST_CASE("a server takes its memory from the allocator") {
  CountingMemory memory;
  {
    StreamServer server = *StreamServer<>::make({}, memory);
    const ClientId id = *server.join(server.add_world(), *Bubble::make({3}), {});
    for (int tick = 0; tick < 3; ++tick) {
      REQUIRE(server.serve(id, [](WorldId, Cube, Level) { return Bytes(); }));
      for (const CubeJob& job : server.update().generate) server.set_ready(job);
    }
    CHECK(static_cast<double>(server.counters().bytes) == Approx(memory.bytes).margin(64));
  }
  CHECK(memory.bytes == 0);
}

TEST_CASE("a client that rejoins may keep its mirror") {
  auto server = *StreamServer<>::make({.bytes_a_tick = 30, .generates = false});
  const WorldId world = server.add_world();
  const Bubble bubble = *Bubble::make({2});
  Mirror mirror;
  for (const int ticks : {2, 40, 40}) {
    const ClientId client = *server.join(world, bubble, {});
    for (int tick = 0; tick < ticks; ++tick) {
      const Served served = *server.serve(client, [](WorldId, Cube, Level) { return Bytes(); });
      for (const Bytes message : served.messages) REQUIRE(refusal(mirror.apply(message)) == "accepted");
    }
    CHECK(mirror.cube_count() == bubble.size() - server.backlog(client));
    server.leave(client);
  }
  CHECK(server.mark_edited(world, {}));
  CHECK(!server.mark_edited({}, {}));
}

TEST_CASE("300 clients end with the latest version of exactly their cubes and creatures", "[model]") {
  for (const std::uint64_t seed : seeds(2)) {
    INFO("seed " << seed);
    Random random(seed);
    VoxelGame game({.bytes_a_tick = random.one_of({250.0, 600.0}),
                    .max_message_size = 256,
                    .max_jobs = 400,
                    .grace_updates = seed % 2 == 0 ? 0U : 2U},
                   seed);
    const Bubble bubbles[]{*Bubble::make({1, 2}), *Bubble::make({2, 4}, {.shape = Shape::disc}),
                           *Bubble::make({1, 1, 3}, {.shape = Shape::cylinder, .half_height = 1})};
    const auto any_bubble = [&] { return bubbles[random.below(3)]; };
    const auto any_world = [&] { return game.worlds[random.below(2)]; };
    const auto any_cube = [&] { return Cube{random_cube(random, 14).x, 0, random_cube(random, 14).z}; };
    while (game.players.size() < 300) game.join(any_world(), any_bubble(), any_cube());
    while (game.creatures.size() < 100) game.add_creature(any_world(), any_cube());

    // Standers and areas lie apart from the crowd, so that only their own turns bring their cubes.
    const auto stands = [](const Player& player) { return player.id.index % 10 == 0; };
    const auto flies = [](const Player& player) { return player.id.index % 10 == 1; };
    for (Player& player : game.players) {
      if (!stands(player)) continue;
      game.move(player, {-100, 0, static_cast<int>(player.id.index)});
      game.watch(player.world, player.bubble, player.cube);
    }
    for (int area = 0; area < 5; ++area) game.keep_area(any_world(), any_bubble(), {-200, 0, 20 * area});
    for (const auto& [cube, level] : cubes_of(bubbles[0].settings(), {})) game.corrupt.insert({game.worlds[0], cube});
    game.frees_fine_levels = true;

    game.trouble = {.busy = 0.2, .repeated = 0.02, .lost = 0.003, .failed_jobs = 0.02};
    for (int tick = 0; tick < shortened(120); ++tick) {
      for (Player& player : game.players) {
        if (flies(player)) game.move(player, {player.cube.x + 1, 0, player.cube.z});
        if (flies(player) || stands(player)) continue;
        if (random.chance(0.1)) game.move(player, random_cube(random, 1, player.cube));
        if (random.chance(0.005)) game.move(player, any_cube());
        if (random.chance(0.005))
          game.move_to_world(player, any_world(), random.chance(0.5) ? player.cube : any_cube());
        if (random.chance(0.005)) game.set_bubble(player, any_bubble());
        if (random.chance(0.02)) game.server.set_heading(player.id, random_cube(random, 2).as<Point<double>>());
      }
      if (tick % 19 == 0) game.server.shrink_to_fit();
      for (int count = 0; count < 60; ++count) game.edit(any_world(), any_cube(), random.chance(0.7));
      for (int count = 0; count < 10; ++count) {
        const std::size_t creature = random.below(game.creatures.size());
        game.move_creature(creature, random_cube(random, 1, game.creatures[creature].cube));
      }
      game.tick();
    }
    REQUIRE(game.server.validate());
    if (fuzz_input.empty()) {
      CHECK(game.fine_levels_freed > 0);
      CHECK(game.jobs_cancelled > 0);
    }
    game.trouble = {};
    game.corrupt.clear();
    game.server.retry_failed();
    for (int tick = 0; tick < 200; ++tick) {
      if (tick % 10 == 0) game.ping();
      game.tick();
    }
    game.check_settled();
  }
}

}  // namespace stream_server_test
