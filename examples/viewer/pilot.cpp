#include "pilot.hpp"

#include "terrain.hpp"

namespace viewer {
namespace {

void turn(Camera& camera, glm::vec2 radians) {
  constexpr float steepest = 1.5f;
  camera.yaw -= radians.x;
  camera.pitch = glm::clamp(camera.pitch - radians.y, -steepest, steepest);
}

}  // namespace

void steer(Camera& camera, const SDL_Event& event) {
  if (event.type == SDL_MOUSEMOTION && event.motion.state != 0) {
    const float radians_a_pixel = 1.5f * camera.field_of_view / static_cast<float>(camera.size.y);
    turn(camera, glm::vec2(event.motion.xrel, event.motion.yrel) * radians_a_pixel);
  }
  if (event.type == SDL_MOUSEWHEEL) {
    const float zoomed = camera.field_of_view * std::pow(0.88f, static_cast<float>(event.wheel.y));
    camera.field_of_view = glm::clamp(zoomed, glm::radians(3.0f), glm::radians(100.0f));
  }
}

void fly(Camera& camera, float seconds) {
  constexpr float least_height = 2;
  const Uint8* const keys = SDL_GetKeyboardState(nullptr);
  const auto axis = [&](SDL_Scancode less, SDL_Scancode more) { return static_cast<float>(keys[more] - keys[less]); };
  const glm::vec2 turning(axis(SDL_SCANCODE_LEFT, SDL_SCANCODE_RIGHT), axis(SDL_SCANCODE_UP, SDL_SCANCODE_DOWN));
  turn(camera, turning * camera.field_of_view * seconds);

  const float speed = (SDL_GetModState() & KMOD_SHIFT) != 0 ? 300 : 40;
  const glm::vec3 right(std::cos(camera.yaw), 0, -std::sin(camera.yaw));
  const glm::vec3 heading = axis(SDL_SCANCODE_S, SDL_SCANCODE_W) * camera.forward() +
                            axis(SDL_SCANCODE_A, SDL_SCANCODE_D) * right +
                            glm::vec3(0, axis(SDL_SCANCODE_Q, SDL_SCANCODE_E), 0);
  camera.eye += heading * speed * seconds;
  const float floor = std::max(ground_height({camera.eye.x, camera.eye.z}), water_level) + least_height;
  camera.eye.y = std::max(camera.eye.y, floor);
}

}  // namespace viewer
