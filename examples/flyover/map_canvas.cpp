#include "flyover/map_canvas.hpp"

#include <algorithm>
#include <cmath>

#include <glm/common.hpp>

#include "common/figure.hpp"
#include "flyover/flight.hpp"
#include "flyover/text.hpp"

namespace flyover {
namespace {

using example::figure;

constexpr float letter_width = 12;
constexpr example::Colour grid_colour{30, 35, 45};

/// The largest of 1, 2 and 5 times a power of ten that is at most `most`.
double round_step(double most) {
  const double power = std::pow(10.0, std::floor(std::log10(most)));
  if (5 * power <= most) return 5 * power;
  return 2 * power <= most ? 2 * power : power;
}

}  // namespace

float MapCanvas::lay_out_legend(const auto& visit) const {
  constexpr float margin = 14;
  constexpr float row_height = 26;
  glm::vec2 at{margin, side + margin};
  for (const LegendEntry& entry : legend_) {
    const float width = 40 + letter_width * static_cast<float>(entry.name.size());
    if (at.x > margin && at.x + width > side) at = {margin, at.y + row_height};
    visit(entry, at);
    at.x += width;
  }
  return at.y + row_height + margin / 2 - side;
}

void MapCanvas::for_each_grid_line(const auto& visit) const {
  constexpr int lines_each_way = 8;
  for (int axis = 0; axis < 2; ++axis) {
    for (int line = -lines_each_way; line <= lines_each_way; ++line) {
      const double coordinate = (std::round(middle_[axis] / grid_step_) + line) * grid_step_;
      const float pixel = to_pixel({coordinate, coordinate})[axis];
      if (pixel >= 0 && pixel < side) visit(axis, coordinate, pixel);
    }
  }
}

MapCanvas::MapCanvas(std::span<const Entity> entities, std::span<const glm::vec3> landmarks,
                     std::vector<LegendEntry> legend, int extra_height)
    : legend_(std::move(legend)),
      extra_height_(extra_height),
      canvas_(side, static_cast<int>(bottom()) + extra_height),
      dot_size_(std::clamp(std::round(150 / std::sqrt(static_cast<float>(entities.size() + 1))), 1.0f, 12.0f)) {
  constexpr double least_span = 4;
  const double stray_share = entities.size() > 100 ? 0.02 : 0;
  glm::dvec2 low = quantile(entities, stray_share);
  glm::dvec2 high = quantile(entities, 1 - stray_share);
  for (const glm::dvec2 landmark : landmarks) {
    low = glm::min(low, landmark);
    high = glm::max(high, landmark);
  }
  middle_ = (low + high) / 2.0;
  const double span = 1.2 * std::max({high.x - low.x, high.y - low.y, least_span});
  scale_ = side / span;
  grid_step_ = round_step(span / 4);
  for (const Entity& entity : entities) {
    const glm::dvec2 offset = glm::abs(glm::dvec2(entity.position) - middle_);
    if (std::max(offset.x, offset.y) > span / 2) ++strays_;
  }
  for_each_grid_line([&](int axis, double /*coordinate*/, float pixel) {
    canvas_.fill(axis == 0 ? glm::vec2(pixel, 0) : glm::vec2(0, pixel),
                 axis == 0 ? glm::vec2(1, side) : glm::vec2(side, 1), grid_colour);
  });
}

float MapCanvas::bottom() const {
  return side + lay_out_legend([](const LegendEntry& /*entry*/, glm::vec2 /*corner*/) {});
}

glm::vec2 MapCanvas::to_pixel(glm::dvec2 position) const {
  return (position - middle_) * glm::dvec2(scale_, -scale_) + side / 2.0;
}

void MapCanvas::cross(glm::vec3 position, example::Colour colour) {
  const float arm = 4 + dot_size_ / 2;
  const glm::vec2 at = to_pixel(position);
  canvas_.line(at - arm, at + arm, colour);
  canvas_.line(at + glm::vec2(-arm, arm), at + glm::vec2(arm, -arm), colour);
}

example::Canvas MapCanvas::finish() {
  const auto label = [&](glm::vec2 corner, const std::string& text) {
    canvas_.fill(corner - 2.0f, {letter_width * static_cast<float>(text.size()) + 2, 19}, example::colours::background);
    canvas_.text(corner, text, example::colours::grey);
  };
  for_each_grid_line([&](int axis, double coordinate, float pixel) {
    if (axis == 0 && pixel < side - 8 * letter_width) label({pixel + 4, 5}, "x " + figure(coordinate));
    if (axis == 1 && pixel > 45) label({5, pixel - 19}, "y " + figure(coordinate));
  });
  const auto bar = static_cast<float>(grid_step_ * scale_);
  canvas_.fill({side - 20 - bar, side - 14}, {bar, 4}, example::colours::white);
  label({side - 20 - bar, side - 36}, figure(grid_step_) + " m");
  if (strays_ > 0) label({10 * letter_width, side - 22}, counted(strays_, "entity lies", "entities lie") + " outside");

  canvas_.fill({0, side}, {side, bottom() - side + static_cast<float>(extra_height_)}, example::colours::background);
  lay_out_legend([&](const LegendEntry& entry, glm::vec2 corner) {
    canvas_.fill(corner, {14, 14}, entry.colour);
    canvas_.text(corner + glm::vec2(21, 0), entry.name, example::colours::white);
  });
  return std::move(canvas_);
}

}  // namespace flyover
