#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include <lodkit/screen.hpp>

#include "cameras.hpp"
#include "race.hpp"
#include "support/random.hpp"

namespace bench {

inline float distance(Vec3 a, Vec3 b) {
  const float x = a.x - b.x, y = a.y - b.y, z = a.z - b.z;
  return std::sqrt(x * x + y * y + z * z);
}

/// A typical engine record, 32 bytes wide.
struct Prop {
  std::uint64_t id;
  Vec3 position;
  float radius;
  float colour[2];
};

/// At random in a square, 0 to 30 high, with radii from 0.5 to 1.5.
inline std::vector<Prop> scatter(std::size_t count, float side) {
  testing::Random random(settings.seed);
  std::vector<Prop> props(count);
  for (std::size_t i = 0; i < count; ++i) {
    props[i] = {
        i, {random.between(0, side), random.between(0, 30), random.between(0, side)}, random.between(0.5, 1.5), {}};
  }
  return props;
}

/// Objects that are not spread evenly.
inline std::vector<std::pair<std::string, std::vector<Prop>>> uneven_layouts(std::size_t count, float side) {
  const std::vector<Prop> even = scatter(count, side);
  std::vector<Prop> clustered = even, collinear = even, coincident = even;
  for (std::size_t i = 0; i < count; ++i) {
    const Vec3 own = even[i].position, hub = even[i * 100 / count].position;
    clustered[i].position = {hub.x + 40 * own.x / side, own.y, hub.z + 40 * own.z / side};
    collinear[i].position = {own.x, 0, side / 2};
    coincident[i] = {i, even[i % 100].position, 1, {}};
  }
  return {{"clustered", clustered}, {"collinear", collinear}, {"coincident", coincident}};
}

/// The screen policy that switches at these distances, in radii.
inline lodkit::ScreenLod screen_policy(std::span<const float> radii, float hysteresis = 0) {
  std::vector<double> proportions;
  for (const float distance : radii) proportions.push_back(1 / (distance * std::tan(field_of_view.in_radians() / 2)));
  return *lodkit::ScreenLod::from_proportions(proportions, {.hysteresis = hysteresis});
}

/// Baselines round differently, so an object within a rounding error of a threshold may differ.
inline bool nearly_same(const std::vector<lodkit::Level>& a, const std::vector<lodkit::Level>& b) {
  std::size_t different = 0;
  for (std::size_t i = 0; i < a.size(); ++i) different += a[i] != b[i] ? 1U : 0U;
  return different <= 1 + a.size() / 100'000;
}

inline bool close(const std::vector<float>& a, const std::vector<float>& b, float tolerance) {
  return std::equal(a.begin(), a.end(), b.begin(), [&](float x, float y) { return std::abs(x - y) <= tolerance; });
}

/// Reads every item, as an engine would.
void consume(const auto& items, const auto& number_of) {
  std::uint64_t sum = 0;
  for (const auto& item : items) sum += std::invoke(number_of, item);
  benchmark::DoNotOptimize(sum);
}

inline constexpr auto new_level = [](const auto& change) { return change.to; };

}  // namespace bench
