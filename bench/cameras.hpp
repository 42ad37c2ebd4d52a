#pragma once

#include <array>
#include <cmath>
#include <string>
#include <vector>

#include <lodkit/core/view.hpp>

// How the eye moves. Y is up.

namespace bench {

struct Vec3 {
  float x, y, z;
};

inline const lodkit::Angle field_of_view = lodkit::degrees(60);

inline lodkit::View<Vec3> view_at(Vec3 eye, float detail = 1) {
  static const lodkit::Lens lens = lodkit::Lens::perspective(field_of_view);
  return {eye, lens, detail};
}

/// The eye, `travelled` along a circle about the middle of a square.
inline Vec3 eye_on_circle(float side, double travelled, double radius = 250) {
  return {side / 2 + static_cast<float>(radius * std::cos(travelled / radius)), 2,
          side / 2 + static_cast<float>(radius * std::sin(travelled / radius))};
}

/// The eye on each frame, worked out beforehand so that no side pays for the trigonometry.
class Flight {
 public:
  /// Round the circle at a steady speed.
  Flight(float side, double speed)
      : Flight(speed > 0 && speed < 100 ? static_cast<int>(1571 / speed) : 4096,
               [=](int frame) { return eye_on_circle(side, speed * frame); }) {}

  template <std::invocable<int> EyeOn>
  Flight(int frames, EyeOn eye_on) {
    for (int frame = 0; frame < frames; ++frame) eyes_.push_back(eye_on(frame));
  }

  Vec3 operator()(int frame) const { return eyes_[static_cast<unsigned>(frame) % static_cast<unsigned>(eyes_.size())]; }

 private:
  std::vector<Vec3> eyes_;
};

/// From 1 to 2 and back, by 0.004 a frame.
inline float zooming_detail(int frame) { return 2 - 0.004f * static_cast<float>(std::abs(frame % 500 - 250)); }

struct Camera {
  Flight flight;
  bool zooms = false;

  [[nodiscard]] lodkit::View<Vec3> view(int frame, std::size_t which = 0) const {
    return view_at(flight(frame + 700 * static_cast<int>(which)), zooms ? zooming_detail(frame) : 1);
  }

  /// Further views follow the same flight, 700 frames apart.
  template <std::size_t Count>
  [[nodiscard]] std::array<lodkit::View<Vec3>, Count> views(int frame) const {
    std::array<lodkit::View<Vec3>, Count> all;
    for (std::size_t i = 0; i < Count; ++i) all[i] = view(frame, i);
    return all;
  }
};

inline Camera driving(float side) { return {Flight(side, 0.5)}; }
inline Camera zooming(float side) { return {Flight(side, 0.5), true}; }

/// Cameras that keep no steady pace.
inline std::vector<std::pair<std::string, Camera>> restless_cameras(float side) {
  const auto by_speed = [side](const auto& speed_on) {
    double travelled = 0;
    return Camera{Flight(9000, [&](int frame) { return eye_on_circle(side, travelled += speed_on(frame)); })};
  };
  const auto cutting = [side](int period) {
    return Camera{Flight(9000, [=](int frame) { return eye_on_circle(side, frame / 2.0 + frame / period % 2 * 785); })};
  };
  return {{"accelerating", by_speed([](int frame) { return 5 - std::abs(frame % 300 - 150) / 30.0; })},
          {"stop and go", by_speed([](int frame) { return frame / 30 % 2 * 2.0; })},
          {"orbiting", {Flight(180, [=](int frame) { return eye_on_circle(side, 0.7 * frame, 20); })}},
          {"a cut a second", cutting(60)},
          {"a cut a frame", cutting(1)}};
}

}  // namespace bench
