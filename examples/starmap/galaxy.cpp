#include "starmap/galaxy.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <random>

#include <glm/geometric.hpp>

namespace starmap {
namespace {

constexpr double turn = 2 * std::numbers::pi;

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t seed() { return engine_(); }
  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(engine_() >> 11) * 0x1p-53;
  }
  int below(int count) { return static_cast<int>(between(0, count)); }

 private:
  std::linear_congruential_engine<std::uint64_t, 6364136223846793005, 1442695040888963407, 0> engine_;
};

/// Stars a cube.
double density_at(glm::dvec3 at) {
  const double radius = std::hypot(at.x, at.z);
  const double arm = std::pow(0.5 + 0.5 * std::cos(2 * std::atan2(at.z, at.x) - 5.5 * std::log(1 + radius / 45)), 3);
  const double disc = (0.5 + 22 * arm) * std::exp(-radius / 150 - std::abs(at.y) / 6);
  return 0.008 + disc + 26 * std::exp(-glm::length(at * glm::dvec3(1, 1.7, 1)) / 13);
}

void put(Payload& out, std::uint64_t value, int width) {
  for (int i = 0; i < width; ++i) out.push_back(static_cast<std::byte>(value >> 8 * i));
}

std::vector<Orb> satellites(const Orb& parent, int most, double first_orbit, double spacing, double size) {
  Dice dice(parent.seed);
  std::vector<Orb> orbs(static_cast<std::size_t>(2 + dice.below(most - 1)));
  double orbit = first_orbit;
  for (Orb& orb : orbs) {
    const double angle = dice.between(0, turn);
    orb = {{orbit * std::cos(angle), 0, orbit * std::sin(angle)},
           static_cast<float>(size * dice.between(0.6, 1.4)),
           static_cast<std::uint8_t>(dice.below(256)),
           dice.seed()};
    orbit += spacing * dice.between(0.8, 1.2);
  }
  return orbs;
}

}  // namespace

CubeData generate_cube(lodkit::Cube cube) {
  constexpr double densest = 30;
  Dice dice(std::hash<lodkit::Cube>()(cube));
  const glm::dvec3 corner = cube.as<glm::dvec3>() * cube_size;
  // Candidates are thinned by the density where they fall, so that the cubes' edges do not show.
  const double ceiling = std::min(densest, 3.5 * density_at(corner + cube_size / 2));
  CubeData data;
  for (auto left = static_cast<int>(ceiling + dice.between(0, 1)); left > 0; --left) {
    const glm::ivec3 steps{dice.below(65536), dice.below(65536), dice.below(65536)};
    const glm::dvec3 position = corner + glm::dvec3(steps) * (cube_size / 65536);
    if (dice.between(0, ceiling) > density_at(position)) continue;
    const auto heat = static_cast<std::uint8_t>(dice.below(256));
    data.stars.push_back({position, 0.02f + 0.00008f * static_cast<float>(heat), heat, dice.seed()});
    for (int axis = 0; axis < 3; ++axis) {
      put(data.coarse, static_cast<std::uint64_t>(steps[axis] / 256), 1);
      put(data.fine, static_cast<std::uint64_t>(steps[axis]), 2);
    }
    put(data.fine, heat, 1);
  }
  return data;
}

std::vector<Orb> planets_of(const Orb& star) { return satellites(star, 6, 0.2, 0.14, 0.008); }
std::vector<Orb> moons_of(const Orb& planet) { return satellites(planet, 4, 0.019, 0.007, 0.0012); }

Payload describe_system(bool is_planet, glm::dvec3 position, const Orb& body, const std::vector<Orb>& children) {
  Payload out;
  put(out, is_planet ? 1 : 0, 1);
  for (int axis = 0; axis < 3; ++axis) put(out, std::bit_cast<std::uint64_t>(position[axis]), 8);
  const auto put_orb = [&](const Orb& orb) {
    const glm::vec3 offset = orb.position;
    for (const float value : {offset.x, offset.y, offset.z, orb.radius})
      put(out, std::bit_cast<std::uint32_t>(value), 4);
    put(out, orb.tint, 1);
  };
  put_orb(body);
  std::for_each(children.begin(), children.end(), put_orb);
  return out;
}

}  // namespace starmap
