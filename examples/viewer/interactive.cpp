#include "interactive.hpp"

#include <chrono>

#include "panel.hpp"
#include "pilot.hpp"

namespace viewer {

void run_interactively(const Window& window, Viewer& viewer) {
  using Clock = std::chrono::steady_clock;
  constexpr float longest_step = 0.25f;
  constexpr float longest_click = 4;  // In pixels. Further is a drag.
  SDL_GL_SetSwapInterval(1);
  Panel panel(window);
  Camera camera = flight_at(0, window.size_in_pixels());
  std::optional<std::uint32_t> picked;
  glm::vec2 pressed_at{};
  for (auto last = Clock::now();;) {
    for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
      if (panel.take(event)) continue;
      const bool is_escape = event.type == SDL_KEYDOWN && event.key.keysym.sym == SDLK_ESCAPE;
      if (event.type == SDL_QUIT || (is_escape && !panel.has_keyboard())) return;
      steer(camera, event);
      if (event.type != SDL_MOUSEBUTTONDOWN && event.type != SDL_MOUSEBUTTONUP) continue;
      const glm::vec2 pixel(event.button.x, event.button.y);
      if (event.type == SDL_MOUSEBUTTONDOWN) {
        pressed_at = pixel;
      } else if (glm::distance(pixel, pressed_at) < longest_click) {
        picked = viewer.pick(camera, pixel);
      }
    }
    const auto now = Clock::now();
    const float seconds = std::min(std::chrono::duration<float>(now - last).count(), longest_step);
    last = now;
    camera.size = window.size_in_pixels();
    if (!panel.has_keyboard()) fly(camera, seconds);

    viewer.update(camera, seconds);
    const std::size_t triangles = viewer.draw(camera, 0);
    panel.draw(viewer, triangles, picked ? viewer.describe(*picked) : "");
    SDL_GL_SwapWindow(window.handle());
  }
}

}  // namespace viewer
