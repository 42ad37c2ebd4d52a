#include "support/testing.hpp"

#include <map>

#include <lodkit/effects.hpp>
#include <lodkit/fader.hpp>

#include "support/camera.hpp"
#include "support/counting_memory.hpp"

namespace fade_test {

using namespace lodkit;
using namespace testing;

namespace {

void run_for(float seconds, int rate, const auto& frame) {
  for (auto left = std::lround(seconds * static_cast<float>(rate)); left > 0; --left)
    frame(1 / static_cast<float>(rate));
}

LightLod random_light(Random& random) {
  const Unit unit = random.one_of({Unit::distance, Unit::proportion});
  const auto value = [&](double most) {
    return random.chance(0.2) ? random.one_of({off, 0.0f})
                              : random.between(0, most) / (unit == Unit::distance ? 1.0f : 5000.0f);
  };
  return *LightLod::make({value(300), value(300), value(80), random.one_of({0.5f, 2.0f, inf}), unit});
}

}  // namespace

TEST_CASE("fades agree at 30, 60 and 240 frames a second, and end exactly") {
  for (const int rate : {30, 60, 240}) {
    Fade fade;
    CrossFade cross(0);
    run_for(0.2f, rate, [&](float step) { fade.advance(1, 2, step); });
    CHECK(fade.value() == Approx(0.4).margin(1e-6));
    run_for(0.3f, rate, [&](float step) { fade.advance(1, 2, step); });
    CHECK(fade.value() == 1);
    run_for(0.5f, rate, [&](float step) { CHECK(fade.advance(0.3f, 2, step) >= 0.3f); });
    CHECK(fade.value() == 0.3f);

    run_for(0.2f, rate, [&](float step) { cross.advance(1, 3.3f, step); });
    run_for(0.2f, rate, [&](float step) { cross.advance(2, 3.3f, step); });
    CHECK(cross.from() == 1);
    CHECK(cross.weight(2) == Approx(0.32).margin(1e-5));
  }
}

TEST_CASE("no time step takes a fade out of range or leaves it stuck") {
  Fade fade(0.5f);
  CrossFade cross(0);
  for (const float step : {0.0f, -1.0f, -inf, not_a_number}) {
    CHECK(fade.advance(1, inf, step) == 0.5f);
    cross.advance(1, inf, step);
    CHECK(cross.weight(0) == 1);
  }
  for (int i = 0; i < 100'000; ++i) fade.advance(1, 0.01f, 1e-7f);
  CHECK(fade.value() == Approx(0.5001).margin(1e-6));
  CHECK(fade.advance(7, 2, huge) == 1);
  CHECK(fade.advance(not_a_number, 2, inf) == 0);
  cross.advance(1, 2, 0.3f);
  cross.advance(2, 2, inf);
  CHECK(cross.weight(2) == 1);
  CHECK(!cross.is_fading());
}

TEST_CASE("a cross-fade sums to 1 with no jump, though it is reversed or a third level arrives") {
  Random random(1);
  CrossFade cross;
  Level target = 3;
  cross.advance(target, 2, 0);
  CHECK(cross.weight(3) == 1);
  for (int frame = 0; frame < 5000; ++frame) {
    if (random.chance(0.1)) target = random.one_of<Level>({0, 1, 2, 3, hidden});
    const CrossFade before = cross;
    cross.advance(target, 2, 1.0f / 60);
    float sum = 0;
    for (const Level level : std::initializer_list<Level>{0, 1, 2, 3, hidden}) {
      sum += cross.weight(level);
      REQUIRE(std::abs(cross.weight(level) - before.weight(level)) < 2.001f / 60);
    }
    REQUIRE(sum == 1);
  }
  run_for(0.75f, 60, [&](float step) { cross.advance(9, 2, step); });
  CHECK(cross.weight(9) == 1);
}

TEST_CASE("the tick is due once a period") {
  for (const int rate : {30, 60, 240}) {
    Tick tick = *Tick::make();
    CHECK(tick.due(0));
    CHECK_FALSE((tick.due(not_a_number) || tick.due(-5)));
    int count = 0;
    run_for(2, rate, [&](float step) { count += tick.due(step) ? 1 : 0; });
    CHECK(count == 10);
    CHECK(tick.due(inf));
    CHECK(!tick.due(0.1f));
  }
  Tick always = *Tick::make(off);
  CHECK(always.due(0));
  CHECK(always.due(0));
}

TEST_CASE("a tick keeps its average rate when frames are barely quicker") {
  Tick tick = *Tick::make(1.0f / 30);
  int count = 0;
  for (int frame = 0; frame <= 310; ++frame) count += tick.due(1.0f / 31) ? 1 : 0;
  CHECK(count == Approx(301).margin(1));
}

TEST_CASE("phases spread ticks over the frames, also after a long one") {
  std::vector<Tick> ticks;
  ticks.reserve(5000);
  for (int index = 0; index < 5000; ++index) ticks.push_back(*Tick::make(0.2f, std::fmod(index * 0.618, 1.0)));
  const auto count_due = [&](float seconds) {
    return std::count_if(ticks.begin(), ticks.end(), [&](Tick& tick) { return tick.due(seconds); });
  };
  CHECK(count_due(0) <= 10);
  for (int round = 0; round < 2; ++round) {
    for (int frame = 0; frame < 20; ++frame) CHECK(count_due(0.02f) == Approx(500).margin(20));
    CHECK(count_due(3.07f) == 5000);
    CHECK(count_due(0.099f) == 0);  // None is due again for half a period.
  }
  CHECK(refusal(Tick::make(0.2f, inf)) == "phase is above 1");
}

TEST_CASE("the tick's slices visit every item once a period") {
  for (const std::size_t size : {0U, 3U, 1000U}) {
    Tick tick = *Tick::make();
    std::vector<int> visits(size);
    CHECK(tick.slice(0, size).count == size);
    run_for(2.05f, 60, [&](float step) {
      const Tick::Slice slice = tick.slice(step, size);
      REQUIRE(slice.count <= size / 5 + 1);
      for (int& count : slice.of(visits)) ++count;
    });
    for (const int count : visits) REQUIRE((count == 10 || count == 11));
  }
}

TEST_CASE("a Fader gives what fading each light on every frame gives", "[model]") {
  struct Light {
    FaderHandle handle;
    std::size_t policy;
    Instance<glm::vec3> instance;
    std::optional<LightFade> fade{};
    LightStrength target{};
  };
  for (const std::uint64_t seed : seeds(12)) {
    Random random(seed);
    RestlessCamera camera(random, at(0));
    Fader<glm::vec3, int> fader;
    std::vector<LightLod> policies;
    std::vector<PolicyId> ids;
    while (ids.size() < 4) ids.push_back(fader.add_policy(policies.emplace_back(random_light(random))));
    std::vector<Light> lights(600);
    const auto renew = [&](std::size_t i) {
      fader.remove(lights[i].handle);
      lights[i] = {{}, random.below(4), random_instance(random, at(0), 0.05)};
      lights[i].handle = fader.add(static_cast<int>(i), ids[lights[i].policy], lights[i].instance);
    };
    for (std::size_t i = 0; i < lights.size(); ++i) renew(i);

    for (int frame = 0; frame < shortened(400); ++frame) {
      camera.step();
      renew(random.below(lights.size()));
      if (frame % 19 == 0) fader.shrink_to_fit();
      Light& edited = lights[random.below(lights.size())];
      if (random.chance(0.5)) fader.move(edited.handle, edited.instance.center = random.point<glm::vec3>(100));
      if (random.chance(0.3)) fader.set_policy(edited.handle, ids[edited.policy = random.below(4)]);
      if (random.chance(0.02)) fader.replace_policy(ids[0], policies[0] = random_light(random));

      const bool due = random.chance(0.7);
      const float seconds = random.between(0, 0.1);
      std::map<int, LightStrength> expected, reported;
      for (const auto& change : due ? fader.update(camera.views, seconds) : fader.advance(seconds)) {
        reported[change.entity] = change.strength;
      }
      for (std::size_t i = 0; i < lights.size(); ++i) {
        Light& light = lights[i];
        if (due) light.target = policies[light.policy].strength(camera.views, light.instance);
        if (due && !light.fade) expected[static_cast<int>(i)] = light.fade.emplace(light.target).value();
        if (!light.fade) continue;
        const LightStrength before = light.fade->value();
        const LightStrength now = policies[light.policy].advance(*light.fade, light.target, seconds);
        if (now != before) expected[static_cast<int>(i)] = now;
      }
      if (reported != expected) FAIL("seed " << seed << ", frame " << frame);
      if (due && frame % 8 == 0) REQUIRE(refusal(fader.validate()) == "accepted");
    }
    CHECK(fader.strength(lights[0].handle) == lights[0].fade.value_or(LightFade()).value());
  }
}

TEST_CASE("a Fader works only on the lights that are fading, with no allocation") {
  CountingMemory memory;
  Fader<glm::vec3, int> fader(memory);
  const PolicyId policy = fader.add_policy(*LightLod::make());
  for (int i = 0; i < 10'000; ++i) fader.add(i, policy, at(static_cast<float>(i)));
  CHECK(fader.update(view_from(), 0).size() == 10'000);
  const std::size_t allocations = memory.allocations;
  for (float x = 0; x < 300; x += 0.25f) {
    fader.update(view_from(at(x)), 1.0f / 60);
    REQUIRE(fader.counters().decided < 50);
  }
  CHECK(memory.allocations == allocations);
  CHECK(memory.bytes == fader.counters().bytes);
  CHECK(trips([&] { CHECK(fader.update(View<glm::vec3>(), 1).empty()); }));
}

}  // namespace fade_test
