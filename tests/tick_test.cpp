#include "support/testing.hpp"

#include <lodkit/effects/tick.hpp>

namespace tick_test {

using namespace lodkit;
using namespace testing;

namespace {

constexpr float frame = 1.0f / 60;

int count_due(Tick& tick, int frames, float seconds) {
  int count = 0;
  for (; frames > 0; --frames) count += tick.due(seconds) ? 1 : 0;
  return count;
}

std::vector<Tick> crowd_of(int size) {
  std::vector<Tick> ticks;
  ticks.reserve(static_cast<std::size_t>(size));
  for (int i = 0; i < size; ++i) ticks.push_back(*Tick::make(0.2f, static_cast<double>(i) / size));
  return ticks;
}

int count_due(std::vector<Tick>& ticks, float seconds) {
  int count = 0;
  for (Tick& tick : ticks) count += count_due(tick, 1, seconds);
  return count;
}

}  // namespace

TEST_CASE("a tick and its slices keep their average rate at any frame rate above it") {
  const int rate = GENERATE(31, 40, 59, 60, 61, 144);
  const double jitter = GENERATE(0.0, 0.1, 0.2);
  const auto size = GENERATE(as<std::size_t>(), 1, 7, 1000);
  CAPTURE(rate, jitter, size);
  Random random(1);
  Tick timer = *Tick::make(1.0f / 30);
  Tick slicer = timer;
  std::vector<int> visits(size);
  int count = 0;
  double time = 0;
  while (time < 60) {
    const float seconds = random.between(1 - jitter, 1 + jitter) / static_cast<float>(rate);
    time += seconds;
    count += count_due(timer, 1, seconds);
    for (int& visit : slicer.slice(seconds, size).of(visits)) ++visit;
  }
  CHECK(count == Approx(1800).margin(9));
  CHECK(*std::min_element(visits.begin(), visits.end()) == Approx(1800).margin(9));
  CHECK(*std::max_element(visits.begin(), visits.end()) == Approx(1800).margin(9));
}

TEST_CASE("a tick is due on every frame that is longer than its period, and owes little afterwards") {
  const float seconds = GENERATE(0.2f, 0.21f, 0.39f, 0.5f);
  Tick tick = *Tick::make(0.2f, GENERATE(0.0f, 0.3f, 1.0f));
  CHECK(count_due(tick, 100, seconds) == 100);
  CHECK(count_due(tick, 120, frame) <= 11);
}

TEST_CASE("a hitch is followed by no burst") {
  const float hitch = GENERATE(0.4f, 0.59f, 5.0f, 100.0f, huge, inf);
  for (int frames_before = 1; frames_before < 14; ++frames_before) {
    Tick tick = *Tick::make();
    count_due(tick, frames_before, frame);
    CHECK(tick.due(hitch));
    CHECK(count_due(tick, 5, frame) == 0);
    CHECK(count_due(tick, 13, frame) >= 1);
    CHECK(count_due(tick, 120, frame) == 10);
  }
  Tick slicer = *Tick::make();
  slicer.slice(frame, 1200);
  slicer.slice(frame, 1200);
  CHECK(slicer.slice(hitch, 1200).count == 1200);
  CHECK(slicer.slice(frame, 1200).count <= 101);
}

TEST_CASE("with no phase a tick is due at once, and again a whole period later") {
  Tick tick = *Tick::make();
  CHECK(tick.due(frame));
  CHECK(count_due(tick, 11, frame) == 0);
  CHECK(tick.due(frame));
}

TEST_CASE("a phase puts a tick behind by that share of its period") {
  Tick tick = *Tick::make(0.2f, 0.25f);
  CHECK(count_due(tick, 2, frame) == 0);
  CHECK(tick.due(frame));
  CHECK(count_due(tick, 11, frame) == 0);
  CHECK(tick.due(frame));
  CHECK(Tick::make(0.2f, 0.25f)->slice(0, 100).count == 75);
  CHECK(Tick::make(off, 0.5f)->due(0));
}

TEST_CASE("phases spread 5,000 agents evenly, and a hitch does not bunch them") {
  std::vector<Tick> agents = crowd_of(5000);
  const auto check_spread = [&] {
    for (int i = 0; i < 120; ++i) REQUIRE(count_due(agents, frame) == Approx(5000.0 / 12).margin(3));
  };
  check_spread();
  for (const float hitch : {0.15f, 0.3f, 1.0f, inf}) {
    count_due(agents, hitch);
    for (int i = 0; i < 30; ++i) REQUIRE(count_due(agents, frame) < 530);
    check_spread();
  }
}

TEST_CASE("a bad phase is refused") {
  CHECK(refusal(Tick::make(0.2f, -0.1f)) == "phase is negative");
  CHECK(refusal(Tick::make(0.2f, off)) == "phase is negative");
  CHECK(refusal(Tick::make(0.2f, 1.1f)) == "phase is above 1");
  CHECK(refusal(Tick::make(0.2f, inf)) == "phase is above 1");
  CHECK(refusal(Tick::make(0.2f, not_a_number)) == "phase is NaN");
}

}  // namespace tick_test
