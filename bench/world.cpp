#include "world.hpp"

#include "flyover/walk.hpp"

namespace bench {
namespace {

struct Tour {
  std::string name;
  glm::vec3 middle;
  Camera camera = driving(0);
  double target = no_slower;
  int frames = 400;
  float hysteresis = 0;  ///< The walk has none, so with any the two cuts differ.
};

/// Both sides list the whole cut. Races the walk, and returns the world's bytes an entity.
template <std::size_t ViewCount = 1, class V = glm::vec3>
double tour(const flyover::MapSet& scene, const Tour& plan) {
  auto world = load<V>(scene, {.hysteresis = plan.hysteresis});
  flyover::Walk walk(scene);
  std::vector<std::uint32_t> upload(scene.entities.size());
  const auto views_on = [&](int frame) {
    std::array<lodkit::View<V>, ViewCount> views;
    for (std::size_t i = 0; i < ViewCount; ++i) views[i] = view_about<V>(plan.middle, plan.camera.view(frame, i));
    return views;
  };
  const auto ours = [&](int frame) {
    world.update(views_on(frame));
    benchmark::DoNotOptimize(world.visible().copy_to(upload.data()));
  };
  const auto theirs = [&](int frame) {
    const auto views = views_on(frame);
    ViewCount == 1 && !plan.camera.zooms ? walk.update(views[0].eye) : walk.update(&views);
    benchmark::DoNotOptimize(walk.cut.data());
  };
  const auto agree = [&] {
    std::vector<std::uint32_t> shown(world.visible().begin(), world.visible().end());
    for (std::uint32_t& node : walk.cut) node = walk.entity_of(node);
    std::sort(shown.begin(), shown.end());
    std::sort(walk.cut.begin(), walk.cut.end());
    return shown == walk.cut || plan.hysteresis > 0;
  };
  ours(0);
  compare({"world " + plan.name, "walk", plan.target}, {.laps = plan.frames}, ours, theirs, agree);
  return static_cast<double>(world.counters().bytes) / static_cast<double>(world.size());
}

void drive(const flyover::MapSet& scene, const std::string& name, glm::vec3 middle, double target) {
  const double bytes = tour(scene, {name, middle, driving(0), target, 1600});
  report_limit("world " + name + ", memory an entity", bytes, "B", 96);
}

void city() {
  const City city;
  testing::Random random(settings.seed);
  const Flight anywhere(4096, [&](int /*frame*/) {
    return Vec3{random.between(-0.5, 0.5) * city.side, 2, random.between(-0.5, 0.5) * city.side};
  });
  drive(city.scene, "drive", city.middle, 25);
  tour(city.scene, {"fly", city.middle, {Flight(0, 5)}, no_slower, 1600});
  tour(city.scene, {"jump", city.middle, {anywhere}, 1.5, 1600});
}

/// For an engine that keeps its own list. The walk still makes a whole one, so this is not like for like.
void deltas_only() {
  const City city;
  World world = load(city.scene);
  flyover::Walk walk(city.scene);
  const Camera camera = driving(0);
  const auto view = [&](int frame) { return view_about(city.middle, camera.view(frame)); };
  const auto read_delta = [&](int frame) {
    const auto delta = world.update(view(frame));
    consume(delta.hidden);
    consume(delta.shown);
  };
  compare(
      {"world drive, deltas only", "walk", 40}, {.laps = 1600}, read_delta,
      [&](int frame) { walk.update(view(frame).eye); }, [&] { return world.visible().size() == walk.cut.size(); });
}

void real() {
  for (const RealMap& map : real_maps()) {
    drive(map.scene, map.name, map.middle, no_slower);
    tour(map.scene, {map.name + ", zooming", map.middle, zooming(0)});
    tour<2>(map.scene, {map.name + ", 2 views", map.middle});
  }
}

void wide() {
  City city;
  for (const auto& [name, camera] : restless_cameras(0)) {
    tour(city.scene, {name, city.middle, camera, name == "a cut a frame" ? 0.5 : no_slower});
  }
  tour(city.scene, {"zooming", city.middle, zooming(0)});
  tour<2>(city.scene, {"2 views", city.middle});
  tour<4>(city.scene, {"4 views", city.middle});
  tour<1, glm::dvec3>(city.scene, {"doubles", city.middle});
  tour(city.scene, {.name = "hysteresis", .middle = city.middle, .hysteresis = 0.04f});
  for (const int districts : {1, city.districts * 3}) {
    const City other{districts};
    tour(other.scene, {"of " + std::to_string(other.scene.entities.size()), other.middle});
  }
  for (flyover::Entity& entity : city.scene.entities) entity.parent_index = -1;
  tour(city.scene, {.name = "all roots", .middle = city.middle, .frames = 100});
}

/// One map is added and removed, each with its update, in a world of many maps and in one of few.
void swap_a_map() {
  const flyover::MapSet scene = flyover::generate_city(1, 1);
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
  const auto view = lodkit::perspective(block[0].position, field_of_view);
  const auto swap_in = [&](World& world) {
    return [&](int /*frame*/) {
      world.remove_map(1);
      consume(world.update(view).hidden);
      if (!world.add_map({1, 0}, block)) std::abort();
      consume(world.update(view).shown);
    };
  };
  const auto times = race({}, {swap_in(worlds[0]), swap_in(worlds[1])},
                          [&] { return worlds[0].visible().size() == worlds[1].visible().size(); });
  report("world, swap a map among " + std::to_string(scaled(8000)), times[0].mean, "among 2 maps", times[1].mean,
         no_slower);
}

const bool registered = workload("world/city", city) && workload("world/deltas", deltas_only) &&
                        workload("world/real", real) && workload("world/wide", wide) &&
                        workload("world/swap", swap_a_map);

}  // namespace
}  // namespace bench
