#pragma once

#include <functional>

#include "common/canvas.hpp"

namespace example {

struct Curve {
  std::string name;
  Colour colour;
  std::function<float(float)> y_at;
};

/// Curves over `x` from 0 to `most.x`, with `y` from 0 to `most.y`.
struct Plot {
  std::string title;
  glm::vec2 most;
  std::vector<Curve> curves;
};

void draw(Canvas& canvas, const Plot& plot, glm::vec2 corner, glm::vec2 size);

}  // namespace example
