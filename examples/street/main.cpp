// Walks down a street of lamps, grass and props, then plots each effect against distance.

#include <cstdio>
#include <exception>

#include <glm/vec3.hpp>
#include <lodkit/lodkit.hpp>

#include "common/plot.hpp"

namespace {

using namespace example;

const auto lamp = *lodkit::LightLod::make();
const auto probe = *lodkit::ProbeLod::make();
const auto grass = *lodkit::InstanceCountLod::make({.exponent = 2});
const auto prop = *lodkit::ObjectLod::make(lodkit::default_object_ranges(), {.fade_range = 10, .shadow_steps = 1});
constexpr std::uint32_t blades_a_patch = 400;

void walk_the_street() {
  lodkit::Fader<glm::vec3, int> lamps;
  lodkit::Tracker<glm::vec3, int> props;
  const auto lamp_policy = lamps.add_policy(lamp), prop_policy = props.add_policy(prop.policy());
  std::vector<glm::vec3> patches;
  for (int i = 0; i < 100; ++i) {
    const float along = 12 * static_cast<float>(i);
    lamps.add(i, lamp_policy, glm::vec3(along, 5, 4));
    patches.emplace_back(along, 0, -6);
    // At this position of the detail slider, some of the props are never loaded.
    const auto roll = lodkit::lodfi_roll(static_cast<std::uint64_t>(i), /*world_seed=*/7);
    if (lodkit::should_load({0.3f, 0.9f}, 0.7f, roll)) props.add(i, prop_policy, glm::vec3(along, 0, 3));
  }

  auto view = lodkit::perspective(glm::vec3(0, 2, 0), lodkit::degrees(60));
  auto tick = *lodkit::Tick::make();
  constexpr float frame_time = 1.0f / 60;
  std::size_t lamp_changes = 0, prop_changes = 0;
  for (int frame = 0; frame < 3600; ++frame) {
    view.eye.x += 5 * frame_time;
    const bool due = tick.due(frame_time);
    lamp_changes += (due ? lamps.update(view, frame_time) : lamps.advance(frame_time)).size();
    if (due) prop_changes += props.update(view).size();
  }
  std::uint32_t blades = 0;
  for (const glm::vec3& patch : patches) blades += grass.count(view, patch, blades_a_patch);
  std::printf(
      "A minute's walk: %zu lamp updates, %zu level changes among %zu props, and %u blades of grass at the end\n",
      lamp_changes, prop_changes, props.size(), blades);
}

Canvas plot_effects() {
  const auto state = [](float d) { return prop.state(lodkit::default_object_ranges().level_at(d)); };
  const auto height = [](lodkit::Level level) { return lodkit::is_drawn(level) ? static_cast<float>(level) : 4; };
  const auto ambient = [](float d) { return probe.blend(std::array{lodkit::Probe{probe.strength_at(d)}}).ambient; };
  const Plot plots[]{
      {"Prop: level by distance (4 is hidden)",
       {120, 4},
       {{"shadow", colours::purple, [&](float d) { return height(state(d).shadow); }},
        {"mesh", colours::orange, [&](float d) { return height(state(d).mesh); }}}},
      {"Lamp and prop: strength by distance",
       {120, 1},
       {{"opacity", colours::orange, [](float d) { return prop.opacity_at(d); }},
        {"light", colours::yellow, [](float d) { return lamp.strength_at(d).light; }},
        {"shadow", colours::purple, [](float d) { return lamp.strength_at(d).shadow; }}}},
      {"GI probe: weight by distance",
       {120, 1},
       {{"probe", colours::teal, [](float d) { return probe.strength_at(d); }}, {"ambient", colours::blue, ambient}}},
      {"Grass: instances by distance",
       {120, blades_a_patch},
       {{"blades", colours::green, [](float d) { return static_cast<float>(grass.count_at(d, blades_a_patch)); }}}}};

  Canvas canvas(1080, 640);
  for (int i = 0; i < 4; ++i) draw(canvas, plots[i], glm::vec2(i % 2 * 540, i / 2 * 320), {540, 320});
  return canvas;
}

}  // namespace

int main(int argc, char** argv) try {
  walk_the_street();
  const char* const picture = argc > 1 ? argv[1] : "street.png";
  plot_effects().save_png(picture);
  std::printf("The plots are in %s\n", picture);
} catch (const std::exception& fault) {
  std::fprintf(stderr, "street: %s\n", fault.what());
  return 1;
}
