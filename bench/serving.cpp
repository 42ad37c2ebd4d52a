#include <unordered_map>
#include <unordered_set>

#include <lodkit/interest.hpp>
#include <lodkit/send_queue.hpp>
#include <lodkit/stream_server.hpp>
#include <lodkit/wire.hpp>

#include "scenes.hpp"
#include "support/bubble_model.hpp"

namespace bench {
namespace {

using lodkit::Cube, lodkit::Level, lodkit::no_level;
using testing::random_cube;

/// Where each observer is on each tick: 1 % of them step to a neighbouring cube.
class Crowd {
 public:
  std::vector<Cube> cubes;

  Crowd(std::size_t count, bool apart) {
    for (int i = 0; cubes.size() < count; ++i) {
      cubes.push_back(apart ? random_cube(random_, 8, {i % 100 * 1000, 0, i / 100 * 1000}) : random_cube(random_, 10));
    }
  }

  void step() {
    for (std::size_t left = 1 + (cubes.size() - 1) / 100; left > 0; --left) {
      Cube& cube = cubes[random_.below(cubes.size())];
      for (const Cube from = cube; cube == from;) cube = random_cube(random_, 1, from);
    }
  }

 private:
  testing::Random random_{settings.seed};
};

lodkit::Point<double> middle_of(Cube cube) { return {cube.x + 0.5, cube.y + 0.5, cube.z + 0.5}; }

struct Ours {
  struct Client {
    lodkit::ObserverId id;
    lodkit::SendQueue queue{};
    lodkit::Encoder encoder{};
  };

  Crowd crowd;
  lodkit::Interest interest;
  std::vector<Client> clients;
  lodkit::SendBatch batch;
  std::vector<std::byte> buffer = std::vector<std::byte>(1 << 20);
  std::size_t sent = 0, bytes_sent = 0;

  Ours(const lodkit::Bubble& bubble, const Crowd& start) : crowd(start) {
    for (const Cube cube : crowd.cubes) {
      clients.push_back({*interest.join(bubble)});
      serve(clients.back(), cube);
      interest.update();
    }
  }

  void serve(Client& client, Cube cube) {
    if (!interest.move_to(client.id, middle_of(cube))) std::abort();
    const lodkit::Observer& observer = *interest.observer(client.id);
    client.queue.tick(observer, 1e9, batch);
    if (batch.empty()) return;
    sent += batch.size();
    bytes_sent += client.encoder.begin(buffer, observer).cubes(batch).finish()->size();
  }

  void tick() {
    crowd.step();
    for (std::size_t i = 0; i < clients.size(); ++i) serve(clients[i], crowd.cubes[i]);
    std::size_t loads = 0;
    for (const lodkit::CubeChange& change : interest.update()) loads += change.from == no_level ? 1 : 0;
    benchmark::DoNotOptimize(loads);
  }

  [[nodiscard]] std::size_t bytes() const {
    std::size_t total = interest.counters().bytes + clients.size() * sizeof(Client);
    for (const Client& client : clients) total += client.queue.bytes();
    return total;
  }
};

/// The same through the one class.
struct Joined {
  Crowd crowd;
  lodkit::StreamServer<> server = *lodkit::StreamServer<>::make({.bytes_a_tick = 1e9, .generates = false});
  lodkit::WorldId world = server.add_world();
  std::vector<lodkit::ClientId> clients;
  std::size_t sent = 0;

  Joined(const lodkit::Bubble& bubble, const Crowd& start) : crowd(start) {
    for (const Cube cube : crowd.cubes) {
      clients.push_back(*server.join(world, bubble, middle_of(cube)));
      serve(clients.back());
      server.update();
    }
  }

  void serve(lodkit::ClientId id) {
    sent +=
        server.serve(id, [](auto /*world*/, auto /*cube*/, auto /*level*/) { return lodkit::Bytes(); })->changes.size();
  }

