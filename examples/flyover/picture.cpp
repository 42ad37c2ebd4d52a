#include "flyover/picture.hpp"

#include <algorithm>

#include <glm/common.hpp>

#include "flyover/flight.hpp"

namespace flyover {
namespace {

using namespace example;

constexpr int side = 840, legend_height = 44;
constexpr Colour level_colours[]{colours::yellow, colours::orange, colours::red, colours::blue};

/// Maps the world to pixels, with north up. It fits the flight and all but the outermost entities.
class Frame {
 public:
  Frame(std::span<const Entity> entities, std::span<const glm::vec3> eyes) {
    glm::dvec2 low = quantile(entities, 0.02), high = quantile(entities, 0.98);
    for (const glm::dvec2 eye : eyes) {
      low = glm::min(low, eye);
      high = glm::max(high, eye);
    }
    middle_ = (low + high) / 2.0;
    scale_ = side / (1.08 * std::max({high.x - low.x, high.y - low.y, 100.0}));
  }

  glm::vec2 operator()(glm::dvec2 position) const {
    return (position - middle_) * glm::dvec2(scale_, -scale_) + side / 2.0;
  }

 private:
  glm::dvec2 middle_{};
  double scale_ = 1;
};

void draw_legend(Canvas& canvas) {
  canvas.fill({0, side}, {side, legend_height}, colours::background);
  glm::vec2 at{20, side + legend_height / 2};
  const auto entry = [&](const std::string& name, Colour colour) {
    canvas.dot(at, 14, colour);
    canvas.text(at + glm::vec2(14, -7), name, colours::white);
    at.x += 48 + 11 * static_cast<float>(name.size());
  };
  for (std::size_t level = 0; level < mesh_triangles.size(); ++level) {
    entry("level " + std::to_string(level), level_colours[level]);
  }
  entry("hidden", colours::faint);
  entry("camera", colours::white);
}

}  // namespace

Canvas draw_picture(const Scene& scene, const Outcome& outcome, std::span<const glm::vec3> eyes) {
  Canvas canvas(side, side + legend_height);
  const Frame to_pixel(scene.entities, eyes);
  const float dot_size = scene.entities.size() > 100'000 ? 1 : 2;
  for (const lodkit::Level level : std::initializer_list<lodkit::Level>{lodkit::hidden, 3, 2, 1, 0}) {
    const Colour colour = lodkit::is_drawn(level) ? level_colours[level] : colours::faint;
    for (std::size_t i = 0; i < scene.entities.size(); ++i) {
      if (outcome.levels[i] == level) canvas.dot(to_pixel(scene.entities[i].position), dot_size, colour);
    }
  }
  for (std::size_t i = 1; i < eyes.size(); ++i) canvas.line(to_pixel(eyes[i - 1]), to_pixel(eyes[i]), colours::white);
  canvas.dot(to_pixel(eyes.back()), 14, colours::background);
  canvas.dot(to_pixel(eyes.back()), 10, colours::white);
  draw_legend(canvas);
  return canvas;
}

}  // namespace flyover
