#pragma once

#include <optional>

#include "gltf_accessor.hpp"

namespace viewer::gltf {

inline constexpr const char* instancing_extension = "EXT_mesh_gpu_instancing";

[[nodiscard]] bool is_instanced(const tinygltf::Node& node);

/// How many times a node draws its mesh. It reads no buffer, and throws if the attributes differ in count.
[[nodiscard]] std::size_t instance_count(const tinygltf::Model& file, const tinygltf::Node& node);

/// The copies of a node's mesh. A node without `EXT_mesh_gpu_instancing` has one, with the identity transform.
class Instances {
 public:
  Instances(const tinygltf::Model& file, const tinygltf::Node& node);

  [[nodiscard]] std::size_t size() const { return size_; }

  /// From the mesh's space to the node's. `instance` must be less than size().
  [[nodiscard]] glm::dmat4 transform(std::size_t instance) const;

 private:
  std::size_t size_;
  std::optional<Accessor> translations_;
  std::optional<Accessor> rotations_;
  std::optional<Accessor> scales_;
};

}  // namespace viewer::gltf
