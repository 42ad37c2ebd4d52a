#include <cstring>

#include <lodkit/scene.hpp>

#include "real_maps.hpp"
#include "shots.hpp"
#include "two_threads.hpp"

namespace bench {
namespace {

constexpr std::size_t model_count = 300;

std::vector<Placed> with_models(const std::vector<Prop>& props) {
  testing::Random random(settings.seed + 1);
  std::vector<Placed> placed;
  for (const Prop& prop : props) {
    const double draw = random.between(0, 0.9999f);
    placed.push_back({prop.position, prop.radius, static_cast<std::uint32_t>(model_count * draw * draw * draw)});
  }
  return placed;
}

struct Ours {
  lodkit::Scene<Vec3, std::uint32_t> scene;
  std::vector<lodkit::SceneHandle> handles;
  std::vector<std::uint32_t> upload;
  lodkit::RunOptions run;
  std::size_t drawn = 0;
  double cost = 0;

  explicit Ours(const std::vector<Placed>& objects, const std::optional<lodkit::SceneOptions>& options = {})
      : scene(*decltype(scene)::make(options.value_or(lodkit::SceneOptions()))), upload(objects.size()) {
    const auto proportion = [](float radii) { return 1 / (radii * view_at({}).lens.half_height()); };
    const auto& ends = ChunkedCuller::ends;
    const auto policy =
        *lodkit::ScreenLod::from_proportions({proportion(ends[0]), proportion(ends[1])}, {.hide = proportion(ends[2])});
    std::vector<lodkit::ModelId> models;
    while (models.size() < model_count)
      models.push_back(
          *(options ? scene.add_model(policy, {4000, 500, 20}, {200'000, 25'000, 1000}) : scene.add_model(policy)));
    for (std::uint32_t id = 0; id < objects.size(); ++id)
      handles.push_back(scene.add(id, models[objects[id].model], lodkit::Instance{objects[id].at, objects[id].radius}));
  }

  void draw(const Shot& shot) {
    const auto& frame = scene.update(view_at(shot.eye), shot.frusta, 1.0f / 60, run);
    for (const lodkit::AssetRequest& load : frame.loads) scene.complete(load);
    for (std::size_t pass = 0; pass < shot.frusta.size(); ++pass) {
      drawn = 0;
      for (const auto& batch : frame.batches(pass)) {
        std::memcpy(&upload[drawn], batch.entities.data(), batch.entities.size_bytes());
        drawn += batch.entities.size();
      }
      for (const auto& fade : frame.fading(pass)) upload[drawn++] = fade.entity;
    }
    cost = frame.cost;
  }
};

struct Theirs {
  ChunkedCuller culler;
  std::vector<std::uint32_t> upload = culler.ids;
  std::size_t drawn = 0;

