#pragma once

#include <cmath>
#include <unordered_map>
#include <vector>

#include <lodkit/core/cube.hpp>
#include <lodkit/proximity.hpp>

namespace bench {

/// Stars without parents in one hashed grid. A cell is as wide as the largest sphere, so a visit looks in eight.
class StarGrid {
 public:
  using Position = lodkit::Point<double>;

  std::vector<std::uint8_t> inside;  ///< For each star, whether it held the last visit.

  StarGrid(const std::vector<lodkit::Body>& stars, double largest_threshold)
      : inside(stars.size()), reach_(largest_threshold) {
    for (const lodkit::Body& star : stars) {
      cells_[cell_of(star.position)].push_back(spheres_.size());
      spheres_.push_back({star.position, star.threshold * star.threshold});
    }
  }

  void move(std::size_t star, const Position& to) {
    const lodkit::Cube old_cell = cell_of(spheres_[star].at), new_cell = cell_of(to);
    spheres_[star].at = to;
    if (old_cell == new_cell) return;
    std::erase(cells_[old_cell], star);
    cells_[new_cell].push_back(star);
  }

  void visit(const Position& at) {
    for (const std::size_t star : held_) inside[star] = 0;
    held_.clear();
    const lodkit::Cube low = cell_of(at - Position(reach_, reach_, reach_));
    for (int corner = 0; corner < 8; ++corner) {
      const auto cell = cells_.find({low.x + (corner & 1), low.y + (corner >> 1 & 1), low.z + (corner >> 2)});
      if (cell == cells_.end()) continue;
      for (const std::size_t star : cell->second) {
        const Position d = spheres_[star].at - at;
        if (d.x * d.x + d.y * d.y + d.z * d.z <= spheres_[star].squared_radius) held_.push_back(star);
      }
    }
    for (const std::size_t star : held_) inside[star] = 1;
  }

 private:
  struct Sphere {
    Position at;
    double squared_radius;
  };

  [[nodiscard]] lodkit::Cube cell_of(const Position& at) const {
    const auto on_axis = [&](double x) { return static_cast<int>(std::floor(x / (2 * reach_))); };
    return {on_axis(at.x), on_axis(at.y), on_axis(at.z)};
  }

  double reach_;
  std::vector<Sphere> spheres_;
  std::unordered_map<lodkit::Cube, std::vector<std::size_t>> cells_;
  std::vector<std::size_t> held_;
};

}  // namespace bench
