#include "support/testing.hpp"

#include <lodkit/batch.hpp>
#include <lodkit/effects.hpp>

#include "support/policy_model.hpp"

namespace effects_test {

using namespace lodkit;
using namespace testing;

namespace {

const RangeLod coarsest_first = *RangeLod::from_extents({{300, 400}, {200, 300}, {100, 200}, {0, 100}});

}  // namespace

TEST_CASE("measure follows the rules, and measure_all follows measure") {
  for (const std::uint64_t seed : seeds(40)) {
    Random random(seed);
    const PolicyModel model{.screen = seed % 2 == 1};
    const Unit unit = model.screen ? Unit::proportion : Unit::distance;
    const auto view = random_view(random, at(0));
    std::vector<Instance<glm::vec3>> objects;
    std::vector<float> expected, values(100);
    while (objects.size() < values.size()) {
      objects.push_back(random_instance(random, at(0), 0.2));
      expected.push_back(measure(unit, view, objects.back()));
      const double ratio = model.ratio(view, objects.back());
      if (ratio > 1e-9 && ratio < 1e9) REQUIRE(expected.back() == Approx(model.screen ? 1 / ratio : ratio));
    }
    for (const VectorPath path : vector_paths()) {
      measure_all(unit, view, objects, values, {.widest_path = path});
      REQUIRE(values == expected);
    }
  }
  CHECK(measure(Unit::distance, view_from(), at(not_a_number)) == inf);
  CHECK(measure(Unit::proportion, view_from(), Instance{at(inf), 1}) == 0);
}

TEST_CASE("objects have the add-on's default tables") {
  const std::pair<float, float> steps[]{{7, 0.25f}, {12, 0.10f}, {30, 0.055f}, {100, 0.01f}};
  for (Level level = 0; level < 4; ++level) {
    const Level next = level == 3 ? hidden : level + 1;
    CHECK(default_object_ranges().level_at(steps[level].first - 0.01f) == level);
    CHECK(default_object_ranges().level_at(steps[level].first) == next);
    CHECK(default_object_proportions().level_at(steps[level].second + 0.001f) == level);
    CHECK(default_object_proportions().level_at(steps[level].second) == next);
  }
}

TEST_CASE("a name gives a level") {
  static_assert(level_from_name("Oak_LOD2") == 2);
  CHECK(level_from_name("LOD0") == 0);
  CHECK(level_from_name("rock-lod10.mesh") == 10);
  CHECK(level_from_name("LODGroup_LOD01") == 1);
  for (const char* name : {"", "LOD", "Oak", "LOD_1", "LOD32", "LOD99999999999999999999999"}) {
    CHECK(level_from_name(name) == no_level);
  }
}

TEST_CASE("missing levels fall back to finer ones, and shadows to coarser, by near distance") {
  const auto meshes = [](const Policy& policy, const ObjectOptions& settings) {
    std::string text;
    for (Level level = 0; level < 4; ++level) {
      const ObjectState state = ObjectLod::make(policy, settings)->state(level);
      text += std::to_string(state.mesh) + std::to_string(state.shadow) + " ";
    }
    return text;
  };
  CHECK(meshes(default_object_ranges(), {}) == "00 11 22 33 ");
  CHECK(meshes(default_object_ranges(), {.shadow_steps = 1}) == "01 12 23 33 ");
  CHECK(meshes(default_object_ranges(), {.shadow_steps = SIZE_MAX, .levels_present = 0b1010}) == "13 13 13 33 ");
  CHECK(meshes(coarsest_first, {.shadow_steps = 1, .levels_present = 0b0101}) == "00 20 20 20 ");
  CHECK(refusal(ObjectLod::make(coarsest_first, {.levels_present = 0b10000})) == "levels_present is empty");
}

TEST_CASE("an object fades before it hides, and may stop processing") {
  const auto object = *ObjectLod::make(default_object_ranges(), {.fade_range = 10, .stop_when_hidden = true});
  CHECK(object.opacity_at(90) == 1);
  CHECK(object.opacity(view_from(), at(95)) == 0.5f);
  CHECK(object.opacity_at(100) == 0);
  CHECK(object.state(hidden) == ObjectState{hidden, hidden, false});
  CHECK(object.state(unloaded) == ObjectState{unloaded, unloaded, false});
  CHECK(ObjectLod::make(coarsest_first)->state(hidden).processes);
  CHECK(ObjectLod::make(coarsest_first, {.fade_range = 100})->opacity_at(375) == 0.25f);
  CHECK(ObjectLod::make(*RangeLod::from_switches({5}), {.fade_range = 10})->opacity_at(1e9f) == 1);
  CHECK(ObjectLod::make(default_object_proportions(), {.fade_range = 0.01f})->opacity_at(0.015f) == Approx(0.5));
}

TEST_CASE("a light and its shadow fade at their own distances") {
  const auto light = *LightLod::make();
  CHECK(light.strength_at(15) == LightStrength{1, 1});
  CHECK(light.strength(view_from(), at(17.5f)) == LightStrength{1, 0.5f});
  CHECK(light.strength_at(79) == LightStrength{0.2f, 0});
  CHECK(light.strength_at(19).casts_shadow());
  CHECK(!light.strength_at(20).casts_shadow());
  CHECK(
      (!light.strength_at(80).is_on() && !light.strength_at(inf).is_on() && !light.strength_at(not_a_number).is_on()));
  CHECK(LightLod::make({.shadow = off, .fade_range = 0})->strength_at(79.9f) == LightStrength{1, 1});
  CHECK(LightLod::make({.hide = off, .fade_range = off})->strength_at(20) == LightStrength{1, 0});

  const auto by_size =
      *LightLod::make({.shadow = 0.25f, .hide = 0.125f, .fade_range = 0.25f, .unit = Unit::proportion});
  CHECK(by_size.strength(view_from({}, 90), Instance{at(4), 1}) == LightStrength{0.5f, 0});
  CHECK(by_size.strength(view_from(), Instance{at(0), 1}) == LightStrength{1, 1});
}

TEST_CASE("the strongest probes blend, and ambient light makes up the rest outdoors") {
  const auto probes = *ProbeLod::make();
  CHECK(probes.strength(view_from(), at(77.5f)) == 0.5f);
  CHECK(probes.options().fade_speed == 1);
  const std::vector<Probe> many{{0.25f}, {1}, {not_a_number}, {0.5f}, {1}, {0.25f}};
  const ProbeBlend two = probes.blend(many), four = ProbeLod::make({.blended = 4})->blend(many);
  CHECK(two.count == 2);
  CHECK(two.shares[0].index == 1);
  CHECK(two.shares[1].index == 4);
  CHECK(two.shares[1].weight == 0.5f);
  CHECK(four.count == 4);
  CHECK(four.shares[2].index == 3);
  CHECK(four.shares[3].index == 0);
  CHECK(four.ambient == 0);
  const auto ambient = [&](const std::vector<Probe>& list) { return probes.blend(list).ambient; };
  CHECK(ambient({}) == 1);
  CHECK(ambient({{0.25f}}) == 0.75f);
  CHECK(ambient({{0.25f}, {0.5f}}) == 0.25f);
  CHECK(ambient({{0.25f, true}}) == 0);
  CHECK(ambient({{0, true}}) == 0);
  CHECK(ambient({{0.25f, true}, {0.25f}}) == 0.25f);
}

TEST_CASE("instance counts fall from near to far") {
  const auto counts = *InstanceCountLod::make();
  for (std::uint32_t distance = 5; distance <= 80; ++distance) {
    REQUIRE(counts.count(view_from(), at(static_cast<float>(distance)), 300) == 4 * (80 - distance));
  }
  CHECK(counts.count_at(0, UINT32_MAX) == UINT32_MAX);
  CHECK(counts.count_at(inf, 9) == 0);
  CHECK(counts.count_at(not_a_number, 9) == 0);
  const auto curved = *InstanceCountLod::make({.least = 10, .most = 110, .exponent = 2});
  CHECK(curved.count_at(42.5f, 500) == 35);
  CHECK(curved.count_at(99, 500) == 10);
  CHECK(curved.count_at(0, 4) == 4);
  const auto step = *InstanceCountLod::make({.near_value = 80});
  CHECK(step.count_at(79.99f, 9) == 9);
  CHECK(step.count_at(80, 9) == 0);
  CHECK(InstanceCountLod::make({.far_value = off})->count_at(1000, 9) == 9);
  CHECK(
      InstanceCountLod::make({.near_value = 0.5f, .far_value = 0.25f, .unit = Unit::proportion})->count_at(0.375f, 8) ==
      4);
}

TEST_CASE("multipliers turn one policy into another") {
  Multipliers by{.global = 2, .hide = 2, .unload = 10, .shadow = 0.5f};
  by.level[2] = 1.5f;
  const RangeLod range =
      *scaled(*RangeLod::from_switches({50, 50, 200}, {.hysteresis = 0.1f, .hide = 150, .unload = 160}), by);
  for (const auto& [distance, level] :
       {std::pair<float, Level>{100, 1}, {150, 2}, {400, 3}, {600, hidden}, {3200, unloaded}}) {
    CHECK(range.level_at(distance) == level);
    CHECK(range.level_at(distance - 1) < level);
  }
  CHECK(range.level_at(109, 0) == 0);
  CHECK(scaled(default_object_proportions(), by)->level_at(0.126f) == 0);
  const RangeLod extents = *scaled(coarsest_first, by);
  CHECK(extents.level_at(299) == 3);
  CHECK(extents.level_at(300) == 2);
  CHECK(extents.level_at(1599) == 0);
  CHECK(extents.coarseness(3) == 0);

  CHECK(scaled(*ObjectLod::make(default_object_ranges(), {.fade_range = 10}), by)->opacity_at(395) == 0.5f);
  CHECK(scaled(*LightLod::make(), by)->strength_at(17.5f) == LightStrength{1, 0.5f});
  CHECK(scaled(*LightLod::make(), by)->options().hide == 320);
  CHECK(scaled(*ProbeLod::make({.hide = 0.5f, .fade_range = 0, .unit = Unit::proportion}), by)->options().hide ==
        0.125f);
  CHECK(scaled(*ProbeLod::make({.hide = off}), by)->options().hide == off);
  CHECK(scaled(*InstanceCountLod::make(), by)->count_at(85, 100) == 50);
}

TEST_CASE("multipliers of 1 change no table") {
  for (const std::uint64_t seed : seeds(200)) {
    Random random(seed);
    const Policy policy = random_policy(random).policy(), same = *scaled(policy, {});
    for (int i = 0; i < 50; ++i) {
      const auto object = random_instance(random, at(0), 0.1);
      REQUIRE(same.select(view_from(), object, 1) == policy.select(view_from(), object, 1));
    }
  }
}

TEST_CASE("bad settings are refused with the field and the cause") {
  CHECK(refusal(LightLod::make({.shadow = not_a_number})) == "shadow is NaN");
  CHECK(refusal(LightLod::make({.hide = inf})) == "hide is not finite");
  CHECK(refusal(LightLod::make({.fade_range = -2})) == "fade_range is negative");
  CHECK(refusal(LightLod::make({.fade_speed = 0})) == "fade_speed must be above 0");
  CHECK(refusal(LightLod::make({.shadow = 6, .unit = Unit::proportion})) == "shadow is above 1");
  CHECK(refusal(ProbeLod::make({.blended = 5})) == "blended is out of range");
  CHECK(refusal(ObjectLod::make(coarsest_first, {.fade_speed = -1})) == "fade_speed must be above 0");
  CHECK(refusal(InstanceCountLod::make({.near_value = 90})).starts_with("near_value is out of order"));
  CHECK(refusal(InstanceCountLod::make({.least = 5, .most = 4})) == "most is below least");
  CHECK(refusal(InstanceCountLod::make({.exponent = 0})) == "exponent must be above 0");
  CHECK(refusal(scaled(coarsest_first, {.global = -1})) == "global must be above 0");
  CHECK(refusal(scaled(*LightLod::make(), {.level = {1}})) == "level[1] must be above 0");
  CHECK(refusal(Tick::make(not_a_number)) == "period is NaN");
}

TEST_CASE("effects by proportion have the add-on's defaults") {
  const auto light = LightLod::make({.unit = Unit::proportion}).value();
  CHECK(light.options().shadow == 0.06f);
  CHECK(light.options().hide == 0.02f);
  CHECK(LightLod::make({.hide = 0.03f, .unit = Unit::proportion}).value().options().hide == 0.03f);
  const auto probe = ProbeLod::make({.unit = Unit::proportion}).value();
  CHECK(probe.options().hide == 0.02f);
  const auto grass = InstanceCountLod::make({.unit = Unit::proportion}).value();
  CHECK(grass.count_at(0.05f, 100) == 100);
  CHECK(grass.count_at(0.0351f, 100) == 50);
  CHECK(grass.count_at(0.02f, 100) == 0);
}

TEST_CASE("an instance count eases, and ends exactly") {
  const auto grass = InstanceCountLod::make().value();
  Fade shown(1);
  CHECK(grass.advance(shown, 333, 1000, 0.25f) == 750);
  CHECK(grass.advance(shown, 333, 1000, 1) == 333);
  CHECK(grass.advance(shown, 5000, 1000, 1) == 1000);
}

TEST_CASE("the finest shadow caster is an absolute level") {
  const auto object = ObjectLod::make(default_object_ranges(), {.levels_present = 0b1101, .finest_shadow = 1}).value();
  CHECK(object.state(0).shadow == 2);
  CHECK(object.state(2).shadow == 2);
  CHECK(object.state(3).shadow == 3);
  CHECK(refusal(ObjectLod::make(default_object_ranges(), {.finest_shadow = 4})) == "finest_shadow is out of range");
}

}  // namespace effects_test
