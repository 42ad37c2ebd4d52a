#include "flyover/plain_pass.hpp"

namespace flyover {
namespace {

constexpr auto mesh_count = static_cast<std::uint32_t>(mesh_triangles.size());

}  // namespace

PlainPass::PlainPass(const MapSet& map_set, std::span<const lodkit::ModelId> models, lodkit::Priority cap)
    : walk_(map_set) {
  std::size_t model_count = 0;
  for (std::uint32_t node = 0; node < map_set.entities.size(); ++node) {
    const Entity& entity = map_set.entities[walk_.entity_of(node)];
    const std::uint32_t model = models[entity.entity].index;
    objects_.push_back({instance_of(map_set, entity), entity.entity, model, entity.priority > cap});
    model_count = std::max(model_count, std::size_t{model} + 1);
  }
  buckets_.resize(model_count * mesh_count);
}

void PlainPass::run_frame(const Camera& camera, DrawList& list) {
  walk_.update(camera.view.eye);
  cull_and_select(camera);
  batch(list);
}

void PlainPass::cull_and_select(const Camera& camera) {
  kept_.clear();
  for (const std::uint32_t node : walk_.cut) {
    const Object& object = objects_[node];
    if (object.is_capped || camera.frustum.culls(object.instance)) continue;
    const lodkit::Level mesh = policy_.select(camera.view, object.instance);
    if (lodkit::is_drawn(mesh)) kept_.push_back({object.entity, object.model * mesh_count + mesh});
  }
}

void PlainPass::batch(DrawList& list) {
  std::fill(buckets_.begin(), buckets_.end(), 0U);
  for (const Kept& kept : kept_) ++buckets_[kept.bucket];

  list.draws.clear();
  std::uint32_t first = 0;
  for (std::uint32_t bucket = 0; bucket < buckets_.size(); ++bucket) {
    const std::uint32_t count = buckets_[bucket];
    if (count == 0) continue;
    list.draws.push_back({bucket / mesh_count, static_cast<lodkit::Level>(bucket % mesh_count), first, count});
    buckets_[bucket] = first;
    first += count;
  }

  list.instances.resize(kept_.size());
  for (const Kept& kept : kept_) {
    list.instances[buckets_[kept.bucket]] = kept.entity;
    ++buckets_[kept.bucket];
  }
}

}  // namespace flyover
