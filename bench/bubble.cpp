#include <lodkit/bubble.hpp>

#include "baselines/columns.hpp"
#include "baselines/shaped_columns.hpp"
#include "scenes.hpp"

namespace bench {
namespace {

/// Reads every cube.
[[gnu::always_inline]] inline std::int64_t sum_of(const auto& cubes) {
  std::int64_t sum = 0;
  for (const Cube cube : cubes) sum += cube.x + cube.y + cube.z;
  return sum;
}

[[gnu::noinline]] std::int64_t sum_of_five(const lodkit::BubbleDelta& delta) {
  return sum_of(delta.removed()) + sum_of(delta.changed(0, 1)) + sum_of(delta.changed(1, 0)) + sum_of(delta.added(0)) +
         sum_of(delta.added(1));
}

Vec3 middle_of(Cube cube) {
  return {static_cast<float>(cube.x) + 0.5f, static_cast<float>(cube.y) + 0.5f, static_cast<float>(cube.z) + 0.5f};
}

/// A walk out and back again, so that it can repeat.
struct Path {
  std::vector<Cube> cubes{Cube()};

  explicit Path(const auto& next_move) {
    testing::Random random(settings.seed);
    while (cubes.size() < 500) {
      const Cube last = cubes.back(), by = next_move(random);
      if (by != Cube()) cubes.push_back({last.x + by.x, last.y + by.y, last.z + by.z});
    }
    for (std::size_t i = cubes.size() - 2; i > 0; --i) cubes.push_back(cubes[i]);
  }

