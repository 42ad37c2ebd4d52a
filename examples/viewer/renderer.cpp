#include "renderer.hpp"

#include <algorithm>
#include <stdexcept>

#include <glm/gtc/type_ptr.hpp>

#include "shaders.hpp"
#include "terrain.hpp"

namespace viewer {
namespace {

/// Finest first.
constexpr glm::vec3 level_colours[]{{0.6f, 0.03f, 0.03f}, {0.65f, 0.2f, 0.01f},  {0.55f, 0.48f, 0.02f},
                                    {0.06f, 0.4f, 0.04f}, {0.01f, 0.33f, 0.42f}, {0.03f, 0.08f, 0.6f},
                                    {0.3f, 0.05f, 0.5f}};

glm::vec3 colour_of(std::size_t level) { return level_colours[std::min(level, std::size(level_colours) - 1)]; }

template <class T>
void fill(GLenum target, GLuint buffer, const std::vector<T>& items, GLenum usage) {
  glBindBuffer(target, buffer);
  glBufferData(target, static_cast<GLsizeiptr>(items.size() * sizeof(T)), items.data(), usage);
}

/// Describes consecutive attributes of floats in the buffer that is bound.
void describe(GLuint location, std::initializer_list<int> sizes, GLsizei stride, GLuint divisor) {
  std::size_t offset = 0;
  for (const int size : sizes) {
    glEnableVertexAttribArray(location);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes an offset as a pointer
    glVertexAttribPointer(location, size, GL_FLOAT, GL_FALSE, stride, reinterpret_cast<const void*>(offset));
    glVertexAttribDivisor(location, divisor);
    offset += static_cast<std::size_t>(size) * sizeof(float);
    ++location;
  }
}

void set(const GlProgram& program, const char* name, const glm::mat4& value) {
  glUniformMatrix4fv(program.uniform(name), 1, GL_FALSE, glm::value_ptr(value));
}

void set(const GlProgram& program, const char* name, const glm::vec3& value) {
  glUniform3fv(program.uniform(name), 1, glm::value_ptr(value));
}

}  // namespace

Renderer::GpuMesh::GpuMesh(const Mesh& mesh) : index_count(static_cast<GLsizei>(mesh.indices.size())) {
  glBindVertexArray(layout);
  fill(GL_ARRAY_BUFFER, vertices, mesh.vertices, GL_STATIC_DRAW);
  fill(GL_ELEMENT_ARRAY_BUFFER, indices, mesh.indices, GL_STATIC_DRAW);
  describe(0, {3, 3, 3}, sizeof(Vertex), 0);
}

Renderer::GpuPattern::GpuPattern(const GridPattern& pattern) {
  const std::vector<std::uint32_t> list = pattern.indices();
  fill(GL_ELEMENT_ARRAY_BUFFER, indices, list, GL_STATIC_DRAW);
  index_count = static_cast<GLsizei>(list.size());
}

Renderer::Programs::Programs(const std::string& fragment_source)
    : solid(mesh_vertex_shader, fragment_source),
      dithered(mesh_vertex_shader, "#define DITHERED\n" + fragment_source) {}

Renderer::Renderer(const Landscape& landscape)
    : landscape_(landscape),
      shadow_programs_(shadow_fragment_shader),
      lit_programs_(mesh_fragment_shader),
      sky_program_(sky_vertex_shader, sky_fragment_shader) {
  glBindTexture(GL_TEXTURE_2D, shadow_map_);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT16, shadow_map_size, shadow_map_size, 0, GL_DEPTH_COMPONENT,
               GL_UNSIGNED_SHORT, nullptr);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
  glBindFramebuffer(GL_FRAMEBUFFER, shadow_target_);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, shadow_map_, 0);
  glDrawBuffer(GL_NONE);
  glReadBuffer(GL_NONE);
}

void Renderer::upload(MeshId id, const Mesh& mesh) {
  if (!meshes_.emplace(id, mesh).second) throw std::logic_error("a mesh was loaded twice");
}

void Renderer::erase(MeshId id) {
  if (meshes_.erase(id) == 0) throw std::logic_error("a mesh that was not loaded was evicted");
}

void Renderer::upload(CellId id, const std::vector<Vertex>& grid) {
  if (cells_.contains(id)) throw std::logic_error("a cell was loaded twice");
  fill(GL_ARRAY_BUFFER, cells_[id], grid, GL_STATIC_DRAW);
}

void Renderer::erase(CellId id) {
  if (cells_.erase(id) == 0) throw std::logic_error("a cell that was not loaded was released");
}

std::size_t Renderer::draw_shadows(const glm::mat4& matrix, const DrawList& list) {
  shadow_matrix_ = matrix;
  glBindFramebuffer(GL_FRAMEBUFFER, shadow_target_);
  glViewport(0, 0, shadow_map_size, shadow_map_size);
  glEnable(GL_DEPTH_TEST);
  glClear(GL_DEPTH_BUFFER_BIT);
  for (const GlProgram* program : {&shadow_programs_.solid, &shadow_programs_.dithered}) {
    program->use();
    set(*program, "matrix", matrix);
  }
  return draw_list(list, shadow_programs_);
}

