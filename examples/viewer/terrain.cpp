#include "terrain.hpp"

#include "noise.hpp"

namespace viewer {
namespace {

using glm::vec2;
using glm::vec3;

/// `spacing` is that of its neighbours, and so of the slope that it can show.
Vertex ground_vertex(vec2 at, float spacing) {
  const float height = ground_height(at);
  const vec3 normal = glm::normalize(
      vec3(height - ground_height(at + vec2(spacing, 0)), spacing, height - ground_height(at + vec2(0, spacing))));
  vec3 colour = glm::mix(vec3(0.11f, 0.19f, 0.035f), vec3(0.24f, 0.24f, 0.06f), 0.5f + fractal_noise(at / 170.0f, 3));
  colour = glm::mix(colour, vec3(0.045f, 0.085f, 0.025f), 0.8f * woodland(at));
  colour = glm::mix(vec3(0.42f, 0.36f, 0.22f), colour, glm::smoothstep(0.3f, 2.0f, height - water_level));
  colour = glm::mix(colour, vec3(0.2f, 0.185f, 0.17f), glm::smoothstep(0.12f, 0.3f, 1 - normal.y + height / 4000));
  colour = glm::mix(colour, vec3(0.85f), glm::smoothstep(560.0f, 700.0f, height + 300 * (normal.y - 0.8f)));
  return {{at.x, height, at.y}, normal, colour};
}

}  // namespace

float ground_height(vec2 at) {
  const float hills = 16 + 60 * fractal_noise(at / 1100.0f + vec2(3.1f, 8.2f), 4);
  const float ridges = 1 - std::abs(fractal_noise(at / 4200.0f + 40.0f, 6)) * 1.7f;
  const float upland = glm::smoothstep(1300.0f, 6000.0f, glm::length(at));
  return hills + 950 * upland * ridges * ridges;
}

float woodland(vec2 at) {
  const float below_tree_line = 1 - glm::smoothstep(300.0f, 480.0f, ground_height(at));
  return below_tree_line * glm::smoothstep(-0.15f, 0.25f, fractal_noise(at / 420.0f + 9.0f, 3));
}

Mesh ground_mesh() {
  constexpr std::uint32_t side = 161;
  constexpr float reach = 8000;
  const auto stretched = [](std::uint32_t index) {
    const float unit = 2 * static_cast<float>(index) / (side - 1) - 1;
    return reach * (0.12f * unit + 0.88f * unit * unit * unit);
  };
  Mesh mesh;
  for (std::uint32_t index = 0; index < side * side; ++index) {
    mesh.vertices.push_back(ground_vertex({stretched(index % side), stretched(index / side)}, 20));
    if (index % side == 0 || index < side) continue;
    mesh.indices.insert(mesh.indices.end(),
                        {index, index - side, index - side - 1, index, index - side - 1, index - 1});
  }
  return mesh;
}

}  // namespace viewer
