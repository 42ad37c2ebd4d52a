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
  std::map<std::uint32_t, lodkit::Cube> creatures{};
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

  using Place = std::pair<lodkit::WorldId, lodkit::Cube>;

  lodkit::ServerOptions options;
  lodkit::StreamServer<> server = *lodkit::StreamServer<>::make(options);
  lodkit::WorldId worlds[2]{server.add_world(), server.add_world()};
  std::deque<Player> players;  ///< By the index of their id.
  std::vector<Creature> creatures;
  Trouble trouble;
  std::set<Place> corrupt;  ///< Their jobs always fail.
  bool frees_fine_levels = false;
  std::size_t jobs_cancelled = 0;
  std::size_t fine_levels_freed = 0;

  explicit VoxelGame(const lodkit::ServerOptions& given, std::uint64_t seed = 1) : options(given), random_(seed) {}

  Player& join(lodkit::WorldId world, const lodkit::Bubble& bubble, lodkit::Cube cube) {
    return players.emplace_back(Player{*server.join(world, bubble, middle_of(cube)), world, bubble, cube});
  }

  void keep_area(lodkit::WorldId world, const lodkit::Bubble& bubble, lodkit::Cube cube) {
    server.keep_area(world, bubble, middle_of(cube)).value();
    for (const auto& [kept, level] : cubes_of(bubble.settings(), lodkit::detail::center_for(bubble.settings(), cube)))
      kept_.insert({world, kept});
    watch(world, bubble, cube);
  }

  /// For a client or an area that stays there. While it waits with no job out, each other may have one job at most.
  void watch(lodkit::WorldId world, const lodkit::Bubble& bubble, lodkit::Cube cube) {
    watched_.push_back({world, cubes_of(bubble.settings(), lodkit::detail::center_for(bubble.settings(), cube))});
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
    server.for_each_holder(creature.world, creature.cube, [&](lodkit::ClientId id, lodkit::Level) { hide(id, index); });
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
    check_shares(work.generate.size());
    for (const lodkit::CubeJob& job : work.cancel) cancel(job);
    for (const lodkit::WorldId world : worlds) {
      for (const lodkit::CubeChange& need : server.needs(world)) free_fine_levels({world, need.cube});
    }
    for (; !jobs_.empty() && jobs_.front().first <= tick_; jobs_.pop_front()) end(jobs_.front().second);
    REQUIRE(faults_ == 0);
  }

  void check_settled() {
    std::set<Place> needed = kept_;
    for (const Player& player : players) {
      const lodkit::BubbleSettings bubble = player.bubble.settings();
      const CubeLevels wanted = cubes_of(bubble, lodkit::detail::center_for(bubble, player.cube));
      CubeLevels held;
      player.mirror.for_each_cube([&](lodkit::Cube cube, lodkit::Level level) { held[cube] = level; });
      REQUIRE((held == wanted));
      std::map<lodkit::Cube, std::uint32_t> versions;
      std::map<std::uint32_t, lodkit::Cube> seen;
      for (const auto& [cube, level] : wanted) {
        needed.insert({player.world, cube});
        versions[cube] = version_of({player.world, cube});
        for (const std::size_t index : creatures_in_[{player.world, cube}])
          seen[static_cast<std::uint32_t>(index)] = cube;
      }
      REQUIRE((player.versions == versions));
      REQUIRE((player.creatures == seen));
      REQUIRE(server.backlog(player.id) == 0);
    }
    if (options.generates) REQUIRE(stored_.size() == needed.size());
  }

 private:
  struct Watched {
    lodkit::WorldId world;
    CubeLevels cubes;
    std::size_t jobs_passed_by = 0;
  };

  /// A creature's whole state, so that the latest record is all that a client needs.
  struct CreatureRecord {
    std::uint32_t creature = 0;
    std::uint32_t is_shown = 0;
    std::uint32_t world = 0;
    lodkit::Cube cube{};
  };

  static constexpr int ticks_a_job = 5;
  static constexpr std::size_t largest_payload = 40;
  static constexpr std::uint32_t versions_a_world = 1'000'000;

  static lodkit::Point<double> middle_of(lodkit::Cube cube) { return {cube.x + 0.5, cube.y + 0.5, cube.z + 0.5}; }
  static std::uint32_t first_version_in(lodkit::WorldId world) { return world.index * versions_a_world; }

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

  void show(lodkit::ClientId id, std::size_t index) {
    const Creature& creature = creatures[index];
    const CreatureRecord record[]{{static_cast<std::uint32_t>(index), 1, creature.world.index, creature.cube}};
    server.send(id, std::as_bytes(std::span(record)), {.cube = creature.cube, .key = index}).value();
  }

  void hide(lodkit::ClientId id, std::size_t index) {
    const CreatureRecord record[]{{static_cast<std::uint32_t>(index)}};
    server.send(id, std::as_bytes(std::span(record)), {.key = index}).value();
  }

  void check_shares(std::size_t started) {
    std::set<Place> running;
    for (const auto& [due, job] : jobs_) running.insert({job.world, job.cube});
    for (Watched& watched : watched_) {
      bool waits = false;
      bool has_job = false;
      for (const auto& [cube, level] : watched.cubes) {
        const Place place{watched.world, cube};
        if (is_ready(place, level)) continue;
        has_job = has_job || running.contains(place);
        const bool is_needed = server.interest(watched.world)->level_of(cube) <= level;
        waits = waits || (is_needed && !failed_.contains(place));
      }
      watched.jobs_passed_by = waits && !has_job ? watched.jobs_passed_by + started : 0;
      faults_ += watched.jobs_passed_by > players.size() + watched_.size() ? 1U : 0U;
    }
  }

  /// Half of the jobs are stopped, and the game lets the others run on.
  void cancel(const lodkit::CubeJob& job) {
    const auto found = std::ranges::find(jobs_, job, [](const auto& entry) { return entry.second; });
    REQUIRE(found != jobs_.end());
    ++jobs_cancelled;
    if (random_.chance(0.5)) return;
    jobs_.erase(found);
    server.set_failed(job);
  }

  void free_fine_levels(const Place& place) {
    const lodkit::Level needed = server.interest(place.first)->level_of(place.second);
    if (!frees_fine_levels || needed == lodkit::no_level || !stored_.contains(place) || stored_[place] >= needed)
      return;
    stored_[place] = needed;
    server.drop_fine_levels({place.first, place.second, needed});
    ++fine_levels_freed;
  }

  void arrive(std::size_t index) {
    const Creature& creature = creatures[index];
    creatures_in_[{creature.world, creature.cube}].insert(index);
    server.for_each_holder(creature.world, creature.cube, [&](lodkit::ClientId id, lodkit::Level) { show(id, index); });
  }

  void end(const lodkit::CubeJob& job) {
    faults_ += is_ready({job.world, job.cube}, job.level) ? 1U : 0U;
    if (random_.chance(trouble.failed_jobs) || corrupt.contains({job.world, job.cube})) {
      failed_.insert({job.world, job.cube});
      server.set_failed(job);
      return;
    }
    stored_[{job.world, job.cube}] = job.level;
    failed_.erase({job.world, job.cube});
    server.set_ready(job);
    free_fine_levels({job.world, job.cube});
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
      for (const std::size_t index : creatures_in_[{served.lost_from, change.cube}]) hide(player.id, index);
    }
    for (const auto& change : served.gained) {
      for (const std::size_t index : creatures_in_[{player.world, change.cube}]) show(player.id, index);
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
      if (!record.empty()) receive_record(player, record);
    }
  }

  void receive_record(Player& player, lodkit::Bytes bytes) {
    CreatureRecord record;
    std::ranges::copy(bytes, std::as_writable_bytes(std::span(&record, 1)).begin());
    player.creatures.erase(record.creature);
    if (record.is_shown == 0) return;
    player.creatures[record.creature] = record.cube;
    const auto held = player.versions.find(record.cube);
    faults_ += held != player.versions.end() && held->second / versions_a_world == record.world ? 0U : 1U;
  }

  Random random_;
  int tick_ = 0;
  std::size_t faults_ = 0;
  std::map<Place, std::uint32_t> edits_;
  std::map<Place, lodkit::Level> stored_;
  std::set<Place> kept_;
  std::set<Place> failed_;
  std::vector<Watched> watched_;
  std::map<Place, std::set<std::size_t>> creatures_in_;
  std::deque<std::pair<int, lodkit::CubeJob>> jobs_;
};

}  // namespace testing
