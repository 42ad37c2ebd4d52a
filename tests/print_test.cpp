#include "support/testing.hpp"

#include <lodkit/print.hpp>
#include <lodkit/range.hpp>

namespace print_test {

using Catch::Detail::stringify;
using namespace lodkit;

TEST_CASE("levels, cubes, handles and errors print readably") {
  CHECK(level_name(2) == "level 2");
  CHECK(level_name(hidden) == "hidden");
  CHECK(level_name(unloaded) == "unloaded");
  CHECK(stringify(CubeChange{{1, -2, 3}, no_level, 0}) == "(1, -2, 3): no level -> level 0");
  CHECK(stringify(Handle{4, 1}) == "slot 4, generation 1");
  CHECK(stringify(RangeLod::from_switches({50})) == "accepted");
  CHECK(stringify(RangeLod::from_switches({50, 10})) ==
        "refused: switches[1] is out of order: the entries must ascend");
}

}  // namespace print_test
