#include "flyover/flight.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <glm/geometric.hpp>
#include <glm/gtc/matrix_transform.hpp>

namespace flyover {
namespace {

constexpr std::size_t sector_count = 16;
constexpr glm::vec3 above_ground{0, 0, 10};

constexpr float vertical_degrees = 60;
constexpr double aspect = 16.0 / 9;
constexpr double near_plane = 0.1;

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

Camera look_all_round(glm::vec3 eye) { return {lodkit::perspective(eye, lodkit::degrees(vertical_degrees)), {}}; }

Camera look_ahead(std::span<const glm::vec3> eyes, std::size_t frame) {
  const glm::dvec3 eye = eyes[frame];
  glm::dvec3 heading = glm::dvec3(eyes[(frame + 1) % eyes.size()]) - eye;
  heading.z = 0;
  if (heading == glm::dvec3(0)) heading.y = 1;

  // There is no far plane: the hierarchy decides how far one sees.
  const glm::dmat4 projection = glm::infinitePerspective(glm::radians(double{vertical_degrees}), aspect, near_plane);
  const glm::dmat4 view = glm::translate(glm::lookAt(glm::dvec3(0), heading, glm::dvec3(0, 0, 1)), -eye);
  const auto frustum = lodkit::Frustum::from_matrix(projection * view, lodkit::Depth::minus_one_to_one);

  Camera camera = look_all_round(eyes[frame]);
  // The matrix is degenerate only so far out that the near plane is lost in rounding.
  if (frustum) camera.frustum = *frustum;
  return camera;
}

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
