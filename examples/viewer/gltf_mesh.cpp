#include "gltf_mesh.hpp"

#include <array>
#include <optional>
#include <unordered_map>

#include <meshoptimizer.h>

#include "gltf_accessor.hpp"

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

/// A part's vertices in the model's space.
class Vertices {
 public:
  Vertices(const tinygltf::Model& file, const Part& part)
      : positions_(file, part.primitive->attributes.at("POSITION"), Accessor::Holds::vectors),
        normals_(attribute(file, part, "NORMAL")),
        colours_(attribute(file, part, "COLOR_0")),
        base_colour_(base_colour(file, part.primitive->material)),
        transform_(part.transform),
        normal_transform_(glm::transpose(glm::inverse(glm::dmat3(part.transform)))) {}

  [[nodiscard]] Vertex at(std::size_t index) const {
    if (index >= positions_.size()) {
      throw std::runtime_error("a triangle uses vertex " + std::to_string(index) + " of only " +
                               std::to_string(positions_.size()));
    }
    return {position(index), normal(index), colour(index)};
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

  [[nodiscard]] glm::vec3 position(std::size_t index) const {
    const glm::dvec3 placed(transform_ * glm::dvec4(positions_.vector(index), 1));
    if (!glm::all(glm::lessThan(glm::abs(placed), glm::dvec3(largest_coordinate))))
      throw std::runtime_error("a position is not finite, or is too large");
    return placed;
  }

  [[nodiscard]] glm::vec3 normal(std::size_t index) const {
    if (!normals_) return glm::vec3(0);
    const glm::dvec3 turned = normal_transform_ * glm::dvec3(normals_->vector(index));
    const double length = glm::length(turned);
    return std::isnormal(length) ? glm::vec3(turned / length) : glm::vec3(0);
  }

  [[nodiscard]] glm::vec3 colour(std::size_t index) const {
    const glm::vec3 product = colours_ ? base_colour_ * colours_->vector(index) : base_colour_;
    return glm::any(glm::isnan(product)) ? glm::vec3(1) : glm::clamp(product, 0.0f, 1.0f);
  }

  Accessor positions_;
  std::optional<Accessor> normals_;
  std::optional<Accessor> colours_;
  glm::vec3 base_colour_;
  glm::dmat4 transform_;
  glm::dmat3 normal_transform_;
};

void append(Mesh& mesh, const tinygltf::Model& file, const Part& part) {
  const tinygltf::Primitive& primitive = *part.primitive;
  const Vertices vertices(file, part);
  std::optional<Accessor> indices;
  if (primitive.indices != -1) indices.emplace(file, primitive.indices, Accessor::Holds::indices);
  const bool is_mirrored = glm::determinant(glm::dmat3(part.transform)) < 0;
  // Many primitives may share one long accessor, so each copies only the vertices that it uses.
  std::unordered_map<std::size_t, std::uint32_t> copies;
  const std::size_t triangles = triangle_count(file, primitive);
  for (std::size_t triangle = 0; triangle < triangles; ++triangle) {
    std::array<std::size_t, 3> places = corners(primitive.mode, triangle);
    if (is_mirrored) std::swap(places[1], places[2]);
    for (const std::size_t place : places) {
      const std::size_t index = indices ? indices->index(place) : place;
      const auto [copy, is_new] = copies.try_emplace(index, static_cast<std::uint32_t>(mesh.vertices.size()));
      if (is_new) mesh.vertices.push_back(vertices.at(index));
      mesh.indices.push_back(copy->second);
    }
  }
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
  for (const Part& part : parts) append(mesh, file, part);
  weld(mesh);
  return mesh;
}

}  // namespace viewer::gltf
