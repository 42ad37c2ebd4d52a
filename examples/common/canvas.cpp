#include "common/canvas.hpp"

#include <algorithm>
#include <span>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "common/png_file.hpp"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_easy_font.h>
#include <stb_image_write.h>

namespace example {

Canvas::Canvas(int width, int height)
    : size_(width, height),
      pixels_(static_cast<std::size_t>(width) * static_cast<std::size_t>(height), colours::background) {}

void Canvas::fill(glm::vec2 corner, glm::vec2 size, Colour colour) {
  const auto clip = [&](glm::vec2 at) { return glm::ivec2(glm::clamp(at + 0.5f, glm::vec2(0), glm::vec2(size_))); };
  const glm::ivec2 from = clip(corner), to = clip(corner + size);
  for (std::ptrdiff_t y = from.y; y < to.y; ++y) {
    std::fill_n(pixels_.begin() + y * size_.x + from.x, to.x - from.x, colour);
  }
}

void Canvas::line(glm::vec2 from, glm::vec2 to, Colour colour, float thickness) {
  const int steps = 1 + static_cast<int>(std::min(glm::distance(from, to), 10000.0f));
  for (int step = 0; step <= steps; ++step) {
    dot(glm::mix(from, to, static_cast<float>(step) / static_cast<float>(steps)), thickness, colour);
  }
}

void Canvas::text(glm::vec2 corner, std::string words, Colour colour, float scale) {
  struct Vertex {
    glm::vec2 at;
    float depth;
    std::uint32_t colour;
  };
  constexpr std::size_t most_quads_a_letter = 16;
  std::vector<Vertex> vertices(4 * most_quads_a_letter * words.size());
  const auto quads = static_cast<std::size_t>(stb_easy_font_print(0, 0, words.data(), nullptr, vertices.data(),
                                                                  static_cast<int>(std::span(vertices).size_bytes())));
  for (std::size_t quad = 0; quad < quads; ++quad) {
    const glm::vec2 from = vertices[4 * quad].at, to = vertices[4 * quad + 2].at;
    fill(corner + from * scale, (to - from) * scale, colour);
  }
}

void Canvas::save_png(const std::filesystem::path& path) const { write_png(path, size_, pixels_.data()); }

}  // namespace example
