#include "support/testing.hpp"

#include <map>
#include <unordered_set>

#include <lodkit/interest.hpp>

#include "support/bubble_model.hpp"
#include "support/counting_memory.hpp"

namespace interest_test {

using namespace lodkit;
using namespace testing;

TEST_CASE("two observers share their cubes") {
  const Bubble bubble = *Bubble::make({4});
  Interest interest;
  const ObserverId a = *interest.join(bubble), b = *interest.join(bubble);
  REQUIRE(interest.move_to(a, at(0)));
  REQUIRE(interest.move_to(b, at(1)));
  CHECK(interest.update().size() == 306);
  CHECK(interest.leave(b));
  const auto unloads = interest.update();
  CHECK(unloads.size() == 49);
  CHECK(unloads[0].from == 0);
  CHECK(unloads[0].to == no_level);
  CHECK(interest.cube_count() == 257);

  CHECK_FALSE((interest.leave(b) || interest.move_to(b, at(0)) || interest.observer(b) != nullptr));
  CHECK(refusal(interest.move_to(a, at(inf))) == "position is not finite");
  CHECK(refusal(interest.join(*Bubble::make({4}, {.cube_size = 2}))) ==
        "cube_size differs from that of the other observers");
  REQUIRE(interest.move_to(a, at(100)));
  REQUIRE(interest.move_to(a, at(0)));
  CHECK(interest.update().empty());
}

TEST_CASE("65535 observers may share a cube, and no more may join") {
  const Bubble bubble = *Bubble::make({0});
  Interest interest;
  while (interest.size() < Interest::max_observers) {
    if (!interest.move_to_cube(*interest.join(bubble), {})) FAIL();
  }
  CHECK(refusal(interest.join(bubble)) == "join is past the limit of 65,535 observers");
  CHECK(interest.update().size() == 1);
  CHECK(interest.level_of({}) == 0);
}

TEST_CASE("interest follows the union of the bubbles", "[model]") {
  for (const std::uint64_t seed : seeds(6)) {
    Random random(seed);
    CountingMemory memory;
    Interest interest(memory);
    std::array<ObserverId, 5> ids;
    CubeLevels server;
    for (int tick = 0; tick < shortened(40); ++tick) {
      for (ObserverId& id : ids) {
        if (random.chance(0.05)) interest.leave(id);
        if (interest.observer(id) == nullptr && random.chance(0.5)) id = *interest.join(random_bubble(random));
        if (interest.observer(id) == nullptr) continue;
        if (random.chance(0.1)) REQUIRE(interest.set_bubble(id, random_bubble(random)));
        while (random.chance(0.4)) {
          REQUIRE(interest.move_to_cube(
              id, random_cube(random, random.one_of({1, 1, 6}), interest.observer(id)->center().value_or(Cube()))));
        }
      }
      for (const auto& [cube, from, to] : interest.update()) {
        if (from == to || (server.contains(cube) ? server[cube] : no_level) != from) FAIL("seed " << seed);
        to == no_level ? static_cast<void>(server.erase(cube)) : static_cast<void>(server[cube] = to);
      }

      if (tick % 7 == 0) interest.shrink_to_fit();

      CubeLevels expected;
      const Cube probe = random_cube(random, 8);
      std::map<std::uint32_t, Level> seers, found;
      for (const ObserverId id : ids) {
        const Observer* const observer = interest.observer(id);
        if (observer == nullptr || !observer->center()) continue;
        for (const auto& [cube, level] : cubes_of(observer->bubble().settings(), *observer->center())) {
          Level& finest = expected.emplace(cube, level).first->second;
          finest = std::min(finest, level);
          if (cube == probe) seers[id.index] = level;
        }
      }
      interest.for_each_observer_of(
          probe, [&](ObserverId id, Level level) { REQUIRE(found.emplace(id.index, level).second); });
      REQUIRE(server == expected);
      REQUIRE(interest.cube_count() == server.size());
      REQUIRE(found == seers);
      REQUIRE(interest.level_of(probe) == (server.contains(probe) ? server[probe] : no_level));
      REQUIRE(interest.observer_count(probe) == seers.size());
    }
    CHECK(refusal(interest.validate()) == "accepted");
    CHECK(static_cast<double>(interest.counters().bytes) == Approx(memory.bytes).margin(64));
  }
}

}  // namespace interest_test
