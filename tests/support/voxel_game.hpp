#pragma once

#include "support/testing.hpp"

#include <deque>
#include <map>
#include <set>

#include <lodkit/stream_server.hpp>
#include <lodkit/wire.hpp>

#include "support/bubble_model.hpp"
#include "support/wire_frames.hpp"

namespace testing {

/// A client, and what it has made of its messages.
struct Player {
  lodkit::ClientId id;
  lodkit::WorldId world;
  lodkit::Bubble bubble;
  lodkit::Cube cube;
  lodkit::Mirror mirror{};
  std::deque<std::pair<int, Buffer>> in_flight{};  ///< With the tick on which each arrives.
  std::map<lodkit::Cube, std::uint32_t> versions{};
  std::set<std::uint32_t> creatures{};
  std::size_t patches = 0;
  std::size_t whole_cubes = 0;
  int idle_ticks = 0;  ///< In a row, on which it was served nothing although a cube was ready for it.
};

/// A game on a StreamServer. A cube's data is a version, which each edit raises. It checks the server as it goes.
class VoxelGame {
 public:
  /// The chance of each.
  struct Trouble {
    double busy = 0;
    double repeated = 0;
    double lost = 0;
    double failed_jobs = 0;
  };

  struct Creature {
    lodkit::WorldId world;
    lodkit::Cube cube;
  };

  lodkit::ServerOptions options;
  lodkit::StreamServer<> server = *lodkit::StreamServer<>::make(options);
  lodkit::WorldId worlds[2]{server.add_world(), server.add_world()};
  std::deque<Player> players;  ///< By the index of their id.
  std::vector<Creature> creatures;
  Trouble trouble;

  explicit VoxelGame(const lodkit::ServerOptions& given, std::uint64_t seed = 1) : options(given), random_(seed) {}

  Player& join(lodkit::WorldId world, const lodkit::Bubble& bubble, lodkit::Cube cube) {
    return players.emplace_back(Player{*server.join(world, bubble, middle_of(cube)), world, bubble, cube});
  }

  void move(Player& player, lodkit::Cube cube) {
    player.cube = cube;
    server.move_to(player.id, middle_of(cube)).value();
  }

  void move_to_world(Player& player, lodkit::WorldId world, lodkit::Cube cube) {
    player.world = world;
    player.cube = cube;
    server.move_to_world(player.id, world, middle_of(cube)).value();
  }

  void set_bubble(Player& player, const lodkit::Bubble& bubble) {
    player.bubble = bubble;
    server.set_bubble(player.id, bubble).value();
  }

  void edit(lodkit::WorldId world, lodkit::Cube cube, bool as_patch) {
    const std::uint32_t version = ++edits_[{world, cube}];
    if (as_patch) {
      server.patch(world, cube, pack(version + first_version_in(world), 4), /*coarsest=*/1).value();
    } else {
      server.mark_edited(world, cube);
    }
  }

  void add_creature(lodkit::WorldId world, lodkit::Cube cube) {
    creatures.push_back({world, cube});
    arrive(creatures.size() - 1);
  }

  void move_creature(std::size_t index, lodkit::Cube to) {
    Creature& creature = creatures[index];
    creatures_in_[{creature.world, creature.cube}].erase(index);
    server.for_each_holder(creature.world, creature.cube,
                           [&](lodkit::ClientId id, lodkit::Level) { tell(id, index, false); });
    creature.cube = to;
    arrive(index);
  }

  /// Lets a client notice that its last message was lost.
  void ping() {
    for (const Player& player : players) server.send(player.id, {}).value();
  }

  void tick() {
    ++tick_;
    for (Player& player : players) {
      if (!random_.chance(trouble.busy)) serve(player);
      for (; !player.in_flight.empty() && player.in_flight.front().first <= tick_; player.in_flight.pop_front())
        receive(player, player.in_flight.front().second);
    }
    const lodkit::ServerWork work = server.update();
    for (const lodkit::CubeJob& job : work.release) faults_ += 1 - stored_.erase({job.world, job.cube});
    for (const lodkit::CubeJob& job : work.generate) jobs_.emplace_back(tick_ + ticks_a_job, job);
    REQUIRE(jobs_.size() <= options.max_jobs);
    for (; !jobs_.empty() && jobs_.front().first <= tick_; jobs_.pop_front()) end(jobs_.front().second);
    REQUIRE(faults_ == 0);
  }

  void check_settled() {
    std::set<Place> needed;
    for (const Player& player : players) {
      const lodkit::BubbleSettings bubble = player.bubble.settings();
      const CubeLevels wanted = cubes_of(bubble, lodkit::detail::center_for(bubble, player.cube));
      CubeLevels held;
      player.mirror.for_each_cube([&](lodkit::Cube cube, lodkit::Level level) { held[cube] = level; });
      REQUIRE((held == wanted));
      std::map<lodkit::Cube, std::uint32_t> versions;
      std::set<std::uint32_t> seen;
      for (const auto& [cube, level] : wanted) {
        needed.insert({player.world, cube});
        versions[cube] = version_of({player.world, cube});
        for (const std::size_t index : creatures_in_[{player.world, cube}])
          seen.insert(static_cast<std::uint32_t>(index));
      }
      REQUIRE((player.versions == versions));
      REQUIRE(player.creatures == seen);
      REQUIRE(server.backlog(player.id) == 0);
    }
    if (options.generates) REQUIRE(stored_.size() == needed.size());
  }

 private:
  using Place = std::pair<lodkit::WorldId, lodkit::Cube>;

  static constexpr int ticks_a_job = 5;
  static constexpr std::size_t largest_payload = 40;

