#include "flyover/engine.hpp"

#include <numeric>
#include <stdexcept>
#include <unordered_map>

#include <lodkit/explain.hpp>

#include "flyover/meshes.hpp"

namespace flyover {
namespace {

constexpr std::size_t max_in_flight = 256;
constexpr float frame_seconds = 1.0f / 60;
constexpr double most_bytes = 1e18;  // Fits in 64 bits.

Engine::Scene make_scene(const Settings& settings) {
  auto scene = *Engine::Scene::make({.max_in_flight = max_in_flight});
  if (settings.triangle_limit) {
    const auto limited = scene.set_cost_limit(*settings.triangle_limit);
    if (!limited) throw std::runtime_error("--budget: limit is negative or NaN");
  }
  if (settings.megabyte_limit) {
    if (!(*settings.megabyte_limit >= 0)) throw std::runtime_error("--memory is negative or NaN");
    scene.set_memory_limit(static_cast<std::uint64_t>(std::min(*settings.megabyte_limit * 1e6, most_bytes)));
  }
  return scene;
}

}  // namespace

Engine::Engine(const MapSet& map_set, const Settings& settings)
    : map_set_(map_set), scene_(make_scene(settings)), load_delay_(settings.load_delay) {
  for (const Map& map : map_set.maps) {
    const auto added = world_.add_map(map.header, map_set.entities_of(map));
    if (!added) throw std::runtime_error(map.name + ": " + added.error().message());
  }
  world_.set_priority_cap(settings.cap);

  std::unordered_map<std::uint32_t, lodkit::ModelId> by_archetype;
  for (const std::uint32_t archetype : map_set.archetypes) {
    const auto [entry, is_new] = by_archetype.try_emplace(archetype);
    if (is_new) entry->second = add_model(settings.streams());
    models_.push_back(entry->second);
  }
}

lodkit::ModelId Engine::add_model(bool is_streamed) {
  auto bytes = mesh_triangles;
  for (std::size_t& size : bytes) size *= bytes_a_triangle;
  if (is_streamed) return *scene_.add_model(mesh_policy(), mesh_triangles, bytes);
  preloaded_bytes_ += std::accumulate(bytes.begin(), bytes.end(), std::uint64_t{0});
  return *scene_.add_model(mesh_policy(), mesh_triangles);
}

const Engine::Scene::Frame& Engine::run_frame(const Camera& camera, DrawList& list) {
  ++frame_number_;
  while (!loading_.empty() && loading_.front().last_frame <= frame_number_) {
    scene_.complete(loading_.front().request);
    loading_.pop_front();
  }

  const auto item_of = [&](std::uint32_t entity) {
    return lodkit::SceneItem<glm::vec3>{models_[entity], instance_of(map_set_, map_set_.entities[entity])};
  };
  const Scene::Frame& frame = feed_.update(world_, scene_, camera.view, camera.frustum, frame_seconds, item_of);

  // This disk cannot stop a load, and has nothing to free, so cancels and evictions need no work.
  for (const lodkit::AssetRequest& load : frame.loads) loading_.push_back({frame_number_ + load_delay_, load});
  list.clear();
  for (const auto& batch : frame.batches(0)) list.add(batch.model.index, batch.level, batch.entities);
  return frame;
}

const Engine::Scene::Frame& Engine::settle(const Camera& camera, DrawList& list) {
  while (true) {
    if (!loading_.empty()) frame_number_ = std::max(frame_number_, loading_.front().last_frame);
    const Scene::Frame& frame = run_frame(camera, list);
    if (loading_.empty() && frame.evictions.empty()) return frame;
  }
}

std::string Engine::explain(std::size_t entity) const {
  const lodkit::PlacementId id = map_set_.id_of(entity);
  const lodkit::Explanation placed = lodkit::explain(world_, id);
  if (!lodkit::is_drawn(placed.level)) return placed.sentence();
  return placed.sentence() + "\nIts mesh: " + lodkit::explain(scene_, feed_.handle(id)).sentence();
}

}  // namespace flyover
