#include <lodkit/batch.hpp>
#include <lodkit/effects.hpp>
#include <lodkit/fader.hpp>

#include "scenes.hpp"

namespace bench {
namespace {

constexpr float frame_time = 1.0f / 60;

float plain_strength(float d, float end) { return std::clamp((end - d) / 5, 0.0f, 1.0f); }
float plain_advance(float value, float target) {
  return value + std::clamp(target - value, -2 * frame_time, 2 * frame_time);
}

/// Times `ours(distance)` after `measure_all` against `plain(distance)` in a plain loop.
void compare_effect(const std::string& name, std::size_t count, const auto& ours, const auto& plain, float tolerance) {
  const std::vector<Prop> props = scatter(count, 200);
  const Flight flight(1000, 0.5);
  const auto eye = [&](int frame) { return Vec3{flight(frame).x / 5, 2, flight(frame).z / 5}; };
  std::vector<float> our_values(count), their_values(count);
  const auto times =
      race(Round::for_items(count),
           {[&](int frame) {
              lodkit::measure_all(lodkit::Unit::distance, view_at(eye(frame)), props, our_values, &Prop::position);
              const auto effect = ours;
              for (float& value : our_values) value = effect(value);
            },
            [&](int frame) {
              const Vec3 at = eye(frame);
              for (const Prop& prop : props) their_values[prop.id] = plain(distance(at, prop.position));
            }},
           [&] { return close(our_values, their_values, tolerance); });
  report(sized(name, count), times[0].mean, "plain loop", times[1].mean, no_slower);
}

void by_distance(std::size_t count) {
  const auto light = *lodkit::LightLod::make();
  compare_effect(
      "light and shadow strength", count,
      [light](float d) { return light.strength_at(d).light + light.strength_at(d).shadow; },
      [](float d) { return plain_strength(d, 80) + plain_strength(d, 20); }, 1e-4f);
  const auto object = *lodkit::ObjectLod::make(lodkit::default_object_ranges(), {.fade_range = 5});
  compare_effect(
      "object opacity", count, [&](float d) { return object.opacity_at(d); },
      [](float d) { return plain_strength(d, 100); }, 1e-4f);
  const auto counts = *lodkit::InstanceCountLod::make({.exponent = 1.5f});
  compare_effect(
      "instance count", count, [counts](float d) { return static_cast<float>(counts.count_at(d, 400)); },
      [](float d) { return std::floor(400 * std::pow(std::clamp((80 - d) / 75, 0.0f, 1.0f), 1.5f)); }, 1);
}

void probe_blends(std::size_t count) {
  testing::Random random(settings.seed);
  std::vector<std::array<lodkit::Probe, 6>> places(count);
  for (auto& probes : places) {
    for (lodkit::Probe& probe : probes) probe.strength = random.between(0, 0.7);
  }
  const auto lod = *lodkit::ProbeLod::make();
  std::vector<float> ours(count), theirs(count);
  const auto sort_each = [&](int /*frame*/) {
    for (std::size_t i = 0; i < count; ++i) {
      auto probes = places[i];
      std::partial_sort(probes.begin(), probes.begin() + 2, probes.end(),
                        [](auto a, auto b) { return a.strength > b.strength; });
      theirs[i] = std::max(0.0f, 1 - probes[0].strength - probes[1].strength);
    }
  };
  const auto blend_each = [&](int /*frame*/) {
    for (std::size_t i = 0; i < count; ++i) ours[i] = lod.blend(places[i]).ambient;
  };
  const auto times =
      race(Round::for_items(count * 20, 50), {blend_each, sort_each}, [&] { return close(ours, theirs, 1e-5f); });
  report(sized("probe blend", count), times[0].mean, "partial_sort", times[1].mean, no_slower);
}

void cross_fades(std::size_t count) {
  struct Plain {
    lodkit::Level from = 0, to = 0;
    float progress = 0;
  };
  const auto target = [](std::size_t i, int frame) {
    return static_cast<lodkit::Level>((i * 37 + static_cast<std::size_t>(frame)) / 256 % 4);
  };
  std::vector<lodkit::CrossFade> ours(count, lodkit::CrossFade(0));
  std::vector<Plain> theirs(count);
  const auto advance_ours = [&](int frame) {
    for (std::size_t i = 0; i < count; ++i) ours[i].advance(target(i, frame), 2, frame_time);
  };
  const auto advance_plain = [&](int frame) {
    for (std::size_t i = 0; i < count; ++i) {
      Plain& fade = theirs[i];
      if (fade.from == fade.to) fade.to = target(i, frame);
      if (fade.from != fade.to && (fade.progress += 2 * frame_time) > 0.9999f) fade = {fade.to, fade.to, 0};
    }
  };
  const auto times = race(Round::for_items(count), {advance_ours, advance_plain}, [&] {
    return std::equal(ours.begin(), ours.end(), theirs.begin(),
                      [](const auto& a, const Plain& b) { return a.to() == b.to; });
  });
  report(sized("cross-fade", count), times[0].mean, "plain loop", times[1].mean, no_slower);
}

void many_lights(std::size_t count, double target) {
  const std::vector<Prop> props = scatter(count, 1000);
  const Flight eye(1000, 0.5);
  lodkit::Fader<Vec3, std::uint64_t> fader;
  const lodkit::PolicyId policy = fader.add_policy(*lodkit::LightLod::make());
  std::vector<float> ours(2 * count), theirs;
  for (const Prop& prop : props) {
    fader.add(prop.id, policy, prop.position);
    const float d = distance(eye(0), prop.position);
    theirs.insert(theirs.end(), {plain_strength(d, 80), plain_strength(d, 20)});
  }
  const auto fade_changed = [&](int frame) {
    for (const auto& change : fader.update(view_at(eye(frame)), frame_time)) {
      ours[2 * change.entity] = change.strength.light;
      ours[2 * change.entity + 1] = change.strength.shadow;
    }
  };
  const auto fade_all = [&](int frame) {
    const Vec3 at = eye(frame);
    for (const Prop& prop : props) {
      const float d = distance(at, prop.position);
      theirs[2 * prop.id] = plain_advance(theirs[2 * prop.id], plain_strength(d, 80));
      theirs[2 * prop.id + 1] = plain_advance(theirs[2 * prop.id + 1], plain_strength(d, 20));
    }
  };
  const auto times =
      race(Round::for_items(count), {fade_changed, fade_all}, [&] { return close(ours, theirs, 1e-3f); });
  report("Fader, " + std::to_string(count) + " lights", times[0].mean, "fading each", times[1].mean, target);
}

void fades(std::size_t count) {
  const auto target = [](std::size_t i, int frame) {
    return static_cast<float>((i + static_cast<std::size_t>(frame)) / 64 % 2);
  };
  std::vector<lodkit::Fade> ours(count);
  std::vector<float> theirs(count);
  const auto advance_ours = [&](int frame) {
    for (std::size_t i = 0; i < count; ++i) ours[i].advance(target(i, frame), 2, frame_time);
  };
  const auto advance_plain = [&](int frame) {
    for (std::size_t i = 0; i < count; ++i) theirs[i] = plain_advance(theirs[i], target(i, frame));
  };
  compare({sized("fade", count), "plain loop"}, Round::for_items(count), advance_ours, advance_plain, [&] {
    return std::equal(ours.begin(), ours.end(), theirs.begin(),
                      [](auto a, float b) { return std::abs(a.value() - b) < 1e-4f; });
  });
}

const bool registered = at_two_sizes("effects/fade", fades, 100'000) &&
                        at_two_sizes("effects/distance", by_distance, 100'000) &&
                        at_two_sizes("effects/probes", probe_blends, 100'000) &&
                        at_two_sizes("effects/cross_fade", cross_fades, 100'000) && workload("effects/fader", [] {
                          many_lights(1000, no_slower);
                          many_lights(scaled(10'000), 10);
                          many_lights(scaled(100'000), no_slower);
                        });

}  // namespace
}  // namespace bench