  static lodkit::Point<double> middle_of(lodkit::Cube cube) { return {cube.x + 0.5, cube.y + 0.5, cube.z + 0.5}; }
  static std::uint32_t first_version_in(lodkit::WorldId world) { return world.index * 1'000'000; }

  static Buffer pack(std::uint32_t number, std::size_t size) {
    Buffer bytes(size);
    lodkit::detail::ByteWriter{bytes}.fixed(number, 4);
    return bytes;
  }
  static std::uint32_t unpack(lodkit::Bytes bytes) {
    return static_cast<std::uint32_t>(lodkit::detail::ByteReader{bytes}.fixed(4));
  }

  std::uint32_t version_of(const Place& place) { return first_version_in(place.first) + edits_[place]; }

  [[nodiscard]] bool is_ready(const Place& place, lodkit::Level level) const {
    return !options.generates || (stored_.contains(place) && stored_.at(place) <= level);
  }

  void tell(lodkit::ClientId id, std::size_t creature, bool is_there) {
    server.send(id, pack(static_cast<std::uint32_t>(2 * creature + (is_there ? 1 : 0)), 4)).value();
  }

  void arrive(std::size_t index) {
    const Creature& creature = creatures[index];
    creatures_in_[{creature.world, creature.cube}].insert(index);
    server.for_each_holder(creature.world, creature.cube,
                           [&](lodkit::ClientId id, lodkit::Level) { tell(id, index, true); });
  }

  void end(const lodkit::CubeJob& job) {
    faults_ += is_ready({job.world, job.cube}, job.level) ? 1U : 0U;
    if (random_.chance(trouble.failed_jobs)) {
      server.set_failed(job);
      return;
    }
    stored_[{job.world, job.cube}] = job.level;
    server.set_ready(job);
  }

  void serve(Player& player) {
    const auto payload_of = [&](lodkit::WorldId world, lodkit::Cube cube, lodkit::Level level) {
      faults_ += is_ready({world, cube}, level) ? 0U : 1U;
      return pack(version_of({world, cube}), 4 + std::hash<lodkit::Cube>()(cube) % (largest_payload - 3));
    };
    const lodkit::Served served = *server.serve(player.id, payload_of, [](auto /*body*/) { return Buffer(20); });
    std::size_t total = 0;
    for (const lodkit::Bytes message : served.messages) {
      faults_ += message.size() > options.max_message_size ? 1U : 0U;
      total += message.size() - 30;
      if (random_.chance(trouble.lost)) continue;
      const int arrival = tick_ + (trouble.lost > 0 ? 3 : 0);
      player.in_flight.emplace_back(arrival, Buffer(message.begin(), message.end()));
      if (random_.chance(trouble.repeated)) player.in_flight.push_back(player.in_flight.back());
    }
    faults_ += static_cast<double>(total) > 1.25 * options.bytes_a_tick + 3 * largest_payload ? 1U : 0U;
    check_progress(player, total);
    for (const auto& change : served.lost) {
      for (const std::size_t index : creatures_in_[{served.lost_from, change.cube}]) tell(player.id, index, false);
    }
    for (const auto& change : served.gained) {
      for (const std::size_t index : creatures_in_[{player.world, change.cube}]) tell(player.id, index, true);
    }
  }

  /// A client for which a cube is ready gets at least a third of its budget on one of any two ticks.
  void check_progress(Player& player, std::size_t bytes_sent) {
    bool could_have_more = false;
    if (static_cast<double>(bytes_sent) < options.bytes_a_tick / 3 && server.backlog(player.id) > 0) {
      lodkit::Observer observer(player.bubble);
      observer.move_to(middle_of(player.cube)).value();
      for (const lodkit::Cube cube : observer.held()) {
        const lodkit::Level level = observer.level_of(cube);
        could_have_more |= server.level_of(player.id, cube) > level && is_ready({player.world, cube}, level);
      }
    }
    player.idle_ticks = could_have_more ? player.idle_ticks + 1 : 0;
    faults_ += player.idle_ticks > 1 ? 1U : 0U;
  }

  void receive(Player& player, const Buffer& message) {
    const auto received = player.mirror.apply(message);
    if (player.mirror.wants_fresh_start()) server.restart(player.id);
    if (!received) {
      const lodkit::ErrorCode cause = received.error().code;
      faults_ += cause == lodkit::ErrorCode::gap || cause == lodkit::ErrorCode::repeat ? 0U : 1U;
      return;
    }
    if (received->fresh_start) {
      player.versions.clear();
      player.creatures.clear();
    }
    for (const lodkit::ReceivedCube& change : received->cubes) {
      if (change.to == lodkit::no_level) player.versions.erase(change.cube);
      if (change.to > change.from) continue;
      if (change.is_patch) faults_ += player.versions.at(change.cube) + 1 == unpack(change.payload) ? 0U : 1U;
      ++(change.is_patch ? player.patches : player.whole_cubes);
      player.versions[change.cube] = unpack(change.payload);
    }
    for (const lodkit::Bytes record : received->records) {
      if (record.empty()) continue;
      if (unpack(record) % 2 == 1) player.creatures.insert(unpack(record) / 2);
      if (unpack(record) % 2 == 0) player.creatures.erase(unpack(record) / 2);
    }
  }

  Random random_;
  int tick_ = 0;
  std::size_t faults_ = 0;
  std::map<Place, std::uint32_t> edits_;
  std::map<Place, lodkit::Level> stored_;
  std::map<Place, std::set<std::size_t>> creatures_in_;
  std::deque<std::pair<int, lodkit::CubeJob>> jobs_;
};

}  // namespace testing
