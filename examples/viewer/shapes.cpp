#include "shapes.hpp"

#include <functional>

#include <glm/gtc/constants.hpp>

#include "noise.hpp"

namespace viewer {
namespace {

using glm::vec3;

constexpr float pi = glm::pi<float>();
constexpr vec3 bark{0.10f, 0.06f, 0.035f};
constexpr float root_depth = 1.5f;  // So that a tree does not float over coarse ground.

struct Sample {
  vec3 position;
  vec3 colour;
};

/// Adds a closed, smooth surface. `sample` is given the height from 0 to 1, and a level unit vector round the axis.
void add_surface(Mesh& mesh, std::uint32_t rings, std::uint32_t sides,
                 const std::function<Sample(float, vec3)>& sample) {
  const auto bottom = static_cast<std::uint32_t>(mesh.vertices.size());
  const auto add_vertex = [&](float height, vec3 outward) {
    const auto [position, colour] = sample(height, outward);
    mesh.vertices.push_back({position, {}, colour});
  };
  add_vertex(0, {});
  for (std::uint32_t ring = 1; ring <= rings; ++ring) {
    for (std::uint32_t side = 0; side < sides; ++side) {
      const float angle = 2 * pi * static_cast<float>(side) / static_cast<float>(sides);
      add_vertex(static_cast<float>(ring) / static_cast<float>(rings + 1), {std::sin(angle), 0, std::cos(angle)});
    }
  }
  add_vertex(1, {});

  const auto index_of = [&](std::uint32_t ring, std::uint32_t side) {
    return ring == 0 ? bottom : bottom + 1 + (ring - 1) * sides + (ring > rings ? 0 : side % sides);
  };
  const auto add_triangle = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    const vec3 corner = mesh.vertices[a].position;
    const vec3 normal = glm::cross(mesh.vertices[b].position - corner, mesh.vertices[c].position - corner);
    for (const std::uint32_t index : {a, b, c}) {
      mesh.indices.push_back(index);
      mesh.vertices[index].normal += normal;
    }
  };
  for (std::uint32_t ring = 0; ring <= rings; ++ring) {
    for (std::uint32_t side = 0; side < sides; ++side) {
      if (ring > 0) add_triangle(index_of(ring, side), index_of(ring, side + 1), index_of(ring + 1, side + 1));
      if (ring < rings) add_triangle(index_of(ring, side), index_of(ring + 1, side + 1), index_of(ring + 1, side));
    }
  }
  for (std::size_t index = bottom; index < mesh.vertices.size(); ++index)
    mesh.vertices[index].normal = glm::normalize(mesh.vertices[index].normal);
}

vec3 on_sphere(float height, vec3 outward) {
  return outward * std::sin(pi * height) - vec3(0, std::cos(pi * height), 0);
}

void add_trunk(Mesh& mesh, float height, float radius) {
  add_surface(mesh, 8, 10, [&](float along, vec3 outward) {
    const float y = glm::mix(-root_depth, height, along);
    return Sample{outward * radius * (1.3f - 0.7f * along) + vec3(0, y, 0), bark};
  });
}

/// Light passes through leaves, so a crown is shaded more like a ball than like its bumps. That also keeps its coarse
/// levels, which have only a few of its normals, as bright as its fine ones.
void soften_normals(Mesh& mesh, std::size_t first, vec3 middle) {
  for (std::size_t index = first; index < mesh.vertices.size(); ++index) {
    Vertex& vertex = mesh.vertices[index];
    vertex.normal = glm::normalize(glm::mix(vertex.normal, glm::normalize(vertex.position - middle), 0.6f));
  }
}

/// Adds a flat-shaded box. Its top is narrowed by `taper` along z, so 0 makes a roof.
void add_box(Mesh& mesh, vec3 foot, vec3 size, vec3 colour, float taper = 1) {
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  for (int corner = 0; corner < 8; ++corner) {
    const vec3 unit((corner & 1) != 0 ? 0.5f : -0.5f, (corner & 2) != 0 ? 1 : 0, (corner & 4) != 0 ? 0.5f : -0.5f);
    mesh.vertices.push_back({foot + unit * size * vec3(1, 1, glm::mix(1.0f, taper, unit.y)), {}, colour});
  }
  constexpr std::uint32_t faces[6][4]{{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                      {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
  for (const auto& face : faces) {
    for (const int corner : {0, 1, 2, 0, 2, 3}) mesh.indices.push_back(first + face[corner]);
  }
}

/// `facing` is a unit vector along x or z.
void add_window(Mesh& mesh, vec3 foot, vec3 facing, vec3 shutter_colour) {
  const vec3 along(std::abs(facing.z), 0, std::abs(facing.x));
  const auto size = [&](float width, float height, float depth) {
    return along * width + vec3(0, height, 0) + glm::abs(facing) * depth;
  };
  constexpr vec3 glass{0.02f, 0.035f, 0.06f};
  constexpr vec3 paint{0.8f, 0.78f, 0.72f};
  add_box(mesh, foot, size(0.9f, 1.3f, 0.12f), glass);
  add_box(mesh, foot, size(0.07f, 1.3f, 0.18f), paint);
  add_box(mesh, foot + vec3(0, 0.75f, 0), size(0.9f, 0.06f, 0.18f), paint);
  add_box(mesh, foot - vec3(0, 0.1f, 0), size(1.15f, 0.1f, 0.35f), paint);
  for (const float side : {-0.66f, 0.66f}) add_box(mesh, foot + along * side, size(0.4f, 1.3f, 0.16f), shutter_colour);
}

}  // namespace

Mesh conifer(std::uint32_t seed) {
  Dice dice(seed);
  const float height = dice.between(11, 17);
  const float width = height * dice.between(0.2f, 0.27f);
  const float tiers = std::round(dice.between(6, 9));
  const vec3 green = glm::mix(vec3(0.018f, 0.07f, 0.03f), vec3(0.05f, 0.11f, 0.025f), dice.between(0, 1));
  const vec3 offset = dice.point(50);
  Mesh mesh;
  add_surface(mesh, 80, 44, [&](float along, vec3 outward) {
    const float spread = 1 - glm::fract(along * tiers);
    const float boughs = fractal_noise(offset + outward * 3.0f + vec3(0, std::floor(along * tiers) * 5, 0), 2);
    const float radius = width * (1.02f - along) * (0.55f + 0.45f * spread * (1 + 0.6f * boughs));
    const float y = glm::mix(0.16f, 1.0f, along) * height - 0.15f * radius;
    return Sample{outward * radius + vec3(0, y, 0), green * (0.75f + 0.5f * spread + 0.3f * along)};
  });
  soften_normals(mesh, 0, {0, 0.2f * height, 0});
  add_trunk(mesh, 0.25f * height, 0.3f);
  return mesh;
}

Mesh broadleaf(std::uint32_t seed) {
  Dice dice(seed);
  const vec3 size = vec3(dice.between(3.4f, 4.8f), dice.between(3.2f, 5), dice.between(3.4f, 4.8f));
  const vec3 middle(0, size.y + dice.between(1.2f, 2.2f), 0);
  const bool is_turning = seed % 4 == 3;
  const vec3 green = is_turning ? glm::mix(vec3(0.36f, 0.12f, 0.02f), vec3(0.34f, 0.24f, 0.03f), dice.between(0, 1))
                                : glm::mix(vec3(0.05f, 0.14f, 0.02f), vec3(0.14f, 0.2f, 0.03f), dice.between(0, 1));
  const vec3 offset = dice.point(50);
  Mesh mesh;
  add_surface(mesh, 56, 72, [&](float along, vec3 outward) {
    const vec3 direction = on_sphere(along, outward);
    const float lobes = std::abs(glm::simplex(offset + direction * 1.3f));
    const float clumps = std::abs(glm::simplex(offset + direction * 4.5f));
    const vec3 position = middle + direction * size * (0.8f + 0.3f * lobes + 0.1f * clumps);
    return Sample{position, green * (0.45f + 0.5f * along + 0.4f * lobes + 0.4f * clumps)};
  });
  soften_normals(mesh, 0, middle);
  add_trunk(mesh, middle.y, 0.38f);
  return mesh;
}

void add_plain_trunk(Mesh& mesh) {
  constexpr float radius = 0.6f;
  constexpr float height = 6;
  const auto tip = static_cast<std::uint32_t>(mesh.vertices.size());
  mesh.vertices.push_back({{0, height, 0}, {}, bark});
  for (std::uint32_t side = 0; side < 3; ++side) {
    const float angle = 2 * pi * static_cast<float>(side) / 3;
    mesh.vertices.push_back({{radius * std::sin(angle), -root_depth, radius * std::cos(angle)}, {}, bark});
    mesh.indices.insert(mesh.indices.end(), {tip, tip + 1 + side, tip + 1 + (side + 1) % 3});
  }
}

Mesh rock(std::uint32_t seed) {
  Dice dice(seed);
  const vec3 size(dice.between(1.3f, 2.6f), dice.between(1, 2), dice.between(1.3f, 2.6f));
  const vec3 grey = vec3(0.26f, 0.245f, 0.22f) * dice.between(0.7f, 1.2f);
  const vec3 offset = dice.point(50);
  Mesh mesh;
  add_surface(mesh, 32, 48, [&](float along, vec3 outward) {
    const vec3 direction = on_sphere(along, outward);
    const float bumps = fractal_noise(offset + direction * 0.9f, 4);
    return Sample{direction * size * (1 + 0.4f * bumps) + vec3(0, 0.3f, 0), grey * (1 + 0.5f * bumps)};
  });
  return mesh;
}

Mesh house(std::uint32_t seed) {
  Dice dice(seed);
  constexpr float bay = 2.6f;
  constexpr float storey = 2.9f;
  constexpr float cellar = 3;
  const glm::ivec3 count(3 + dice.below(3), 1 + dice.below(3), 2 + dice.below(2));
  const vec3 size = vec3(count) * vec3(bay, storey, bay) + vec3(0.8f, 0.4f, 0.8f);
  const vec3 plaster = glm::mix(vec3(0.75f, 0.7f, 0.6f), vec3(0.7f, 0.48f, 0.25f), dice.between(0, 1));
  const vec3 tile = glm::mix(vec3(0.36f, 0.07f, 0.035f), vec3(0.2f, 0.09f, 0.06f), dice.between(0, 1));
  const vec3 shutter = vec3(0.05f, 0.1f, 0.1f) + dice.point(0.045f);
  const float pitch = size.z * dice.between(0.38f, 0.55f);
  Mesh mesh;
  add_box(mesh, {0, -cellar, 0}, size + vec3(0, cellar, 0), plaster);
  add_box(mesh, {0, size.y, 0}, {size.x + 0.9f, pitch, size.z + 1.1f}, tile, 0.02f);
  add_box(mesh, {size.x / 4, size.y, size.z / 8}, {0.7f, pitch + 0.7f, 0.7f}, plaster * 0.6f);
  for (int floor = 0; floor < count.y; ++floor) {
    for (const int axis : {0, 2}) {
      for (int place = 0; place < 2 * count[axis]; ++place) {
        vec3 facing{};
        facing[2 - axis] = place < count[axis] ? 1 : -1;
        vec3 foot = facing * size / 2.0f + vec3(0, 1 + static_cast<float>(floor) * storey, 0);
        foot[axis] = bay * (static_cast<float>(place % count[axis]) - static_cast<float>(count[axis] - 1) / 2);
        add_window(mesh, foot, facing, shutter);
      }
    }
  }
  return mesh;
}

}  // namespace viewer
