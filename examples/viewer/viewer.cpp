#include "viewer.hpp"

namespace viewer {

Viewer::Viewer(const Landscape& landscape, const Settings& given, const LevelOptions& options)
    : settings(given), landscape_(landscape), renderer_(landscape), lod_(landscape, options, renderer_, renderer_) {}

void Viewer::update(const Camera& camera, float seconds) {
  if (!settings.is_frozen) deciding_ = camera;
  decision = lod_.update(deciding_, settings, Renderer::sky_triangles, seconds);
  ground = lod_.ground();
}

void Viewer::settle(const Camera& camera) {
  constexpr float long_step = 1e6f;
  // A scene may wait 30 updates to give detail back, and 60 to load what is out of view.
  constexpr int calm_updates = 65;
  constexpr int most_updates = 5000;
  for (int count = 0, calm = 0; count < most_updates && calm < calm_updates; ++count) {
    update(camera, long_step);
    calm = decision.is_steady ? calm + 1 : 0;
  }
}

std::size_t Viewer::draw(const Camera& camera, GLuint framebuffer) {
  const std::size_t for_shadows = renderer_.draw_shadows(deciding_.shadow_matrix(), decision.shadow);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  return for_shadows + renderer_.draw_picture(camera, decision.camera, ground.cells, settings.coloured_share);
}

std::optional<std::uint32_t> Viewer::pick(const Camera& camera, glm::vec2 pixel) const {
  constexpr float solid_share = 0.6f;  // Of a bound's radius. Further out, the ray may have passed the object.
  const glm::vec3 ray = camera.ray_through(pixel);
  std::optional<std::uint32_t> nearest;
  std::pair best_rank(1.0f, 0.0f);
  const auto consider = [&](std::uint32_t object) {
    const auto [center, radius] = landscape_.bound_of(object);
    const float range = glm::dot(center - camera.eye, ray);
    const float miss = glm::distance(camera.eye + range * ray, center) / radius;
    const std::pair rank(std::max(miss, solid_share), range);
    if (range < 0 || rank > best_rank) return;
    nearest = object;
    best_rank = rank;
  };
  for (const auto& batch : decision.camera.batches) {
    for (const std::uint32_t object : batch.objects) consider(object);
  }
  for (const auto& dithered : decision.camera.dithered) consider(dithered.object);
  return nearest;
}

std::string Viewer::describe(std::uint32_t object) const {
  return landscape_.models[landscape_.objects[object].model].name + ": " + lod_.explain(object);
}

}  // namespace viewer
