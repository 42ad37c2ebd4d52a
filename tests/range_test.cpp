#include "support/testing.hpp"

#include <lodkit/range.hpp>

#include "support/csv.hpp"
#include "support/policy_model.hpp"

namespace range_test {

using namespace lodkit;
using namespace testing;

namespace {

RangeLod usual(const RangeOptions& options = {}) { return *RangeLod::from_switches({50, 100, 200}, options); }

std::vector<int> levels_at(const RangeLod& range, std::initializer_list<float> distances) {
  std::vector<int> levels;
  for (const float distance : distances) {
    levels.push_back(range.select(view_from(), at(distance)));
    CHECK(range.level_at(distance) == levels.back());
  }
  return levels;
}

}  // namespace

TEST_CASE("on a threshold the farther level wins") {
  CHECK(levels_at(usual(), {0, std::nextafter(50.0f, 0.0f), 50, 100, 200}) == std::vector{0, 0, 1, 2, 3});
  CHECK(usual().select(view_from(), glm::vec3(30, 0, 40)) == 1);
  CHECK(usual().level_count() == 4);
  CHECK(levels_at(*RangeLod::from_switches({}), {0, 1e30f}) == std::vector{0, 0});
}

TEST_CASE("switches that are off or equal skip their level") {
  CHECK(levels_at(*RangeLod::from_switches({50, -1, 200}), {10, 150, 250}) == std::vector{0, 1, 3});
  CHECK(levels_at(*RangeLod::from_switches(std::vector{0, 50, 50}), {0, 49, 50}) == std::vector{1, 1, 3});
}

TEST_CASE("unload beats hide, which beats the switches, wherever they lie") {
  CHECK(levels_at(usual({.hide = 400, .unload = 800}), {399, 400, 800}) == std::vector<int>{3, hidden, unloaded});
  CHECK(levels_at(usual({.hide = 90, .unload = 70}), {69, 70, 300}) == std::vector<int>{1, unloaded, unloaded});
}

TEST_CASE("hysteresis stops flicker on a threshold") {
  const RangeLod range = usual({.hysteresis = 0.04f});
  std::vector<int> levels;
  Level level = 0;
  for (const float distance : {49.9f, 50.1f, 49.9f, 50.1f, 52.1f, 48.1f, 47.9f}) {
    levels.push_back(level = range.select(view_from(), at(distance), level));
  }
  CHECK(levels == std::vector{0, 0, 0, 0, 1, 1, 0});
  CHECK(range.level_at(52, 0) == 1);
  CHECK(range.level_at(48, 1) == 1);
  CHECK(range.level_at(101, 0) == 2);
  CHECK(range.level_at(51, 17) == 1);
}

TEST_CASE("the last extent wins, gaps are hidden, and coarseness follows near distance") {
  const auto range = *RangeLod::from_extents({{1500, huge}, {900, 1400}, {0, 1000}, {400, 500}, {7, 7}});
  CHECK(levels_at(range, {0, 7, 450, 950, 1000, 1450, 1500, 1e38f, inf}) ==
        std::vector<int>{2, 2, 3, 2, 1, hidden, 0, 0, hidden});
  CHECK(range.coarseness(2) == 0);
  CHECK(range.coarseness(0) == 4);
  CHECK(range.level_with_coarseness(3) == 1);
  CHECK(range.coarseness(hidden) > range.coarseness(0));
}

TEST_CASE("both details multiply every distance") {
  auto view = view_from();
  view.detail = 1.5f;
  CHECK(usual().select(view, at(74.9f)) == 0);
  CHECK(usual().select(view, at(75)) == 1);
  CHECK(usual().select(view, Instance{at(299), 0, 2}) == 1);
  CHECK(usual().select(view, Instance{at(300), 0, 2}) == 2);
}

TEST_CASE("a huge object can be measured to its surface") {
  CHECK(usual().select(view_from(), Instance{at(520), 500}) == 3);
  CHECK(usual({.to_surface = true}).select(view_from(), Instance{at(520), 500}) == 0);
  CHECK(usual({.to_surface = true}).select(view_from(), Instance{at(550), -500}) == 1);
}

TEST_CASE("a reference lens makes zooming add detail, except in an orthographic view") {
  const RangeLod range = usual({.reference_fov = degrees(60)});
  CHECK(range.select(view_from({}, 60), at(200)) == 3);
  CHECK(range.select(view_from({}, 15), at(200)) == 0);
  CHECK(range.select(orthographic(at(0), 1), at(200)) == 3);
  CHECK(usual().select(view_from({}, 15), at(200)) == 3);
}

TEST_CASE("among several views the nearest decides") {
  std::vector views{view_from(at(300)), view_from(at(10))};
  CHECK(usual().select(views, at(0)) == 0);
  views[0].detail = 100;
  CHECK(usual().select(std::span(views), at(-100)) == 0);
  views.clear();
  CHECK(usual().select(views, at(0)) == 3);
}

TEST_CASE("doubles are subtracted before they are rounded, and any size is resolved") {
  const auto view = perspective(glm::dvec3(1e12, 0, 0), degrees(60));
  CHECK(usual().select(view, glm::dvec3(1e12 + 49.99, 0, 0)) == 0);
  CHECK(usual().select(view, glm::dvec3(1e12 + 50.01, 0, 0)) == 1);
  CHECK(usual().select(view, glm::dvec3(1e300, 0, 0)) == 3);
  CHECK(levels_at(*RangeLod::from_switches({1e18f, 1e21f, 1e30f}), {9e17f, 9e20f, 1e21f, 2e30f}) ==
        std::vector{0, 1, 2, 3});
}

TEST_CASE("what is not finite is infinitely far") {
  for (const auto& object : {Instance{at(not_a_number)}, Instance{at(-inf)}, Instance{at(1), not_a_number},
                             Instance{at(1), 1, 0}, Instance{at(0), 1, -1}, Instance{at(1), 1, not_a_number}}) {
    CHECK(usual({.hysteresis = 0.5f}).select(view_from(), object, 0) == 3);
    CHECK(usual({.hide = 400}).select(view_from(), object) == hidden);
    CHECK(usual({.hide = 400, .unload = 300}).select(view_from(), object) == unloaded);
    CHECK(RangeLod::from_extents({{0, inf}})->select(view_from(), object) == hidden);
  }
  CHECK(trips([] { CHECK(usual().select(view_from({}, 0), at(1)) == 3); }));
}

TEST_CASE("a bad table is refused with the entry and the cause") {
  CHECK(refusal(RangeLod::from_switches({50, not_a_number})) == "switches[1] is NaN");
  CHECK(refusal(RangeLod::from_switches({-2})) == "switches[0] is negative");
  CHECK(refusal(RangeLod::from_switches({50, -1, 40})) == "switches[2] is out of order: the entries must ascend");
  CHECK(refusal(RangeLod::from_switches(std::vector<double>(31))) == "accepted");
  CHECK(refusal(RangeLod::from_switches(std::vector<double>(32))) == "switches[31] is past the limit of 32 levels");
  CHECK(refusal(RangeLod::from_switches({}, {.hysteresis = 1})) == "hysteresis must be below 1");
  CHECK(refusal(RangeLod::from_switches({}, {.hysteresis = -1})) == "hysteresis is negative");
  CHECK(refusal(RangeLod::from_switches({}, {.hide = not_a_number})) == "hide is NaN");
  CHECK(refusal(RangeLod::from_switches({}, {.unload = -5})) == "unload is negative");
  CHECK(refusal(RangeLod::from_switches({}, {.reference_fov = radians(60)})).starts_with("reference_fov must lie"));
  CHECK(refusal(RangeLod::from_extents({})) == "extents is empty");
  CHECK(refusal(RangeLod::from_extents({{0, 1}, {1, not_a_number}})) == "extents[1] is NaN");
  CHECK(refusal(RangeLod::from_extents({{5, 1}})).starts_with("extents[0] is out of order"));
  CHECK(refusal(RangeLod::from_extents(std::vector<Extent>(33))) == "extents[32] is past the limit of 32 levels");
}

TEST_CASE("the table with the most runs fits") {
  std::vector<Extent> extents;
  for (float start = 1; extents.size() < max_levels; start += 2) extents.push_back({start, start + 1});
  const auto range = *RangeLod::from_extents(extents, {.hide = 100, .unload = 200});
  CHECK(levels_at(range, {0, 63, 64, 200}) == std::vector<int>{hidden, 31, hidden, unloaded});
}

TEST_CASE("tables from real NIF files are accepted and follow the rules") {
  const auto path = real_data("nif_ranges.csv");
  if (!path) return;
  const auto rows = read_rows(*path);
  REQUIRE(rows.size() == 83);
  for (const auto& row : rows) {
    PolicyModel model;
    for (const std::string& pair : split(row[6], ' ')) {
      model.extents.push_back({std::stof(split(pair, ':')[0]), std::stof(split(pair, ':')[1])});
    }
    const auto range = RangeLod::from_extents(model.extents);
    REQUIRE(refusal(range) == "accepted");
    for (const double edge : model.edges()) {
      for (const auto distance : {static_cast<float>(edge), static_cast<float>(edge * 0.999)}) {
        CHECK(range->select(view_from(), at(distance)) == model.plain_level(distance));
      }
    }
  }
}

}  // namespace range_test