  void tick() {
    crowd.step();
    for (std::size_t i = 0; i < clients.size(); ++i) {
      server.move_to(clients[i], middle_of(crowd.cubes[i])).value();
      serve(clients[i]);
    }
    server.update();
  }
};

/// A hash set for each client and a hash map of counts, with raw coordinates on the wire. It is given our deltas for
/// nothing, and has no budget to keep.
struct HashTables {
  struct Client {
    lodkit::Observer observer;
    std::unordered_set<Cube> held{};
  };

  Crowd crowd;
  std::vector<Client> clients;
  std::unordered_map<Cube, std::array<std::uint16_t, 2>> counts;
  std::vector<Cube> message;
  std::size_t sent = 0;

  HashTables(const lodkit::Bubble& bubble, const Crowd& start)
      : crowd(start), clients(start.cubes.size(), {lodkit::Observer(bubble)}) {
    serve_all();
  }

  void serve_all() {
    for (std::size_t i = 0; i < clients.size(); ++i) {
      message.clear();
      clients[i]
          .observer.move_to(middle_of(crowd.cubes[i]))
          ->for_each_list([&](Level from, Level to, const auto& cubes) {
            for (const Cube cube : cubes) change(clients[i], cube, from, to);
          });
      sent += message.size();
    }
  }

  void change(Client& client, Cube cube, Level from, Level to) {
    if (from == no_level) client.held.insert(cube);
    if (to == no_level) client.held.erase(cube);
    const auto count = counts.try_emplace(cube).first;
    if (to != no_level) ++count->second[to];
    if (from != no_level && --count->second[from] + count->second[1 - from] == 0) counts.erase(count);
    message.push_back(cube);
  }

