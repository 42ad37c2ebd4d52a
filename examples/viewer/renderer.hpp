#pragma once

#include <map>

#include "camera.hpp"
#include "draw_list.hpp"
#include "gl.hpp"
#include "landscape.hpp"

namespace viewer {

/// Draws with OpenGL 3.3, which must be current for its whole life. It decides nothing.
class Renderer final : public MeshStore {
 public:
  explicit Renderer(const Landscape& landscape);

  void upload(MeshId id, const Mesh& mesh) override;
  void erase(MeshId id) override;

  /// These return the triangles that they sent. They throw if a list names a mesh that is not there.
  std::size_t draw_shadows(const glm::mat4& matrix, const DrawList& list);
  /// Into the framebuffer that is bound.
  std::size_t draw_picture(const Camera& camera, const DrawList& list, float coloured_share);

  /// What `draw_picture` sends besides its list.
  [[nodiscard]] std::size_t other_triangles() const { return 1 + static_cast<std::size_t>(ground_.index_count) / 3; }

 private:
  struct GpuMesh {
    explicit GpuMesh(const Mesh& mesh);

    GlVertexArray layout;
    GlBuffer vertices;
    GlBuffer indices;
    GLsizei index_count;
  };

  struct GpuInstance {
    glm::vec4 place;
    glm::vec3 look;
    glm::vec2 share;
  };

  struct Programs {
    explicit Programs(const std::string& fragment_source);

    GlProgram solid;
    GlProgram dithered;
  };

  std::size_t draw_list(const DrawList& list, const Programs& programs);
  void add_instance(std::uint32_t object, glm::vec2 share);
  /// These draw the instances that have been added.
  std::size_t flush(MeshId id, const GlProgram& program);
  std::size_t flush(const GpuMesh& mesh);
  void set_air(const GlProgram& program, const Camera& camera) const;

  const Landscape& landscape_;
  std::map<MeshId, GpuMesh> meshes_;
  GpuMesh ground_;
  Programs shadow_programs_;
  Programs lit_programs_;
  GlProgram sky_program_;
  GlVertexArray no_attributes_;
  GlBuffer instance_buffer_;
  GlTexture shadow_map_;
  GlFramebuffer shadow_target_;
  glm::mat4 shadow_matrix_{1};
  std::vector<GpuInstance> instances_;
};

}  // namespace viewer
