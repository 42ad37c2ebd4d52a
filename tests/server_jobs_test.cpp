#include "support/testing.hpp"

#include <deque>
#include <functional>
#include <set>

#include "support/job_model.hpp"

namespace server_jobs_test {

using namespace lodkit;
using namespace testing;

namespace {

/// A game whose jobs all take the same time, with balls of radii {4, 8}.
struct Generator {
  explicit Generator(const ServerOptions& options = {}) : server(*StreamServer<>::make(options)) {}

  StreamServer<> server;
  WorldId world = server.add_world();
  Bubble ball = *Bubble::make({4, 8});
  std::vector<ClientId> clients;
  std::function<bool(const CubeJob&)> fails = [](const CubeJob&) { return false; };
  int ticks_a_job = 0;
  int ticks = 0;
  std::deque<std::pair<int, CubeJob>> running;

  ClientId join(WorldId where, const Point<double>& position) {
    return clients.emplace_back(*server.join(where, ball, position));
  }

  ServerWork tick() {
    ++ticks;
    for (const ClientId client : clients) server.serve(client, [](WorldId, Cube, Level) { return Bytes(); }).value();
    const ServerWork work = server.update();
    for (const CubeJob& job : work.generate) running.emplace_back(ticks + ticks_a_job, job);
    for (; !running.empty() && running.front().first <= ticks; running.pop_front()) {
      const CubeJob job = running.front().second;
      REQUIRE((fails(job) ? server.set_failed(job) : server.set_ready(job)));
    }
    return work;
  }