  void draw(const Shot& shot) {
    for (const ChunkedCuller::Planes& planes : shot.planes) {
      culler.update(shot.eye, planes);
      drawn = culler.starts.back();
      std::memcpy(upload.data(), culler.ids.data(), drawn * sizeof upload[0]);
    }
  }
};

/// The baseline rounds differently, and so may differ for an object on a plane or a threshold.
void race_over(const std::string& name, double target, Ours& ours, Theirs& theirs, const std::vector<Shot>& shots,
               double tolerance, const std::function<void(int)>& before_ours = {}) {
  for (int frame = -100; frame < 0; ++frame) ours.draw(shot_on(shots, frame + frame_count));
  const auto draw_ours = [&](int frame) {
    if (before_ours) before_ours(frame);
    ours.draw(shot_on(shots, frame));
  };
  compare(
      {"Scene, " + name, "chunked culler", target}, {.laps = 120}, draw_ours,
      [&](int frame) { theirs.draw(shot_on(shots, frame)); },
      [&] {
        return std::abs(static_cast<double>(ours.drawn) - static_cast<double>(theirs.drawn)) <=
               3 + tolerance * static_cast<double>(theirs.drawn);
      });
}

void in_square(const std::string& name, float side) {
  const std::vector<Placed> objects = with_models(scatter(scaled(1'000'000), side));
  Ours ours(objects);
  Theirs theirs{{objects, side, model_count}};
  for (const Motion& motion : {look, spin, cut})
    race_over(name + " " + motion.name, motion.target, ours, theirs, film(side, motion, 1), 1e-4);

  const Shot still({side / 2, 2, side / 2}, 0, 1);
  ours.draw(still);
  compare(
      {"Scene, " + name + " still, before the copy", "chunked culler", 100}, {.laps = 20, .frames_a_lap = 10},
      [&](int /*frame*/) { ours.scene.update(view_at(still.eye), still.frusta); },
      [&](int /*frame*/) { theirs.culler.update(still.eye, still.planes[0]); }, [&] { return ours.drawn > 0; });

  race_over(name + " look, 5,000 moving", 1, ours, theirs, film(side, look, 1), 1e-3, [&](int frame) {
    const float sway = 0.05f * static_cast<float>(std::abs(frame % 40 - 20));
    for (std::size_t id = 0; id < scaled(5000); ++id)
      ours.scene.move(ours.handles[id], Vec3{objects[id].at.x + sway, objects[id].at.y, objects[id].at.z});
  });

  const std::vector<Shot> shots = film(side, look, 5);
  Ours full(objects, lodkit::SceneOptions{.memory_limit = 40'000'000, .fade_seconds = 0.25f});
  for (int frame = 0; frame < 200; ++frame) full.draw(shots[0]);
  full.scene.set_cost_limit(0.7 * full.cost).value();
  race_over(name + " look, 5 passes, limits and fades", 2, full, theirs, shots, 0.05);
}

void other_layouts() {
  const auto run = [](const std::string& name, const std::vector<Prop>& props, float side) {
    const std::vector<Placed> objects = with_models(props);
    Ours ours(objects);
    Theirs theirs{{objects, side, model_count}};
    race_over(name, 1, ours, theirs, film(side, look, 1), 1e-3);
  };
  run("1,000 props", scatter(1000, 1000), 1000);
  run("10,000 props", scatter(10'000, 1000), 1000);
  run("clustered", uneven_layouts(scaled(1'000'000), 4000)[0].second, 4100);
  std::vector<Prop> props = scatter(scaled(1'000'000), 8000);
  for (std::size_t id = 0; id < props.size(); id += 50'000) props[id].radius = 300;
  run("a few huge", props, 8000);
}

void real() {
  // The culler's square has to hold every entity.
  constexpr float side = 20'000;
  for (const RealMap& map : real_maps()) {
    const std::vector<Placed> objects = with_models(map.props(side));
    Ours ours(objects);
    Theirs theirs{{objects, side, model_count}};
    for (const Motion& motion : {look, cut})
      race_over(map.name + " " + motion.name, 1, ours, theirs, film(side, motion, 1), 1e-3);
  }
}

void two_threads() {
  constexpr float side = 2000;
  const std::vector<Placed> objects = with_models(scatter(scaled(1'000'000), side));
  const std::vector<Shot> shots = film(side, cut, 1);
  TwoThreads threads;
  Ours one(objects), two(objects);
  two.run.executor = threads;
  // The first frame sorts every object.
  one.draw(shots.back());
  two.draw(shots.back());
  compare(
      {"Scene, dense cut, two threads", "one thread", 1.5}, {.laps = 120},
      [&](int frame) { two.draw(shot_on(shots, frame)); }, [&](int frame) { one.draw(shot_on(shots, frame)); },
      [&] { return one.drawn == two.drawn && one.upload == two.upload; });
}

void building() {
  const std::vector<Placed> objects = with_models(scatter(scaled(1'000'000), 8000));
  const Shot shot({4000, 2, 4000}, 0, 1);
  std::size_t bytes = 0;
  const auto build = [&](int /*frame*/) {
    Ours ours(objects);
    ours.draw(shot);
    bytes = ours.scene.counters().bytes;
  };
  compare(
      {"Scene, adding all and the first frame", "building the culler", 1}, {.laps = 1}, build,
      [&](int /*frame*/) {
        Theirs{{objects, 8000, model_count}}.draw(shot);
      },
      [&] { return bytes > 0; });
  report_limit("Scene, an object", static_cast<double>(bytes) / static_cast<double>(objects.size()), "B", 64);
}

const bool registered = workload("scene/open", [] { in_square("open", 8000); }) &&
                        workload("scene/dense", [] { in_square("dense", 2000); }) &&
                        workload("scene/layouts", other_layouts) && workload("scene/real", real) &&
                        workload("scene/threads", two_threads) && workload("scene/building", building);

}  // namespace
}  // namespace bench