  /// A node takes 32 bytes from glibc's malloc.
  [[nodiscard]] std::size_t bytes() const {
    const auto size_of = [](const auto& table) { return 32 * table.size() + sizeof(void*) * table.bucket_count(); };
    std::size_t total = size_of(counts);
    for (const Client& client : clients) total += size_of(client.held);
    return total;
  }
};

void serve() {
  const lodkit::Bubble bubble = *lodkit::Bubble::make({4, 16});
  for (const bool apart : {false, true}) {
    const std::string where = apart ? " apart" : " crowded", name = "serving " + std::to_string(scaled(1000)) + where;
    {
      Ours ours(bubble, Crowd(scaled(1000), apart));
      HashTables theirs(bubble, Crowd(scaled(1000), apart));
      const auto tick_tables = [&](int /*frame*/) {
        theirs.crowd.step();
        theirs.serve_all();
      };
      Joined joined(bubble, Crowd(scaled(1000), apart));
      const auto tick_joined = [&](int /*frame*/) { joined.tick(); };
      const auto times = race({.laps = 100}, {[&](int /*frame*/) { ours.tick(); }, tick_tables, tick_joined}, [&] {
        return ours.sent == theirs.sent && joined.sent == theirs.sent &&
               ours.interest.cube_count() == theirs.counts.size();
      });
      report(name, times[0].mean, "hash tables", times[1].mean, 5);
      report({name + ", StreamServer", "hash tables", 10}, times[2], times[1]);
      report_limit(name + ", share of their memory",
                   static_cast<double>(ours.bytes()) / static_cast<double>(theirs.bytes()), "x", 0.1);
    }
    Ours many(bubble, Crowd(scaled(10'000), apart));
    const auto times =
        race({.laps = 20}, {[&](int /*frame*/) { many.tick(); }}, [&] { return many.interest.cube_count() > 0; });
    report("serving " + std::to_string(scaled(10'000)) + where, times[0].mean, "one tick at 20 a second", 0.05,
           no_target);
  }
}

/// Each part alone, for one observer that steps on every tick.
void parts() {
  const lodkit::Bubble bubble = *lodkit::Bubble::make({4, 16});
  Crowd crowd(1, false);
  std::vector<Cube> path;
  for (; path.size() < 100; crowd.step()) path.push_back(crowd.cubes[0]);
  for (std::size_t i = path.size() - 2; i > 0; --i) path.push_back(path[i]);
  const auto at = [&](int frame) { return static_cast<std::size_t>(frame) % path.size(); };

  struct Step {
    lodkit::Observer observer;
    std::vector<lodkit::CubeChange> changes;
  };
  lodkit::Interest interest;
  const lodkit::ObserverId id = *interest.join(bubble);
  lodkit::Observer observer(bubble);
  lodkit::SendQueue queue;
  lodkit::SendBatch batch;
  const auto send = [&](int frame) {
    if (observer.move_to_cube(path[at(frame + 1)])) queue.tick(observer, 1e9, batch);
  };
  lodkit::Encoder encoder, second_encoder;
  lodkit::Mirror mirror;
  std::vector<std::byte> buffer(1 << 20);
  send(-1);
  bool sound = mirror.apply(*encoder.begin(buffer, observer).cubes(batch).finish()).has_value();
  second_encoder = encoder;
  std::vector<Step> steps;
  std::vector<std::vector<std::byte>> messages;
  double cubes = 0, bytes = 0;
  const Round round{.laps = static_cast<int>(path.size())};
  for (int frame = 0; frame < settings.rounds * round.laps; ++frame) {
    send(frame);
    if (frame < round.laps) steps.push_back({observer, {batch.begin(), batch.end()}});
    const lodkit::Bytes message = *second_encoder.begin(buffer, observer).cubes(batch).finish();
    messages.emplace_back(message.begin(), message.end());
    cubes += static_cast<double>(batch.size());
    bytes += static_cast<double>(message.size());
  }

  const auto times = race(
      round,
      {[&](int frame) { sound = sound && interest.move_to_cube(id, path[at(frame)]) && !interest.update().empty(); },
       send,
       [&](int frame) {
         sound = sound && encoder.begin(buffer, steps[at(frame)].observer).cubes(steps[at(frame)].changes).finish();
       },
       [&](int frame) { sound = sound && mirror.apply(messages[static_cast<std::size_t>(frame)]); }},
      [&] { return sound; });
  const char* const names[]{"Interest", "SendQueue", "Encoder", "Mirror"};
  for (std::size_t i = 0; i < 4; ++i) {
    report_limit(std::string(names[i]) + ", a cube of a step",
                 times[i].mean * 1e9 * static_cast<double>(messages.size()) / cubes, "ns", i < 2 ? no_target : 9);
  }
  report_limit("wire size, a cube of a step", bytes / cubes, "B", 2);
}

void other_calls() {
  const lodkit::Bubble bubble = *lodkit::Bubble::make({4, 16});
  Ours server(bubble, Crowd(scaled(1000), /*apart=*/true));
  std::size_t ours = 0, theirs = 0;
  const auto cube_on = [&](int frame) {
    return server.crowd.cubes[static_cast<std::size_t>(frame) % server.clients.size()];
  };
  const auto ask_each = [&](int frame) {
    for (const auto& client : server.clients)
      theirs += server.interest.observer(client.id)->level_of(cube_on(frame)) != no_level;
  };
  compare(
      {"Interest::for_each_observer_of", "asking each"}, Round::for_items(1000, 20),
      [&](int frame) { server.interest.for_each_observer_of(cube_on(frame), [&](auto, auto) { ++ours; }); }, ask_each,
      [&] { return ours == theirs; });

  Crowd runner(1, false);
  lodkit::Observer observer(bubble);
  lodkit::SendQueue queue;
  time_alone("SendQueue, a step a tick, 200 cubes allowed", {}, [&](int /*frame*/) {
    runner.step();
    if (observer.move_to_cube(runner.cubes[0])) queue.tick(observer, 200, server.batch);
  });
}

const bool registered =
    workload("serving/calls", other_calls) && workload("serving/whole", serve) && workload("serving/parts", parts);

}  // namespace
}  // namespace bench
