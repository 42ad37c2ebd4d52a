#pragma once

#include <optional>

#include "lod.hpp"
#include "renderer.hpp"

namespace viewer {

inline constexpr float frame_seconds = 1.0f / 60;

/// Joins what decides to what draws.
class Viewer {
 public:
  Viewer(const Landscape& landscape, const Settings& given, const LevelOptions& options = {});

  Settings settings;
  Decision decision;
  GroundDecision ground;

  void update(const Camera& camera, float seconds = frame_seconds);
  /// Updates until loads and fades have ended.
  void settle(const Camera& camera);
  /// Returns the triangles that it sent, over all passes.
  std::size_t draw(const Camera& camera, GLuint framebuffer);
  /// Those of the ground and the sky.
  [[nodiscard]] std::size_t backdrop_triangles() const { return ground.triangles + Renderer::sky_triangles; }

  /// The nearest object under a pixel, among those that are drawn.
  [[nodiscard]] std::optional<std::uint32_t> pick(const Camera& camera, glm::vec2 pixel) const;
  [[nodiscard]] std::string describe(std::uint32_t object) const;

 private:
  const Landscape& landscape_;
  Renderer renderer_;
  Lod lod_;
  Camera deciding_;
};

}  // namespace viewer
