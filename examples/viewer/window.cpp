#include "window.hpp"

#include <stdexcept>
#include <string>

#include <glm/common.hpp>

namespace viewer {
namespace {

[[noreturn]] void fail(const std::string& what, bool is_shown) {
  throw std::runtime_error(what + (is_shown
                                       ? ". With --picture FILE the viewer needs no display, and can draw in software."
                                       : ". --picture needs EGL, and Mesa's drivers if there is no GPU."));
}

}  // namespace

Window::Video::Video(bool is_shown) {
  if (!is_shown) SDL_SetHintWithPriority(SDL_HINT_VIDEODRIVER, "offscreen", SDL_HINT_OVERRIDE);
  // So that Ctrl-C stops the program at any time.
  SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
  if (SDL_Init(SDL_INIT_VIDEO) != 0) fail(std::string("there is no display (") + SDL_GetError() + ")", is_shown);
  // SDL falls back to these by itself, and nobody would see the window.
  const std::string driver = SDL_GetCurrentVideoDriver();
  if (is_shown && (driver == "offscreen" || driver == "dummy")) fail("there is no display", is_shown);
}

Window::Window(glm::ivec2 size, bool is_shown) : video_(is_shown) {
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
  SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
  SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 24);
  window_.reset(SDL_CreateWindow("lodkit viewer", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, size.x, size.y,
                                 SDL_WINDOW_OPENGL | SDL_WINDOW_RESIZABLE));
  if (window_) context_.reset(SDL_GL_CreateContext(window_.get()));
  if (!context_) fail(std::string("there is no OpenGL 3.3 (") + SDL_GetError() + ")", is_shown);
}

glm::ivec2 Window::size_in_pixels() const {
  glm::ivec2 size;
  SDL_GL_GetDrawableSize(window_.get(), &size.x, &size.y);
  return glm::max(size, 1);
}

}  // namespace viewer
