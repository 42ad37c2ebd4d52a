#include "support/testing.hpp"

#include <unordered_set>

#include <lodkit/bubble.hpp>

#include "support/bubble_model.hpp"
#include "support/counting_memory.hpp"

namespace bubble_test {

using namespace lodkit;
using namespace testing;

namespace {

Observer arrived(const Result<Bubble>& bubble, glm::dvec3 position = {}) {
  Observer observer(*bubble);
  REQUIRE(observer.move_to(position));
  return observer;
}

/// Applies a delta as a client would, and checks that each cube is what the delta takes it for, and is named once.
void apply(const BubbleDelta& delta, CubeLevels& client, const Observer& observer) {
  std::unordered_set<Cube> named;
  std::size_t faults = 0, removed = 0;
  delta.for_each_list([&](Level from, Level to, const CubeRange& cubes) {
    double last_distance = 0;
    for (const Cube cube : cubes) {
      const auto held = client.find(cube);
      if (!named.insert(cube).second || (held == client.end() ? no_level : held->second) != from) ++faults;
      if (to == no_level) removed += client.erase(cube);
      if (to != no_level) client[cube] = to;
      if (to > from || !observer.bubble().settings().options.nearest_first) continue;
      const double distance = glm::distance(cube.as<glm::dvec3>(), observer.center()->as<glm::dvec3>());
      if (distance < std::exchange(last_distance, distance)) ++faults;
    }
  });
  REQUIRE(faults == 0);
  REQUIRE(delta.removed().size() == removed);
  const CubeRange all_removed = delta.removed();
  REQUIRE(std::none_of(all_removed.begin(), all_removed.end(), [&](Cube cube) { return client.contains(cube); }));
  REQUIRE(delta.empty() == named.empty());
}

}  // namespace

TEST_CASE("bubbles have the published sizes") {
  for (const auto& [radius, fine, coarse] :
       {std::array{1U, 7U, 250U}, {2U, 33U, 2076U}, {3U, 123U, 7030U}, {4U, 257U, 16820U}}) {
    const auto bubble = Bubble::make(std::vector{radius, 4 * radius});
    Observer observer(*bubble);
    const auto delta = observer.move_to(glm::vec3());
    CHECK(delta->added(0).size() == fine);
    CHECK(delta->added(1).size() == coarse);
    CHECK(delta->removed().empty());
    CHECK(bubble->size(1) == coarse);
    CHECK(bubble->size() == fine + coarse);
    CHECK(observer.held().size() == fine + coarse);
  }
}

TEST_CASE("a position's cube is the floor of a true division") {
  const auto cube_x = [](double size, auto x) {
    return Bubble::make({0}, {.cube_size = size})->cube_at(std::array{x, x, x})->x;
  };
  CHECK(cube_x(16, -0.5) == -1);
  CHECK(cube_x(16, -16.0) == -1);
  CHECK(cube_x(16, 16.0) == 1);
  CHECK(cube_x(16, -0.0) == 0);
  CHECK(cube_x(49, 49.0) == 1);  // 49 * (1 / 49) is below 1.
  CHECK(cube_x(0.1, 0.3f) == 3);
  CHECK(cube_x(1, 2147483647.9) == INT32_MAX);
}

TEST_CASE("steps along one, two and three axes") {
  Observer observer = arrived(Bubble::make({4, 16}));
  const auto sizes = [&](glm::dvec3 to) {
    const BubbleDelta delta = *observer.move_to(to);
    CHECK(
        (delta.added(1).size() == delta.removed().size() && delta.changed(0, 1).size() == delta.changed(1, 0).size()));
    return std::pair<int, int>(delta.removed().size(), delta.changed(1, 0).size());
  };
  CHECK(sizes({1, 0, 0}) == std::pair(797, 49));
  CHECK(sizes({0, -1, 0}) == std::pair(1125, 67));
  CHECK(sizes({1, 0, 1}) == std::pair(1393, 85));
}

TEST_CASE("a bubble changes in place") {
  Observer ball = arrived(Bubble::make({8}));
  CHECK(ball.set_bubble(*Bubble::make({4}))->removed().size() == 1852);
  CHECK(ball.held().size() == 257);
  Observer disc = arrived(Bubble::make({10}, {.shape = Shape::disc}));
  CHECK(disc.set_bubble(*Bubble::make({20}, {.shape = Shape::disc}))->added(0).size() == 940);
  CHECK(disc.move_to(glm::dvec3(0, 1e30, 0))->empty());
  CHECK_FALSE(disc.set_bubble(ball.bubble()));
  CHECK(disc.move_to(glm::dvec3(0, 50.5, 0)));
  CHECK(disc.set_bubble(ball.bubble()));
  CHECK(disc.center() == Cube{0, 50, 0});

  const Bubble coarser = *Bubble::make({4}, {.cube_size = 2});
  CHECK(refusal(ball.set_bubble(coarser)) == "cube_size differs from that of the cubes held: leave first");
  CHECK(ball.leave().removed().size() == 257);
  CHECK(ball.set_bubble(coarser)->empty());
  CHECK(ball.leave().empty());
}

TEST_CASE("teleports, the same cube, and a reset") {
  Observer observer = arrived(Bubble::make({4}), {-2147483644.0, 0, 0});
  const auto teleport = observer.move_to(glm::dvec3(2147483643.5, 0, 0));
  CHECK(teleport->removed().size() == 257);
  CHECK(teleport->added(0).size() == 257);
  const auto cubes = teleport->added(0).as<glm::ivec3>();
  CHECK(std::count(cubes.begin(), cubes.end(), glm::ivec3(INT32_MAX, 0, 0)) == 1);
  CHECK(observer.move_to(glm::dvec3(2147483643.1, 0.9, 0))->empty());
  CHECK(observer.move_to_cube(Cube::from(glm::ivec3(2147483643, 0, 0)))->empty());
  CHECK(observer.reset().added(0).size() == 257);
  CHECK(observer.reset().removed().empty());
  CHECK(teleport->added(1).empty());
  CHECK(teleport->changed(0, 0).empty());
  CHECK(teleport->changed(200, 0).empty());
  CHECK(observer.level_of({INT32_MIN, 0, 0}) == no_level);
}

TEST_CASE("a margin stops dithering on an edge") {
  const Shape shape = GENERATE(Shape::ball, Shape::disc);
  Observer observer = arrived(Bubble::make({2}, {.cube_size = 10, .margin = 2, .shape = shape}));
  const auto center_after = [&](double x) {
    REQUIRE(observer.move_to(glm::dvec3(x, shape == Shape::disc ? 100 * x : 0, 0)));
    return observer.center()->x;
  };
  CHECK(center_after(10.1) == 0);
  CHECK(center_after(11.9) == 0);
  CHECK(center_after(12) == 1);
  CHECK(center_after(8.1) == 1);
  CHECK(center_after(7.9) == 0);
}

TEST_CASE("bad settings and positions are refused, and change nothing") {
  CHECK(refusal(Bubble::make({})) == "radii is empty");
  CHECK(refusal(Bubble::make({-1})) == "radii[0] is negative");
  CHECK(refusal(Bubble::make({4, 3})).starts_with("radii[1] is out of order"));
  CHECK(refusal(Bubble::make(std::vector<std::uint64_t>{4, 1ULL << 32})) == "radii[1] is past the limit of 128 cubes");
  CHECK(refusal(Bubble::make({0, 1, 2, 3, 4, 5, 6, 7, 8})) == "radii[8] is past the limit of 8 levels");
  CHECK(refusal(Bubble::make({1}, {.cube_size = 0})) == "cube_size must be above 0");
  CHECK(refusal(Bubble::make({1}, {.cube_size = inf})) == "cube_size is not finite");
  CHECK(refusal(Bubble::make({1}, {.margin = not_a_number})) == "margin is NaN");
  CHECK(refusal(Bubble::make({1}, {.half_height = 129})) == "half_height is past the limit of 128 cubes");
  CHECK(refusal(Bubble::make({1}, {.bounds = {{1, 0, 0}, {}}})) == "bounds is empty");

  Observer observer = arrived(Bubble::make({4}), {2147483643.0, 0, 0});
  CHECK(refusal(observer.move_to(at(not_a_number))) == "position is not finite");
  for (const double x : {2147483644.0, -2147483644.5, 1e300}) {
    CHECK(refusal(observer.move_to(glm::dvec3(x, 0, 0))) == "position puts cubes past the 32-bit range");
  }
  CHECK_FALSE(observer.set_bubble(*Bubble::make({5})));
  CHECK(observer.center() == Cube{2147483643, 0, 0});
  CHECK(observer.held().size() == 257);
}

TEST_CASE("the largest bubble works") {
  Observer observer = arrived(Bubble::make({127, 128}, {.shape = Shape::box}));
  CHECK(observer.held().size() == 257 * 257 * 257);
  CHECK(observer.move_to_cube({0, 0, 256})->removed().size() == 257 * 257 * 256);
  CHECK(observer.move_to_cube({0, 1, 256})->removed().size() == 257 * 257);
}

TEST_CASE("a client that only applies deltas always holds exactly the bubble", "[model]") {
  for (const std::uint64_t seed : seeds(60)) {
    INFO("seed " << seed);
    Random random(seed);
    Observer observer(random_bubble(random));
    CubeLevels client;
    Cube cube, by;
    for (int move = 0; move < shortened(30); ++move) {
      if (random.chance(0.7)) by = random_cube(random, random.one_of({0, 1, 1, 1, 3, 10, 20}));
      if (random.chance(0.3)) by = {-by.x, -by.y, -by.z};
      cube = random.chance(0.2) ? by : Cube{cube.x + by.x, cube.y + by.y, cube.z + by.z};
      const std::size_t action = random.below(12);
      if (action == 0) client.clear();
      apply(action == 0   ? observer.reset()
            : action == 1 ? observer.leave()
            : action < 5  ? *observer.set_bubble(random_bubble(random))
                          : *observer.move_to(cube.as<glm::dvec3>() + 0.5),
            client, observer);
      REQUIRE(
          (client == (observer.center() ? cubes_of(observer.bubble().settings(), *observer.center()) : CubeLevels())));
      const CubeRange held = observer.held();
      REQUIRE(held.size() == client.size());
      REQUIRE(
          std::all_of(held.begin(), held.end(), [&](Cube each) { return client.at(each) == observer.level_of(each); }));
      const Cube probe = random_cube(random, 9, cube);
      REQUIRE((observer.level_of(probe) != no_level) == client.contains(probe));
    }
  }
}

TEST_CASE("observers share the tables, keep them alive, and step with no memory of their own") {
  static_assert(sizeof(Observer) < 1024);
  CountingMemory shared, own;
  {
    std::vector<Observer> observers;
    for (const CubeBox& bounds : {CubeBox(), CubeBox{{INT32_MIN, 0, INT32_MIN}}}) {
      observers.insert(observers.end(), 5000, Observer(*Bubble::make({4, 16}, {.bounds = bounds}, shared), own));
    }
    const std::size_t allocations = shared.allocations;
    for (Observer& observer : observers) {
      REQUIRE(observer.move_to_cube({}));
      REQUIRE(observer.move_to_cube({1, 1, 0}));
      REQUIRE(observer.move_to_cube({99, 0, 0}));
    }
    CHECK(shared.allocations == allocations);
    CHECK(own.allocations == 0);
    CHECK(shared.bytes < 1'000'000);
    CHECK(observers[0].move_to_cube({95, 0, 0}));
    CHECK(observers[0].bytes() == own.bytes);
  }
  CHECK(shared.bytes + own.bytes == 0);
}

TEST_CASE("nearby cubes spread evenly over a hash table") {
  std::array<int, 1024> low{}, high{};
  const Observer observer = arrived(Bubble::make({32}));
  for (const Cube cube : observer.held()) {
    ++low[std::hash<Cube>()(cube) % 1024];
    ++high[std::hash<Cube>()(cube) >> (8 * sizeof(std::size_t) - 10)];
  }
  for (const auto& bins : {low, high}) CHECK(*std::max_element(bins.begin(), bins.end()) < 190);
}

TEST_CASE("options that do not suit the shape are refused") {
  const Shape shape = GENERATE(Shape::ball, Shape::disc);
  CHECK(refusal(Bubble::make({1}, {.shape = shape, .half_height = 0})) == "half_height has no effect on this shape");

  const CubeBox aside = GENERATE(CubeBox{{0, 1, 0}, {5, 5, 5}}, CubeBox{{0, -5, 0}, {5, -1, 5}});
  const Error error = Bubble::make({1}, {.shape = Shape::disc, .bounds = aside}).error();
  CHECK(error.code == ErrorCode::excludes_the_disc);
  CHECK(error.message().starts_with("bounds "));
  CHECK(Bubble::make({1}, {.shape = Shape::disc, .up = Axis::z, .bounds = aside}));
  CHECK(Bubble::make({1}, {.bounds = aside}));
}

TEST_CASE("the radii of a temporary bubble last through a loop") {
  int sum = 0;
  for (const int radius : Bubble::make({1, 2})->settings().radii) sum += radius;
  CHECK(sum == 3);
  CHECK(Bubble::make({1})->size() == 7);
  STATIC_REQUIRE(detail::lends_lists<BubbleSettings>);
}

}  // namespace bubble_test
