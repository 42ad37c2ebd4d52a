#include "flyover/flight.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <glm/geometric.hpp>

namespace flyover {
namespace {

constexpr std::size_t sector_count = 16;
constexpr glm::vec3 above_ground{0, 0, 10};

glm::vec3 nearest_to(glm::vec3 point, std::span<const Entity> entities) {
  return std::min_element(entities.begin(), entities.end(),
                          [&](const Entity& a, const Entity& b) {
                            return glm::distance(a.position, point) < glm::distance(b.position, point);
                          })
      ->position;
}

/// A typical entity from each direction round the middle, if that direction has more than strays.
std::vector<glm::dvec3> find_waypoints(std::span<const Entity> entities) {
  const glm::vec3 middle = quantile(entities, 0.5);
  std::vector<Entity> sectors[sector_count];
  for (const Entity& entity : entities) {
    const glm::vec3 offset = entity.position - middle;
    const double turn = std::atan2(offset.y, offset.x) / (2 * std::numbers::pi) + 1;
    sectors[static_cast<std::size_t>(turn * sector_count) % sector_count].push_back(entity);
  }
  std::vector<glm::dvec3> waypoints;
  for (const std::vector<Entity>& sector : sectors) {
    if (sector.size() * 100 <= entities.size()) continue;
    waypoints.emplace_back(nearest_to(quantile(sector, 0.5), sector) + above_ground);
  }
  return waypoints;
}

}  // namespace

glm::vec3 quantile(std::span<const Entity> entities, double share) {
  glm::vec3 result{};
  if (entities.empty()) return result;
  std::vector<float> values(entities.size());
  const auto nth = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  for (int axis = 0; axis < 3; ++axis) {
    std::transform(entities.begin(), entities.end(), values.begin(), [&](const Entity& e) { return e.position[axis]; });
    std::nth_element(values.begin(), nth, values.end());
    result[axis] = *nth;
  }
  return result;
}

std::vector<glm::vec3> plan_flight(std::span<const Entity> entities, std::size_t frames) {
  std::vector<glm::dvec3> stops = find_waypoints(entities);
  if (stops.size() < 2) return std::vector<glm::vec3>(frames, stops.empty() ? above_ground : glm::vec3(stops[0]));
  stops.push_back(stops.front());
  std::vector<double> travelled{0};
  for (std::size_t i = 1; i < stops.size(); ++i) {
    travelled.push_back(travelled.back() + glm::distance(stops[i - 1], stops[i]));
  }

  std::vector<glm::vec3> eyes;
  for (std::size_t frame = 0, leg = 0; frame < frames; ++frame) {
    const double along = travelled.back() * static_cast<double>(frame) / static_cast<double>(frames);
    while (leg + 2 < stops.size() && travelled[leg + 1] <= along) ++leg;
    const double length = travelled[leg + 1] - travelled[leg];
    eyes.emplace_back(glm::mix(stops[leg], stops[leg + 1], length > 0 ? (along - travelled[leg]) / length : 0));
  }
  return eyes;
}

}  // namespace flyover
