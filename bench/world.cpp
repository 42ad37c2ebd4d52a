#include <iostream>

#include <lodkit/world.hpp>

#include "baselines/walk.hpp"
#include "flyover/city.hpp"
#include "flyover/ymap.hpp"
#include "scenes.hpp"

namespace bench {
namespace {

using World = lodkit::World<glm::vec3, std::uint32_t>;

void consume(const auto& entities) {
  std::uint64_t sum = 0;
  for (const auto entity : entities) sum += entity;
  benchmark::DoNotOptimize(sum);
}

World load(const flyover::Scene& scene) {
  World world;
  for (const flyover::Map& map : scene.maps) {
    if (!world.add_map(map.header, scene.entities_of(map))) std::abort();
  }
  return world;
}

/// Z is up in maps.
std::vector<glm::vec3> circle(glm::vec3 middle, double speed) {
  const Flight flight(0, speed);
  std::vector<glm::vec3> eyes(static_cast<std::size_t>(1571 / speed));
  for (std::size_t i = 0; i < eyes.size(); ++i) {
    const Vec3 eye = flight(static_cast<int>(i));
    eyes[i] = middle + glm::vec3(eye.x, eye.z, 0);
  }
  return eyes;
}

lodkit::View<glm::vec3> view_of(const std::vector<glm::vec3>& eyes, int frame) {
  return {eyes[static_cast<std::size_t>(frame) % eyes.size()], view_at({}).lens};
}

void compare(benchmark::State& state, const std::string& name, const flyover::Scene& scene,
             const std::vector<glm::vec3>& eyes, double target) {
  World world = load(scene);
  Walk walk(scene);
  const auto ours = [&](int frame) {
    const auto delta = world.update(view_of(eyes, frame));
    consume(delta.hidden);
    consume(delta.shown);
  };
  const auto theirs = [&](int frame) {
    walk.update(view_of(eyes, frame).eye);
    consume(walk.cut);
  };
  const auto agree = [&] {
    std::vector<std::uint32_t> shown(world.visible().begin(), world.visible().end());
    for (std::uint32_t& node : walk.cut) node = walk.entity_of(node);
    std::sort(shown.begin(), shown.end());
    std::sort(walk.cut.begin(), walk.cut.end());
    return shown == walk.cut;
  };
  ours(0);
  const auto times = race(state, {.laps = 1600}, {ours, theirs}, agree);
  report("world " + name, times[0].mean, "walk", times[1].mean, target);
  report("world " + name + ", worst frame", times[0].worst, "walk", times[1].mean, no_target);
  if (target != 40 && target != 10) return;
  report_limit("world " + name + ", memory an entity",
               static_cast<double>(world.counters().bytes) / static_cast<double>(world.size()), "B", 96);
}

void city(benchmark::State& state) {
  const auto districts = static_cast<int>(std::ceil(8 * std::sqrt(settings.scale)));
  const flyover::Scene scene = flyover::generate_city(static_cast<unsigned>(settings.seed), districts);
  const float side = flyover::district_side * static_cast<float>(districts);
  const glm::vec3 middle{side / 2, side / 2, 2};
  testing::Random random(settings.seed);
  std::vector<glm::vec3> anywhere(4096);
  for (glm::vec3& eye : anywhere) eye = {random.between(0, side), random.between(0, side), 2};
  compare(state, "drive", scene, circle(middle, 0.5), 40);
  compare(state, "fly", scene, circle(middle, 5), 15);
  compare(state, "jump", scene, anywhere, 0.5);
}

void real_maps(benchmark::State& state) {
  const char* const data = std::getenv("LODKIT_DATA_DIR");
  if (data == nullptr) {
    std::cerr << "skipped the real maps: LODKIT_DATA_DIR is not set\n";
    return state.SkipWithError("no data");
  }
  for (const auto& [name, middle] :
       {std::pair{"town", glm::vec3(1850, 3700, 35)}, {"forest", glm::vec3(0, 3000, 80)}}) {
    const std::filesystem::path folder[]{std::filesystem::path(data) / name};
    compare(state, name, flyover::read_maps(folder, std::cerr), circle(middle, 0.5), 10);
  }
}

/// One map is added and removed, each with its update, in a world of many maps and in one of few.
void swap_a_map(benchmark::State& state) {
  const flyover::Scene scene = flyover::generate_city(1, 1);
  const auto top = scene.entities_of(scene.maps[0]), block = scene.entities_of(scene.maps[1]);
  const auto fill = [&](std::uint64_t map_count) {
    World world;
    for (std::uint64_t id = 0; id < map_count; ++id) {
      const auto far_off = [&](flyover::Entity entity) {
        entity.position.x += 10'000 * static_cast<float>(id - id % 2);
        return entity;
      };
      if (!world.add_map({id, id % 2 == 1 ? std::optional(id - 1) : std::nullopt}, id % 2 == 1 ? block.first(144) : top,
                         far_off))
        std::abort();
    }
    return world;
  };
  World worlds[]{fill(scaled(8000)), fill(2)};
  const std::vector<glm::vec3> eyes{block[0].position};
  const auto swap_in = [&](World& world) {
    return [&](int frame) {
      world.remove_map(1);
      consume(world.update(view_of(eyes, frame)).hidden);
      if (!world.add_map({1, 0}, block)) std::abort();
      consume(world.update(view_of(eyes, frame)).shown);
    };
  };
  const auto times = race(state, {}, {swap_in(worlds[0]), swap_in(worlds[1])},
                          [&] { return worlds[0].visible().size() == worlds[1].visible().size(); });
  report("world, swap a map among " + std::to_string(scaled(8000)), times[0].mean, "among 2 maps", times[1].mean, 0.9);
}

void stream_maps(benchmark::State& state, std::size_t count) {
  std::vector<lodkit::StreamedMap<Vec3>> maps;
  for (const auto& [id, at, radius, colour] : scatter(count, 8000)) {
    maps.push_back({{id}, {at.x - 300 * radius, -500, at.z - 300}, {at.x + 300 * radius, 500, at.z + 300}});
  }
  auto streamer = *lodkit::MapStreamer<Vec3>::make(maps);
  const Flight eye(8000, 0.5);
  std::vector<std::uint8_t> ours(count), theirs(count);
  const auto stream = [&](int frame) {
    const auto delta = streamer.update(view_at(eye(frame)));
    for (const std::uint64_t id : delta.unload) ours[id] = 0;
    for (const std::uint64_t id : delta.load) ours[id] = 1;
  };
  const auto test_each = [&](int frame) {
    const Vec3 at = eye(frame);
    for (const auto& [header, low, high] : maps) {
      theirs[header.id] =
          at.x >= low.x && at.x <= high.x && at.z >= low.z && at.z <= high.z && at.y >= low.y && at.y <= high.y;
    }
  };
  const auto times = race(state, Round::for_items(count), {stream, test_each}, [&] { return ours == theirs; });
  report("MapStreamer, " + std::to_string(count), times[0].mean, "testing each box", times[1].mean, 0.9);
}

const bool registered = workload("world/city", city) && workload("world/real", real_maps) &&
                        workload("world/swap", swap_a_map) && at_two_sizes("world/stream", stream_maps, 8000);

}  // namespace
}  // namespace bench
