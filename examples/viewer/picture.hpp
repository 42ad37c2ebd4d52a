#pragma once

#include <filesystem>
#include <vector>

#include <glm/glm.hpp>

#include "gl.hpp"

namespace viewer {

struct Picture {
  glm::ivec2 size;
  std::vector<std::uint8_t> bytes;  ///< Red, green and blue, bottom row first.

  /// As a PNG. Throws if the file cannot be written.
  void save(const std::filesystem::path& path) const;
};

/// Something to draw into that is not a window.
class PictureTarget {
 public:
  /// With `samples` above 0, edges are smoothed.
  PictureTarget(glm::ivec2 size, int samples);

  [[nodiscard]] GLuint framebuffer() const { return drawn_; }
  [[nodiscard]] Picture read() const;

 private:
  glm::ivec2 size_;
  GlFramebuffer drawn_;
  GlFramebuffer resolved_;
  GlRenderbuffer colour_;
  GlRenderbuffer depth_;
  GlRenderbuffer resolved_colour_;
};

}  // namespace viewer