  Cube operator()(int frame) const { return cubes[static_cast<std::size_t>(frame) % cubes.size()]; }
};

Cube any_step(testing::Random& random) {
  return {random.one_of({-1, 0, 1}), random.one_of({-1, 0, 1}), random.one_of({-1, 0, 1})};
}

void moves(const std::vector<int>& radii, double step_target) {
  const std::string size = " {" + std::to_string(radii[0]) + ", " + std::to_string(radii[1]) + "}";
  const lodkit::Bubble bubble = *lodkit::Bubble::make(radii);
  // `baseline(from, to)` returns the sum of its cubes.
  const auto follow = [&](const Path& path, Round round, const auto& baseline) {
    lodkit::Observer observer(bubble);
    std::int64_t ours = sum_of_five(*observer.move_to_cube(path(0))), theirs = ours;
    return race(round,
                {[&](int frame) { ours += sum_of_five(*observer.move_to(middle_of(path(frame + 1)))); },
                 [&](int frame) { theirs += baseline(path(frame), path(frame + 1)); }},
                [&] { return ours == theirs; });
  };
  Columns columns;
  const auto by_columns = [&](Cube from, Cube to) {
    columns.move(from, to, radii);
    return sum_of(columns.cells);
  };

  const Path steps(any_step);
  const auto step = follow(steps, {.laps = 1000}, by_columns);
  report("bubble step" + size + ", read through its five lists", step[0].mean, "columns", step[1].mean, step_target);

  HashSets sets;
  sets.move(steps(0), radii);
  const auto hashed = follow(steps, {.laps = 20}, [&](Cube /*from*/, Cube to) {
    sets.move(to, radii);
    return sum_of(sets.cells);
  });
  report("bubble step" + size, hashed[0].mean, "hash sets", hashed[1].mean, 200);

  const auto leap = follow(Path([](auto& /*random*/) { return Cube{3, 0, 0}; }), {}, by_columns);
  report("bubble leap, 3 along x each time" + size, leap[0].mean, "columns", leap[1].mean, 2);
  const auto any_leap =
      follow(Path([](auto& random) {
               return Cube{random.one_of({-3, 2}), random.one_of({-2, 0, 1, 3}), random.one_of({-3, -1, 0, 2})};
             }),
             {}, by_columns);
  report("bubble leap, a new one each time" + size, any_leap[0].mean, "columns", any_leap[1].mean, 3);

  lodkit::Observer still(bubble);
  const lodkit::CubeRange ball = still.move_to_cube({}) ? still.held() : lodkit::CubeRange();
  const std::vector<Cube> offsets(ball.begin(), ball.end());
  std::vector<Cube> copy(offsets.size());
  const auto teleport = follow(Path([](auto& random) {
                                 return Cube{random.one_of({-500, 500}), 0, 0};
                               }),
                               {.laps = 100}, [&](Cube from, Cube to) {
                                 std::int64_t sum = 0;
                                 for (const Cube center : {from, to}) {
                                   std::copy(offsets.begin(), offsets.end(), copy.begin());
                                   benchmark::ClobberMemory();
                                   sum += sum_of(copy) + std::ssize(copy) * center.x;
                                 }
                                 return sum;
                               });
  report("bubble teleport" + size, teleport[0].mean, "copying the cubes", teleport[1].mean, 0.5);

  std::size_t changed = 0;
  const auto inside =
      race(Round::for_items(1), {[&](int frame) {
             changed += still.move_to(Vec3{static_cast<float>(frame & 7) / 8, 0.5f, 0.5f})->removed().size();
           }},
           [&] { return changed == 0; });
  report_limit("bubble move inside a cube" + size, inside[0].mean * 1e9, "ns", 5);
}

/// The options that change how lists are made or read, each beside columns that list the same cubes, in any order.
void options() {
  const Path steps(any_step);
  const std::vector<int> two{4, 16}, eight{2, 4, 6, 8, 10, 12, 14, 16};
  const lodkit::CubeBox ground{{INT32_MIN, -8, INT32_MIN}, {INT32_MAX, 8, INT32_MAX}};
  const std::tuple<std::string, std::vector<int>, lodkit::BubbleOptions> cases[]{
      {"8 levels", eight, {}},
      {"nearest first", two, {.nearest_first = true}},
      {"bounds", two, {.bounds = ground}},
      {"cylinder", two, {.shape = lodkit::Shape::cylinder, .half_height = 10}}};
  for (const auto& [name, given_radii, given] : cases) {
    const std::vector<int>& radii = given_radii;
    lodkit::Observer observer(*lodkit::Bubble::make(radii, given));
    const bool is_plain_ball = given.shape == lodkit::Shape::ball && given.bounds != ground;
    Columns plain;
    ShapedColumns shaped(radii, given);
    std::int64_t our_sum = 0, their_sum = 0;
    const auto level_path = [&](int frame) { return Cube{steps(frame).x, steps(frame).y % 2, steps(frame).z}; };
    benchmark::DoNotOptimize(observer.move_to_cube(level_path(0)));
    const auto ours = [&](int frame) {
      observer.move_to(middle_of(level_path(frame + 1)))->for_each_list([&](auto, auto, const auto& cubes) {
        our_sum += sum_of(cubes);
      });
    };
    const auto theirs = [&](int frame) {
      if (is_plain_ball) {
        plain.move(level_path(frame), level_path(frame + 1), radii);
      } else {
        shaped.move(level_path(frame), level_path(frame + 1));
      }
      their_sum += sum_of(is_plain_ball ? plain.cells : shaped.cells);
    };
    compare({"bubble step, " + name, "columns"}, {}, ours, theirs, [&] { return our_sum == their_sum; });
  }

  const lodkit::Bubble bubbles[]{*lodkit::Bubble::make({4, 16}), *lodkit::Bubble::make({5, 18})};
  lodkit::Observer observer(bubbles[0]);
  time_alone("Observer::set_bubble {4, 16} to {5, 18}", {.laps = 100}, [&](int frame) {
    if (observer.move_to_cube({})) benchmark::DoNotOptimize(sum_of_five(*observer.set_bubble(bubbles[1 - frame % 2])));
  });
  time_alone("Bubble::make {12, 32}", {.laps = 4}, [](int /*frame*/) {
    benchmark::DoNotOptimize(lodkit::Bubble::make({12, 32}));
  });
}

const bool registered = workload("bubble/moves",
                                 [] {
                                   moves({4, 16}, 5);
                                   moves({12, 32}, 4);
                                 }) &&
                        workload("bubble/options", options);

}  // namespace
}  // namespace bench
