#include "support/testing.hpp"

#include <lodkit/bounds.hpp>
#include <lodkit/effects.hpp>
#include <lodkit/range.hpp>
#include <lodkit/screen.hpp>
#include <lodkit/thresholds.hpp>

namespace screen_test {

using namespace lodkit;
using namespace testing;

namespace {

ScreenLod usual(const ScreenOptions& options = {}) {
  return *ScreenLod::from_proportions({0.25f, 0.10f, 0.02f}, options);
}

}  // namespace

TEST_CASE("narrowing the lens adds detail") {
  CHECK(usual().select(view_from({}, 60), Instance{at(20), 1}) == 2);
  CHECK(usual().select(view_from({}, 15), Instance{at(20), 1}) == 0);
}

TEST_CASE("an orthographic view goes by its height at any distance") {
  for (const float distance : {0.0f, 5.0f, 1e6f, 1e30f}) {
    CHECK(usual().select(orthographic(at(0), 10), Instance{at(distance), 1}) == 1);
    CHECK(usual().select(orthographic(at(0), 4), Instance{at(distance), 1}) == 0);
  }
  CHECK(usual().select(orthographic(at(0), 4), Instance{at(inf), 1}) == 3);
}

TEST_CASE("a proportion must be exceeded") {
  const ScreenLod screen = usual({.hide = 0.005f, .unload = 0.001f});
  for (const auto& [height, level] :
       {std::pair<float, Level>{8, 1}, {20, 2}, {100, 3}, {400, hidden}, {2000, unloaded}}) {
    CHECK(screen.select(orthographic(at(0), height), Instance{at(1), 1}) == level);
    CHECK(screen.select(view_from({}, 90), Instance{at(height / 2), 1}) == level);
    CHECK(screen.level_at(2 / height) == level);
    CHECK(screen.level_at(2.001f / height) < level);
  }
  CHECK(ScreenLod::from_proportions({})->level_count() == 1);
  CHECK(ScreenLod::from_proportions({1, 0})->select(view_from(), Instance{at(1e30f), 1}) == 1);
  CHECK(ScreenLod::from_proportions({1, 0})->select(view_from(), Instance{at(inf), 1}) == 2);
}

TEST_CASE("hysteresis is in 1 over the proportion") {
  const ScreenLod screen = usual({.hysteresis = 0.1f});
  CHECK(screen.level_at(1 / 4.39f, 0) == 0);
  CHECK(screen.level_at(1 / 4.41f, 0) == 1);
  CHECK(screen.level_at(1 / 3.61f, 1) == 1);
  CHECK(screen.level_at(1 / 3.59f, 1) == 0);
}

TEST_CASE("an eye inside the bound, or no bound yet, gives level 0") {
  const ScreenLod screen = usual({.hysteresis = 0.9f, .hide = 0.01f});
  auto view = view_from();
  view.detail = 1e-4f;
  CHECK(screen.select(view, Instance{at(9), 10}, hidden) == 0);
  CHECK(screen.select(view, Instance{at(9), -10}, hidden) == 0);
  CHECK(screen.select(view, Instance{at(11), 10}) == hidden);
  CHECK(screen.select(view, Instance{at(1e6f), 0}, hidden) == 0);
  CHECK(screen.select(orthographic(at(0), 10), Instance{at(1e6f), 0}) == 0);
  CHECK(screen.select(view, Instance{at(not_a_number), 0}) == hidden);
}

TEST_CASE("bad proportions are refused with the entry and the cause") {
  CHECK(refusal(ScreenLod::from_proportions({25, 10})) == "proportions[0] is above 1");
  CHECK(refusal(ScreenLod::from_proportions({0.1f, 0.2f})) ==
        "proportions[1] is out of order: the entries must descend");
  CHECK(refusal(ScreenLod::from_proportions({0.1f, -0.2f})) == "proportions[1] is negative");
  CHECK(refusal(ScreenLod::from_proportions({not_a_number})) == "proportions[0] is NaN");
  CHECK(refusal(ScreenLod::from_proportions({}, {.hide = 400})) == "hide is above 1");
}

TEST_CASE("a world bound follows non-uniform, mirrored and sheared transforms") {
  const glm::vec3 x(1, 0, 0), y(0, 1, 0), z(0, 0, 1), origin(0);
  for (const float scale : {10.0f, -10.0f}) {
    CHECK(world_radius(1, glm::vec3(scale, 1, 1)) == 10);
    const auto bound = world_bound(Instance{at(2), 1}, y * scale, -x, z, at(5));
    CHECK(bound.radius == 10);
    CHECK(bound.center == Point<float>(5, 2 * scale, 0));
  }
  const float golden_ratio = 1.6180339f;
  CHECK(world_bound(Instance{origin, 1}, x, x + y, z, origin).radius >= golden_ratio);
}

TEST_CASE("the bound's centre decides, not the mesh's origin") {
  const auto bound = bound_of_box(glm::vec3(98, -2, -1), glm::vec3(102, 2, 1));
  CHECK(bound.center == Point<float>(100, 0, 0));
  CHECK(bound.radius == 3);
  CHECK(usual().select(view_from({100, 0, 10}), bound) == 0);
  CHECK(RangeLod::from_switches({50, 100, 200})->select(view_from({100, 0, 10}), bound) == 0);
}

TEST_CASE("a bound holds all of its points") {
  Random random(1);
  std::vector<glm::vec3> points;
  CHECK(bound_of_points(points).radius == 0);
  points.push_back(at(not_a_number));
  while (points.size() < 50) {
    points.push_back(at(1e4f) + random.point<glm::vec3>(10));
    const auto [center, radius, detail] = bound_of_points(points);
    CHECK(radius < 18);
    for (const glm::dvec3 point : std::span(points).subspan(1)) {
      REQUIRE(glm::distance(point, {center.x, center.y, center.z}) <= radius);
    }
  }
}

TEST_CASE("levels with small errors each get a threshold, and each is chosen") {
  const auto screen = ScreenLod::from_proportions(
      {proportion_for_error(0.002, 10, 1, 1080), proportion_for_error(0.008, 10, 1, 1080)}, {.hysteresis = 0.04f});
  REQUIRE(screen);
  for (const double fov : {30, 60, 90}) {
    std::vector<int> seen{0};
    for (int step = 0; step < 1000; ++step) {
      const Instance object{at(0.1f * static_cast<float>(step)), 10};
      const Level level = screen->select(view_from({}, fov), object, seen.back());
      if (level != seen.back()) seen.push_back(level);
    }
    CHECK(seen == std::vector{0, 1, 2});
  }
}

TEST_CASE("a larger error has a lower threshold, at which it is within the tolerance") {
  float last = 1;
  for (double error = 1e-6; error < 10; error *= 1.5) {
    const float proportion = proportion_for_error(error, 10, 1, 1080);
    const double pixels = error / 20 * proportion * 1080;
    CHECK(proportion < last);
    CHECK(pixels <= 1.000001);
    if (proportion <= 0.5f) CHECK(pixels >= 0.999999);
    last = proportion;
  }
}

TEST_CASE("a threshold from a bad error, radius, tolerance or screen is refused") {
  for (const float proportion : {proportion_for_error(-1, 5, 1, 1080), proportion_for_error(inf, 5, 1, 1080),
                                 proportion_for_error(1, 0, 1, 1080), proportion_for_error(1, -5, -1, 1080),
                                 proportion_for_error(1, 5, not_a_number, 1080), proportion_for_error(1, 5, 1, 0)}) {
    CHECK(refusal(ScreenLod::from_proportions({proportion})) == "proportions[0] is NaN");
  }
}

TEST_CASE("thresholds come from pixels and from geometric error") {
  CHECK(proportion_for_pixels(270, 1080) == 0.25f);
  CHECK(distance_for_pixels(0.1, 2, 1000, degrees(90)) == 25);
  // The same switch both ways: a sphere of radius 5 at a distance of 25 fills a fifth of the screen.
  CHECK(proportion_for_error(0.1, 5, 2, 1000) == 0.2f);
  CHECK(proportion_for_error(0, 5, 2, 1000) == 1);
  CHECK(proportion_for_error(0.002, 10, 1, 1080) > proportion_for_error(0.008, 10, 1, 1080) + 0.01f);
  CHECK(refusal(ScreenLod::from_proportions({proportion_for_pixels(-1080, 1080)})) == "proportions[0] is NaN");
  CHECK(refusal(RangeLod::from_switches({distance_for_pixels(1, 1, 1, degrees(0))})) == "switches[0] is NaN");
}

TEST_CASE("a policy can have a finest level") {
  const ScreenLod phone = *ScreenLod::from_proportions({0.25f, 0.1f}, {.hide = 0.01f, .finest = 1});
  CHECK(phone.select(view_from(), Instance{at(0), 1}) == 1);
  CHECK(phone.select(view_from(), Instance{at(5), 0}) == 1);
  CHECK(phone.level_at(0.1f) == 2);
  CHECK(phone.level_at(0.01f) == hidden);
  CHECK(scaled(phone, {.global = 2})->level_at(1) == 1);
  CHECK(RangeLod::from_switches({off, 100}, {.finest = 1})->level_at(0) == 2);

  const RangeLod nif = *RangeLod::from_extents({{50, 90}, {20, 50}, {5, 20}}, {.finest = 1});
  CHECK(nif.level_at(0) == hidden);
  CHECK(nif.level_at(10) == 1);
  CHECK(nif.level_at(60) == 0);
  CHECK(refusal(ScreenLod::from_proportions({0.25f}, {.hide = 0.01f, .finest = 2})) == "finest is out of range");
}

}  // namespace screen_test
