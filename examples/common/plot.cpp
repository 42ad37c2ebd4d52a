#include "common/plot.hpp"

#include "common/figure.hpp"

namespace example {

void draw(Canvas& canvas, const Plot& plot, glm::vec2 corner, glm::vec2 size) {
  const glm::vec2 origin = corner + glm::vec2(64, size.y - 36), span{size.x - 112, 108 - size.y};
  const auto pixel = [&](float x, float y) { return origin + span * glm::vec2(x, y) / plot.most; };
  canvas.text(corner + glm::vec2(64, 16), plot.title, colours::white);
  for (int step = 0; step <= 4; ++step) {
    const glm::vec2 at = plot.most * static_cast<float>(step) / 4.0f;
    canvas.line(pixel(at.x, 0), pixel(at.x, plot.most.y), colours::faint, 1);
    canvas.line(pixel(0, at.y), pixel(plot.most.x, at.y), colours::faint, 1);
    canvas.text(pixel(at.x, 0) + glm::vec2(-10, 10), figure(at.x), colours::grey);
    canvas.text(pixel(0, at.y) - glm::vec2(56, 7), figure(at.y), colours::grey);
  }

  glm::vec2 legend = corner + glm::vec2(64, 42);
  for (const Curve& curve : plot.curves) {
    canvas.text(legend, curve.name, curve.colour);
    legend.x += 24 + 11 * static_cast<float>(curve.name.size());
    const float step = plot.most.x / span.x;
    for (int column = 1; column <= static_cast<int>(span.x); ++column) {
      const float x = step * static_cast<float>(column);
      canvas.line(pixel(x - step, curve.y_at(x - step)), pixel(x, curve.y_at(x)), curve.colour);
    }
  }
}

}  // namespace example
