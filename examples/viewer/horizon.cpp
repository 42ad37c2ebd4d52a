#include "horizon.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include <glm/gtc/constants.hpp>

#include "terrain.hpp"

namespace viewer {
namespace {

/// A multiple of four, so that no arc crosses an axis, and the ends of an arc bound it.
constexpr int sector_count = 256;
constexpr float sector_angle = glm::two_pi<float>() / sector_count;
constexpr std::size_t ring_count = 64;
constexpr float first_ring_radius = 16;  // In metres.
constexpr float ring_growth = 1.1f;
constexpr float endless = std::numeric_limits<float>::infinity();

constexpr std::array<float, ring_count> ring_radii = [] {
  std::array<float, ring_count> radii{first_ring_radius};
  for (std::size_t ring = 1; ring < ring_count; ++ring) radii[ring] = ring_growth * radii[ring - 1];
  return radii;
}();

/// How many rings have a smaller radius.
std::size_t rings_within(float distance) {
  const auto beyond = std::lower_bound(ring_radii.begin(), ring_radii.end(), distance);
  return static_cast<std::size_t>(beyond - ring_radii.begin());
}

/// Where a sector's rings start in a table. Sectors wrap round.
std::size_t sector_row(int sector) {
  return static_cast<std::size_t>((sector + sector_count) % sector_count) * ring_count;
}

/// A unit vector along the side at which a sector starts.
glm::vec2 sector_edge(int sector) {
  const float angle = static_cast<float>(sector) * sector_angle;
  return {std::cos(angle), std::sin(angle)};
}

glm::vec2 on_map(glm::vec3 point) { return {point.x, point.z}; }

/// The distances and directions that a rectangle on the map takes up.
struct Footprint {
  float nearest;
  float farthest;
  int first_sector = 0;
  int last_sector = sector_count - 1;
};

/// The corners count from the eye.
Footprint footprint_of(glm::vec2 low, glm::vec2 high) {
  Footprint footprint{.nearest = glm::length(glm::clamp(glm::vec2(0), low, high)),
                      .farthest = glm::length(glm::max(-low, high))};
  if (footprint.nearest == 0) return footprint;
  const glm::vec2 middle = (low + high) / 2.0f;
  const float bearing = std::atan2(middle.y, middle.x);
  float least = bearing;
  float most = bearing;
  for (const glm::vec2 corner : {low, high, glm::vec2(low.x, high.y), glm::vec2(high.x, low.y)}) {
    const float turn = std::remainder(std::atan2(corner.y, corner.x) - bearing, glm::two_pi<float>());
    least = std::min(least, bearing + turn);
    most = std::max(most, bearing + turn);
  }
  footprint.first_sector = static_cast<int>(std::floor(least / sector_angle));
  footprint.last_sector = static_cast<int>(std::floor(most / sector_angle));
  return footprint;
}

/// Empty by default.
struct HeightRange {
  float lowest = endless;
  float highest = -endless;
};

/// Bounds a patch's triangles over a rectangle on the map, by the vertices that they may join.
HeightRange heights_over(const GroundPatch& patch, glm::vec2 low, glm::vec2 high) {
  constexpr float squares = grid_squares;
  const glm::vec2 from = (low - patch.corner) * (squares / patch.side);
  const glm::vec2 to = (high - patch.corner) * (squares / patch.side);
  if (to.x < 0 || to.y < 0 || from.x > squares || from.y > squares) return {};

  const GridPattern& pattern = patch.pattern;
  // A triangle at a seam spans several strides.
  const std::uint32_t levels = std::max({pattern.low_x, pattern.high_x, pattern.low_z, pattern.high_z});
  const auto block = static_cast<float>(pattern.stride << levels);
  const glm::uvec2 first(block * glm::floor(glm::max(from, 0.0f) / block));
  const glm::uvec2 last(block * glm::ceil(glm::min(to, squares) / block));
  HeightRange range;
  for (std::uint32_t z = first.y; z <= last.y; z += pattern.stride) {
    for (std::uint32_t x = first.x; x <= last.x; x += pattern.stride) {
      const float height = patch.heights[z * (grid_squares + 1) + x];
      range.lowest = std::min(range.lowest, height);
      range.highest = std::max(range.highest, height);
    }
  }
  return range;
}

/// The ground has no underside, so a camera whose near plane dips into it may see through a hill.
bool is_clear_of_ground(const Camera& camera, std::span<const GroundPatch> patches) {
  glm::vec3 low = camera.eye;
  glm::vec3 high = camera.eye;
  for (const glm::vec2 corner : {glm::vec2(0, 0), glm::vec2(0, 1), glm::vec2(1, 0), glm::vec2(1, 1)}) {
    const glm::vec3 point = camera.on_near_plane(corner * glm::vec2(camera.size));
    low = glm::min(low, point);
    high = glm::max(high, point);
  }
  return std::all_of(patches.begin(), patches.end(), [&](const GroundPatch& patch) {
    return heights_over(patch, on_map(low), on_map(high)).highest < low.y;
  });
}

/// For each sector and ring, a height that the ground has all along that arc. It is infinite where there is no patch.
std::vector<float> arc_heights(glm::vec2 eye, std::span<const GroundPatch> patches) {
  std::vector<float> heights(sector_count * ring_count, endless);
  for (const GroundPatch& patch : patches) {
    const Footprint footprint = footprint_of(patch.corner - eye, patch.corner + patch.side - eye);
    const std::size_t first_ring = rings_within(footprint.nearest);
    const std::size_t end_ring = rings_within(footprint.farthest);
    for (int sector = footprint.first_sector; sector <= footprint.last_sector; ++sector) {
      const glm::vec2 start = sector_edge(sector);
      const glm::vec2 end = sector_edge(sector + 1);
      for (std::size_t ring = first_ring; ring < end_ring; ++ring) {
        const glm::vec2 low = eye + ring_radii[ring] * glm::min(start, end);
        const glm::vec2 high = eye + ring_radii[ring] * glm::max(start, end);
        float& height = heights[sector_row(sector) + ring];
        height = std::min(height, heights_over(patch, low, high).lowest);
      }
    }
  }
  return heights;
}

}  // namespace

Horizon::Horizon(const Camera& camera, std::span<const GroundPatch> patches, float whole_distance) : eye_(camera.eye) {
  if (!is_clear_of_ground(camera, patches)) return;
  const std::vector<float> heights = arc_heights(on_map(eye_), patches);
  slopes_.resize(heights.size());
  for (int sector = 0; sector < sector_count; ++sector) {
    float steepest = -endless;
    for (std::size_t ring = 0; ring < ring_count; ++ring) {
      const std::size_t index = sector_row(sector) + ring;
      const bool is_known = ring_radii[ring] < whole_distance && heights[index] < endless;
      if (is_known) steepest = std::max(steepest, (heights[index] - eye_.y) / ring_radii[ring]);
      slopes_[index] = steepest;
    }
  }
}

bool Horizon::hides(glm::vec3 low, glm::vec3 high) const {
  // These two allow for the rounding of depths and of a triangle's edges.
  constexpr float occluder_share = 0.99f;  // Of the box's distance. Only ground that is nearer counts.
  constexpr float slope_margin = 0.0005f;
  if (slopes_.empty() || !std::isfinite(glm::distance(low, high))) return false;
  const Footprint footprint = footprint_of(on_map(low - eye_), on_map(high - eye_));
  const std::size_t rings = rings_within(occluder_share * footprint.nearest);
  if (rings == 0) return false;

  // The vertex shader lifts what is under a lake to its surface.
  const float rise = std::max(high.y, water_level) - eye_.y;
  const float slope = rise / (rise > 0 ? footprint.nearest : footprint.farthest);
  for (int sector = footprint.first_sector; sector <= footprint.last_sector; ++sector) {
    if (slope + slope_margin >= slopes_[sector_row(sector) + rings - 1]) return false;
  }
  return true;
}

}  // namespace viewer
