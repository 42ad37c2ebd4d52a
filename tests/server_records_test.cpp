#include "support/testing.hpp"

#include <deque>
#include <map>

#include <lodkit/stream_server.hpp>
#include <lodkit/wire.hpp>

#include "support/bubble_model.hpp"
#include "support/counting_memory.hpp"
#include "support/wire_frames.hpp"

namespace server_records_test {

using namespace lodkit;
using namespace testing;

namespace {

/// One client of a world whose cubes are always ready.
struct Listener {
  explicit Listener(ServerOptions options, const Bubble& bubble = *Bubble::make({1, 2}))
      : server(*StreamServer<>::make(always_ready(options), memory)), client(*server.join(world, bubble, {})) {}

  static ServerOptions always_ready(ServerOptions options) {
    options.generates = false;
    return options;
  }

  CountingMemory memory;
  StreamServer<> server;
  WorldId world = server.add_world();
  ClientId client;
  Mirror mirror;
  Buffer payload;
  int payloads_asked = 0;
  Served served;

  /// Returns the records that arrive.
  std::vector<Buffer> tick() {
    served = *server.serve(client, [&](WorldId, Cube, Level) {
      ++payloads_asked;
      return Bytes(payload);
    });
    std::vector<Buffer> records;
    for (const Bytes message : served.messages) {
      const auto received = mirror.apply(message);
      REQUIRE(received);
      for (const Bytes record : received->records) records.emplace_back(record.begin(), record.end());
    }
    return records;
  }
};

Buffer numbered(std::uint32_t number, std::size_t size) {
  Buffer bytes(size);
  detail::ByteWriter{bytes}.fixed(number, 4);
  return bytes;
}

std::uint32_t number_in(const Buffer& record) {
  return static_cast<std::uint32_t>(detail::ByteReader{record}.fixed(4));
}

}  // namespace

TEST_CASE("creatures that are spawned from `gained` stay in their own world") {
  Listener game({});
  game.tick();
  for (const CubeChange& change : game.served.gained)
    REQUIRE(game.server.send(game.client, numbered(1, 4), {.cube = change.cube}));
  REQUIRE(game.server.send(game.client, numbered(2, 4)));
  REQUIRE(game.server.move_to_world(game.client, game.server.add_world(), {}));
  CHECK((game.tick() == std::vector<Buffer>{numbered(2, 4)}));
  CHECK(game.tick().empty());
}

TEST_CASE("a client that cannot keep up has the latest record of each key") {
  Listener game({.bytes_a_tick = 2000});
  std::map<std::uint32_t, std::uint32_t> ticks_seen;
  for (std::uint32_t tick = 0; tick < 100; ++tick) {
    for (std::uint32_t creature = 0; creature < 100; ++creature)
      REQUIRE(game.server.send(game.client, numbered(100 * tick + creature, 24), {.key = creature}));
    CHECK(game.server.waiting_bytes(game.client) == 100 * (24 + 4));
    for (const Buffer& record : game.tick()) {
      REQUIRE(number_in(record) / 100 == tick);
      ticks_seen[number_in(record) % 100] = tick;
    }
  }
  CHECK(ticks_seen.size() == 100);
  for (const auto& [creature, tick] : ticks_seen) CHECK(tick >= 98);
  CHECK(game.server.waiting_bytes(ClientId()) == 0);
}

TEST_CASE("a full outbox takes at most twice its limit, or three times with keys, and gives that back") {
  constexpr std::size_t limit = 300'000;
  const std::size_t size = GENERATE(0U, 24U, 200U, 5000U);
  const bool has_keys = GENERATE(false, true);
  Listener game({.bytes_a_tick = 500, .max_outbox = limit});
  for (int tick = 0; tick < 5; ++tick) game.tick();
  const std::size_t before = game.memory.bytes;
  std::uint64_t key = 0;
  for (int tick = 0; tick < 300; ++tick) {
    while (game.server.send(game.client, Buffer(size), has_keys ? RecordOptions{Cube(), key} : RecordOptions())) ++key;
    game.tick();
  }
  CHECK(game.memory.peak - before <= (has_keys ? 3 : 2) * limit);
  while (game.server.waiting_bytes(game.client) > 0) game.tick();
  CHECK(game.memory.bytes - before <= limit / 10);
  game.server.shrink_to_fit();
  CHECK(game.memory.bytes <= before);
}

TEST_CASE("a client that is never served holds a bounded outbox, whatever is replaced or patched") {
  constexpr std::size_t limit = 50'000;
  Listener game({.bytes_a_tick = 1e12, .max_outbox = limit});
  game.tick();
  const std::size_t before = game.memory.bytes;
  for (std::uint32_t count = 0; count < 20'000; ++count)
    REQUIRE(game.server.send(game.client, numbered(count, 4 + count % 97), {.key = count % 100}));
  for (int count = 0; count < 20'000; ++count) REQUIRE(game.server.patch(game.world, {}, Buffer(50)));
  CHECK(game.memory.peak - before <= 3 * limit);
  CHECK(game.tick().size() == 100);
  CHECK(game.served.changes.size() == 1);
}

TEST_CASE("a payload that takes many ticks to pay for is asked for about twice") {
  Listener game({.bytes_a_tick = GENERATE(4000.0, 7000.0, 90'000.0)});
  game.payload.resize(60'000);
  for (int tick = 0; tick < 600; ++tick) game.tick();
  CHECK(game.mirror.cube_count() == 33);
  CHECK(game.payloads_asked <= 2 * 33);
}

TEST_CASE("records arrive, are replaced and are dropped as the rules say", "[model]") {
  struct Waiting {
    Buffer record;
    RecordOptions options;
  };
  for (const std::uint64_t seed : seeds(12)) {
    INFO("seed " << seed);
    Random random(seed);
    const Bubble bubble = *Bubble::make({1, 2});
    Listener game({.bytes_a_tick = random.one_of({60.0, 300.0}), .max_outbox = 6000}, bubble);
    game.payload.resize(20);
    std::deque<Waiting> queue;
    const auto waiting_bytes = [&] {
      std::size_t total = 0;
      for (const Waiting& waiting : queue) total += waiting.record.size() + 4;
      return total;
    };
    Cube center;
    std::uint32_t count = 0;
    for (int tick = 0; tick < shortened(300); ++tick) {
      for (std::size_t left = random.below(8); left > 0; --left) {
        Waiting next{numbered(++count, 4 + random.below(150)), {}};
        if (random.chance(0.6)) next.options.cube = random_cube(random, 2, center);
        if (random.chance(0.6)) next.options.key = random.below(12) << 50;
        if (!game.server.send(game.client, next.record, next.options)) continue;
        const auto same_key =
            std::ranges::find(queue, next.options.key, [](const Waiting& w) { return w.options.key; });
        (next.options.key && same_key != queue.end() ? *same_key : queue.emplace_back()) = next;
      }
      REQUIRE(game.server.waiting_bytes(game.client) == waiting_bytes());
      if (random.chance(0.3)) center = random_cube(random, 1, center);
      game.server.move_to(game.client, center.as<Point<double>>()).value();
      if (random.chance(0.02)) game.server.restart(game.client);
      if (random.chance(0.05)) game.server.shrink_to_fit();
      if (random.chance(0.2)) continue;

      CubeLevels held;
      game.mirror.for_each_cube([&](Cube cube, Level level) { held[cube] = level; });
      const std::vector<Buffer> arrived = game.tick();
      for (const CubeChange& lost : game.served.lost) {
        held.erase(lost.cube);
        std::erase_if(queue, [&](const Waiting& waiting) { return waiting.options.cube == lost.cube; });
      }
      if (game.served.fresh_start) std::erase_if(queue, [](const Waiting& w) { return w.options.cube.has_value(); });
      std::vector<Buffer> expected;
      for (; waiting_bytes() > game.server.waiting_bytes(game.client); queue.pop_front()) {
        const Waiting& first = queue.front();
        if (!first.options.cube || held.contains(*first.options.cube)) expected.push_back(first.record);
      }
      REQUIRE((arrived == expected));
      REQUIRE(game.server.validate());
    }
  }
}

}  // namespace server_records_test
