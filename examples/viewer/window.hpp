#pragma once

#include <memory>

#include <SDL.h>
#include <glm/vec2.hpp>

namespace viewer {

/// A window whose OpenGL 3.3 context is current. Without `is_shown` it needs no display.
class Window {
 public:
  /// Throws with the cause.
  Window(glm::ivec2 size, bool is_shown);

  [[nodiscard]] SDL_Window* handle() const { return window_.get(); }
  [[nodiscard]] glm::ivec2 size_in_pixels() const;

 private:
  struct Video {
    explicit Video(bool is_shown);
    Video(Video&&) = delete;
    ~Video() { SDL_Quit(); }
  };

  Video video_;
  std::unique_ptr<SDL_Window, void (*)(SDL_Window*)> window_{nullptr, SDL_DestroyWindow};
  std::unique_ptr<void, void (*)(SDL_GLContext)> context_{nullptr, SDL_GL_DeleteContext};
};

}  // namespace viewer
