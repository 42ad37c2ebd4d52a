#include "gltf_mesh.hpp"

#include <array>
#include <optional>
#include <unordered_map>

#include <meshoptimizer.h>

#include "gltf_accessor.hpp"
#include "gltf_instances.hpp"

namespace viewer::gltf {
namespace {

/// The square of a distance across the model must fit in a float.
constexpr double largest_coordinate = 1e18;

/// Places in the primitive's list of indices, in the order that the glTF specification gives.
std::array<std::size_t, 3> corners(int mode, std::size_t triangle) {
  const std::size_t odd = triangle % 2;
  if (mode == TINYGLTF_MODE_TRIANGLE_STRIP) return {triangle, triangle + 1 + odd, triangle + 2 - odd};
  if (mode == TINYGLTF_MODE_TRIANGLE_FAN) return {triangle + 1, triangle + 2, 0};
  return {3 * triangle, 3 * triangle + 1, 3 * triangle + 2};
}

glm::vec3 base_colour(const tinygltf::Model& file, int material) {
  if (material == -1) return glm::vec3(1);
  const std::vector<double>& factor = item(file.materials, material, "material").pbrMetallicRoughness.baseColorFactor;
  return factor.size() < 3 ? glm::vec3(1) : glm::vec3(factor[0], factor[1], factor[2]);
}

/// Moves vertices by one matrix.
class VertexTransform {
 public:
  explicit VertexTransform(const glm::dmat4& matrix)
      : matrix_(matrix), normal_matrix_(glm::transpose(glm::inverse(glm::dmat3(matrix)))) {}

  [[nodiscard]] bool is_mirrored() const { return glm::determinant(glm::dmat3(matrix_)) < 0; }

  [[nodiscard]] Vertex apply(const Vertex& vertex) const {
    return {position(vertex.position), normal(vertex.normal), vertex.colour};
  }

 private:
  [[nodiscard]] glm::vec3 position(const glm::dvec3& local) const {
    const glm::dvec3 placed(matrix_ * glm::dvec4(local, 1));
    if (!glm::all(glm::lessThan(glm::abs(placed), glm::dvec3(largest_coordinate))))
      throw std::runtime_error("a position is not finite, or is too large");
    return placed;
  }

  [[nodiscard]] glm::vec3 normal(const glm::dvec3& local) const {
    const glm::dvec3 turned = normal_matrix_ * local;
    const double length = glm::length(turned);
    return std::isnormal(length) ? glm::vec3(turned / length) : glm::vec3(0);
  }

  glm::dmat4 matrix_;
  glm::dmat3 normal_matrix_;
};

/// A part's vertices as the file stores them.
class Vertices {
 public:
  Vertices(const tinygltf::Model& file, const Part& part)
      : positions_(file, part.primitive->attributes.at("POSITION"), Accessor::Holds::vectors),
        normals_(attribute(file, part, "NORMAL")),
        colours_(attribute(file, part, "COLOR_0")),
        base_colour_(base_colour(file, part.primitive->material)) {}

  [[nodiscard]] std::size_t size() const { return positions_.size(); }

  [[nodiscard]] Vertex at(std::size_t index) const {
    if (index >= positions_.size()) {
      throw std::runtime_error("a triangle uses vertex " + std::to_string(index) + " of only " +
                               std::to_string(positions_.size()));
    }
    return {positions_.vector(index), normals_ ? normals_->vector(index) : glm::vec3(0), colour(index)};
  }

 private:
  [[nodiscard]] std::optional<Accessor> attribute(const tinygltf::Model& file, const Part& part,
                                                  const std::string& name) const {
    const auto found = part.primitive->attributes.find(name);
    if (found == part.primitive->attributes.end()) return std::nullopt;
    Accessor accessor(file, found->second, Accessor::Holds::vectors);
    if (accessor.size() != positions_.size()) throw std::runtime_error(name + " and POSITION differ in count");
    return accessor;
  }

  [[nodiscard]] glm::vec3 colour(std::size_t index) const {
    const glm::vec3 product = colours_ ? base_colour_ * colours_->vector(index) : base_colour_;
    return glm::any(glm::isnan(product)) ? glm::vec3(1) : glm::clamp(product, 0.0f, 1.0f);
  }

