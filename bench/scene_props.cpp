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
                        workload("scene/layouts", other_layouts) && workload("scene/real", real) &&
                        workload("scene/threads/props", two_threads) && workload("scene/building", building);

}  // namespace
}  // namespace bench
