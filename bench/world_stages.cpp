#include <lodkit/explain.hpp>
#include <lodkit/world_residency.hpp>

#include "flyover/walk.hpp"
#include "world.hpp"

// The world's other calls, and the stages that stand beside it.

namespace bench {
namespace {

void calls() {
  const City city;
  const Camera camera = driving(0);
  const auto view = [&](int frame) { return view_about(city.middle, camera.view(frame)); };
  std::optional<World> world;
  std::optional<flyover::Walk> walk;
  compare(
      {"world, adding every map", "building the walk's tree"}, {.laps = 1},
      [&](int /*frame*/) { world.emplace(load(city.scene)).update(view(0)); },
      [&](int /*frame*/) { walk.emplace(city.scene).update(view(0).eye); },
      [&] { return world->visible().size() == walk->cut.size(); });
  const auto race_setting = [&](const std::string& name, const auto& set) {
    const auto set_and_update = [&](int frame) {
      set(frame % 2 == 0);
      consume(world->update(view(0)).shown);
    };
    compare(
        {"world, " + name + " and the update", "walk", 0.5}, {.laps = 4}, set_and_update,
        [&](int /*frame*/) { walk->update(view(0).eye); }, [&] { return world->visible().size() == walk->cut.size(); });
  };
  race_setting("set_priority_cap", [&](bool is_low) {
    world->set_priority_cap(is_low ? lodkit::Priority::optional_high : lodkit::Priority::optional_low);
  });
  race_setting("set_finest_level", [&](bool is_low) {
    world->set_finest_level(is_low ? lodkit::WorldLevel::lod : lodkit::WorldLevel::hd);
  });
  time_alone("world, shift_origin", {.laps = 2}, [&](int frame) {
    world->shift_origin(glm::vec3(frame % 2 == 0 ? 64 : -64, 0, 0));
    consume(world->update(view(0)).shown);
  });
  time_alone("explain, a world's entity", Round::for_items(1000), [&](int frame) {
    benchmark::DoNotOptimize(
        lodkit::explain(*world, {city.scene.maps[1].header.id, static_cast<unsigned>(frame) % 999}));
  });
  time_alone("MapValidator, every map", {.laps = 1}, [&](int /*frame*/) {
    lodkit::MapValidator validator;
    for (const flyover::Map& map : city.scene.maps) validator.add_map(map.header, city.scene.entities_of(map));
    benchmark::DoNotOptimize(validator.faults());
  });
}

void fading() {
  const City city;
  const Camera camera = driving(0);
  const auto view = [&](int frame) { return view_about(city.middle, camera.view(frame)); };
  World worlds[]{load(city.scene), load(city.scene)};
  auto fader = *lodkit::WorldFader<std::uint32_t>::make(2);
  std::vector<float> ours(city.scene.entities.size()), theirs = ours, targets = ours;
  std::vector<std::uint32_t> fading;
  const auto through_fader = [&](int frame) {
    for (const auto& change : fader.update(worlds[0].update(view(frame)), 1.0f / 64)) {
      ours[change.entity] = change.opacity;
    }
  };
  const auto by_hand = [&](int frame) {
    const auto delta = worlds[1].update(view(frame));
    for (const auto& [entities, target] : {std::pair{delta.hidden, 0.0f}, {delta.shown, 1.0f}}) {
      for (const std::uint32_t entity : entities) {
        if (std::exchange(targets[entity], target) == theirs[entity]) fading.push_back(entity);
      }
    }
    std::erase_if(fading, [&](std::uint32_t entity) {
      return (theirs[entity] += std::clamp(targets[entity] - theirs[entity], -1.0f / 32, 1.0f / 32)) == targets[entity];
    });
  };
  compare({"WorldFader", "a list of what is fading"}, {}, through_fader, by_hand, [&] { return ours == theirs; });
}

/// Meshes are shared as in flyover, and loads end on the next frame.
void late_meshes() {
  const City city;
  const Camera camera{Flight(0, 5)};
  const auto view = [&](int frame) { return view_about(city.middle, camera.view(frame)); };
  World world = load(city.scene, {.initial_mesh = lodkit::Mesh::missing});
  world.update(view(0));
  time_alone("world, the nearest 8 of all requests", {.laps = 20},
             [&](int /*frame*/) { benchmark::DoNotOptimize(world.requests(8)); });

  auto residency = *lodkit::Residency<lodkit::PlacementId>::make({.max_in_flight = 256});
  lodkit::WorldResidency link;
  std::vector<lodkit::ModelId> models(1 +
                                      *std::max_element(city.scene.archetypes.begin(), city.scene.archetypes.end()));
  for (lodkit::ModelId& model : models) model = *residency.add_model({1000});
  const auto model_of = [&](std::uint32_t entity) { return models[city.scene.archetypes[entity]]; };
  const auto fly = [&](int frame) {
    for (const auto& request : link.update(world, world.update(view(frame)), residency, model_of).loads) {
      residency.complete(request);
    }
  };
  time_alone("world fly, through WorldResidency", {}, fly);
  residency.set_memory_limit(residency.memory_used() / 4);
  time_alone("world fly, through WorldResidency, short of memory", {}, fly);
}

template <std::size_t ViewCount>
void stream_maps(std::size_t count) {
  std::vector<lodkit::StreamedMap<Vec3>> maps;
  for (const auto& [id, at, radius, colour] : scatter(count, 8000)) {
    maps.push_back({{id}, {at.x - 300 * radius, -500, at.z - 300}, {at.x + 300 * radius, 500, at.z + 300}});
  }
  auto streamer = *lodkit::MapStreamer<Vec3>::make(maps);
  const Camera camera = driving(8000);
  std::vector<std::uint8_t> ours(count), theirs(count);
  const auto stream = [&](int frame) {
    const auto delta = streamer.update(camera.views<ViewCount>(frame));
    for (const std::uint64_t id : delta.unload) ours[id] = 0;
    for (const std::uint64_t id : delta.load) ours[id] = 1;
  };
  const auto test_each = [&](int frame) {
    const auto views = camera.views<ViewCount>(frame);
    for (const auto& map : maps) {
      theirs[map.header.id] = std::any_of(views.begin(), views.end(), [&](const auto& view) {
        const Vec3 at = view.eye, low = map.low, high = map.high;
        return at.x >= low.x && at.x <= high.x && at.z >= low.z && at.z <= high.z && at.y >= low.y && at.y <= high.y;
      });
    }
  };
  compare({sized(ViewCount == 1 ? "MapStreamer" : "MapStreamer, 2 views", count), "testing each box"},
          Round::for_items(count), stream, test_each, [&] { return ours == theirs; });
}

const bool registered = workload("world/calls", calls) && workload("world/fade", fading) &&
                        workload("world/meshes", late_meshes) && at_two_sizes("world/stream", stream_maps<1>, 8000) &&
                        at_two_sizes("world/stream/views", stream_maps<2>, 8000);

}  // namespace
}  // namespace bench