  Accessor positions_;
  std::optional<Accessor> normals_;
  std::optional<Accessor> colours_;
  glm::vec3 base_colour_;
};

/// Keeps a triangle's front in front under a mirror. `first` is the place of its first index.
void reverse_winding(Mesh& mesh, std::size_t first) { std::swap(mesh.indices[first + 1], mesh.indices[first + 2]); }

/// `sources` has the index in the file of each of the mesh's vertices.
void apply_skin(Mesh& mesh, std::span<const std::size_t> sources, const SkinWeights& weights,
                const JointMatrices& joints) {
  std::vector<bool> is_mirrored(sources.size());
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const VertexTransform transform(weights.skin_matrix(sources[i], joints));
    mesh.vertices[i] = transform.apply(mesh.vertices[i]);
    is_mirrored[i] = transform.is_mirrored();
  }
  for (std::size_t first = 0; first < mesh.indices.size(); first += 3) {
    if (is_mirrored[mesh.indices[first]]) reverse_winding(mesh, first);
  }
}

/// One copy of the part, skinned but not yet placed.
Mesh read_part(const tinygltf::Model& file, const Part& part) {
  const tinygltf::Primitive& primitive = *part.primitive;
  const Vertices vertices(file, part);
  std::optional<Accessor> indices;
  if (primitive.indices != -1) indices.emplace(file, primitive.indices, Accessor::Holds::indices);
  // Many primitives may share one long accessor, so each copies only the vertices that it uses.
  std::unordered_map<std::size_t, std::uint32_t> copies;
  std::vector<std::size_t> sources;
  Mesh mesh;
  const std::size_t triangles = triangle_count(file, primitive);
  for (std::size_t triangle = 0; triangle < triangles; ++triangle) {
    for (const std::size_t place : corners(primitive.mode, triangle)) {
      const std::size_t index = indices ? indices->index(place) : place;
      const auto [copy, is_new] = copies.try_emplace(index, static_cast<std::uint32_t>(sources.size()));
      if (is_new) sources.push_back(index);
      mesh.indices.push_back(copy->second);
    }
  }
  mesh.vertices.reserve(sources.size());
  for (const std::size_t index : sources) mesh.vertices.push_back(vertices.at(index));
  if (part.joints) apply_skin(mesh, sources, SkinWeights(file, primitive, vertices.size()), *part.joints);
  return mesh;
}

void append(Mesh& mesh, const Mesh& piece, const VertexTransform& transform) {
  const auto base_vertex = static_cast<std::uint32_t>(mesh.vertices.size());
  const std::size_t base_index = mesh.indices.size();
  for (const Vertex& vertex : piece.vertices) mesh.vertices.push_back(transform.apply(vertex));
  for (const std::uint32_t index : piece.indices) mesh.indices.push_back(base_vertex + index);
  if (!transform.is_mirrored()) return;
  for (std::size_t first = base_index; first < mesh.indices.size(); first += 3) reverse_winding(mesh, first);
}

void weld(Mesh& mesh) {
  auto& [vertices, indices] = mesh;
  std::vector<std::uint32_t> remap(vertices.size());
  std::vector<Vertex> unique(meshopt_generateVertexRemap(remap.data(), indices.data(), indices.size(), vertices.data(),
                                                         vertices.size(), sizeof(Vertex)));
  meshopt_remapVertexBuffer(unique.data(), vertices.data(), vertices.size(), sizeof(Vertex), remap.data());
  meshopt_remapIndexBuffer(indices.data(), indices.data(), indices.size(), remap.data());
  vertices = std::move(unique);
}

}  // namespace

std::size_t triangle_count(const tinygltf::Model& file, const tinygltf::Primitive& primitive) {
  const auto positions = primitive.attributes.find("POSITION");
  if (positions == primitive.attributes.end()) return 0;
  const int list = primitive.indices == -1 ? positions->second : primitive.indices;
  const std::size_t count = item(file.accessors, list, "accessor").count;
  switch (primitive.mode) {
    case TINYGLTF_MODE_TRIANGLES: return count / 3;
    case TINYGLTF_MODE_TRIANGLE_STRIP:
    case TINYGLTF_MODE_TRIANGLE_FAN: return count < 3 ? 0 : count - 2;
    default: return 0;
  }
}

Mesh merged(const tinygltf::Model& file, std::span<const Part> parts) {
  Mesh mesh;
  for (const Part& part : parts) {
    const Mesh piece = read_part(file, part);
    const Instances instances(file, *part.instancer);
    for (std::size_t instance = 0; instance < instances.size(); ++instance)
      append(mesh, piece, VertexTransform(part.transform * instances.transform(instance)));
  }
  weld(mesh);
  return mesh;
}

}  // namespace viewer::gltf
