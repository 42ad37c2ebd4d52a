#include "support/testing.hpp"

#include <map>
#include <unordered_set>

#include <lodkit/interest.hpp>
#include <lodkit/send_queue.hpp>

#include "support/bubble_model.hpp"

namespace send_queue_test {

using namespace lodkit;
using namespace testing;

namespace {

int squared_distance(Cube a, Cube b) {
  const glm::ivec3 d = a.as<glm::ivec3>() - b.as<glm::ivec3>();
  return d.x * d.x + d.y * d.y + d.z * d.z;
}

/// An observer, its queue, and what its client has been told.
struct Client {
  Observer observer;
  SendQueue queue;
  SendBatch batch;
  CubeLevels held;

  explicit Client(const Result<Bubble>& bubble) : observer(*bubble) { REQUIRE(observer.move_to_cube({})); }

  /// Applies the batch, and checks that it agrees with what is held.
  std::size_t tick(double budget, const auto&... cost_of) {
    queue.tick(observer, budget, batch, cost_of...);
    int faults = 0;
    for (const auto& [cube, from, to] : batch) {
      if ((held.contains(cube) ? held[cube] : no_level) != from || to != observer.level_of(cube)) ++faults;
      to == no_level ? static_cast<void>(held.erase(cube)) : static_cast<void>(held[cube] = to);
    }
    REQUIRE(faults == 0);
    return batch.size();
  }
};

}  // namespace

TEST_CASE("a queue finishes at any budget, nearest first") {
  for (const auto& [budget, expected] : {std::pair{8.0, 5}, {1.0, 33}, {0.5, 65}}) {
    Client client(Bubble::make({2}));
    int ticks = 0;
    do {
      CHECK(static_cast<double>(client.tick(budget)) <= std::ceil(budget));
      if (++ticks == 1) CHECK(client.batch.begin()->cube == Cube());
    } while (client.queue.backlog() > 0);
    CHECK(ticks == expected);
    CHECK(client.held.size() == 33);
  }
}

TEST_CASE("a cube that leaves while it waits is neither sent nor removed") {
  Client client(Bubble::make({2}));
  CHECK(client.tick(0) == 0);
  CHECK(client.tick(not_a_number) == 0);
  CHECK(client.tick(1) == 1);
  REQUIRE(client.observer.move_to_cube({50, 0, 0}));
  CHECK(client.tick(0) == 1);
  CHECK(client.held.empty());
  CHECK(client.queue.backlog() == 33);
}

TEST_CASE("an observer that outruns its budget keeps a backlog within its bubble") {
  Client client(Bubble::make({2, 5}));
  for (int tick = 1; tick <= 10'000; ++tick) {
    static_cast<void>(client.observer.move_to_cube({tick, tick / 2, 0}));
    client.tick(3);
    if (client.queue.backlog() > client.observer.bubble().size()) FAIL(tick);
  }
  CHECK(client.queue.bytes() < 10 * client.observer.bubble().size());
}

TEST_CASE("a cube that is not ready holds up no other, an empty one is free, and a huge one is paid off") {
  Client client(Bubble::make({2}));
  bool ready = false;
  const auto cost_of = [&](Cube cube, Level /*level*/) -> std::optional<double> {
    if (cube == Cube()) return ready ? std::optional(25.0) : std::nullopt;
    return cube.x == 2 ? 4 : 0;
  };
  CHECK(client.tick(10, cost_of) == 32);
  CHECK(client.tick(10, cost_of) == 0);
  ready = true;
  CHECK(client.tick(10, cost_of) == 1);
  for (int i = 0; i < 3; ++i) client.queue.mark_edited({2, 0, 0});
  client.queue.mark_edited({9, 0, 0});
  CHECK(client.queue.backlog() == 1);
  CHECK(client.tick(10, cost_of) == 0);
  CHECK(client.tick(10, cost_of) == 1);
  CHECK(*client.batch.begin() == CubeChange{{2, 0, 0}, 0, 0});
}

TEST_CASE("a queue sends what sorting the whole bubble would", "[model]") {
  for (const std::uint64_t seed : seeds(30)) {
    INFO("seed " << seed);
    Random random(seed);
    Client client(random_bubble(random));
    for (int tick = 0; tick < shortened(40); ++tick) {
      if (random.chance(0.1)) {
        REQUIRE(client.observer.set_bubble(random_bubble(random)));
      } else if (random.chance(0.03)) {
        client.observer.leave();
      } else if (random.chance(0.6)) {
        REQUIRE(client.observer.move_to_cube(
            random_cube(random, random.one_of({1, 1, 1, 9}), client.observer.center().value_or(Cube()))));
      }
      const Cube center = client.observer.center().value_or(Cube());

      const auto is_ready = [&](Cube cube) {
        return (std::hash<Cube>()(cube) + static_cast<std::size_t>(tick)) % 5 != 0;
      };
      const CubeLevels wanted =
          client.observer.center() ? cubes_of(client.observer.bubble().settings(), center) : CubeLevels();
      std::vector<int> expected, sent;
      std::size_t backlog = 0;
      for (const auto& [cube, level] : wanted) {
        if (client.held.contains(cube) && client.held[cube] <= level) continue;
        ++backlog;
        if (is_ready(cube)) expected.push_back(squared_distance(cube, center));
      }
      std::sort(expected.begin(), expected.end());
      const std::size_t budget = random.one_of<std::size_t>({0, 3, 50, 5000});
      expected.resize(std::min(budget, expected.size()));

      client.tick(static_cast<double>(budget),
                  [&](Cube cube, Level) { return is_ready(cube) ? std::optional(1.0) : std::nullopt; });
      for (const auto& [cube, from, to] : client.batch) {
        if (to > from) continue;
        sent.push_back(squared_distance(cube, center));
      }
      REQUIRE(sent == expected);
      REQUIRE(client.queue.validate());
      REQUIRE(client.queue.backlog() == backlog - sent.size());
      REQUIRE(std::all_of(client.held.begin(), client.held.end(), [&](const auto& each) {
        return wanted.contains(each.first) && each.second >= wanted.at(each.first) &&
               each.second == client.queue.level_of(each.first);
      }));
    }
  }
}

TEST_CASE("an edit reaches a client that stepped away and back while its ticks were skipped") {
  Client client(Bubble::make({4}));
  client.tick(1000);
  REQUIRE(client.observer.move_to_cube({1, 0, 0}));
  REQUIRE(client.observer.move_to_cube({}));
  CHECK(client.tick(1000) < client.held.size() / 2);
  CHECK(std::ranges::count(client.batch, CubeChange{{-4, 0, 0}, 0, 0}) == 1);
  CHECK(client.tick(1000) == 0);
}

TEST_CASE("a cube that takes nearly a whole budget gets its turn beside one that is always edited") {
  Client client(Bubble::make({8}));
  for (int tick = 0; tick < 100; ++tick) {
    client.queue.mark_edited({});
    client.tick(1000, [](Cube cube, Level) { return cube == Cube{1, 0, 0} ? 995 : 10; });
  }
  CHECK(client.held.size() == 2109);
}

TEST_CASE("edits and new cubes each get about half, and no edit waits for ever") {
  Client client(Bubble::make({6}));
  std::unordered_set<Cube> refreshed;
  for (int tick = 0; tick < 240; ++tick) {
    for (int index = 0; index < 9; ++index) client.queue.mark_edited({index % 3 - 1, 0, index / 3 - 1});
    client.tick(8);
    for (const CubeChange& change : client.batch) {
      if (tick > 220 && change.from == change.to) refreshed.insert(change.cube);
    }
  }
  CHECK(client.held.size() == 925);
  CHECK(refreshed.size() == 9);
}

TEST_CASE("a client that paces to and fro still gets its far cubes") {
  Client client(Bubble::make({2, 4}));
  for (int tick = 0; tick < 3000; ++tick) {
    REQUIRE(client.observer.move_to_cube({tick % 2, 0, 0}));
    client.tick(4);
  }
  CHECK(client.held.contains({0, 3, 2}));
}

TEST_CASE("a budget is a rate") {
  Client client(Bubble::make({8}));
  const auto size_of = [](Cube cube, Level) { return static_cast<double>(2000 + std::hash<Cube>()(cube) % 10'000); };
  double total = 0;
  for (int tick = 0; tick < 200; ++tick) {
    client.tick(16'000, size_of);
    double spent = 0;
    for (const CubeChange& change : client.batch) spent += size_of(change.cube, 0);
    REQUIRE(spent < 16'000 + 12'000);
    total += spent;
  }
  CHECK(total > 0.99 * 200 * 16'000);
  CHECK(total <= 200 * 16'000);
}

TEST_CASE("another world at the same coordinates is sent whole") {
  const Bubble bubble = *Bubble::make({2});
  SendQueue queue;
  SendBatch batch;
  for (const std::size_t expected : {33U, 66U, 66U}) {
    Interest world;
    const ObserverId id = *world.join(bubble);
    REQUIRE(world.move_to_cube(id, {}));
    queue.tick(*world.observer(id), 100, batch);
    CHECK(batch.size() == expected);
  }
}

TEST_CASE("with no backlog a client has the latest of each cube, whichever ticks were skipped", "[model]") {
  for (const std::uint64_t seed : seeds(30)) {
    INFO("seed " << seed);
    Random random(seed);
    Client client(random_bubble(random));
    std::unordered_set<Cube> stale;
    for (int tick = 0; tick < shortened(60); ++tick) {
      if (random.chance(0.05)) REQUIRE(client.observer.set_bubble(random_bubble(random)));
      if (random.chance(0.6)) REQUIRE(client.observer.move_to_cube(random_cube(random, random.one_of({1, 1, 4}))));
      for (int count = 0; count < 30; ++count) {
        const Cube cube = random_cube(random, 5);
        stale.insert(cube);
        if (client.observer.level_of(cube) != no_level) client.queue.mark_edited(cube);
      }
      if (random.chance(0.6)) continue;
      client.tick(random.one_of({5.0, 1e9}));
      for (const auto& [cube, from, to] : client.batch) {
        if (to <= from) stale.erase(cube);
      }
      if (client.queue.backlog() > 0) continue;
      REQUIRE(std::ranges::none_of(client.held, [&](const auto& each) { return stale.contains(each.first); }));
    }
  }
}

}  // namespace send_queue_test
