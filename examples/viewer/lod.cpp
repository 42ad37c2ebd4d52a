#include "lod.hpp"

#include <chrono>

#include <lodkit/explain.hpp>
#include <lodkit/screen.hpp>
#include <lodkit/thresholds.hpp>

#include "ground_lod.hpp"

namespace viewer {
namespace {

constexpr double screen_height = 720;  // For which the next two are in pixels. `View::detail` corrects for others.
constexpr double tolerated_error = 1;
constexpr double smallest_object = 3;
constexpr double megabyte = 1 << 20;

/// A level is used once the error that meshoptimizer reported for it is too small to see.
lodkit::ScreenLod policy_for(const Model& model, float hysteresis) {
  std::vector<float> thresholds = model.coverages;
  float hide = lodkit::proportion_for_pixels(smallest_object, screen_height);
  if (!thresholds.empty()) {
    hide = std::max(hide, thresholds.back());
    thresholds.pop_back();
  }
  for (const float error : model.errors)
    thresholds.push_back(lodkit::proportion_for_error(error, model.radius, tolerated_error, screen_height));
  return lodkit::ScreenLod::from_proportions(thresholds, {.hysteresis = hysteresis, .hide = hide}).value();
}

/// The objects' models are added first and never removed, so an id's index is the landscape's.
MeshId mesh_of(lodkit::ModelId model, lodkit::Level level) { return {model.index, level}; }

void list_draws(const Scene::Frame& frame, std::size_t pass, DrawList& list) {
  list.batches.clear();
  list.dithered.clear();
  list.objects = 0;
  for (const auto& batch : frame.batches(pass)) {
    if (!std::holds_alternative<std::uint32_t>(batch.entities.front())) continue;
    std::vector<std::uint32_t> objects;
    objects.reserve(batch.entities.size());
    for (const Entity& entity : batch.entities) objects.push_back(std::get<std::uint32_t>(entity));
    list.batches.push_back({mesh_of(batch.model, batch.level), std::move(objects)});
    list.objects += batch.entities.size();
  }
  for (const auto& [entity, model, from, to, weight] : frame.fading(pass)) {
    const auto* object = std::get_if<std::uint32_t>(&entity);
    if (object == nullptr) continue;
    if (lodkit::is_drawn(to)) list.dithered.push_back({mesh_of(model, to), *object, 0, weight});
    if (lodkit::is_drawn(from)) list.dithered.push_back({mesh_of(model, from), *object, weight, 1});
    ++list.objects;
  }
}

}  // namespace

struct Lod::State {
  struct Load {
    lodkit::AssetRequest request;
    float age = 0;
  };

  State(const Landscape& given, const LevelOptions& options, MeshStore& store, CellStore& cells)
      : landscape(given), meshes(store), ground(options, scene, cells) {}

  const Landscape& landscape;
  MeshStore& meshes;
  Scene scene = Scene::make({.max_in_flight = 32}).value();
  GroundLod ground;
  std::vector<lodkit::SceneHandle> handles;
  std::vector<Load> loads;
  Decision decision;
  GroundDecision ground_decision;
  float thinning = 1;  ///< Multiplies the objects' detail.

  [[nodiscard]] bool is_cell(lodkit::ModelId model) const { return model.index >= landscape.models.size(); }

  void upload(const lodkit::AssetRequest& request) {
    if (is_cell(request.model)) return ground.load(request.model);
    const MeshId id = mesh_of(request.model, request.level);
    meshes.upload(id, landscape.models[id.model].levels[id.level]);
  }

  void evict(const lodkit::AssetRequest& request) {
    if (is_cell(request.model)) return ground.evict(request.model);
    meshes.erase(mesh_of(request.model, request.level));
  }

  /// An engine's loader would read files and generate cells on other threads. This one only waits.
  void finish_loads(float delay, float seconds) {
    std::erase_if(loads, [&](Load& load) {
      load.age += seconds;
      if (load.age < delay) return false;
      if (scene.complete(load.request) == lodkit::Arrival::accepted) upload(load.request);
      return true;
    });
  }

  /// A budget hides nothing. So when even the coarsest levels pass the limit, this lowers the detail, which does.
  void thin_out(const Scene::Frame& frame, double limit) {
    const float before = thinning;
    if (frame.excess > 0) thinning = std::max(0.85f * thinning, 1e-4f);
    if (frame.cost < 0.75 * limit) thinning = std::min(1.05f * thinning, 1.0f);
    decision.is_steady = frame.is_loaded && thinning == before;
  }

