#include "support/testing.hpp"

#include <fstream>

#include <lodkit/interest.hpp>
#include <lodkit/send_queue.hpp>
#include <lodkit/wire.hpp>

#include "support/bubble_model.hpp"
#include "support/wire_frames.hpp"

namespace wire_test {

using namespace lodkit;
using namespace testing;

namespace {

Bytes bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }
std::string text_of(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

Buffer finished(Encoder::Message& message) {
  const Result<Bytes> bytes = message.finish();
  REQUIRE(refusal(bytes) == "accepted");
  return {bytes->begin(), bytes->end()};
}

Result<> apply_to_new(const MirrorOptions& options, Bytes message) {
  Mirror mirror(options);
  const auto received = mirror.apply(message);
  return received ? Result<>() : received.error();
}

/// One message of each kind: a fresh start, a step, an edit, a new bubble, a departure and a restart.
std::vector<Buffer> tell_the_story() {
  Observer observer(*Bubble::make({0, 1}, {.cube_size = 10, .margin = 0.5}));
  Encoder encoder;
  Buffer buffer(1000);
  const auto name_fine = [](const CubeChange& change) { return bytes_of(change.to == 0 ? "fine" : ""); };
  std::vector<Buffer> story;
  const auto tell = [&](const BubbleDelta& delta, const auto& write) {
    Encoder::Message message = encoder.begin(buffer, observer);
    story.push_back(finished(write(message, delta)));
  };
  const auto plain = [](auto& message, const auto& delta) -> auto& { return message.cubes(delta); };
  tell(
      *observer.move_to_cube({-1, 2, 300}), [&](auto& m, const auto& delta) -> auto& {
        return m.cubes(delta, name_fine).enter(7, bytes_of("sun"));
      });
  tell(
      *observer.move_to_cube({0, 2, 300}), [&](auto& m, const auto& delta) -> auto& {
        return m.cubes(delta, name_fine).enter(1ULL << 40);
      });
  tell(
      {}, [&](auto& m, const auto&) -> auto& {
        return m.cubes(std::array{CubeChange{{0, 2, 300}, 0, 0}}, name_fine).leave(1ULL << 40);
      });
  tell(*observer.set_bubble(*Bubble::make({6}, {.cube_size = 10,
                                                .shape = Shape::cylinder,
                                                .up = Axis::z,
                                                .half_height = 9,
                                                .bounds = {{0, 2, 300}, {9, 2, 300}}})),
       plain);
  tell(observer.leave(), plain);
  encoder.restart();
  tell(*observer.move_to_cube({15, 2, 300}), plain);
  return story;
}

/// Then what version 1 cannot say: a patch, a record, a downgrade with a payload, and the removal of all.
std::vector<Buffer> tell_the_sequel() {
  Observer observer(*Bubble::make({0, 1}));
  SendQueue queue;
  SendBatch batch;
  Encoder encoder;
  Buffer buffer(1000);
  const auto begin = [&](Cube center) {
    REQUIRE(observer.move_to_cube(center));
    queue.tick(observer, 100, batch);
    Encoder::Message message = encoder.begin(buffer, observer);
    return Encoder::Message(
        message.cubes(batch, [](const CubeChange& change) { return bytes_of(change.from == 0 ? "less" : ""); }));
  };
  std::vector<Buffer> story{finished(begin({}).patch({}, bytes_of("dig")).record(bytes_of("hello")))};
  story.push_back(finished(begin({1, 0, 0}).leave(9)));
  observer.leave();
  story.push_back(finished(begin({1, 0, 0}).record({})));
  return story;
}

std::vector<Buffer> read_golden(const std::string& name) {
  std::vector<Buffer> story;
  std::ifstream file(GOLDEN_DIR "/" + name + ".hex");
  for (std::string line; std::getline(file, line);) {
    Buffer& message = story.emplace_back();
    for (std::size_t at = 0; at + 1 < line.size(); at += 2)
      message.push_back(static_cast<std::byte>(std::stoi(line.substr(at, 2), nullptr, 16)));
  }
  REQUIRE(!story.empty());
  return story;
}

/// In each version in turn.
std::vector<Buffer> golden_story() { return read_golden(GENERATE("wire_v1", "wire_v2")); }

CubeLevels held_by(const Mirror& mirror) {
  CubeLevels cubes;
  mirror.for_each_cube([&](Cube cube, Level level) { cubes[cube] = level; });
  REQUIRE(cubes.size() == mirror.cube_count());
  return cubes;
}

}  // namespace

TEST_CASE("version 2 is written byte for byte as the golden messages") {
  CHECK((tell_the_story() == read_golden("wire_v2")));
  CHECK((tell_the_sequel() == read_golden("wire_v2_sequel")));
  CHECK(lodkit::detail::crc32(bytes_of("123456789")) == 0xcbf43926);
}

TEST_CASE("the golden messages keep opening") {
  const std::vector<Buffer> story = golden_story();
  Mirror mirror;
  const Received first = *mirror.apply(story[0]);
  CHECK(first.fresh_start);
  CHECK(first.cubes.size() == 7);
  CHECK(text_of(first.cubes[0].payload) == "fine");
  CHECK(first.bodies[0].body == 7);
  CHECK(text_of(first.bodies[0].payload) == "sun");
  CHECK(mirror.bubble() == *BubbleSettings::make({0, 1}, {.cube_size = 10, .margin = 0.5}));
  CHECK(mirror.apply(story[1])->cubes.size() == 12);
  CHECK(held_by(mirror) == cubes_of(mirror.bubble(), {0, 2, 300}));
  CHECK(mirror.is_inside(1ULL << 40));
  CHECK(mirror.apply(story[2])->cubes[0] == CubeChange{{0, 2, 300}, 0, 0});
  CHECK(mirror.body_count() == 1);
  CHECK(mirror.apply(story[3]));
  CHECK(mirror.cube_count() == 7);
  CHECK(mirror.level_of({6, 2, 300}) == 0);
  CHECK(mirror.apply(story[4]));
  CHECK(mirror.cube_count() == 0);
  CHECK(!mirror.center());
  CHECK(mirror.apply(story[5])->fresh_start);
  CHECK(mirror.cube_count() == 1);
  CHECK(mirror.body_count() == 0);
}

TEST_CASE("version 2's own records keep opening") {
  const std::vector<Buffer> story = read_golden("wire_v2_sequel");
  Mirror mirror;
  const Received first = *mirror.apply(story[0]);
  CHECK(first.cubes.back().is_patch);
  CHECK(text_of(first.cubes.back().payload) == "dig");
  CHECK(text_of(first.records[0]) == "hello");
  const Received step = *mirror.apply(story[1]);
  CHECK(step.cubes.size() == 12);
  CHECK(step.cubes[0] == CubeChange{{}, 0, 1});
  CHECK(text_of(step.cubes[0].payload) == "less");
  CHECK(step.bodies.empty());
  CHECK(mirror.apply(story[2])->cubes.size() == 14);
}

TEST_CASE("a repeat is harmless, and one gap asks for one fresh start") {
  const std::vector<Buffer> story = golden_story();
  Mirror mirror;
  const auto asks_after = [&](std::size_t index, ErrorCode code) {
    const std::uint64_t before = fingerprint(mirror);
    REQUIRE(mirror.apply(story[index]).error().code == code);
    REQUIRE(fingerprint(mirror) == before);
    return mirror.wants_fresh_start();
  };
  CHECK(asks_after(1, ErrorCode::gap));
  CHECK(mirror.apply(story[0]));
  CHECK(!mirror.wants_fresh_start());
  CHECK(!asks_after(0, ErrorCode::repeat));
  CHECK(!mirror.apply(story[2]));
  CHECK(asks_after(3, ErrorCode::gap));
  CHECK(!asks_after(4, ErrorCode::gap));
  CHECK(mirror.apply(story[5]));
  CHECK(!asks_after(2, ErrorCode::before_reset));
  mirror.clear();
  CHECK(mirror.apply(story[0]));
}

TEST_CASE("damage of any kind is refused with the cause, and leaves the mirror as it was") {
  const std::vector<Buffer> story = golden_story();
  for (std::size_t next = 0; next < story.size(); ++next) {
    const auto after = [&](const Buffer& damaged) {
      Mirror mirror;
      for (std::size_t i = 0; i < next; ++i) static_cast<void>(mirror.apply(story[i]));
      const std::uint64_t before = fingerprint(mirror);
      const auto result = mirror.apply(damaged);
      if (!result) {
        REQUIRE(fingerprint(mirror) == before);
        REQUIRE(mirror.apply(story[next]));
      }
      return refusal(result);
    };
    const Buffer& whole = story[next];
    for (std::size_t at = 0; at < whole.size(); ++at) {
      Buffer cut(whole.begin(), whole.begin() + static_cast<std::ptrdiff_t>(at)), flipped = whole;
      REQUIRE(after(cut) == "message is cut short");
      flipped[at] ^= std::byte{0x11};
      REQUIRE(after(flipped) != "accepted");
      for (Buffer* damaged : {&cut, &flipped}) {
        reseal(*damaged);
        after(*damaged);
      }
    }
  }
  Buffer future = story[0];
  future[0] = std::byte{3};
  CHECK(refusal(apply_to_new({}, future)) == "message has a version that this release does not know");
  CHECK(refusal(apply_to_new({.max_message_size = 50}, story[0])) == "message is larger than the limit");
  CHECK(apply_to_new({.max_bodies = 0}, story[0]).error().code == ErrorCode::oversized);
}

TEST_CASE("no message makes a mirror hold much more than its bubble and its limits") {
  Observer observer(*Bubble::make({2}));
  Encoder encoder;
  Mirror mirror({.max_bodies = 10, .max_records = 10});
  Buffer buffer(1 << 20);
  const BubbleDelta arrival = *observer.move_to_cube({});
  REQUIRE(mirror.apply(*encoder.begin(buffer, observer).cubes(arrival).finish()));
  const auto refusal_of_many = [&](const auto& write) {
    Encoder copy = encoder;
    Encoder::Message message = copy.begin(buffer, observer);
    for (int count = 0; count < 10'000; ++count) write(message);
    return mirror.apply(finished(message)).error().code;
  };
  CHECK(refusal_of_many([](auto& m) { m.cubes(std::array{CubeChange{{}, 0, 0}}); }) == ErrorCode::oversized);
  CHECK(refusal_of_many([](auto& m) { m.enter(1).leave(1); }) == ErrorCode::oversized);
  CHECK(refusal_of_many([](auto& m) { m.record({}); }) == ErrorCode::oversized);
  CHECK(refusal_of_many([](auto& m) { m.patch({}, {}); }) == ErrorCode::oversized);
  CHECK(refusal_of_many([](auto& m) { m.patch({2, 2, 2}, {}); }) == ErrorCode::inconsistent);
  CHECK(mirror.bytes() < 32'000);
}

TEST_CASE("a teleport takes about the budget, and the mirror lists what it removes") {
  Observer observer(*Bubble::make({4, 16}));
  SendQueue queue;
  SendBatch batch;
  Encoder encoder;
  Mirror mirror;
  Buffer buffer(1 << 20);
  for (const auto& [x, budget] : {std::pair{0, 1e9}, {1000, 1000.0}}) {
    REQUIRE(observer.move_to_cube({x, 0, 0}));
    queue.tick(observer, budget, batch, [](Cube, Level) { return 2.0; });
    const Bytes message = *encoder.begin(buffer, observer).cubes(batch).finish();
    CHECK(static_cast<double>(message.size()) < 1.1 * budget);
    CHECK(mirror.apply(message)->cubes.size() == batch.size());
  }
}

TEST_CASE("a mirror lists what the server's batch did", "[model]") {
  for (const std::uint64_t seed : seeds(30)) {
    Random random(seed);
    Observer observer(random_bubble(random));
    SendQueue queue;
    SendBatch batch;
    Encoder encoder;
    Mirror mirror;
    Buffer buffer(1 << 20);
    const auto sorted = [](const auto& changes) {
      std::vector<std::tuple<Cube, Level, Level>> list;
      for (const CubeChange& change : changes) list.emplace_back(change.cube, change.from, change.to);
      std::ranges::sort(list);
      return list;
    };
    for (int tick = 0; tick < shortened(40); ++tick) {
      if (random.chance(0.1)) REQUIRE(observer.set_bubble(random_bubble(random)));
      if (random.chance(0.05)) observer.leave();
      if (random.chance(0.8)) REQUIRE(observer.move_to_cube(random_cube(random, random.one_of({1, 1, 3, 20}))));
      queue.tick(observer, random.one_of({30.0, 1e9}), batch);
      const auto received = mirror.apply(*encoder.begin(buffer, observer).cubes(batch).finish());
      REQUIRE((sorted(received->cubes) == sorted(batch)));
      REQUIRE(mirror.validate());
    }
  }
}

TEST_CASE("nothing is lost when a message cannot be finished and the caller ticks again") {
  const double budget = GENERATE(5.0, 1e9);
  Observer observer(*Bubble::make({1, 3}));
  SendQueue queue;
  SendBatch batch;
  Encoder encoder;
  Mirror mirror;
  for (int tick = 0; tick < 200; ++tick) {
    REQUIRE(observer.move_to_cube({std::min(tick / 4, 10), 0, 0}));
    queue.tick(observer, tick % 4 == 3 ? 0 : budget, batch);
    Buffer buffer(tick % 3 == 0 && tick < 100 ? 10 : 10'000);
    const auto message = encoder.begin(buffer, observer).cubes(batch, [](auto&) { return bytes_of("data"); }).finish();
    if (message) REQUIRE(mirror.apply(*message));
  }
  CHECK((held_by(mirror) == cubes_of(mirror.bubble(), {10, 0, 0})));
}

TEST_CASE("a short buffer or a stray cube leaves the encoder as it was") {
  Observer observer(*Bubble::make({4, 16}));
  const BubbleDelta arrival = *observer.move_to_cube({});
  Encoder encoder;
  Buffer buffer(100);
  Encoder::Message too_long = encoder.begin(buffer, observer);
  const Error error = too_long.cubes(arrival).finish().error();
  CHECK(error.message() == "buffer is too short for the message: " + std::to_string(too_long.size()) + " bytes");
  buffer.resize(error.size());
  CHECK(refusal(encoder.begin(buffer, observer).cubes(std::array{CubeChange{{17, 0, 0}, no_level, 0}}).finish()) ==
        "cube is out of range");
  CHECK(encoder.has_news(observer));
  Mirror mirror;
  CHECK(mirror.apply(*encoder.begin(buffer, observer).cubes(arrival).finish())->cubes.size() == 17077);
  CHECK_FALSE(encoder.has_news(observer));
}

TEST_CASE("a step costs at most 2 bytes a cube, header and all") {
  for (const bool nearest_first : {false, true}) {
    Observer observer(*Bubble::make({4, 16}, {.nearest_first = nearest_first}));
    SendQueue queue;
    SendBatch batch;
    Encoder encoder;
    Buffer buffer(100'000);
    for (int step = 0; step < 54; ++step) {
      const int which = step / 2;
      REQUIRE(observer.move_to_cube(step % 2 == 0 ? Cube() : Cube{which / 9 - 1, which / 3 % 3 - 1, which % 3 - 1}));
      queue.tick(observer, 1e9, batch);
      const std::size_t size = encoder.begin(buffer, observer).cubes(batch).finish()->size();
      if (step > 0 && !batch.empty()) REQUIRE(size <= 2 * batch.size());
    }
  }
}

TEST_CASE("many clients with small budgets, teleports, losses and reconnections all end up right") {
  struct Client {
    ObserverId id;
    SendQueue queue;
    Encoder encoder;
    Mirror mirror;
    std::unordered_map<Cube, std::string> data;
  };
  for (const std::uint64_t seed : seeds(4)) {
    Random random(seed);
    Interest interest;
    std::unordered_map<Cube, std::string> world;  // Generated one tick after it is needed.
    std::vector<Client> clients(12);
    SendBatch batch;
    Buffer buffer(1 << 20);
    const auto cost_of = [&](Cube cube, Level) { return world.contains(cube) ? std::optional(1.0) : std::nullopt; };
    const auto payload_of = [&](const CubeChange& change) {
      return change.to > change.from ? Bytes() : bytes_of(world.at(change.cube));
    };

    for (int tick = 0; tick < 260; ++tick) {
      const bool wild = tick < 200;
      for (Client& client : clients) {
        if (tick == 0 || (wild && random.chance(0.01))) {
          interest.leave(client.id);
          client = Client();
          client.id = *interest.join(random_bubble(random));
        }
        const Observer& observer = *interest.observer(client.id);
        if (wild && random.chance(0.02)) REQUIRE(interest.set_bubble(client.id, random_bubble(random)));
        if (!observer.center() || (wild && random.chance(0.3))) {
          const bool teleports = !observer.center() || random.chance(0.1);
          REQUIRE(interest.move_to_cube(
              client.id, teleports ? random_cube(random, 12) : random_cube(random, 1, *observer.center())));
        }
        if (client.mirror.wants_fresh_start()) {
          client.encoder.restart();
          client.queue.reset();
        }
        client.queue.tick(observer, wild ? 20 : 200, batch, cost_of);
        const Bytes message = *client.encoder.begin(buffer, observer).cubes(batch, payload_of).finish();
        if (wild && random.chance(0.01)) continue;
        const auto received = client.mirror.apply(message);
        if (!received) REQUIRE(received.error().code == ErrorCode::gap);
        if (received && received->fresh_start) client.data.clear();
        for (const ReceivedCube& change : received ? received->cubes : std::span<const ReceivedCube>()) {
          if (change.to == no_level) client.data.erase(change.cube);
          if (change.to <= change.from) client.data[change.cube] = text_of(change.payload);
        }
      }
      for (const auto& [cube, from, to] : interest.update()) {
        if (from == no_level && !world.emplace(cube, "new").second) FAIL("generated twice");
        if (to == no_level) world.erase(cube);
      }
      if (const Cube cube = random_cube(random, 6); wild && world.contains(cube)) {
        world[cube] = std::to_string(tick);
        interest.for_each_observer_of(cube, [&](ObserverId id, Level) {
          std::find_if(clients.begin(), clients.end(), [&](const Client& client) {
            return client.id == id;
          })->queue.mark_edited(cube);
        });
      }
    }

    for (const Client& client : clients) {
      const Observer& observer = *interest.observer(client.id);
      REQUIRE((held_by(client.mirror) == cubes_of(observer.bubble().settings(), *observer.center())));
      REQUIRE(client.data.size() == client.mirror.cube_count());
      REQUIRE(std::all_of(client.data.begin(), client.data.end(),
                          [&](const auto& each) { return world.at(each.first) == each.second; }));
      interest.leave(client.id);
    }
    CHECK(interest.update().size() == world.size());
    CHECK(interest.cube_count() == 0);
  }
}

TEST_CASE("a loop may run over the lists of a temporary Received") {
  const std::vector<Buffer> story = tell_the_story();
  Mirror mirror;
  std::string payloads;
  for (const ReceivedCube& cube : mirror.apply(story[0])->cubes) payloads += text_of(cube.payload);
  CHECK(payloads == "fine");
}

TEST_CASE("a message may carry options that do not suit the shape") {
  Observer observer(*Bubble::make({1}, {.shape = Shape::box, .half_height = 2, .bounds = {{0, 1, 0}, {5, 5, 5}}}));
  REQUIRE(observer.move_to_cube({}));
  Buffer buffer(1000);
  Encoder encoder;
  Encoder::Message message = encoder.begin(buffer, observer);
  Buffer altered = finished(message);
  const Shape shape = GENERATE(Shape::ball, Shape::disc);
  const std::size_t shape_at = detail::wire::header_size + 2;  // After the count of radii, and the one radius.
  altered[shape_at] = static_cast<std::byte>(shape);
  reseal(altered);

  Mirror mirror;
  REQUIRE(mirror.apply(altered));
  CHECK(mirror.bubble().options.shape == shape);
  CHECK(mirror.bubble().options.half_height == 2);
  CHECK_FALSE(BubbleSettings::make({1}, mirror.bubble().options));
}

}  // namespace wire_test
