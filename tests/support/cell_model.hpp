#pragma once

#include "support/testing.hpp"

#include <map>
#include <set>

#include <glm/common.hpp>
#include <lodkit/tiles.hpp>

namespace testing {

using lodkit::Cell;

inline Cell above(const Cell& cell, int levels) {
  return {{cell.cube.x >> levels, cell.cube.y >> levels, cell.cube.z >> levels},
          static_cast<lodkit::Level>(cell.level + levels)};
}

/// The manual's rules, from scratch and level by level.
struct CellModel {
  using Vec = glm::dvec3;
  using Views = std::span<const lodkit::View<Vec>>;
  using Mesh = lodkit::Mesh;
  using Seams = lodkit::Seams;

  /// A cell that no eye reaches, and that has not been released.
  struct Lingering {
    Mesh mesh;
    std::uint32_t updates;  ///< Since the one that first did not want it.
  };

  lodkit::CellOptions options;
  std::map<Cell, Mesh> reached{};
  std::map<Cell, Lingering> lingering{};
  std::map<Cell, std::vector<Cell>> split{};
  std::set<Cell> present{};
  std::map<Cell, Seams> shown{};

  void update(Views views) {
    const CellModel last = *this;
    *this = {options};
    for (const Cell& root : roots_near(views)) {
      const double stretch = last.reached.contains(root) ? 1 + double{options.hysteresis} : 1;
      for (const auto& view : views) {
        if (distance(root, view.eye) < options.view_distance * stretch && !reached.contains(root))
          reach(root, views, last);
      }
      if (reached.contains(root) && is_ready(root)) present.insert(root);
    }
    for (int level = top(); level >= 0; --level) {
      for (const Cell& cell : std::set<Cell>(present)) {
        if (cell.level == level) show_or_open(cell);
      }
    }
    for (const auto& [cell, mesh] : last.reached) linger(cell, {mesh, 0});
    for (const auto& [cell, old] : last.lingering) linger(cell, {old.mesh, old.updates + 1});
  }

  [[nodiscard]] int top() const { return options.levels - 1; }

  /// The cell at `index`, if the world has it. Doubles do not overflow at the world's edge.
  [[nodiscard]] std::optional<Cell> cell_at(Vec index, int level) const {
    const Vec limit(0x1p31, 0x1p26, 0x1p31);
    const Vec axes(1, options.flat ? 0 : 1, 1);
    const Vec low = glm::floor(glm::max(options.bounds.low.as<Vec>(), -limit) * axes / std::ldexp(1.0, level));
    const Vec high = glm::floor(glm::min(options.bounds.high.as<Vec>(), limit - 1.0) * axes / std::ldexp(1.0, level));
    if (glm::clamp(index, low, high) != index) return std::nullopt;
    return Cell{lodkit::Cube::from(glm::ivec3(index)), static_cast<lodkit::Level>(level)};
  }

  [[nodiscard]] std::optional<Cell> beside(const Cell& cell, int face) const {
    Vec index = cell.cube.as<Vec>();
    index[face / 2] += face % 2 == 0 ? -1 : 1;
    return cell_at(index, cell.level);
  }

  [[nodiscard]] std::vector<Cell> children(const Cell& cell) const {
    std::vector<Cell> all;
    for (int corner = 0; cell.level > 0 && corner < 8; ++corner) {
      const Vec index = 2.0 * cell.cube.as<Vec>() + Vec(corner & 1, corner >> 1 & 1, corner >> 2);
      if (const auto child = cell_at(index, cell.level - 1)) all.push_back(*child);
    }
    return all;
  }

  [[nodiscard]] double side(int level) const { return std::ldexp(options.cell_size, level); }
  [[nodiscard]] bool is_ready(const Cell& cell) const {
    return reached.at(cell) == Mesh::ready || reached.at(cell) == Mesh::empty;
  }

  [[nodiscard]] double distance(const Cell& cell, Vec eye) const {
    const Vec low = cell.cube.as<Vec>() * side(cell.level);
    const Vec high = (cell.cube.as<Vec>() + 1.0) * side(cell.level);
    Vec gap = glm::clamp(eye, low, high) - eye;
    if (options.flat) gap.y = std::clamp(eye.y, options.lowest_ground, options.highest_ground) - eye.y;
    return glm::length(gap);
  }

 private:
  [[nodiscard]] std::set<Cell> roots_near(Views views) const {
    std::set<Cell> roots;
    const int span = static_cast<int>(2 * options.view_distance / side(top())) + 2;
    for (const auto& view : views) {
      const Vec middle = glm::floor(view.eye / side(top())) * Vec(1, options.flat ? 0 : 1, 1);
      for (int x = -span; x <= span; ++x) {
        for (int y = options.flat ? 0 : -span; y <= (options.flat ? 0 : span); ++y) {
          for (int z = -span; z <= span; ++z) {
            if (const auto root = cell_at(middle + Vec(x, y, z), top())) roots.insert(*root);
          }
        }
      }
    }
    return roots;
  }

  void linger(const Cell& cell, Lingering state) {
    if (!reached.contains(cell) && state.updates < options.release_updates) lingering[cell] = state;
  }

  void reach(const Cell& cell, Views views, const CellModel& last) {
    const bool is_old = last.reached.contains(cell);
    reached[cell] = is_old ? last.reached.at(cell) : options.initial_mesh;
    if (last.lingering.contains(cell)) reached[cell] = last.lingering.at(cell).mesh;
    const double held = last.split.contains(cell) ? options.hysteresis : -options.hysteresis;
    const double least_reach = std::nextafter(std::sqrt(3.0), 2.0);  // The nearest double is below the true root.
    const bool splits = std::any_of(views.begin(), views.end(), [&](const auto& view) {
      const double sides = std::max(options.reach * view.detail, least_reach) * (is_old ? 1 + held : 1);
      return distance(cell, view.eye) < std::max(sides, least_reach) * side(cell.level);
    });
    if (!splits || cell.level == 0) return;
    split[cell] = children(cell);
    for (const Cell& child : split[cell]) reach(child, views, last);
  }

  void show_or_open(const Cell& cell) {
    Seams seams;
    for (int face = 0; face < 6; ++face) {
      const auto other = beside(cell, face);
      if (other && !present.contains(*other) && present.contains(above(*other, top() - cell.level)))
        seams.bits |= static_cast<std::uint8_t>(1 << face);
    }
    const auto family = split.find(cell);
    const bool opens =
        seams == Seams() && family != split.end() &&
        std::all_of(family->second.begin(), family->second.end(), [&](auto& each) { return is_ready(each); });
    if (opens) present.insert(family->second.begin(), family->second.end());
    if (!opens && reached.at(cell) == Mesh::ready) shown[cell] = seams;
  }
};

}  // namespace testing