  void follow_requests(const Scene::Frame& frame) {
    for (const auto& cancel : frame.cancels)
      std::erase_if(loads, [&](const Load& load) { return load.request == cancel; });
    for (const auto& eviction : frame.evictions) evict(eviction);
    for (const auto& request : frame.loads) loads.push_back({request});
  }
};

Lod::Lod(const Landscape& landscape, const LevelOptions& options, MeshStore& meshes, CellStore& cells)
    : state_(std::make_unique<State>(landscape, options, meshes, cells)) {
  Scene& scene = state_->scene;
  std::vector<lodkit::ModelId> ids;
  for (const Model& model : landscape.models) {
    std::vector<std::size_t> triangles;
    std::vector<std::size_t> bytes;
    for (const Mesh& mesh : model.levels) {
      triangles.push_back(mesh.triangles());
      bytes.push_back(mesh.bytes());
    }
    ids.push_back(scene.add_model(policy_for(model, options.hysteresis), triangles, bytes).value());
  }
  for (std::uint32_t object = 0; object < landscape.objects.size(); ++object) {
    const auto [center, radius] = landscape.bound_of(object);
    state_->handles.push_back(
        scene.add(object, ids[landscape.objects[object].model], lodkit::Instance{center, radius}));
    if (options.is_finest) scene.force(state_->handles.back(), 0);
  }
}

Lod::~Lod() = default;

const Decision& Lod::update(const Camera& camera, const Settings& settings, double other_triangles, float seconds) {
  Scene& scene = state_->scene;
  state_->finish_loads(settings.load_delay, seconds);

  const auto start = std::chrono::steady_clock::now();
  const double limit = std::max(settings.triangle_limit - other_triangles, 0.0);
  scene.set_cost_limit(limit).value();
  scene.set_memory_limit(static_cast<std::uint64_t>(std::min(settings.megabyte_limit * megabyte, 1e18)));
  scene.set_fade_seconds(settings.fades ? fade_seconds : 0).value();
  auto view = lodkit::perspective(camera.eye, lodkit::radians(camera.field_of_view));
  view.detail = settings.detail * state_->thinning * static_cast<float>(camera.size.y / screen_height);
  const auto frustum_of = [&](const glm::mat4& matrix) {
    return settings.culls ? lodkit::Frustum::from_matrix(matrix, lodkit::Depth::minus_one_to_one).value()
                          : lodkit::Frustum();
  };
  Decision& decision = state_->decision;
  decision.tested_boxes = 0;
  decision.hidden_boxes = 0;
  Horizon horizon;
  const auto is_hidden = [&](lodkit::Point<double> low, lodkit::Point<double> high) {
    const bool hides = horizon.hides({low.x, low.y, low.z}, {high.x, high.y, high.z});
    ++decision.tested_boxes;
    if (hides) ++decision.hidden_boxes;
    return hides;
  };
  // What a hill hides from the camera may still cast a shadow into view, so the sun's pass has no test.
  lodkit::Pass passes[]{{.frustum = frustum_of(camera.matrix())},
                        {.frustum = frustum_of(camera.shadow_matrix()), .coarser = settings.coarser_shadows}};
  GroundDecision& ground = state_->ground_decision;
  state_->ground.prepare(camera, passes, seconds, ground);
  const auto prepared = std::chrono::steady_clock::now();
  if (settings.uses_horizon()) {
    horizon = Horizon(camera, ground.patches, ground.whole_distance);
    passes[camera_pass].occludes = is_hidden;
  }
  const auto horizon_time = std::chrono::steady_clock::now() - prepared;
  const Scene::Frame& frame = scene.update(view, passes, seconds);

  decision.milliseconds =
      std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start - horizon_time).count();
  state_->follow_requests(frame);
  state_->ground.finish(frame, ground);
  state_->thin_out(frame, limit);
  list_draws(frame, camera_pass, decision.camera);
  list_draws(frame, shadow_pass, decision.shadow);
  decision.missing = frame.missing;
  decision.loading = state_->loads.size();
  decision.megabytes = static_cast<double>(scene.memory_used()) / megabyte;
  return decision;
}

const GroundDecision& Lod::ground() const { return state_->ground_decision; }

std::string Lod::explain(std::uint32_t object) const {
  return lodkit::explain(state_->scene, state_->handles[object]).sentence();
}

}  // namespace viewer
