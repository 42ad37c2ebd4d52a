#include "support/testing.hpp"

#include <map>
#include <unordered_set>

#include <lodkit/interest.hpp>
#include <lodkit/send_queue.hpp>

#include "support/bubble_model.hpp"
#include "support/counting_memory.hpp"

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

  /// Applies the batch, and checks that it agrees with what is held, and that data comes nearest first.
  std::size_t tick(double budget, const auto&... cost_of) {
    queue.tick(observer, budget, batch, cost_of...);
    int last = 0, faults = 0;
    for (const auto& [cube, from, to] : batch) {
      if ((held.contains(cube) ? held[cube] : no_level) != from || to != observer.level_of(cube)) ++faults;
      to == no_level ? static_cast<void>(held.erase(cube)) : static_cast<void>(held[cube] = to);
      const int distance = to <= from ? squared_distance(cube, *observer.center()) : 0;
      if (distance < std::exchange(last, distance)) ++faults;
    }
    REQUIRE(faults == 0);
    return batch.size();
  }
};

}  // namespace

TEST_CASE("two observers share their cubes") {
  const Bubble bubble = *Bubble::make({4});
  Interest interest;
  const ObserverId a = *interest.join(bubble), b = *interest.join(bubble);
  REQUIRE(interest.move_to(a, at(0)));
  REQUIRE(interest.move_to(b, at(1)));
  CHECK(interest.update().size() == 306);
  CHECK(interest.leave(b));
  const auto unloads = interest.update();
  CHECK(unloads.size() == 49);
  CHECK(unloads[0].from == 0);
  CHECK(unloads[0].to == no_level);
  CHECK(interest.cube_count() == 257);

  CHECK_FALSE((interest.leave(b) || interest.move_to(b, at(0)) || interest.observer(b) != nullptr));
  CHECK(refusal(interest.move_to(a, at(inf))) == "position is not finite");
  CHECK(refusal(interest.join(*Bubble::make({4}, {.cube_size = 2}))) ==
        "cube_size differs from that of the other observers");
  REQUIRE(interest.move_to(a, at(100)));
  REQUIRE(interest.move_to(a, at(0)));
  CHECK(interest.update().empty());
}

TEST_CASE("65535 observers may share a cube, and no more may join") {
  const Bubble bubble = *Bubble::make({0});
  Interest interest;
  while (interest.size() < Interest::max_observers) {
    if (!interest.move_to_cube(*interest.join(bubble), {})) FAIL();
  }
  CHECK(refusal(interest.join(bubble)) == "join is past the limit of 65,535 observers");
  CHECK(interest.update().size() == 1);
  CHECK(interest.level_of({}) == 0);
}

TEST_CASE("interest follows the union of the bubbles", "[model]") {
  for (const std::uint64_t seed : seeds(6)) {
    Random random(seed);
    CountingMemory memory;
    Interest interest(memory);
    std::array<ObserverId, 5> ids;
    CubeLevels server;
    for (int tick = 0; tick < shortened(40); ++tick) {
      for (ObserverId& id : ids) {
        if (random.chance(0.05)) interest.leave(id);
        if (interest.observer(id) == nullptr && random.chance(0.5)) id = *interest.join(random_bubble(random));
        if (interest.observer(id) == nullptr) continue;
        if (random.chance(0.1)) REQUIRE(interest.set_bubble(id, random_bubble(random)));
        while (random.chance(0.4)) {
          REQUIRE(interest.move_to_cube(
              id, random_cube(random, random.one_of({1, 1, 6}), interest.observer(id)->center().value_or(Cube()))));
        }
      }
      for (const auto& [cube, from, to] : interest.update()) {
        if (from == to || (server.contains(cube) ? server[cube] : no_level) != from) FAIL("seed " << seed);
        to == no_level ? static_cast<void>(server.erase(cube)) : static_cast<void>(server[cube] = to);
      }

      CubeLevels expected;
      const Cube probe = random_cube(random, 8);
      std::map<std::uint32_t, Level> seers, found;
      for (const ObserverId id : ids) {
        const Observer* const observer = interest.observer(id);
        if (observer == nullptr || !observer->center()) continue;
        for (const auto& [cube, level] : cubes_of(observer->bubble().settings(), *observer->center())) {
          Level& finest = expected.emplace(cube, level).first->second;
          finest = std::min(finest, level);
          if (cube == probe) seers[id.index] = level;
        }
      }
      interest.for_each_observer_of(
          probe, [&](ObserverId id, Level level) { REQUIRE(found.emplace(id.index, level).second); });
      REQUIRE(server == expected);
      REQUIRE(interest.cube_count() == server.size());
      REQUIRE(found == seers);
      REQUIRE(interest.level_of(probe) == (server.contains(probe) ? server[probe] : no_level));
    }
    CHECK(interest.counters().bytes == memory.bytes);
  }
}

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
  client.tick(3);
  const std::size_t bytes = client.queue.bytes();
  for (int tick = 1; tick <= 10'000; ++tick) {
    static_cast<void>(client.observer.move_to_cube({tick, tick / 2, 0}));
    client.tick(3);
    if (client.queue.backlog() > client.observer.bubble().size()) FAIL(tick);
  }
  CHECK(client.queue.bytes() == bytes);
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
    std::unordered_set<Cube> edited;
    for (int tick = 0; tick < shortened(40); ++tick) {
      if (random.chance(0.1)) REQUIRE(client.observer.set_bubble(random_bubble(random)));
      if (random.chance(0.03)) client.observer.leave();
      while (random.chance(0.5)) {
        REQUIRE(client.observer.move_to_cube(
            random_cube(random, random.one_of({1, 1, 1, 9}), client.observer.center().value_or(Cube()))));
      }
      const Cube center = client.observer.center().value_or(Cube());
      while (random.chance(0.7)) {
        const Cube cube = random_cube(random, 3, center);
        client.queue.mark_edited(cube);
        if (client.held.contains(cube)) edited.insert(cube);
      }

      const auto is_ready = [&](Cube cube) {
        return (std::hash<Cube>()(cube) + static_cast<std::size_t>(tick)) % 5 != 0;
      };
      const CubeLevels wanted =
          client.observer.center() ? cubes_of(client.observer.bubble().settings(), center) : CubeLevels();
      std::erase_if(edited, [&](Cube cube) { return !wanted.contains(cube); });
      std::vector<int> expected, sent;
      std::size_t backlog = 0;
      for (const auto& [cube, level] : wanted) {
        if (client.held.contains(cube) && client.held[cube] <= level && !edited.contains(cube)) continue;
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
        edited.erase(cube);
      }
      REQUIRE(sent == expected);
      REQUIRE(client.queue.backlog() == backlog - sent.size());
      REQUIRE(std::all_of(client.held.begin(), client.held.end(), [&](const auto& each) {
        return wanted.contains(each.first) && each.second >= wanted.at(each.first) &&
               each.second == client.queue.level_of(each.first);
      }));
    }
  }
}
