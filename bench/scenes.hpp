#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include <lodkit/screen.hpp>

#include "race.hpp"
#include "support/random.hpp"

namespace bench {

struct Vec3 {
  float x, y, z;
};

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

inline const lodkit::Angle field_of_view = lodkit::degrees(60);

/// The eye, `travelled` along a circle of radius 250 about the middle of a square. Y is up.
inline Vec3 eye_on_circle(float side, double travelled) {
  return {side / 2 + static_cast<float>(250 * std::cos(travelled / 250)), 2,
          side / 2 + static_cast<float>(250 * std::sin(travelled / 250))};
}

inline lodkit::View<Vec3> view_at(Vec3 eye, float detail = 1) {
  static const lodkit::Lens lens = lodkit::Lens::perspective(field_of_view);
  return {eye, lens, detail};
}

/// The eye at a steady speed, worked out beforehand so that no side pays for the trigonometry.
class Flight {
 public:
  Flight(float side, double speed) : eyes_(speed > 0 && speed < 100 ? static_cast<std::size_t>(1571 / speed) : 4096) {
    for (std::size_t frame = 0; frame < eyes_.size(); ++frame) {
      eyes_[frame] = eye_on_circle(side, speed * static_cast<double>(frame));
    }
  }

  Vec3 operator()(int frame) const { return eyes_[static_cast<unsigned>(frame) % static_cast<unsigned>(eyes_.size())]; }

 private:
  std::vector<Vec3> eyes_;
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

/// The screen policy that switches at these distances, in radii.
inline lodkit::ScreenLod screen_policy(const float (&radii)[4], float hysteresis = 0) {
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

}  // namespace bench
