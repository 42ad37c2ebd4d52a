#pragma once

#include "common/canvas.hpp"
#include "flyover/map_set.hpp"

namespace flyover {

struct LegendEntry {
  std::string name;
  example::Colour colour;
};

/// A picture of the ground from above, with north up: a grid with coordinates, a scale, and a legend below.
class MapCanvas {
 public:
  static constexpr int side = 840;

  /// It fits all of `landmarks`, and the entities but for a few strays. `extra_height` is left free at the bottom.
  MapCanvas(std::span<const Entity> entities, std::span<const glm::vec3> landmarks, std::vector<LegendEntry> legend,
            int extra_height);

  /// In pixels. The fewer the entities, the larger they are.
  [[nodiscard]] float dot_size() const { return dot_size_; }
  [[nodiscard]] float bottom() const;

  void dot(glm::vec3 position, float size, example::Colour colour) { canvas_.dot(to_pixel(position), size, colour); }
  void line(glm::vec3 from, glm::vec3 to, example::Colour colour) {
    canvas_.line(to_pixel(from), to_pixel(to), colour);
  }
  void cross(glm::vec3 position, example::Colour colour);

  /// Draws what goes on top.
  example::Canvas finish();

 private:
  [[nodiscard]] glm::vec2 to_pixel(glm::dvec2 position) const;
  /// Calls `visit(int axis, double coordinate, float pixel)` for each line of the grid.
  void for_each_grid_line(const auto& visit) const;
  /// Calls `visit(entry, corner)`, and returns the legend's height.
  float lay_out_legend(const auto& visit) const;

  std::vector<LegendEntry> legend_;
  int extra_height_;
  example::Canvas canvas_;
  glm::dvec2 middle_{};
  double scale_ = 1;  ///< Pixels a metre.
  double grid_step_ = 1;
  float dot_size_;
  std::size_t strays_ = 0;
};

}  // namespace flyover
