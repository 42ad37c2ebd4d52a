#pragma once

#include <cstdint>
#include <random>

#include <glm/glm.hpp>
#include <glm/gtc/noise.hpp>

namespace viewer {

/// The same numbers from every standard library, which std::uniform_real_distribution does not promise.
class Dice {
 public:
  explicit Dice(std::uint32_t seed) : engine_(seed) {}

  float between(float low, float high) { return low + (high - low) * static_cast<float>(engine_() >> 8) * 0x1p-24f; }
  std::uint32_t below(std::size_t count) { return static_cast<std::uint32_t>(engine_() % count); }
  glm::vec3 point(float reach) { return {between(-reach, reach), between(-reach, reach), between(-reach, reach)}; }

 private:
  std::mt19937 engine_;
};

/// Simplex noise, from about -1 to 1. Each octave has twice the last one's frequency and half its height.
template <class Point>
float fractal_noise(Point at, int octaves) {
  float sum = 0;
  float height = 0.5f;
  for (int octave = 0; octave < octaves; ++octave) {
    sum += height * glm::simplex(at);
    at = at * 2.03f + 17.0f;
    height /= 2;
  }
  return sum;
}

}  // namespace viewer