std::size_t Renderer::draw_picture(const Camera& camera, const DrawList& list, std::span<const CellDraw> ground,
                                   float coloured_share) {
  glViewport(0, 0, camera.size.x, camera.size.y);
  glEnable(GL_DEPTH_TEST);
  glDepthFunc(GL_LEQUAL);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  glBindTexture(GL_TEXTURE_2D, shadow_map_);
  for (const GlProgram* program : {&lit_programs_.solid, &lit_programs_.dithered}) {
    set_air(*program, camera);
    set(*program, "matrix", camera.matrix());
    set(*program, "shadow_matrix", shadow_matrix_);
    glUniform1f(program->uniform("coloured_from"), (1 - coloured_share) * static_cast<float>(camera.size.x));
    glUniform1f(program->uniform("water_level"), water_level);
  }
  std::size_t triangles = draw_list(list, lit_programs_);
  triangles += draw_ground(ground);

  Camera centred = camera;
  centred.eye = {};
  set_air(sky_program_, camera);
  set(sky_program_, "unprojection", glm::inverse(centred.matrix()));
  glBindVertexArray(no_attributes_);
  glDrawArrays(GL_TRIANGLES, 0, 3);
  return triangles + sky_triangles;
}

void Renderer::set_air(const GlProgram& program, const Camera& camera) const {
  program.use();
  set(program, "eye", camera.eye);
  set(program, "sun", sun_direction);
}

std::size_t Renderer::draw_list(const DrawList& list, const Programs& programs) {
  std::size_t triangles = 0;
  programs.solid.use();
  for (const auto& [mesh, objects] : list.batches) {
    for (const std::uint32_t object : objects) add_instance(object, {0, 1});
    triangles += flush(mesh, programs.solid);
  }

  programs.dithered.use();
  std::vector<DrawList::Dithered> dithered = list.dithered;
  std::stable_sort(dithered.begin(), dithered.end(), [](const auto& a, const auto& b) { return a.mesh < b.mesh; });
  for (auto each = dithered.begin(); each != dithered.end(); ++each) {
    add_instance(each->object, {each->from, each->to});
    if (each + 1 == dithered.end() || each[1].mesh != each->mesh) triangles += flush(each->mesh, programs.dithered);
  }
  return triangles;
}

std::size_t Renderer::draw_ground(std::span<const CellDraw> cells) {
  constexpr float greyness = 0.45f;  // So that objects stand out from ground of their own level.
  glEnable(GL_CULL_FACE);
  glBindVertexArray(ground_layout_);
  std::size_t triangles = 0;
  for (const auto& [id, pattern, from, to] : cells) {
    const GlProgram& program = from > 0 || to < 1 ? lit_programs_.dithered : lit_programs_.solid;
    program.use();
    instances_.push_back({{0, 0, 0, 1}, {0, 1, 1}, {from, to}});
    send_instances();
    const auto found = cells_.find(id);
    if (found == cells_.end()) throw std::logic_error("a draw names a cell that is not loaded");
    glBindBuffer(GL_ARRAY_BUFFER, found->second);
    describe(0, {3, 3, 3}, sizeof(Vertex), 0);
    const GpuPattern& shared = patterns_.try_emplace(pattern, pattern).first->second;
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, shared.indices);
    set(program, "level_colour", glm::mix(colour_of(id.level), glm::vec3(0.12f), greyness));
    glDrawElements(GL_TRIANGLES, shared.index_count, GL_UNSIGNED_INT, nullptr);
    triangles += static_cast<std::size_t>(shared.index_count) / 3;
  }
  return triangles;
}

void Renderer::add_instance(std::uint32_t object, glm::vec2 share) {
  const Object& placed = landscape_.objects[object];
  instances_.push_back(
      {{placed.position, placed.scale}, {std::sin(placed.yaw), std::cos(placed.yaw), placed.shade}, share});
}

std::size_t Renderer::flush(MeshId id, const GlProgram& program) {
  const auto found = meshes_.find(id);
  if (found == meshes_.end()) throw std::logic_error("a draw names a mesh that is not loaded");
  set(program, "level_colour", colour_of(id.level));
  if (landscape_.models[id.model].is_double_sided) {
    glDisable(GL_CULL_FACE);
  } else {
    glEnable(GL_CULL_FACE);
  }
  const GpuMesh& mesh = found->second;
  const std::size_t count = instances_.size();
  glBindVertexArray(mesh.layout);
  send_instances();
  glDrawElementsInstanced(GL_TRIANGLES, mesh.index_count, GL_UNSIGNED_INT, nullptr, static_cast<GLsizei>(count));
  return count * static_cast<std::size_t>(mesh.index_count) / 3;
}

void Renderer::send_instances() {
  fill(GL_ARRAY_BUFFER, instance_buffer_, instances_, GL_STREAM_DRAW);
  describe(3, {4, 3, 2}, sizeof(GpuInstance), 1);
  instances_.clear();
}

}  // namespace viewer