  void run(int count) {
    for (; count > 0; --count) tick();
  }
};

bool is_in_corrupt_region(Cube cube) { return CubeBox{{0, 0, 0}, {7, 7, 7}}.contains(cube); }

}  // namespace

TEST_CASE("a client that stands gets its share beside two that fly, or that teleport on every tick") {
  const double speed = GENERATE(0.5, 100.0);
  Generator game;
  game.ticks_a_job = GENERATE(0, 3);
  const ClientId stander = game.join(game.world, {});
  const ClientId flyers[]{game.join(game.world, {0, 1000, 0}), game.join(game.world, {0, 2000, 0})};
  do {
    for (const ClientId flyer : flyers)
      game.server.move_to(flyer, {game.ticks * speed, 1000.0 * flyer.index, 0}).value();
    game.tick();
  } while (game.server.backlog(stander) > 0 && game.ticks < 3000);
  // 2,109 cubes, at a third of 128 jobs a round.
  CHECK(game.ticks <= 52 * (game.ticks_a_job + 1));
}

TEST_CASE("a client that changes world keeps its turn") {
  Generator game({.max_jobs = 1});
  const WorldId worlds[]{game.world, game.server.add_world()};
  for (int area = 1; area <= 8; ++area) REQUIRE(game.server.keep_area(game.world, game.ball, {1000.0 * area, 0, 0}));
  const ClientId client = game.join(game.world, {});
  int its_jobs = 0;
  for (int tick = 0; tick < 450; ++tick) {
    REQUIRE(game.server.move_to_world(client, worlds[tick / 5 % 2], {}));
    for (const CubeJob& job : game.tick().generate) its_jobs += job.cube.x < 500 ? 1 : 0;
  }
  CHECK(its_jobs == 50);
}

TEST_CASE("a region that always fails holds up nobody, in any world") {
  Generator game;
  game.fails = [&](const CubeJob& job) { return job.world == game.world && is_in_corrupt_region(job.cube); };
  const ClientId beside = game.join(game.world, {});
  game.run(3);
  const ClientId far = game.join(game.world, {1000, 0, 0});
  const ClientId elsewhere = game.join(game.server.add_world(), {});
  game.run(80);
  CHECK(game.server.backlog(far) == 0);
  CHECK(game.server.backlog(elsewhere) == 0);
  const CubeLevels wanted = cubes_of(game.ball.settings(), {});
  const auto corrupt = std::ranges::count_if(wanted, [](const auto& cube) { return is_in_corrupt_region(cube.first); });
  CHECK(game.server.backlog(beside) == static_cast<std::size_t>(corrupt));

  game.fails = [](const CubeJob&) { return false; };
  game.server.retry_failed();
  game.run(5);
  CHECK(game.server.backlog(beside) == 0);
}

TEST_CASE("more failing cubes than the jobs can retry hold up neither a client's other cubes nor one another") {
  Generator game({.max_jobs = 1});
  game.ticks_a_job = 40;
  game.ball = *Bubble::make({3});
  std::map<Cube, int> attempts;
  game.fails = [&](const CubeJob& job) {
    const bool is_near = job.cube.x * job.cube.x + job.cube.y * job.cube.y + job.cube.z * job.cube.z <= 4;
    if (is_near) ++attempts[job.cube];
    return is_near;
  };
  const ClientId client = game.join(game.world, {});
  game.run(30'000);
  CHECK(game.server.backlog(client) == 33);
  for (const auto& [cube, count] : attempts) CHECK(count >= 10);
}

TEST_CASE("the wait after a failure doubles up to 1,024 updates, until all are retried") {
  Generator game;
  game.ball = *Bubble::make({0});
  game.fails = [](const CubeJob&) { return true; };
  game.join(game.world, {});
  const auto wait = [&] {
    int updates = 1;
    while (game.tick().generate.empty()) ++updates;
    return updates;
  };
  CHECK(wait() == 1);
  for (const int expected : {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 1024}) CHECK(wait() == expected);
  game.server.retry_failed();
  for (const int expected : {1, 1, 2, 4}) CHECK(wait() == expected);
}

TEST_CASE("the jobs that a teleport leaves are cancelled once, and keep their slots until they are ended") {
  const std::uint32_t grace = GENERATE(0U, 3U);
  Generator game({.grace_updates = grace});
  game.ticks_a_job = 1000;
  const ClientId client = game.join(game.world, {});
  REQUIRE(game.tick().generate.size() == 128);
  REQUIRE(game.server.move_to(client, {1000, 0, 0}));
  for (std::uint32_t update = 0; update < grace; ++update) CHECK(game.tick().cancel.empty());
  const ServerWork work = game.tick();
  const std::vector<CubeJob> cancelled(work.cancel.begin(), work.cancel.end());
  CHECK(cancelled.size() == 128);
  CHECK(work.generate.empty());
  CHECK(game.tick().cancel.empty());

  for (int repeat = 0; repeat < 2; ++repeat) {
    for (const CubeJob& job : cancelled) CHECK(game.server.set_failed(job));
  }
  CHECK(game.tick().generate.size() == 128);
  CHECK(game.tick().generate.empty());

  REQUIRE(game.server.leave(client));
  REQUIRE(game.server.remove_world(game.world));
  CHECK_FALSE(game.server.set_ready(cancelled[0]));
  CHECK_FALSE(game.server.set_failed(cancelled[0]));
  CHECK_FALSE(game.server.drop_fine_levels(cancelled[0]));
}

TEST_CASE("fine levels can be freed, and are generated again") {
  Generator game({.max_jobs = 4000});
  game.ball = *Bubble::make({4, 32}, {.shape = Shape::disc});
  const ClientId client = game.join(game.world, {});
  std::set<Cube> fine;
  Random random(1);
  Cube cube;
  for (int step = 0; step < 200; ++step) {
    const Cube next = random_cube(random, 1, cube);
    if (std::abs(next.x) <= 16 && std::abs(next.z) <= 16) cube = {next.x, 0, next.z};
    REQUIRE(game.server.move_to(client, cube.as<Point<double>>()));
    for (const CubeJob& job : game.tick().generate) {
      if (job.level == 0) fine.insert(job.cube);
    }
    for (const CubeChange& need : game.server.needs(game.world)) {
      if (need.from != 0) continue;
      REQUIRE(game.server.drop_fine_levels({game.world, need.cube, need.to}));
      fine.erase(need.cube);
    }
    REQUIRE(fine.size() == 49);
  }
  game.tick();
  CHECK(game.server.backlog(client) == 0);
}

TEST_CASE("a client has the coarser level while the fine one is being made, with its edits") {
  const bool was_ready_first = GENERATE(false, true);
  Generator game({.max_jobs = 1});
  game.ticks_a_job = 10;
  const ClientId client = game.join(game.world, {});
  if (!was_ready_first) game.tick();
  REQUIRE(game.server.set_ready({game.world, {}, 1}));
  game.run(2);
  CHECK(game.running.size() == 1);
  CHECK(game.server.level_of(client, {}) == 1);
  CHECK(game.server.backlog(client) == game.ball.size());

  REQUIRE(game.server.mark_edited(game.world, {}));
  const Served served = *game.server.serve(client, [](WorldId, Cube, Level) { return Bytes(); });
  CHECK(std::ranges::equal(served.changes, std::array{CubeChange{{}, 1, 1}}));
  game.run(10);
  CHECK(game.server.level_of(client, {}) == 0);
  CHECK(game.server.backlog(client) == game.ball.size() - 1);
}

TEST_CASE("jobs are given out, cancelled and released as the rules say", "[model]") {
  for (const std::uint64_t seed : seeds(8)) {
    INFO("seed " << seed);
    Random random(seed);
    const ServerOptions options{.max_jobs = 1 + random.below(12), .grace_updates = seed % 2 == 0 ? 0U : 3U};
    Generator game(options);
    JobModel model(options);
    const WorldId worlds[]{game.world, game.world, game.world, game.server.add_world()};
    const Bubble bubbles[]{*Bubble::make({1, 2}), *Bubble::make({0, 1, 2})};
    for (const WorldId world : worlds) {
      game.join(world, {});
      model.viewers.push_back({world, {}, cubes_of(game.ball.settings(), {})});
    }
    std::vector<CubeJob> running;
    std::vector<CubeJob> ended;
    for (int tick = 0; tick < shortened(200); ++tick) {
      for (std::size_t index = 0; index < model.viewers.size(); ++index) {
        JobModel::Viewer& viewer = model.viewers[index];
        if (tick == 0 || random.chance(0.2)) {
          const Bubble& bubble = bubbles[random.chance(0.1) ? 1 - index % 2 : index % 2];
          viewer.center = random.chance(0.2) ? random_cube(random, 4) : random_cube(random, 1, viewer.center);
          viewer.cubes = cubes_of(bubble.settings(), viewer.center);
          game.server.set_bubble(game.clients[index], bubble).value();
          game.server.move_to(game.clients[index], viewer.center.as<Point<double>>()).value();
        }
        game.server.serve(game.clients[index], [](WorldId, Cube, Level) { return Bytes(); }).value();
      }
      const ServerWork work = game.server.update();
      model.check_update(work);
      REQUIRE(game.server.validate());
      running.insert(running.end(), work.generate.begin(), work.generate.end());

      const auto report = [&](const CubeJob& job) {
        if (random.chance(0.3) && model.failures_of(job) < 4) {
          game.server.set_failed(job);
          model.set_failed(job);
        } else {
          game.server.set_ready(job);
          model.set_ready(job);
        }
      };
      std::erase_if(running, [&](const CubeJob& job) {
        if (!random.chance(0.3)) return false;
        report(job);
        ended.push_back(job);
        return true;
      });
      if (!ended.empty() && random.chance(0.3)) report(ended[random.below(ended.size())]);
      const CubeJob any{worlds[random.below(4)], random_cube(random, 3), static_cast<Level>(random.below(3))};
      if (random.chance(0.2)) report(any);
      if (random.chance(0.5)) {
        game.server.drop_fine_levels(any);
        model.drop_fine_levels(any);
      }
      if (random.chance(0.02)) {
        game.server.retry_failed();
        model.retry_failed();
        game.server.shrink_to_fit();
      }
    }
  }
}

}  // namespace server_jobs_test
