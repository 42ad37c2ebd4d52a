#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <glm/vec2.hpp>

namespace example {

struct Colour {
  std::uint8_t red, green, blue;
};

namespace colours {
inline constexpr Colour background{16, 19, 26}, faint{52, 58, 70}, grey{140, 148, 162}, white{240, 242, 246};
inline constexpr Colour yellow{255, 224, 92}, orange{250, 132, 60}, red{226, 72, 100}, purple{160, 100, 220};
inline constexpr Colour blue{70, 130, 230}, teal{50, 190, 190}, green{110, 205, 110};
}  // namespace colours

/// A picture to draw on, in pixels from the top left. What falls outside is clipped.
class Canvas {
 public:
  Canvas(int width, int height);

  void fill(glm::vec2 corner, glm::vec2 size, Colour colour);
  void dot(glm::vec2 center, float size, Colour colour) { fill(center - size / 2, {size, size}, colour); }
  void line(glm::vec2 from, glm::vec2 to, Colour colour, float thickness = 2);
  /// ASCII, about 12 pixels high for each unit of `scale`.
  void text(glm::vec2 corner, std::string words, Colour colour, float scale = 2);

  /// Throws if the file cannot be written.
  void save_png(const std::filesystem::path& path) const;

 private:
  glm::ivec2 size_;
  std::vector<Colour> pixels_;
};

}  // namespace example
