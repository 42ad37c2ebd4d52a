// Walks an observer from A to B to C, prints what a star-map client would be sent, and draws a slice of each move.

#include <cstdio>
#include <exception>

#include <glm/vec3.hpp>
#include <lodkit/bubble.hpp>

#include "common/canvas.hpp"

namespace {

using namespace example;

struct List {
  const char* name;
  Colour colour;
  lodkit::CubeRange cubes;
};

/// Draws the cubes at y = 0.
void draw_slice(Canvas& canvas, glm::vec2 origin, const List& list) {
  constexpr float pitch = 9;
  for (const glm::ivec3 cube : list.cubes.as<glm::ivec3>()) {
    if (cube.y == 0) canvas.dot(origin + pitch * glm::vec2(cube.x, cube.z), pitch - 1, list.colour);
  }
}

void walk(Canvas& canvas) {
  lodkit::Observer observer(*lodkit::Bubble::make({4, 16}, {.cube_size = 10}));
  const std::pair<const char*, glm::dvec3> stops[]{
      {"Arrive at A", {5, 5, 5}}, {"Step to B", {15, 5, 5}}, {"Leap to C", {55, 5, 35}}};
  glm::vec2 origin{180, 210};
  for (const auto& [title, position] : stops) {
    const lodkit::BubbleDelta delta = *observer.move_to(position);
    const List lists[]{{"removed", colours::red, delta.removed()},
                       {"downgraded", colours::purple, delta.changed(0, 1)},
                       {"upgraded", colours::yellow, delta.changed(1, 0)},
                       {"added fine", colours::teal, delta.added(0)},
                       {"added coarse", colours::green, delta.added(1)}};
    draw_slice(canvas, origin, {"kept", colours::faint, observer.held(1)});
    draw_slice(canvas, origin, {"kept", colours::grey, observer.held(0)});
    canvas.text(origin - glm::vec2(150, 190), title, colours::white);
    std::printf("%-12s", title);
    glm::vec2 label = origin + glm::vec2(-150, 200);
    for (const List& list : lists) {
      draw_slice(canvas, origin, list);
      canvas.text(label, std::string(list.name) + " " + std::to_string(list.cubes.size()), list.colour);
      label.y += 22;
      std::printf("  %s %-5zu", list.name, list.cubes.size());
    }
    canvas.text(label, "kept, fine and coarse", colours::grey);
    std::printf("\n");
    origin.x += 350;
  }
}

}  // namespace

int main(int argc, char** argv) try {
  Canvas canvas(1100, 556);
  walk(canvas);
  const char* const picture = argc > 1 ? argv[1] : "bubble_walk.png";
  canvas.save_png(picture);
  std::printf("The picture is in %s\n", picture);
} catch (const std::exception& fault) {
  std::fprintf(stderr, "bubble_walk: %s\n", fault.what());
  return 1;
}
