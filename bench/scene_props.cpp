#include "real_maps.hpp"
#include "scene/sides.hpp"
#include "two_threads.hpp"

// Scene on fields of props that stay where they are.

namespace bench {
namespace {

void in_square(const std::string& name, float side) {
  const Field field = million_props(side);
  SceneSide ours(field);
  CullerSide theirs(field);
  for (const Motion& motion : {look, fly, cut})
    compare_films({"Scene, " + name + " " + motion.name, culler_name, 1.4}, ours, theirs, film(side, motion, 1));

  const Shot still({side / 2, 2, side / 2}, 0, 1);
  ours.draw(still);
  theirs.draw(still);
  compare(
      {"Scene, " + name + " still, before the copy", culler_name, 100}, {.laps = 20, .frames_a_lap = 10},
      [&](int /*frame*/) { ours.update(still); },
      [&](int /*frame*/) { theirs.culler.update(still.eye, still.zoom(), still.planes[0]); },
      [&] { return draw_alike(ours.upload.drawn(), theirs.upload.drawn()); });
}

/// An occlusion test that takes next to no time: a round wall about the eye.
struct RoundWall {
  static constexpr double radius = 390;  ///< About a fifth of what the dense square draws is inside it.

  Vec3 eye{};
  std::size_t questions = 0;

  bool operator()(lodkit::Point<double> low, lodkit::Point<double> high) {
    ++questions;
    const double x = std::max({low.x - eye.x, eye.x - high.x, 0.0});
    const double z = std::max({low.z - eye.z, eye.z - high.z, 0.0});
    return x * x + z * z > radius * radius;
  }
};

void behind_wall() {
  constexpr int last_frame = 240;
  constexpr double most_time = 0.5, least_objects_a_box = 20;
  const Field field = million_props(dense_side);
  const std::vector<Shot> shots = film(dense_side, look, 1);
  RoundWall wall;
  SceneSide walled(field), open(field);
  walled.occludes = wall;
  const auto move_wall = [&](int frame) { wall = {shot_on(shots, frame).eye}; };
  Replay ours(last_frame), theirs(last_frame);
  for (int play = 0; play < play_count(); ++play) {
    ours.play({.run = filming(walled, shots).run, .prepare = move_wall});
    theirs.play({.run = filming(open, shots).run});
  }

  // Of the last frame. What is in the frustum but out of range is not counted, which only lowers the last row.
  std::vector<Drawn> kept = walled.upload.drawn(), all = open.upload.drawn();
  std::sort(kept.begin(), kept.end());
  std::sort(all.begin(), all.end());
  require_agreement(std::includes(all.begin(), all.end(), kept.begin(), kept.end()));
  const auto count = static_cast<double>(all.size());
  report_multiple("Scene, dense behind a wall", ours.timing().mean, "no occlusion test", theirs.timing().mean,
                  most_time);
  report_limit("Scene, dense behind a wall, still drawn", 100 * static_cast<double>(kept.size()) / count, "%",
               no_target);
  report_least("Scene, dense behind a wall, objects for each box asked about",
               count / static_cast<double>(wall.questions), least_objects_a_box);
}

void in_layout(const std::string& name, const std::vector<Prop>& props, float side, const Motion& motion = look) {
  const Field field = field_of(props);
  SceneSide ours(field);
  CullerSide theirs(field);
  compare_films({"Scene, " + name, culler_name, 1}, ours, theirs, film(side, motion, 1));
}

void other_layouts() {
  in_layout("1,000 props", scatter(1000, 1000), 1000);
  in_layout("10,000 props", scatter(10'000, 1000), 1000);
  in_layout("clustered", uneven_layouts(scaled(1'000'000), 4000)[0].second, 4100);
  std::vector<Prop> props = scatter(scaled(1'000'000), open_side);
  for (std::size_t id = 0; id < props.size(); id += 50'000) props[id].radius = 300;
  in_layout("a few huge", props, open_side);
}

void real() {
  constexpr float side = 20'000;
  for (const RealMap& map : real_maps()) {
    for (const Motion& motion : {look, cut}) in_layout(map.name + " " + motion.name, map.props(side), side, motion);
  }
}

void on_two_threads(const std::string& name, float side, const Motion& motion) {
  const Field field = million_props(side);
  TwoThreads threads;
  SceneSide one(field), two(field);
  two.run.executor = threads;
  compare_films({"Scene, " + name + " " + motion.name + ", two threads", "one thread", 1}, two, one,
                film(side, motion, 1));
}

void two_threads() {
  on_two_threads("open", open_side, look);
  on_two_threads("dense", dense_side, cut);
}

void building() {
  const Field field = million_props(open_side);
  const Shot shot({open_side / 2, 2, open_side / 2}, 0, 1);
  std::vector<Drawn> ours, theirs;
  const auto first_frame = [&](auto side) {
    side.draw(shot);
    return side.upload.drawn();
  };
  compare(
      {"Scene, adding all and the first frame", "building the culler", 1}, {.laps = 1},
      [&](int /*frame*/) { ours = first_frame(SceneSide(field)); },
      [&](int /*frame*/) { theirs = first_frame(CullerSide(field)); }, [&] { return draw_alike(ours, theirs); });
}

const bool registered = workload("scene/open", [] { in_square("open", open_side); }) &&
                        workload("scene/dense", [] { in_square("dense", dense_side); }) &&
                        workload("scene/occlusion", behind_wall) && workload("scene/layouts", other_layouts) &&
                        workload("scene/real", real) && workload("scene/threads/props", two_threads) &&
                        workload("scene/building", building);

}  // namespace
}  // namespace bench
