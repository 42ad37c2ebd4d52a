// Built with -ffast-math: finite input still gives right answers, and other input harms nothing.

#include "support/letters.hpp"

#include <lodkit/lodkit.hpp>

using namespace lodkit;
using namespace testing;

namespace {

/// Out of the optimiser's sight, as a position from a file would be.
float opaque(std::uint32_t bits) {
  const volatile std::uint32_t hidden_bits = bits;
  return std::bit_cast<float>(std::uint32_t{hidden_bits});
}

constexpr std::uint32_t odd_bits[]{0x7fc00000, 0xffc00000, 0x7f800000, 0xff800000};

}  // namespace

TEST_CASE("what is not finite is still infinitely far") {
  const auto range = *RangeLod::from_switches({50, 100}, {.hide = 200});
  for (const VectorPath path : vector_paths()) {
    for (const std::uint32_t bits : odd_bits) {
      std::vector positions(64, at(75));
      std::vector<Level> levels(64, 0), expected(64, 1);
      positions[5].y = opaque(bits);
      expected[5] = hidden;
      select_all(range, view_from(), positions, levels, {.widest_path = path});
      CHECK(levels == expected);

      Tracker<glm::vec3, int> tracker;
      const Handle handle = tracker.add(0, tracker.add_policy(range), at(75));
      tracker.update(view_from(), {.widest_path = path});
      tracker.move(handle, positions[5]);
      tracker.update(view_from(), {.widest_path = path});
      CHECK(tracker.level(handle) == hidden);
    }
  }
}

TEST_CASE("a child that is not finite does not disturb its family") {
  for (const VectorPath path : vector_paths()) {
    for (const std::uint32_t bits : odd_bits) {
      std::vector<Letter> map = parent_of_four();
      map[0].child_lod_dist = 10;
      map[2].lod_dist = 20;
      map[3].position.x = opaque(bits);
      World<glm::vec3, char> world;
      REQUIRE(world.add_map({}, map));
      for (int x = 300; x >= 0; --x) {
        world.update(view_from(at(static_cast<float>(x) + 0.5f)), {.widest_path = path});
        REQUIRE(world.is_shown({0, 0}) == (x >= 100));
      }
    }
  }
}

TEST_CASE("a cube's edge is still found by a true division") {
  CHECK(Bubble::make({0}, {.cube_size = opaque(0x42440000)})->cube_at(glm::dvec3(49))->x == 1);
}

TEST_CASE("a fade with no range is still a step, and an eye inside a bound still gets full strength") {
  const auto step = *LightLod::make({.fade_range = opaque(0)});
  const auto by_size = *LightLod::make({.shadow = 0.2f, .hide = 0.1f, .fade_range = 0.05f, .unit = Unit::proportion});
  std::vector<LightStrength> strengths(128);
  for (std::size_t i = 0; i < strengths.size(); ++i) strengths[i] = step.strength_at(static_cast<float>(i));
  for (std::size_t i = 0; i < strengths.size(); ++i)
    CHECK(strengths[i] == LightStrength{i < 80 ? 1.0f : 0, i < 20 ? 1.0f : 0});
  CHECK(by_size.strength(view_from(), Instance{at(1), opaque(0x40000000)}) == LightStrength{1, 1});
}
