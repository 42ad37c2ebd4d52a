// The bounding volumes of 3D Tiles, as lodkit's bounds. It is part of tileset_reader.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <stdexcept>

#include <glm/glm.hpp>
#include <lodkit/tiles.hpp>

namespace tileset {

/// Angles are in radians. Heights are in metres above the WGS84 ellipsoid.
struct Region {
  double west, south, east, north, min_height, max_height;
};

inline double largest_scale(const glm::dmat4& transform) {
  const glm::dmat3 axes(transform);
  return std::max({glm::length(axes[0]), glm::length(axes[1]), glm::length(axes[2])});
}

/// `box` is a centre and three half axes.
inline lodkit::OrientedBox<glm::dvec3> box_bound(const std::array<double, 12>& box, const glm::dmat4& transform) {
  const glm::dvec3 center(transform * glm::dvec4(box[0], box[1], box[2], 1));
  const glm::dmat3 axes(transform);
  return {center, axes * glm::dvec3(box[3], box[4], box[5]), axes * glm::dvec3(box[6], box[7], box[8]),
          axes * glm::dvec3(box[9], box[10], box[11])};
}

/// `sphere` is a centre and a radius.
inline lodkit::TileBound<glm::dvec3> sphere_bound(const std::array<double, 4>& sphere, const glm::dmat4& transform) {
  if (sphere[3] < 0) throw std::runtime_error("sphere has a negative radius");
  lodkit::TileBound<glm::dvec3> bound;
  bound.box.center = glm::dvec3(transform * glm::dvec4(sphere[0], sphere[1], sphere[2], 1));
  bound.radius = sphere[3] * largest_scale(transform);
  return bound;
}

inline glm::dvec3 up_at(double longitude, double latitude) {
  return {std::cos(latitude) * std::cos(longitude), std::cos(latitude) * std::sin(longitude), std::sin(latitude)};
}

/// In metres from the Earth's centre, with z toward the north pole.
inline glm::dvec3 earth_position(double longitude, double latitude, double height) {
  constexpr double equator_radius = 6378137;
  constexpr double flattening = 1 / 298.257223563;
  constexpr double eccentricity_squared = flattening * (2 - flattening);
  const glm::dvec3 up = up_at(longitude, latitude);
  const double normal_radius = equator_radius / std::sqrt(1 - eccentricity_squared * up.z * up.z);
  const glm::dvec3 ground = normal_radius * glm::dvec3(up.x, up.y, (1 - eccentricity_squared) * up.z);
  return ground + height * up;
}

/// How far a region reaches along a direction. Its east is not below its west.
inline double reach_along(const Region& region, const glm::dvec3& direction) {
  // The ground bulges between the corners. It reaches furthest where its up is closest to the direction.
  const double middle = (region.west + region.east) / 2;
  const double turn = std::remainder(std::atan2(direction.y, direction.x) - middle, 2 * std::numbers::pi);
  const double longitude = std::clamp(middle + turn, region.west, region.east);
  const double facing = std::atan2(direction.z, glm::dot(direction, up_at(longitude, 0)));

  double reach = -std::numeric_limits<double>::infinity();
  for (const double latitude : {region.south, region.north, std::clamp(facing, region.south, region.north)}) {
    for (const double height : {region.min_height, region.max_height}) {
      reach = std::max(reach, glm::dot(direction, earth_position(longitude, latitude, height)));
    }
  }
  return reach;
}

/// The smallest box that holds a region and lies along east, north and up at its middle.
inline lodkit::OrientedBox<glm::dvec3> region_bound(Region region) {
  constexpr double half_turn = std::numbers::pi + 0.01;  // Files round pi, sometimes upward.
  if (std::max(std::abs(region.west), std::abs(region.east)) > half_turn ||
      std::max(std::abs(region.south), std::abs(region.north)) > half_turn / 2) {
    throw std::runtime_error("region has an angle out of range: angles are in radians");
  }
  if (region.south > region.north) throw std::runtime_error("region has its south above its north");
  // Such a region crosses the 180th meridian.
  if (region.east < region.west) region.east = std::max(region.west, region.east + 2 * std::numbers::pi);

  const double longitude = (region.west + region.east) / 2;
  const glm::dvec3 up = up_at(longitude, (region.south + region.north) / 2);
  const glm::dvec3 east(-std::sin(longitude), std::cos(longitude), 0);
  const glm::dmat3 axes(east, glm::cross(up, east), up);

  glm::dvec3 low(0);
  glm::dvec3 high(0);
  for (int axis = 0; axis < 3; ++axis) {
    low[axis] = -reach_along(region, -axes[axis]);
    high[axis] = reach_along(region, axes[axis]);
  }
  const glm::dvec3 half = (high - low) / 2.0;
  return {axes * (low + half), axes[0] * half.x, axes[1] * half.y, axes[2] * half.z};
}

}  // namespace tileset
