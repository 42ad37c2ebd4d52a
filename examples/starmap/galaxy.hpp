#pragma once

#include <cstdint>
#include <vector>

#include <glm/vec3.hpp>
#include <lodkit/core/cube.hpp>

// A two-armed toy galaxy, in light years, whose solar systems are large enough to fly into. web/sky.js reads the
// payloads that are written here.

namespace starmap {

inline constexpr double cube_size = 10;

using Payload = std::vector<std::byte>;

/// A star, a planet or a moon.
struct Orb {
  glm::dvec3 position;  ///< From the galaxy's middle for a star, and otherwise from its parent.
  float radius;
  std::uint8_t tint;  ///< A star's heat, or another body's hue.
  std::uint64_t seed;
};

struct CubeData {
  std::vector<Orb> stars;
  Payload coarse;  ///< 3 bytes a star: where it is in the cube.
  Payload fine;    ///< 7 bytes a star: where it is, in 16 bits an axis, and its heat.
};

/// The same on every call, and safe on any thread.
CubeData generate_cube(lodkit::Cube cube);

std::vector<Orb> planets_of(const Orb& star);
std::vector<Orb> moons_of(const Orb& planet);

/// What a client gets on entering a body at `position`: whether it is a planet, that position in three doubles, and for
/// the body and then each of its children, an offset and a radius in four floats and a tint.
Payload describe_system(bool is_planet, glm::dvec3 position, const Orb& body, const std::vector<Orb>& children);

}  // namespace starmap
