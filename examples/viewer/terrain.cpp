#include "terrain.hpp"

#include "noise.hpp"

namespace viewer {
namespace {

using glm::vec2;
using glm::vec3;

/// Musgrave's ridged multifractal, from 0 to about 1. Crests are rough and valleys are smooth.
float ridged_noise(vec2 at, int octaves) {
  constexpr float rounding = 0.1f;  // A sharp crest would cross a coarse grid as saw teeth.
  const glm::mat2 turn(0.8f, 0.6f, -0.6f, 0.8f);
  float sum = 0;
  float height = 0.6f;
  float roughness = 1;
  for (int octave = 0; octave < octaves; ++octave) {
    const float crest = 1 - std::hypot(glm::simplex(at), rounding);
    sum += height * roughness * crest * crest;
    roughness = std::min(0.25f + 1.5f * roughness * crest * crest, 1.0f);
    at = turn * at * 2.1f + 17.0f;
    height *= 0.48f;
  }
  return sum;
}

float woodland_at_height(vec2 at, float height) {
  const float below_tree_line = 1 - glm::smoothstep(450.0f, 680.0f, height);
  const float foothills = glm::smoothstep(70.0f, 220.0f, height);
  return below_tree_line * glm::smoothstep(-0.15f, 0.25f, fractal_noise(at / 420.0f + 9.0f, 3) + 0.25f * foothills);
}

}  // namespace

float ground_height(vec2 at) {
  const float hills = 16 + 60 * fractal_noise(at / 1100.0f + vec2(3.1f, 8.2f), 4);
  const float upland = glm::smoothstep(1200.0f, 7500.0f, glm::length(at));
  if (upland == 0) return hills;
  return hills + 1900 * upland * ridged_noise(at / 8000.0f + 40.0f, 6);
}

float woodland(vec2 at) { return woodland_at_height(at, ground_height(at)); }

vec3 ground_colour(vec3 position, vec3 normal) {
  constexpr vec3 grass{0.11f, 0.19f, 0.035f};
  constexpr vec3 dry_grass{0.24f, 0.24f, 0.06f};
  constexpr vec3 forest{0.018f, 0.05f, 0.018f};
  constexpr vec3 sand{0.42f, 0.36f, 0.22f};
  constexpr vec3 rock{0.085f, 0.075f, 0.07f};
  constexpr vec3 snow{0.8f, 0.82f, 0.86f};
  const vec2 at(position.x, position.z);
  const float height = position.y;
  const float steepness = 1 - normal.y;
  const float patches = fractal_noise(at / 170.0f, 3);
  vec3 colour = glm::mix(grass, dry_grass, 0.5f + patches) * (1 - 0.5f * glm::smoothstep(60.0f, 400.0f, height));
  colour = glm::mix(colour, forest, 0.85f * woodland_at_height(at, height));
  colour = glm::mix(sand, colour, glm::smoothstep(0.3f, 2.0f, height - water_level));
  colour = glm::mix(colour, rock * (1 + 0.5f * patches), glm::smoothstep(0.28f, 0.42f, steepness + height / 3500));
  return glm::mix(colour, snow, glm::smoothstep(760.0f, 860.0f, height - 700 * steepness + 90 * patches));
}

}  // namespace viewer
