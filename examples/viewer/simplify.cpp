#include "simplify.hpp"

#include <limits>

#include <meshoptimizer.h>

namespace viewer {
namespace {

constexpr std::size_t reduction = 3;
constexpr float any_error = 1;
/// Errors must rise, even where a level loses nothing.
constexpr float least_error_growth = 1.2f;
constexpr float least_error = 1e-4f;

/// With only the vertices that it uses, in the order that suits the GPU's caches.
Mesh compacted(const std::vector<Vertex>& vertices, std::vector<std::uint32_t> indices) {
  meshopt_optimizeVertexCache(indices.data(), indices.data(), indices.size(), vertices.size());
  std::vector<Vertex> used(vertices.size());
  used.resize(meshopt_optimizeVertexFetch(used.data(), indices.data(), indices.size(), vertices.data(), vertices.size(),
                                          sizeof(Vertex)));
  used.shrink_to_fit();
  return {std::move(used), std::move(indices)};
}

/// `error` is set as a share of the mesh's size.
std::vector<std::uint32_t> reduced(const Mesh& mesh, std::size_t triangles, float& error) {
  const auto& [vertices, indices] = mesh;
  std::vector<std::uint32_t> result(indices.size());
  std::size_t count = meshopt_simplify(result.data(), indices.data(), indices.size(), &vertices[0].position.x,
                                       vertices.size(), sizeof(Vertex), 3 * triangles, any_error, 0, &error);
  // Seams and borders stop the careful method.
  if (count > 2 * (3 * triangles)) {
    count = meshopt_simplifySloppy(result.data(), indices.data(), indices.size(), &vertices[0].position.x,
                                   vertices.size(), sizeof(Vertex), 3 * triangles, any_error, &error);
  }
  result.resize(count);
  return result;
}

}  // namespace

Model simplified(std::string name, const Mesh& finest, std::size_t fewest_triangles) {
  Model model{std::move(name)};
  model.levels.push_back(compacted(finest.vertices, finest.indices));
  const float size = meshopt_simplifyScale(&finest.vertices[0].position.x, finest.vertices.size(), sizeof(Vertex));
  float last_error = least_error;
  for (std::size_t target = finest.triangles() / reduction; target >= fewest_triangles; target /= reduction) {
    float error = 0;
    std::vector<std::uint32_t> indices = reduced(finest, target, error);
    if (indices.empty() || indices.size() >= model.levels.back().indices.size()) continue;
    last_error = std::max(error, last_error * least_error_growth);
    model.levels.push_back(compacted(finest.vertices, std::move(indices)));
    model.errors.push_back(last_error * size);
  }
  fit_bound(model);
  return model;
}

void fit_bound(Model& model) {
  glm::vec3 low(std::numeric_limits<float>::max());
  glm::vec3 high = -low;
  for (const Mesh& mesh : model.levels) {
    for (const Vertex& vertex : mesh.vertices) {
      low = glm::min(low, vertex.position);
      high = glm::max(high, vertex.position);
    }
  }
  model.center = (low + high) / 2.0f;
  model.radius = 0;
  for (const Mesh& mesh : model.levels) {
    for (const Vertex& vertex : mesh.vertices)
      model.radius = std::max(model.radius, glm::distance(vertex.position, model.center));
  }
}

}  // namespace viewer
