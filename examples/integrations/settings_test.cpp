// A game's own tests of its LOD settings. <lodkit/print.hpp> makes their failures readable.

#include <lodkit/bubble.hpp>
#include <lodkit/print.hpp>
#include <lodkit/range.hpp>

#include "support/catch.hpp"

using lodkit::level_name;

TEST_CASE("trees keep their finest mesh within bow range") {
  const auto trees = lodkit::RangeLod::from_switches({60, 120}, {.hide = 400});
  REQUIRE(trees);
  CHECK(level_name(trees->level_at(55)) == "level 0");
  CHECK(level_name(trees->level_at(500)) == "hidden");
}

TEST_CASE("three mistakes, to show what a failure prints", "[.mistakes]") {
  CHECK(level_name(lodkit::RangeLod::from_switches({60}, {.hide = 400})->level_at(500)) == "level 1");
  CHECK(lodkit::Cube{1, 2, 3} == lodkit::Cube{1, 2, -3});
  CHECK(lodkit::RangeLod::from_switches({120, 60}));
}
