#pragma once

#include <map>
#include <span>

#include "camera.hpp"
#include "draw_list.hpp"
#include "gl.hpp"
#include "landscape.hpp"

namespace viewer {

/// Draws with OpenGL 3.3, which must be current for its whole life. It decides nothing.
class Renderer final : public MeshStore, public CellStore {
 public:
  explicit Renderer(const Landscape& landscape);

  void upload(MeshId id, const Mesh& mesh) override;
  void erase(MeshId id) override;
  void upload(CellId id, const std::vector<Vertex>& grid) override;
  void erase(CellId id) override;

  /// These return the triangles that they sent. They throw if a list names a mesh that is not there.
  std::size_t draw_shadows(const glm::mat4& matrix, const DrawList& list);
  /// Into the framebuffer that is bound.
  std::size_t draw_picture(const Camera& camera, const DrawList& list, std::span<const CellDraw> ground,
                           float coloured_share);

  /// What `draw_picture` sends besides its lists.
  static constexpr std::size_t sky_triangles = 1;

 private:
  struct GpuMesh {
    explicit GpuMesh(const Mesh& mesh);

    GlVertexArray layout;
    GlBuffer vertices;
    GlBuffer indices;
    GLsizei index_count;
  };

  struct GpuPattern {
    explicit GpuPattern(const GridPattern& pattern);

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
  std::size_t draw_ground(std::span<const CellDraw> cells);
  void add_instance(std::uint32_t object, glm::vec2 share);
  /// Draws the instances that have been added.
  std::size_t flush(MeshId id, const GlProgram& program);
  /// Moves them into the layout that is bound.
  void send_instances();
  void set_air(const GlProgram& program, const Camera& camera) const;

  const Landscape& landscape_;
  std::map<MeshId, GpuMesh> meshes_;
  std::map<CellId, GlBuffer> cells_;
  std::map<GridPattern, GpuPattern> patterns_;
  GlVertexArray ground_layout_;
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
