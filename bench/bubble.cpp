#include <lodkit/bubble.hpp>
#include <lodkit/proximity.hpp>

#include "baselines/columns.hpp"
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

void moves(benchmark::State& state, const std::vector<int>& radii) {
  const std::string size = " {" + std::to_string(radii[0]) + ", " + std::to_string(radii[1]) + "}";
  const lodkit::Bubble bubble = *lodkit::Bubble::make(radii);
  // `baseline(from, to)` returns the sum of its cubes.
  const auto compare = [&](const Path& path, Round round, const auto& baseline) {
    lodkit::Observer observer(bubble);
    std::int64_t ours = sum_of_five(*observer.move_to_cube(path(0))), theirs = ours;
    return race(state, round,
                {[&](int frame) { ours += sum_of_five(*observer.move_to(middle_of(path(frame + 1)))); },
                 [&](int frame) { theirs += baseline(path(frame), path(frame + 1)); }},
                [&] { return ours == theirs; });
  };
  Columns columns;
  const auto by_columns = [&](Cube from, Cube to) {
    columns.move(from, to, radii);
    return sum_of(columns.cells);
  };

  const Path steps([](auto& random) {
    return Cube{random.one_of({-1, 0, 1}), random.one_of({-1, 0, 1}), random.one_of({-1, 0, 1})};
  });
  const auto step = compare(steps, {.laps = 1000}, by_columns);
  report("bubble step" + size, step[0].mean, "columns", step[1].mean, 4);

  HashSets sets;
  sets.move(steps(0), radii);
  const auto hashed = compare(steps, {.laps = 20}, [&](Cube /*from*/, Cube to) {
    sets.move(to, radii);
    return sum_of(sets.cells);
  });
  report("bubble step" + size, hashed[0].mean, "hash sets", hashed[1].mean, 200);

  const auto leap = compare(Path([](auto& /*random*/) { return Cube{3, 0, 0}; }), {}, by_columns);
  report("bubble leap, 3 along x each time" + size, leap[0].mean, "columns", leap[1].mean, 2);
  const auto any_leap =
      compare(Path([](auto& random) {
                return Cube{random.one_of({-3, 2}), random.one_of({-2, 0, 1, 3}), random.one_of({-3, -1, 0, 2})};
              }),
              {}, by_columns);
  report("bubble leap, a new one each time" + size, any_leap[0].mean, "columns", any_leap[1].mean, no_target);

  lodkit::Observer still(bubble);
  const lodkit::CubeRange ball = still.move_to_cube({}) ? still.held() : lodkit::CubeRange();
  const std::vector<Cube> offsets(ball.begin(), ball.end());
  std::vector<Cube> copy(offsets.size());
  const auto teleport = compare(Path([](auto& random) {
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
      race(state, Round::for_items(1), {[&](int frame) {
             changed += still.move_to(Vec3{static_cast<float>(frame & 7) / 8, 0.5f, 0.5f})->removed().size();
           }},
           [&] { return changed == 0; });
  report_limit("bubble move inside a cube" + size, inside[0].mean * 1e9, "ns", 5);
}

void proximity(benchmark::State& state, std::size_t count) {
  testing::Random random(settings.seed);
  const double reach = 2 * std::cbrt(static_cast<double>(count));
  std::vector<lodkit::Body> stars(count);
  lodkit::Catalogue<std::size_t> catalogue;
  for (std::size_t i = 0; i < count; ++i) {
    stars[i] = {random.point<lodkit::Point<double>>(reach), random.between(1, 3)};
    if (!catalogue.add(i, stars[i])) std::abort();
  }
  struct Sphere {
    lodkit::Point<double> at;
    double squared_radius;
  };
  std::vector<Sphere> spheres(count);
  std::transform(stars.begin(), stars.end(), spheres.begin(), [](const auto& s) {
    return Sphere{s.position, s.threshold * s.threshold};
  });
  const Flight flight(0, 0.5);
  const auto eye = [&](int frame) {
    return lodkit::Point<double>(flight(frame).x * reach / 300, 0, flight(frame).z * reach / 300);
  };
  lodkit::Visitor<std::size_t> visitor;
  std::vector<std::uint8_t> ours(count), theirs(count);
  const auto visit = [&](int frame) {
    const auto delta = visitor.move_to(catalogue, eye(frame));
    for (const auto& star : delta->left) ours[star.entity] = 0;
    for (const auto& star : delta->entered) ours[star.entity] = 1;
  };
  const auto test_each = [&](int frame) {
    const lodkit::Point<double> at = eye(frame);
    std::uint8_t* inside = theirs.data();
    for (const Sphere& star : spheres) {
      const lodkit::Point<double> d = star.at - at;
      *inside++ = d.x * d.x + d.y * d.y + d.z * d.z <= star.squared_radius;
    }
  };
  const auto times = race(state, Round::for_items(count), {visit, test_each}, [&] { return ours == theirs; });
  report("proximity, " + std::to_string(count) + " stars", times[0].mean, "testing each", times[1].mean,
         count > 1000 ? 100 : 0.9);
}

const bool registered = workload("bubble",
                                 [](benchmark::State& state) {
                                   moves(state, {4, 16});
                                   moves(state, {12, 32});
                                 }) &&
                        at_two_sizes("proximity", proximity, 1'000'000);

}  // namespace
}  // namespace bench
